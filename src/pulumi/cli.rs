//! What the Pulumi CLI makes of a config value before any language host sees it.

use super::{Reading, is_secret, read};
use crate::text::Text;
use crate::yaml::{Kind, Node, Scalar, Value, number_text};

/// Stands for a secret inside a structure. A value that holds one is never inlined.
pub(crate) const MASK: &str = "[secret]";

/// The text that the CLI keeps for a top-level scalar, or `None` when it refuses the file.
/// `json` is set for values from JSON files.
pub(crate) fn text(scalar: &Scalar, json: bool) -> Option<Text> {
    Some(match read(scalar) {
        Reading::Null if json => "null".into(),
        Reading::Null => "".into(),
        Reading::Bool(flag) => flag.to_string().into(),
        Reading::Int(number) if json => number_text(number as f64).into(),
        Reading::Int(number) => number.to_string().into(),
        Reading::Float(number) if !number.is_finite() => return None,
        Reading::Float(number) => number_text(number + 0.0).into(),
        Reading::Timestamp(printed) => printed.into(),
        Reading::Text if json => scalar.text.clone(),
        Reading::Text => rewritten(&scalar.text).into(),
        Reading::Binary(text) => text,
        Reading::Invalid => return None,
    })
}

/// The CLI writes the file out and reads it again, and a block scalar loses a leading newline.
fn rewritten(text: &str) -> &str {
    let needs_quotes = |it: char| it.is_control() && it != '\n' && it != '\t' || it > '\u{ffff}';
    match text.strip_prefix('\n') {
        Some(rest)
            if !(text.contains(needs_quotes) || text.contains(" \n") || text.ends_with(' ')) =>
        {
            rest
        }
        _ => text,
    }
}

/// A structure, or a value inside one. These keep their YAML type.
pub(crate) fn nested(node: &Node, json: bool) -> Option<Value> {
    Some(match &node.kind {
        _ if is_secret(node) => Value::string(MASK),
        Kind::Sequence(items) => {
            Value::List(items.iter().map(|item| nested(item, json)).collect::<Option<_>>()?)
        }
        Kind::Mapping(mapping) => {
            let entries = mapping
                .values()
                .map(|entry| Some((text(entry.key.scalar()?, json)?, nested(&entry.value, json)?)));
            Value::map(entries.collect::<Option<Vec<_>>>()?)
        }
        Kind::Scalar(scalar) => match read(scalar) {
            Reading::Null => Value::Null,
            Reading::Bool(flag) => Value::Bool(flag),
            Reading::Int(number) => Value::Number(number as f64),
            Reading::Float(number) => Value::Number(number.is_finite().then_some(number + 0.0)?),
            _ => Value::String(text(scalar, json)?),
        },
    })
}
