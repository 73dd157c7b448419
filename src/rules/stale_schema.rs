//! A provider type that the saved schema lacks.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;
use crate::pulumi::tokens;
use crate::schema::SAVED_PATH;
use crate::text::shorten;

pub(super) const RULE: Rule = Rule {
    name: "stale-schema",
    summary: "The saved schema lacks a type that the program uses.",
    check,
};

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    if context.project.files.schema.is_none() {
        return;
    }
    let program = context.project.program;
    let mut seen = foldhash::HashSet::default();
    for token in tokens(program.root()) {
        if seen.insert((token.kind, token.text)) && context.analysis.schema.inputs(&token).is_none()
        {
            let message = format!(
                "{SAVED_PATH} lacks `{}`, so its property types are unknown",
                shorten(token.text)
            );
            flags.push(
                Finding::warning(RULE.name, program.at(token.node.span), message)
                    .help("run `pyamlfix schema`")
                    .into(),
            );
        }
    }
}
