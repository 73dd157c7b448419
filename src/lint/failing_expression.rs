//! A part of the program that the language host cannot read, check or evaluate.

use super::{Context, Lint, Rule};
use crate::deliver::Cause;
use crate::text::on_stacks;

pub(super) const RULE: Rule = Rule {
    name: "failing-expression",
    summary: "Pulumi stops at an expression of the program.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.stops(&[Cause::Expression]).into_iter().map(|stopped| {
        let mut finding = stopped.finding(RULE.name, stopped.stop.reason.clone(), context.project);
        finding
            .help
            .get_or_insert_with(|| "correct the expression, or the value that it reads".into());
        finding.label(format!("Pulumi stops here{}", on_stacks(&stopped.stacks))).into()
    });
    lints.collect()
}
