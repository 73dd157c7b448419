//! Variables or resources that are defined by each other.

use super::{Context, Lint, Rule};
use crate::deliver::Cause;

pub(super) const RULE: Rule = Rule {
    name: "reference-cycle",
    summary: "Variables or resources are defined by each other.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let stops = context.stops(&[Cause::Cycle]).into_iter();
    stops
        .map(|stopped| {
            stopped.finding(RULE.name, stopped.stop.reason.clone(), context.project).into()
        })
        .collect()
}
