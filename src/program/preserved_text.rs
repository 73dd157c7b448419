//! The text-preserving binding, for a key whose value no file shows.
//!
//! An alias gives a key's text as it is stored. That would change a secret such as `"4815"`, whose
//! inner quotes Pulumi's guess takes off today. So this binding gives Pulumi's own value if that is
//! a string, and the stored text otherwise.
//!
//! Pulumi YAML has no conditional, so the choice is made by splitting text. The guess changes a string
//! only if the stored text is a JSON string, in which a `"` comes before any `[` or `{`. With `|` for the
//! separator, the expression builds `TEST|STORED|GUESSED` and takes the third piece. `TEST` is the stored
//! text up to its first bracket, plus `|`, cut at its first `"`. So it keeps that `|` unless a quote came first:
//!
//! | Stored | Text that is split | Third piece |
//! |---|---|---|
//! | `7300.10` | `=7300.10\|\|7300.10\|7300.1` | `7300.10` |
//! | `"4815"` | `=\|"4815"\|4815` | `4815` |
//!
//! A test with `fn::toJSON` would be shorter, but that function fails on a secret such as `infinity`.

use super::{Program, Reference, Variable};
use crate::config::literal;
use crate::yaml::Value;

/// It must not occur in the key's value.
const SEPARATOR: &str = "<pyamlfix>";

/// The binding's expression. `stored` is a reference to an alias of the key, and `guessed` is one to the key.
///
/// Each reference has a text of its own, since the host can crash on a reference that follows a secret.
pub(crate) fn preserving_expression(stored: &str, guessed: &str) -> Value {
    let call = |name: &str, first: Value, second: Value| {
        Value::map([(name, Value::List(vec![first, second]))])
    };
    let piece = |index: u8, delimiter: &str, text: Value| {
        call(
            "fn::select",
            Value::Number(index.into()),
            call("fn::split", Value::string(delimiter), text),
        )
    };
    let join = |parts: Vec<Value>| call("fn::join", Value::string(""), Value::List(parts));
    let after_separator = |reference: &str| Value::string(format!("{SEPARATOR}{reference}"));

    let before_brackets = piece(0, "{", piece(0, "[", Value::string(format!("={stored}"))));
    let test = piece(0, "\"", join(vec![before_brackets, Value::string(SEPARATOR)]));
    piece(2, SEPARATOR, join(vec![test, after_separator(stored), after_separator(guessed)]))
}

/// Whether a reference is written as the binding writes the one that reads the key itself.
pub(crate) fn is_guessed_part(reference: &Reference<'_>) -> bool {
    reference.node.text().and_then(|text| text.strip_prefix(SEPARATOR)) == Some(reference.text())
}

impl<'a> Program<'a> {
    /// For a variable that is such a binding: its references to the alias and to the key.
    pub(super) fn match_preserving_binding(
        &self,
        variable: &Variable<'a>,
    ) -> Option<[&Reference<'a>; 2]> {
        let [_, stored, guessed] = &self.references[variable.references] else { return None };
        let is_generated = is_guessed_part(guessed)
            && literal(variable.value.node) == preserving_expression(stored.text(), guessed.text());
        is_generated.then_some([stored, guessed])
    }
}
