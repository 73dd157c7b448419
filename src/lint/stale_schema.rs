//! A provider type that the saved schema lacks.

use super::{Context, Lint, Rule};
use crate::diagnostic::Finding;
use crate::schema::SAVED_PATH;
use crate::text::{Command, help, shorten};

pub(super) const RULE: Rule = Rule {
    name: "stale-schema",
    summary: "The saved schema lacks a type that the program uses.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let program = context.program;
    let mut seen = foldhash::HashSet::default();
    if context.project.files.schema.is_none() {
        return Vec::new();
    }
    let lacking = program.tokens.iter().filter(|token| {
        seen.insert((token.kind, token.text)) && program.schema.member(token).is_none()
            // `unknown-type` speaks of one that the provider does not have.
            && program.schema.catalogue_without(token).is_none()
    });
    let lints = lacking.map(|token| {
        let message = format!(
            "{SAVED_PATH} lacks `{}`, so its property types are unknown",
            shorten(token.text)
        );
        Finding::warning(RULE.name, program.place(token.node.span), message)
            .help(help!["run ", Command::SCHEMA])
            .into()
    });
    lints.collect()
}
