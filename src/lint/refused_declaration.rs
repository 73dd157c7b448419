//! A declaration that the Pulumi CLI or the language host refuses.

use super::{Context, Lint, Rule};
use crate::deliver::Cause;

pub(super) const RULE: Rule = Rule {
    name: "refused-declaration",
    summary: "Pulumi refuses a declaration under `config` or `configuration`.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let stops = context.stops(&[Cause::Declaration]).into_iter();
    stops.map(|it| it.finding(RULE.name, it.stop.reason.clone(), context.project).into()).collect()
}
