//! A placeholder that is a number or boolean only because its value has no quotes.

use super::flag::{names, on, with_values};
use super::{Context, Effect, Flag, Repair, Rule};
use crate::diagnostic::Safety;
use crate::pulumi::{Origin, Shape};
use crate::resolve::{Route, Type, Verdict};
use crate::rewrite::{Action, Change, looks_like};

pub(super) const RULE: Rule = Rule {
    name: "unpinned-placeholder",
    summary: "Only the lack of quotes gives a placeholder its type.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for case in context.survey.cases() {
        let used = case.used;
        if used.route != Route::Placeholder(None)
            || used.target.ty.is_some()
            || used.follows.is_some()
        {
            continue;
        }
        let bare = case.by_stack().filter_map(|(stack, verdict)| match verdict {
            Verdict::Wanted(found, value) if found.origin == Origin::Top => Type::of(value)
                .filter(|ty| *ty != Type::String && ty.raw().is_some())
                .map(|ty| (stack, found, ty)),
            _ => None,
        });
        let bare: Vec<_> = bare.collect();
        let Some(&(.., first)) = bare.first() else { continue };
        let agreed = looks_like(case.verdicts).ok().flatten();
        let fraction = bare.iter().map(|(.., ty)| *ty).find(|ty| *ty == Type::Number);
        let ty = agreed.or(fraction).unwrap_or(first);
        let stacks = names(bare.iter().map(|(stack, ..)| *stack));
        let message = format!(
            "`{}` is {}{} only because it has no quotes",
            context.key(used),
            ty.with_article(),
            on(&stacks)
        );
        let finding = (context.error(RULE.name, used, message).warning_if(true))
            .label("`pulumi config set` adds quotes, which would make this a string")
            .help(format!("pin the type with `|{ty}`"));
        let finding = with_values(
            finding,
            bare.iter().map(|(_, found, _)| (found.place(), "written here".to_owned())),
        );
        let flag = context.flag(used, stacks, finding);
        // In a plain project, binding the placeholder fixes its type too.
        if context.project.shape == Shape::Plain && agreed.is_some() {
            flags.push(flag);
            continue;
        }
        let effects = case.by_stack().filter_map(|(stack, verdict)| match verdict {
            Verdict::Wanted(_, value) if Type::of(value)?.raw() != ty.raw() => Some(Effect {
                stacks: stack.label().to_owned(),
                before: value.show(),
                after: ty.with_article(),
            }),
            _ => None,
        });
        let repair = Repair {
            changes: vec![Change::Use(used, Action::Pin(ty))],
            effects: effects.collect(),
        };
        flags.push(flag.repair(Safety::when(agreed.is_some()), repair));
    }
}
