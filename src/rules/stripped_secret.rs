//! An alias that names its key with a namespace, so that Pulumi forgets it is secret.

use super::flag::{names, on};
use super::{Context, Flag, Rule};
use crate::diagnostic::Safety;
use crate::pulumi::Veil;
use crate::resolve::{Route, Slot};
use crate::rewrite::Binding;

pub(super) const RULE: Rule = Rule {
    name: "stripped-secret",
    summary: "An alias would strip a secret of its secrecy.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for case in context.survey.cases().filter(|case| case.used.follows.is_none()) {
        let used = case.used;
        let Route::Alias { raw, strips_secrecy: true } = used.route else { continue };
        let secret = case.by_stack().filter(|(_, verdict)| verdict.veil() == Some(Veil::Secret));
        let secret: Vec<_> = secret.map(|(stack, _)| stack).collect();
        let (key, stacks) = (context.key(used), names(secret.iter().copied()));
        let message = match secret.is_empty() {
            true => {
                format!("if `{key}` becomes a secret, this alias will put it in the state in clear")
            }
            false => format!(
                "`{key}` is a secret{}, and this alias puts it in the state in clear",
                on(&stacks)
            ),
        };
        let finding = (context.error(RULE.name, used, message).warning_if(secret.is_empty()))
            .label("an alias with a namespace in its `name` loses secrecy")
            .help("add `secret: true` to the alias, or pass it through `fn::select` beside the key itself");
        let flag = context.flag(used, stacks, finding);
        // An alias with a default of its own may stand for a key that no stack has.
        let defined = case
            .verdicts
            .iter()
            .all(|verdict| !matches!(verdict, crate::resolve::Verdict::Missing));
        flags.push(match raw.filter(|_| defined && used.mention.slot == Slot::Expression) {
            Some(raw) => {
                let mut repair = context.bind(case, Binding::Alias(raw));
                repair.effects.clear();
                flag.repair(Safety::Safe, repair)
            }
            None => flag,
        });
    }
}
