//! Config strings that contain JSON, such as `'{"port": 80}'`, which Pulumi parses.

use crate::text::Span;
use crate::yaml::{Entry, Kind, Node, Scalar, Style, Tag, Value};
use serde_json::Value as Json;

/// Parses JSON. Checks the first character first, because most config text is not JSON.
fn read_json(text: &str) -> Option<Json> {
    let can_start_json = |first: char| first.is_ascii_digit() || "{[\"-tfn".contains(first);
    serde_json::from_str(Some(text).filter(|text| text.trim_start().starts_with(can_start_json))?)
        .ok()
}

/// Says why text is not JSON, and where. The answer quotes none of the text.
pub(crate) fn json_syntax_error(text: &str) -> Option<String> {
    serde_json::from_str::<serde::de::IgnoredAny>(text).err().map(|error| error.to_string())
}

/// Parses JSON text into a `Value`. Returns `None` if the text is not valid JSON.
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

/// Parses a JSON object or array into a YAML tree in which numbers keep their spelling (`1.10`).
/// Every node gets the given span.
pub(crate) fn json_node(text: &str, span: Span) -> Option<Node> {
    fn to_node(json: &Json, span: Span) -> Node {
        let scalar =
            |text: &str, style, tag| Kind::Scalar(Scalar { text: text.into(), style, tag });
        let kind = match json {
            Json::String(text) => scalar(text, Style::Double, Tag::None),
            Json::Number(number) => scalar(number.as_str(), Style::Plain, Tag::Float),
            Json::Null | Json::Bool(_) => scalar(&json.to_string(), Style::Plain, Tag::None),
            Json::Array(items) => {
                Kind::Sequence(items.iter().map(|value| to_node(value, span)).collect())
            }
            Json::Object(entries) => {
                // `Tag::Json` stops `is_secret` from treating `{"secure": "..."}` as a secret.
                let key =
                    |name| Node { span, kind: scalar(name, Style::Double, Tag::Json), flow: true };
                let entries = entries
                    .iter()
                    .map(|(name, value)| Entry { key: key(name), value: to_node(value, span) });
                Kind::Mapping(std::sync::Arc::new(entries.collect()))
            }
        };
        Node { span, kind, flow: true }
    }
    Some(to_node(&read_json(text)?, span)).filter(|node| node.scalar().is_none())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn json_text_keeps_number_spellings_and_is_never_a_secret() {
        let node = json_node(r#"{"a": 1.10, "b": {"secure": "x"}}"#, Span::default()).unwrap();
        assert_eq!(node.get("a").and_then(Node::text), Some("1.10"));
        assert!(!node.any_node(&crate::config::is_secret));
        assert!(json_node("1.10", Span::default()).is_none());
    }
}
