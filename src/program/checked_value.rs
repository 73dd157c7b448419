//! The checked binding, which is used for a secret at an input of unknown type.
//!
//! Such an input may need Pulumi's guess, as a count does, so the binding yields the guessed value.
//! But it fails the deployment if that value is a number which is spelled differently from the
//! stored text, as 7300.1 is from `7300.10`.
//!
//! The guessed value is printed as JSON and cut off at the first quote or bracket, which leaves
//! nothing of a string, list or map. The rest is looked up in a text that lists what is acceptable
//! and ends with a message. That text is cut off at the match, so the message survives only if
//! there is none. `fn::fromBase64` accepts an empty string, and fails by printing any message.
//!
//! | Stored | Looked up | In | Decoded |
//! |---|---|---|---|
//! | `juniper` | `()` | `()(true)(false)(null)(juniper)` | nothing |
//! | `12` | `(12)` | `()(true)(false)(null)(12)` | nothing |
//! | `7300.10` | `(7300.1)` | `()(true)(false)(null)(7300.10)` | the message |
//!
//! Another stack may set the key to a plain value such as `0.50`, which works today and would fail
//! the check. Such a stack is exempt: its name is put in front of the text, which is then also cut
//! off at the name of the current stack.

use super::build::{call, join, piece, select, split};
use super::preserved_text::SEPARATOR;
use super::{Program, Reference, Variable, escape};
use crate::config::literal_value;
use crate::yaml::{Node, Value};

/// The text before and after the key's name in the message. Users' files contain both, so a
/// binding is no longer recognised if they change.
const MESSAGE: [&str; 2] = [
    "a secret: Pulumi would change the digits of `",
    "`. Declare its type under pyamlfix.types and run pyamlfix again",
];

/// What the binding looks for in its list of exempt stacks.
const CURRENT_STACK: &str = "(${pulumi.stack})";

/// Builds the binding's expression. `stored` is a reference to a string alias of the key, and
/// `guessed` is a reference to the key itself.
pub(crate) fn checked_expression(
    [stored, guessed]: [&str; 2],
    key: &str,
    exempt_stacks: &[&str],
) -> Value {
    let message = format!("{}{}{}", MESSAGE[0], escape(key), MESSAGE[1]);
    with_message(stored, guessed, &message, exempt_stacks)
}

fn with_message(stored: &str, guessed: &str, message: &str, exempt_stacks: &[&str]) -> Value {
    let json = call("toJSON", Value::string(guessed));
    let printed = piece(0, "\"", piece(0, "{", piece(0, "[", json)));
    let sought = join(vec![Value::string("("), printed, Value::string(")")]);
    let accepted = Value::string(format!("()(true)(false)(null)({stored}){SEPARATOR}"));
    let cut_at = |sought: Value, parts| select(0, split(sought, join(parts)));
    let mut before_match = cut_at(sought, vec![accepted, Value::string(message)]);
    if !exempt_stacks.is_empty() {
        let names = Value::string(format!("({})", exempt_stacks.join(")(")));
        before_match = cut_at(Value::string(CURRENT_STACK), vec![names, before_match]);
    }
    let complaint = piece(1, SEPARATOR, join(vec![before_match, Value::string(SEPARATOR)]));
    // The host's type check lets only `fn::toBase64` share a list with a value of any type.
    let check = call("toBase64", call("fromBase64", complaint));
    select(0, Value::List(vec![Value::string(guessed), check]))
}

/// Finds the message, whichever key it names, since the key may have been renamed.
fn find_message(node: &Node) -> Option<&str> {
    let own = node.text().filter(|text| text.starts_with(MESSAGE[0]) && text.ends_with(MESSAGE[1]));
    own.or_else(|| node.children().find_map(find_message))
}

/// Returns the names of the stacks that a checked binding's expression exempts.
pub(crate) fn exempt_stacks_of(expression: &Node) -> Vec<&str> {
    fn find_names(node: &Node) -> Option<&str> {
        let own = || match node.items() {
            [sought, text] if sought.text() == Some(CURRENT_STACK) => {
                text.get("fn::join")?.items().get(1)?.items().first()?.text()
            }
            _ => None,
        };
        own().or_else(|| node.children().find_map(find_names))
    }
    let names = find_names(expression).unwrap_or_default().split(['(', ')']);
    names.filter(|name| !name.is_empty()).collect()
}

impl<'a> Program<'a> {
    /// If the variable is a checked binding, returns its references to the alias and to the key.
    pub fn match_checked_binding(&self, variable: &Variable<'a>) -> Option<[&Reference<'a>; 2]> {
        let ([guessed, _, stored] | [guessed, _, _, stored]) =
            &self.references[variable.references]
        else {
            return None;
        };
        let node = variable.value.node;
        let (message, exempt_stacks) = (find_message(node)?, exempt_stacks_of(node));
        let expected = with_message(stored.text(), guessed.text(), message, &exempt_stacks);
        (literal_value(node) == expected).then_some([stored, guessed])
    }
}
