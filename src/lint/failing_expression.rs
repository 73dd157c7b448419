//! A part of the program that the language host cannot read, check or evaluate.

use super::{Context, Lint, Rule};
use crate::eval::FailureCause;
use crate::text::on_stacks;

pub(super) const RULE: Rule = Rule {
    name: "failing-expression",
    summary: "Pulumi stops at an expression of the program.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.failures(&[FailureCause::Expression]).into_iter().map(|reported| {
        let mut finding =
            reported.finding(RULE.name, reported.failure.message.clone(), context.project);
        finding
            .help
            .get_or_insert_with(|| "correct the expression, or the value that it reads".into());
        finding.label(format!("Pulumi stops here{}", on_stacks(&reported.stacks))).into()
    });
    lints.collect()
}
