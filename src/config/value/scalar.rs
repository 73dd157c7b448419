//! Resolves the type of a YAML scalar as go-yaml, Pulumi's parser, does. For example, `0644` is the
//! integer 420, while `yes` and `'1.10'` are strings.

use super::{go, timestamp};
use crate::text::Text;
use crate::yaml::{Kind, Node, Scalar, Style, Tag, Value};
use base64::Engine;

/// The type and value that go-yaml gives a scalar.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ResolvedScalar {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    /// A date or time, formatted as the CLI prints it.
    Timestamp(String),
    /// A string, whose value is the scalar's text.
    Text,
    /// The decoded content of a `!!binary` scalar.
    Binary(Text),
    /// The text does not match its tag, as in `!!int 1.5`.
    Invalid,
}

/// Resolves a scalar's type from its tag, quoting and text.
pub(crate) fn resolve_scalar(scalar: &Scalar) -> ResolvedScalar {
    let text = scalar.text.as_str();
    match scalar.tag {
        Tag::None if scalar.style == Style::Plain => resolve_plain(text),
        Tag::None | Tag::Str | Tag::Json => ResolvedScalar::Text,
        Tag::Binary => base64::engine::general_purpose::STANDARD
            .decode(text.replace(['\n', '\r'], ""))
            .map_or(ResolvedScalar::Invalid, |bytes| {
                ResolvedScalar::Binary(String::from_utf8_lossy(&bytes).into())
            }),
        tag => match (tag, resolve_plain(text)) {
            (Tag::Float, ResolvedScalar::Int(number)) => ResolvedScalar::Float(number as f64),
            (Tag::Int, resolved @ ResolvedScalar::Int(_))
            | (Tag::Float, resolved @ ResolvedScalar::Float(_))
            | (Tag::Bool, resolved @ ResolvedScalar::Bool(_))
            | (Tag::Null, resolved @ ResolvedScalar::Null)
            | (Tag::Timestamp, resolved @ ResolvedScalar::Timestamp(_)) => resolved,
            _ => ResolvedScalar::Invalid,
        },
    }
}

/// Resolves an unquoted, untagged scalar from its text.
fn resolve_plain(text: &str) -> ResolvedScalar {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => ResolvedScalar::Null,
        "true" | "True" | "TRUE" => ResolvedScalar::Bool(true),
        "false" | "False" | "FALSE" => ResolvedScalar::Bool(false),
        ".nan" | ".NaN" | ".NAN" => ResolvedScalar::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => {
            ResolvedScalar::Float(f64::INFINITY)
        }
        "-.inf" | "-.Inf" | "-.INF" => ResolvedScalar::Float(f64::NEG_INFINITY),
        _ if text.starts_with('.') => {
            go::parse_float(text).map_or(ResolvedScalar::Text, ResolvedScalar::Float)
        }
        _ if text.starts_with(|letter: char| {
            letter.is_ascii_digit() || letter == '+' || letter == '-'
        }) =>
        {
            resolve_numeric(text).unwrap_or(ResolvedScalar::Text)
        }
        _ => ResolvedScalar::Text,
    }
}

/// Parses text that starts with a digit or a sign as a timestamp, an integer or a float.
fn resolve_numeric(text: &str) -> Option<ResolvedScalar> {
    if let Some(printed) = timestamp::normalise_timestamp(text) {
        return Some(ResolvedScalar::Timestamp(printed));
    }
    let digits = text.replace('_', "");
    let signed_after = |prefix: &str, radix: u32| {
        i64::from_str_radix(digits.strip_prefix(prefix)?, radix).ok().map(i128::from)
    };
    let integer = go::parse_any_base(&digits);
    let integer = integer.or_else(|| signed_after("0b", 2)).or_else(|| signed_after("0o", 8));
    let float = || digits.parse::<f64>().ok().filter(|number| number.is_finite());
    integer.map(ResolvedScalar::Int).or_else(|| float().map(ResolvedScalar::Float))
}

/// Converts a node to the value that the language host reads, without expanding `${...}`.
pub(crate) fn literal_value(node: &Node) -> Value {
    match &node.kind {
        Kind::Sequence(items) => Value::List(items.iter().map(literal_value).collect()),
        Kind::Mapping(_) => {
            Value::map(node.entries().map(|(key, entry)| (key, literal_value(&entry.value))))
        }
        Kind::Scalar(scalar) => match resolve_scalar(scalar) {
            ResolvedScalar::Null => Value::Null,
            ResolvedScalar::Bool(flag) => Value::Bool(flag),
            ResolvedScalar::Int(number) => Value::Number(number as f64),
            ResolvedScalar::Float(number) => Value::Number(number),
            ResolvedScalar::Binary(text) => Value::String(text),
            _ => Value::String(scalar.text.clone()),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(yaml: &str) -> ResolvedScalar {
        resolve_scalar(crate::yaml::load(yaml, false).unwrap().root.scalar().unwrap())
    }

    #[test]
    fn only_an_unquoted_scalar_is_typed_by_its_spelling() {
        for (yaml, expected) in [
            ("~", ResolvedScalar::Null),
            ("True", ResolvedScalar::Bool(true)),
            ("yes", ResolvedScalar::Text),
            ("0644", ResolvedScalar::Int(420)),
            ("089", ResolvedScalar::Float(89.0)),
            ("1_000", ResolvedScalar::Int(1000)),
            ("1.2.3", ResolvedScalar::Text),
            ("'1.10'", ResolvedScalar::Text),
        ] {
            assert_eq!(resolve(yaml), expected, "{yaml}");
        }
    }

    #[test]
    fn a_tag_must_fit_its_text() {
        for (yaml, expected) in [
            ("!!str 1", ResolvedScalar::Text),
            ("!!float 1", ResolvedScalar::Float(1.0)),
            ("!!int '7'", ResolvedScalar::Int(7)),
            ("!!int 1.5", ResolvedScalar::Invalid),
            ("!!binary aGk=", ResolvedScalar::Binary("hi".into())),
        ] {
            assert_eq!(resolve(yaml), expected, "{yaml}");
        }
    }
}
