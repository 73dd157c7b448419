//! A mistake in the `pyamlfix:` block.

use super::{Context, Lint, Rule};
use crate::diagnostic::Finding;

pub(super) const RULE: Rule = Rule {
    name: "invalid-declaration",
    summary: "The `pyamlfix` block has a mistake.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.project.pinned.mistakes.iter().map(|(place, why)| {
        let finding = Finding::error(RULE.name, place.clone(), why);
        finding.help("write `KEY: TYPE` lines under `pyamlfix:` and `types:`").into()
    });
    lints.collect()
}
