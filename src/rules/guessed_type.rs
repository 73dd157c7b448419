//! A native reference with no known type, to text that Pulumi retypes.

use super::flag::{arrives, names, on, with_arrivals};
use super::{Context, Effect, Flag, Rule};
use crate::diagnostic::Safety;
use crate::pulumi::host::{Era, Raw};
use crate::pulumi::{Found, Reading, Shape, Stack, read};
use crate::resolve::{Route, Slot, Verdict};
use crate::rewrite::Binding;
use crate::yaml::Value;

pub(super) const RULE: Rule = Rule {
    name: "guessed-type",
    summary: "Pulumi retypes a quoted value, and its type is unknown.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for case in context.survey.cases() {
        let used = case.used;
        if used.route != Route::Native || used.target.is_untouched() {
            continue;
        }
        let retyped = case.by_stack().filter_map(|(stack, verdict)| match verdict {
            Verdict::Untyped(found) if is_retyped(found) => Some((stack, found)),
            _ => None,
        });
        let retyped: Vec<(&Stack, &Found)> = retyped.collect();
        let Some((_, first)) = retyped.first() else { continue };
        let (key, stacks) = (context.key(used), names(retyped.iter().map(|(stack, _)| *stack)));
        let message = format!(
            "`{key}` is written {}{}, and Pulumi would send {}",
            first.written(),
            on(&stacks),
            arrives(used, first)
        );
        let finding = (context.error(RULE.name, used, message).warning_if(true))
            .label("the type needed here is unknown")
            .help(
                "declare the key's type under `pyamlfix:` and `types:`, or run `pyamlfix schema`",
            );
        let finding = with_arrivals(finding, used, retyped.iter().map(|(_, found)| *found));
        let flag = context.flag(used, stacks, finding);
        let all_scalars =
            case.verdicts.iter().filter_map(Verdict::found).all(|it| it.node.scalar().is_some());
        let bindable = context.project.shape == Shape::Plain
            && all_scalars
            && used.address.path.is_empty()
            && used.mention.slot == Slot::Expression
            && !context.analysis.is_shadowing(&used.address.key);
        if !bindable {
            flags.push(flag);
            continue;
        }
        let mut repair = context.bind(case, Binding::Alias(Raw::String));
        repair.effects.extend(case.by_stack().filter_map(|(stack, verdict)| {
            let found = verdict.found()?;
            let (before, after) =
                (found.guessed(Era::Current)?.show(), found.aliased(Raw::String)?.show());
            (before != after).then(|| Effect { stacks: stack.label().to_owned(), before, after })
        }));
        flags.push(flag.repair(Safety::Unsafe, repair));
    }
}

/// Text that becomes something else, or an integer that loses digits.
fn is_retyped(found: &Found<'_>) -> bool {
    let Some(scalar) = found.node.scalar() else { return false };
    match (read(scalar), found.guessed(Era::Current)) {
        (Reading::Text, Some(Value::String(text))) => text != scalar.text,
        (Reading::Text, _) => true,
        (Reading::Int(exact), Some(Value::Number(held))) => held as i128 != exact,
        _ => false,
    }
}
