//! A placeholder that would reach Pulumi as literal text.

use super::flag::{cannot_bind, names};
use super::{Context, Flag, Rule};
use crate::diagnostic::Safety;
use crate::pulumi::Shape;
use crate::resolve::{Slot, Verdict};
use crate::rewrite::{Action, Case, Change, choose};

pub(super) const RULE: Rule =
    Rule { name: "unresolved-placeholder", summary: "Nothing will resolve a placeholder.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let cases: Vec<Case> =
        context.survey.cases().filter(|case| case.used.is_placeholder()).collect();
    // A placeholder and the references that read it through its variable are bound together.
    for group in cases.chunk_by(|_, next| next.used.follows.is_some()) {
        let Some((&case, followers)) = group.split_first() else { continue };
        let used = case.used;
        let label = match context.project.shape {
            Shape::Plain => "Pulumi would send this text as it stands",
            Shape::Hooked if used.mention.slot == Slot::Setting => {
                "Pulumi reads this setting before the hook runs"
            }
            _ => continue,
        };
        let message = format!("nothing will resolve the placeholder for `{}`", context.key(used));
        let finding = context.error(RULE.name, used, message).label(label);
        let flag = |mend: &str| {
            context.flag(used, names(context.survey.stacks.iter().copied()), finding.help(mend))
        };
        let broken = |case: &Case| {
            case.verdicts.iter().any(|it| matches!(it, Verdict::Missing | Verdict::Invalid(..)))
        };
        let bind = |case: &Case<'_, 'a>| choose(context.analysis, case.used, case.verdicts, true);
        let rest = followers.iter().map(|it| Ok(Change::Use(it.used, Action::Bind(bind(it)?))));
        flags.push(
            match bind(&case).and_then(|own| Ok((own, rest.collect::<Result<Vec<_>, String>>()?))) {
                _ if used.mention.slot == Slot::Setting => {
                    flag("write the value here, or render the project from Pulumi-src.yaml")
                }
                _ if group.iter().any(broken) || used.conflict.is_some() => {
                    flag("mend its other error, then run `pyamlfix fix`")
                }
                Ok((binding, rest)) => {
                    let mut repair = context.bind(case, binding);
                    repair.changes.extend(rest);
                    flag("`pyamlfix fix` turns it into a native binding")
                        .repair(Safety::Safe, repair)
                }
                Err(why) => flag(&cannot_bind(&why)),
            },
        );
    }
}
