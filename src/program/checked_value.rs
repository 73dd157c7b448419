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

use super::preserved_text::{SEPARATOR, call, join, piece};
use super::{Program, Reference, Variable, escape};
use crate::config::literal_value;
use crate::yaml::{Node, Value};

/// The text before and after the key's name in the message. Users' files contain both, so a
/// binding is no longer recognised if they change.
const MESSAGE: [&str; 2] = [
    "a secret: Pulumi would change the digits of `",
    "`. Declare its type under pyamlfix.types and run pyamlfix again",
];

/// Builds the binding's expression. `stored` is a reference to a string alias of the key, and
/// `guessed` is a reference to the key itself.
pub(crate) fn checked_expression(stored: &str, guessed: &str, key: &str) -> Value {
    with_message(stored, guessed, &format!("{}{}{}", MESSAGE[0], escape(key), MESSAGE[1]))
}

fn with_message(stored: &str, guessed: &str, message: &str) -> Value {
    let apply = |name: &str, argument: Value| Value::map([(name, argument)]);
    let first = |list: Value| call("fn::select", Value::Number(0.0), list);

    let json = apply("fn::toJSON", Value::string(guessed));
    let printed = piece(0, "\"", piece(0, "{", piece(0, "[", json)));
    let sought = join(vec![Value::string("("), printed, Value::string(")")]);
    let accepted = Value::string(format!("()(true)(false)(null)({stored}){SEPARATOR}"));
    let before_match =
        first(call("fn::split", sought, join(vec![accepted, Value::string(message)])));
    let complaint = piece(1, SEPARATOR, join(vec![before_match, Value::string(SEPARATOR)]));
    // The host's type check lets only `fn::toBase64` share a list with a value of any type.
    let check = apply("fn::toBase64", apply("fn::fromBase64", complaint));
    first(Value::List(vec![Value::string(guessed), check]))
}

/// Finds the message, whichever key it names, since the key may have been renamed.
fn find_message(node: &Node) -> Option<&str> {
    let own = node.text().filter(|text| text.starts_with(MESSAGE[0]) && text.ends_with(MESSAGE[1]));
    own.or_else(|| node.children().find_map(find_message))
}

impl<'a> Program<'a> {
    /// If the variable is a checked binding, returns its references to the alias and to the key.
    pub(super) fn match_checked_binding(
        &self,
        variable: &Variable<'a>,
    ) -> Option<[&Reference<'a>; 2]> {
        let [guessed, _, stored] = &self.references[variable.references] else { return None };
        let node = variable.value.node;
        let expected = with_message(stored.text(), guessed.text(), find_message(node)?);
        (literal_value(node) == expected).then_some([stored, guessed])
    }
}
