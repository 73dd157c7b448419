//! A `Pulumi.yaml` beside `Pulumi-src.yaml` that holds work done by hand.

use super::{Context, Lint, Rule};
use crate::config::Stamp;
use crate::diagnostic::Finding;
use crate::text::{Location, Span};

pub(super) const RULE: Rule = Rule {
    name: "edited-output",
    summary: "The generated Pulumi.yaml was edited by hand.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let Some(generated) = &context.project.files.generated else { return Vec::new() };
    let message = match Stamp::read(&generated.text) {
        Stamp::Intact(_) => return Vec::new(),
        Stamp::Edited => "Pulumi.yaml was edited after pyamlfix generated it",
        Stamp::Absent => {
            "Pulumi.yaml stands beside Pulumi-src.yaml, but pyamlfix did not generate it"
        }
    };
    let stack = if context.project.stacks.len() > 1 { " -s STACK" } else { "" };
    let place = Location { source: generated.clone(), span: Span::at(generated.start()) };
    let finding = Finding::error(RULE.name, place, message).help(format!(
        "move what you want to keep to Pulumi-src.yaml, then run `pyamlfix render --force{stack}`"
    ));
    vec![Finding { hide_source: true, ..finding }.into()]
}
