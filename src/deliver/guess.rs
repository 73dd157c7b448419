//! How a type is found for the text of a config value: guessed, or parsed for an alias.

use super::{Access, cli, print_scalar};
use crate::config::{Placement, Primitive, Reading, Typing, Written, go, literal, read};
use crate::text::Span;
use crate::yaml::{Entry, Kind, Node, Scalar, Style, Tag, Value};
use serde_json::Value as Json;

/// The value of `${key}` for the text of a top-level config value.
pub(crate) fn guess(text: &str, typing: Typing) -> Value {
    let zero_led = text.len() > 1 && text.starts_with('0');
    let integer = || text.parse::<i64>().ok().map(|number| Value::Number(number as f64));
    let guessed = match typing {
        Typing::AsText => None,
        Typing::ByCli | Typing::AsInYaml if zero_led => None,
        Typing::ByCli | Typing::AsInYaml => text.parse().ok().map(Value::Bool).or_else(integer),
        Typing::ByHost if zero_led && !text.starts_with("0.") => None,
        Typing::ByHost => integer()
            .or_else(|| go::parse_bool(text).map(Value::Bool))
            .or_else(|| go::parse_float(text).map(Value::Number))
            .or_else(|| parse_json(text)),
    };
    guessed.unwrap_or_else(|| Value::string(text))
}

/// What a program receives for a scalar that it reads in this way. `None` when Pulumi fails.
pub(crate) fn read_scalar(written: &Written<'_>, access: Access, typing: Typing) -> Option<Value> {
    let (scalar, file) = (written.node.scalar()?, written.file);
    let is_typed_default = || {
        written.is_default() && matches!(read(scalar), Reading::Float(_) | Reading::Timestamp(_))
    };
    match (access, written.placement) {
        (Access::AsText, _) => {
            Some(Value::string(print_scalar(&read_scalar(written, Access::Native, typing)?)))
        }
        (Access::Alias(primitive), Placement::Host) => primitive.parse(&scalar.text),
        (Access::Alias(Primitive::String), _) => cli::text(scalar, file).map(Value::String),
        (Access::Alias(primitive), _) => primitive.parse(&cli::text(scalar, file)?),
        (Access::Native, Placement::Host | Placement::JsonText) => Some(literal(&written.node)),
        (Access::Native, Placement::Nested) => cli::nested(scalar, file),
        (Access::Native, _) if is_typed_default() => cli::nested(scalar, file),
        (Access::Native, Placement::Top) if typing == Typing::AsInYaml && !written.is_default() => {
            cli::nested(scalar, file)
                .map(|value| if value == Value::Null { Value::string("") } else { value })
        }
        (Access::Native, Placement::Top) => Some(guess(&cli::text(scalar, file)?, typing)),
        (Access::Native, Placement::Dotted) => {
            Some(guess(&cli::text(scalar, file)?, Typing::ByCli))
        }
    }
}

/// Most text is no JSON, and its first character says so.
fn read_json(text: &str) -> Option<Json> {
    let may_start = |first: char| first.is_ascii_digit() || "{[\"-tfn".contains(first);
    serde_json::from_str(Some(text).filter(|text| text.trim_start().starts_with(may_start))?).ok()
}

pub(crate) fn parse_json(text: &str) -> Option<Value> {
    fn convert(json: Json) -> Option<Value> {
        Some(match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(flag),
            Json::Number(number) => Value::Number(number.as_f64()?),
            Json::String(text) => Value::string(text),
            Json::Array(items) => {
                Value::List(items.into_iter().map(convert).collect::<Option<_>>()?)
            }
            Json::Object(entries) => {
                let entries = entries.into_iter().map(|(key, value)| Some((key, convert(value)?)));
                Value::map(entries.collect::<Option<Vec<_>>>()?)
            }
        })
    }
    convert(read_json(text)?)
}

/// JSON text that holds an object or array, as a tree in which numbers keep their spelling.
/// Every node has the given span.
pub(crate) fn json_node(text: &str, span: Span) -> Option<Node> {
    fn node(json: &Json, span: Span) -> Node {
        let scalar =
            |text: &str, style, tag| Kind::Scalar(Scalar { text: text.into(), style, tag });
        let kind = match json {
            Json::String(text) => scalar(text, Style::Double, Tag::None),
            Json::Number(number) => scalar(number.as_str(), Style::Plain, Tag::Float),
            Json::Null | Json::Bool(_) => scalar(&json.to_string(), Style::Plain, Tag::None),
            Json::Array(items) => {
                Kind::Sequence(items.iter().map(|value| node(value, span)).collect())
            }
            Json::Object(entries) => {
                // The key's tag tells `is_secret` that `{"secure": "..."}` is data here.
                let key =
                    |name| Node { span, kind: scalar(name, Style::Double, Tag::Json), flow: true };
                let entries = entries
                    .iter()
                    .map(|(name, value)| Entry { key: key(name), value: node(value, span) });
                Kind::Mapping(std::sync::Arc::new(entries.collect()))
            }
        };
        Node { span, kind, flow: true }
    }
    Some(node(&read_json(text)?, span)).filter(|node| node.scalar().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_current_host_guesses_more_than_the_older_one() {
        for (text, current, older) in [
            ("42", "42", "42"),
            ("1.30", "1.3", r#""1.30""#),
            ("007", r#""007""#, r#""007""#),
            ("T", "true", r#""T""#),
            ("false", "false", "false"),
            ("[1]", "[1]", r#""[1]""#),
            ("v1.30", r#""v1.30""#, r#""v1.30""#),
        ] {
            let guesses = [Typing::ByHost, Typing::ByCli].map(|typing| guess(text, typing).show());
            assert_eq!(guesses, [current, older], "{text}");
        }
    }

    #[test]
    fn json_text_keeps_the_spelling_of_its_numbers_and_holds_no_secret() {
        let node = json_node(r#"{"a": 1.10, "b": {"secure": "x"}}"#, Span::default()).unwrap();
        assert_eq!(node.get("a").and_then(Node::text), Some("1.10"));
        assert!(!node.holds(&crate::config::is_secret));
        assert!(json_node("1.10", Span::default()).is_none());
    }
}
