//! How go-yaml types a scalar.

use super::{go, timestamp};
use crate::text::Text;
use crate::yaml::{Kind, Node, Scalar, Style, Tag, Value};
use base64::Engine;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reading {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    /// As the CLI prints it.
    Timestamp(String),
    /// The scalar's own text.
    Text,
    Binary(Text),
    /// The text does not fit its tag.
    Invalid,
}

pub(crate) fn read(scalar: &Scalar) -> Reading {
    let text = scalar.text.as_str();
    match scalar.tag {
        Tag::None if scalar.style == Style::Plain => plain(text),
        Tag::None | Tag::Str | Tag::Json => Reading::Text,
        Tag::Binary => base64::engine::general_purpose::STANDARD
            .decode(text.replace(['\n', '\r'], ""))
            .map_or(Reading::Invalid, |bytes| {
                Reading::Binary(String::from_utf8_lossy(&bytes).into())
            }),
        tag => match (tag, plain(text)) {
            (Tag::Float, Reading::Int(number)) => Reading::Float(number as f64),
            (Tag::Int, reading @ Reading::Int(_))
            | (Tag::Float, reading @ Reading::Float(_))
            | (Tag::Bool, reading @ Reading::Bool(_))
            | (Tag::Null, reading @ Reading::Null)
            | (Tag::Timestamp, reading @ Reading::Timestamp(_)) => reading,
            _ => Reading::Invalid,
        },
    }
}

fn plain(text: &str) -> Reading {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Reading::Null,
        "true" | "True" | "TRUE" => Reading::Bool(true),
        "false" | "False" | "FALSE" => Reading::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Reading::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Reading::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Reading::Float(f64::NEG_INFINITY),
        _ if text.starts_with('.') => go::parse_float(text).map_or(Reading::Text, Reading::Float),
        _ if text.starts_with(|letter: char| {
            letter.is_ascii_digit() || letter == '+' || letter == '-'
        }) =>
        {
            numeric(text).unwrap_or(Reading::Text)
        }
        _ => Reading::Text,
    }
}

fn numeric(text: &str) -> Option<Reading> {
    if let Some(printed) = timestamp::normalise(text) {
        return Some(Reading::Timestamp(printed));
    }
    let digits = text.replace('_', "");
    let signed_after = |prefix: &str, radix: u32| {
        i64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok().map(i128::from)
    };
    let integer = go::parse_any_base(&digits);
    let integer = integer.or_else(|| signed_after("0b", 2)).or_else(|| signed_after("0o", 8));
    let float = || digits.parse::<f64>().ok().filter(|number| number.is_finite());
    integer.map(Reading::Int).or_else(|| float().map(Reading::Float))
}

/// A literal in a program, as the host reads it before it looks inside strings.
pub(crate) fn literal(node: &Node) -> Value {
    match &node.kind {
        Kind::Sequence(items) => Value::List(items.iter().map(literal).collect()),
        Kind::Mapping(_) => {
            Value::map(node.entries().map(|(key, entry)| (key, literal(&entry.value))))
        }
        Kind::Scalar(scalar) => match read(scalar) {
            Reading::Null => Value::Null,
            Reading::Bool(flag) => Value::Bool(flag),
            Reading::Int(number) => Value::Number(number as f64),
            Reading::Float(number) => Value::Number(number),
            Reading::Binary(text) => Value::String(text),
            _ => Value::String(scalar.text.clone()),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(yaml: &str) -> Reading {
        read(crate::yaml::load(yaml, false).unwrap().root.scalar().unwrap())
    }

    #[test]
    fn only_an_unquoted_scalar_is_typed_by_its_spelling() {
        for (yaml, expected) in [
            ("~", Reading::Null),
            ("True", Reading::Bool(true)),
            ("yes", Reading::Text),
            ("0644", Reading::Int(420)),
            ("089", Reading::Float(89.0)),
            ("1_000", Reading::Int(1000)),
            ("1.2.3", Reading::Text),
            ("'1.10'", Reading::Text),
        ] {
            assert_eq!(reading(yaml), expected, "{yaml}");
        }
    }

    #[test]
    fn a_tag_must_fit_its_text() {
        for (yaml, expected) in [
            ("!!str 1", Reading::Text),
            ("!!float 1", Reading::Float(1.0)),
            ("!!int '7'", Reading::Int(7)),
            ("!!int 1.5", Reading::Invalid),
            ("!!binary aGk=", Reading::Binary("hi".into())),
        ] {
            assert_eq!(reading(yaml), expected, "{yaml}");
        }
    }
}
