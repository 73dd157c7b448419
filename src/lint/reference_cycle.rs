//! Variables or resources that are defined by each other.

use super::{Context, Lint, Rule};
use crate::eval::FailureCause;

pub(super) const RULE: Rule = Rule {
    name: "reference-cycle",
    summary: "Variables or resources are defined by each other.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let failures = context.failures(&[FailureCause::Cycle]).into_iter();
    failures
        .map(|reported| {
            reported.finding(RULE.name, reported.failure.message.clone(), context.project).into()
        })
        .collect()
}
