//! A value that cannot have the type that its use needs.

use super::flag::{names, on};
use super::{Context, Flag, Rule};
use crate::pulumi::{Found, Stack};
use crate::resolve::{Problem, Verdict};
use crate::text::OrderedMap;

pub(super) const RULE: Rule = Rule {
    name: "unconvertible-value",
    summary: "A value cannot have the type that it needs.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for case in context.survey.cases() {
        let mut by_message: OrderedMap<&str, (&Found, &Problem, Vec<&Stack>)> =
            OrderedMap::default();
        for (stack, verdict) in case.by_stack() {
            if let Verdict::Invalid(found, problem) = verdict {
                by_message
                    .entry(&problem.message)
                    .or_insert((found, problem, Vec::new()))
                    .2
                    .push(stack);
            }
        }
        for (found, problem, stacks) in by_message.into_values() {
            let stacks = names(stacks);
            let message =
                format!("`{}`{}: {}", context.key(case.used), on(&stacks), problem.message);
            let finding =
                context.with_reason(case.used, context.error(RULE.name, case.used, message));
            let finding =
                finding.related(found.file.at(problem.span), "written here").help(&problem.mend);
            flags.push(context.flag(case.used, stacks, finding));
        }
    }
}
