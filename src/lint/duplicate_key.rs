//! One key in two spellings, of which Pulumi picks one at random.

use super::parts::names;
use super::{Context, Lint, Rule};
use crate::diagnostic::Finding;
use crate::text::shorten;

pub(super) const RULE: Rule = Rule {
    name: "duplicate-key",
    summary: "A stack file spells one key in two ways.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for &stack in &context.analysis.stacks {
        for (key, second) in &stack.repeats {
            let Some(first) = stack.settings.get(key) else { continue };
            let short = key.short(context.project.name);
            let message =
                format!("`{}` is set twice, and Pulumi picks one value at random", shorten(short));
            let finding = Finding::error(RULE.name, second.place_of_key(), message)
                .related(first.place_of_key(), "the same key")
                .help("delete one of the two")
                .key(short)
                .stacks(names([stack]));
            lints.push(Lint { blocks_output: true, ..finding.into() });
        }
    }
    lints
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn two_spellings_of_one_key_are_reported() {
        for (body, config, finding) in [
            (
                "",
                "k: a, 'app:k': b",
                Some("error: `k` is set twice, and Pulumi picks one value at random"),
            ),
            ("", "k: a, 'other:k': b", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
