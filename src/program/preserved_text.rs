//! The text-preserving binding, which is used for a hidden value such as a secret.
//!
//! An alias returns a key's text exactly as stored. That would change a secret stored as `"4815"`,
//! with the quotes, because Pulumi's type guessing removes them. So this binding returns Pulumi's
//! guessed value if that is a string, and the stored text otherwise.
//!
//! Pulumi YAML has no conditional, so the choice is made by splitting text. Guessing changes a
//! string only if the stored text is a JSON string, in which a `"` comes before any `[` or `{`.
//! Writing `|` for the separator, the expression builds `TEST|STORED|GUESSED` and takes the third
//! piece. `TEST` is the stored text up to its first bracket, plus `|`, cut off at its first `"`. So
//! `TEST` keeps its extra `|` unless a quote came first:
//!
//! | Stored | Text that is split | Third piece |
//! |---|---|---|
//! | `7300.10` | `=7300.10\|\|7300.10\|7300.1` | `7300.10` |
//! | `"4815"` | `=\|"4815"\|4815` | `4815` |
//!
//! A test with `fn::toJSON` would be shorter, but that function fails on a secret such as
//! `infinity`.

use super::build::{join, piece};
use super::{Program, Reference, Variable};
use crate::config::literal_value;
use crate::yaml::Value;

/// Separates the pieces, so it must not occur in the key's value.
pub(super) const SEPARATOR: &str = "<pyamlfix>";

/// Builds the binding's expression. `stored` is a reference to an alias of the key, and `guessed`
/// is a reference to the key itself. Each goes in a separate string, because the host can crash on
/// a reference that follows a secret in the same string.
pub(crate) fn preserving_expression(stored: &str, guessed: &str) -> Value {
    let after_separator = |reference: &str| Value::string(format!("{SEPARATOR}{reference}"));

    let before_brackets = piece(0, "{", piece(0, "[", Value::string(format!("={stored}"))));
    let test = piece(0, "\"", join(vec![before_brackets, Value::string(SEPARATOR)]));
    piece(2, SEPARATOR, join(vec![test, after_separator(stored), after_separator(guessed)]))
}

/// True if the reference has the form of `guessed` in `preserving_expression`: `<pyamlfix>${key}`.
pub(crate) fn is_guessed_value_reference(reference: &Reference<'_>) -> bool {
    reference.node.text().and_then(|text| text.strip_prefix(SEPARATOR)) == Some(reference.text())
}

impl<'a> Program<'a> {
    /// If the variable is a text-preserving binding, returns its references to the alias and to the
    /// key.
    pub(super) fn match_preserving_binding(
        &self,
        variable: &Variable<'a>,
    ) -> Option<[&Reference<'a>; 2]> {
        let [_, stored, guessed] = &self.references[variable.references] else { return None };
        let is_generated = is_guessed_value_reference(guessed)
            && literal_value(variable.value.node)
                == preserving_expression(stored.text(), guessed.text());
        is_generated.then_some([stored, guessed])
    }
}
