//! A key in a stack file with no value at all.

use super::parts::names;
use super::{Context, Lint, Rule};
use crate::diagnostic::Finding;
use crate::eval::FailureCause;
use crate::text::{on_stacks, shorten};

pub(super) const RULE: Rule = Rule {
    name: "empty-value",
    summary: "A key in a stack file has no value at all.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let refused = context.failures(&[FailureCause::Value]);
    let refused: foldhash::HashSet<_> =
        refused.iter().map(|reported| reported.failure.place.order()).collect();
    let mut lints = Vec::new();
    for &stack in &context.analysis.stacks {
        for (key, setting) in &stack.settings {
            let (value, file) = (&setting.entry.value, setting.file);
            let is_empty =
                value.scalar().is_some_and(|scalar| scalar.is_bare() && scalar.text.is_empty());
            if !is_empty || refused.contains(&file.at(value.span).order()) {
                continue;
            }
            let (short, stacks) = (key.short(context.project.name), names([stack]));
            let message = format!("`{}` has no value{}", shorten(short), on_stacks(&stacks));
            let finding = Finding::warning(RULE.name, setting.place_of_key(), message)
                .label("Pulumi sends empty text today, and says that it will send null")
                .help("give it a value, or write \"\" for empty text");
            lints.push(finding.key(short).stacks(stacks).into());
        }
    }
    lints
}
