//! A number in the program whose spelling is lost, at a place where nothing says what is needed.

use super::{Context, Effect, Lint, Proposal, Rule};
use crate::bind::Change;
use crate::config::literal;
use crate::deliver::Access;
use crate::diagnostic::Finding;
use crate::infer::{LiteralUse, Meaning, is_everyday, loses_its_spelling};
use crate::text::shorten;
use crate::yaml::Value;

pub(super) const RULE: Rule = Rule {
    name: "respelled-literal",
    summary: "A literal loses its spelling, and its type is unknown.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let respelled = context.survey.literals.iter().filter(|it| loses_its_spelling(it.node));
    let by_literal = LiteralUse::by_literal(respelled);
    by_literal.values().filter_map(|uses| lint(context, uses)).collect()
}

/// Whether people write a number in this way when they mean the number.
fn is_meant_as_a_number(text: &str, meaning: Meaning) -> bool {
    match meaning {
        Meaning::Version => false,
        _ if meaning.octal(text).is_some() => true,
        _ => is_everyday(text) || text.contains('_') || text.starts_with("0o"),
    }
}

fn lint<'a>(context: &Context<'_, 'a>, uses: &[&LiteralUse<'a>]) -> Option<Lint<'a>> {
    let node = uses.first()?.node;
    let text = node.text()?;
    let is_settled = |used: &&LiteralUse| {
        used.position.need().is_some() || is_meant_as_a_number(text, used.position.meaning())
    };
    if uses.iter().any(is_settled) {
        return None;
    }
    let (sent, quoted) = (literal(node), Value::string(text));
    let message = format!("unquoted {} is sent as {}", shorten(text), sent.describe());
    let finding = Finding::warning(RULE.name, context.program.place(node.span), message)
        .label("the type needed here is unknown");
    let either = format!("write {} if it is text, or else {}", quoted.show(), sent.show());
    // Quotes at a property that takes a number would make Pulumi stop.
    if uses.iter().any(|used| used.position.is_lacking()) {
        return Some(
            finding.help(format!("{either}; `pyamlfix schema` learns which it is")).into(),
        );
    }
    let stacks = "every stack".to_owned();
    let quotes = Proposal {
        effects: vec![Effect { stacks, before: sent.show(), after: quoted.show() }],
        changes: vec![Change::Respell(context.project.program, node.clone(), quoted)],
        serves: uses.iter().map(|used| (used.id, Access::AsText)).collect(),
        ..Proposal::default()
    };
    Some(Lint::from(finding.help(either)).proposing([quotes.guessing()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ratios_groups_and_file_modes_are_meant_as_numbers() {
        for (text, meaning, is_number) in [
            ("0.50", Meaning::Unknown, true),
            ("1_000", Meaning::Unknown, true),
            ("0644", Meaning::FileMode, true),
            ("0644", Meaning::Unknown, false),
            ("0999", Meaning::FileMode, false),
            ("1.0", Meaning::Version, false),
            ("2026.10", Meaning::Unknown, false),
            ("1e3", Meaning::Unknown, false),
        ] {
            assert_eq!(is_meant_as_a_number(text, meaning), is_number, "{text}");
        }
    }
}
