//! What the YAML language host makes of the text that the CLI hands it.

use super::go;
use crate::yaml::Value;

/// Pulumi has guessed in two ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Era {
    /// CLI 3.92 to 3.169: only booleans and integers.
    Older,
    /// CLI 3.174 and later: anything that parses.
    Current,
}

pub(crate) const ERAS: [Era; 2] = [Era::Older, Era::Current];

/// The value of `${key}` for a top-level config value.
pub(crate) fn guess(text: &str, era: Era) -> Value {
    let zero_led = text.len() > 1 && text.starts_with('0');
    let integer = || text.parse::<i64>().ok().map(|number| Value::Number(number as f64));
    let guessed = match era {
        Era::Older if zero_led => None,
        Era::Older => text.parse().ok().map(Value::Bool).or_else(integer),
        Era::Current if zero_led && !text.starts_with("0.") => None,
        Era::Current => integer()
            .or_else(|| go::parse_bool(text).map(Value::Bool))
            .or_else(|| go::parse_float(text).map(Value::Number))
            .or_else(|| parse_json(text)),
    };
    guessed.unwrap_or_else(|| Value::string(text))
}

pub(crate) fn parse_json(text: &str) -> Option<Value> {
    fn convert(json: serde_json::Value) -> Option<Value> {
        use serde_json::Value as Json;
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
    convert(serde_json::from_str(text).ok()?)
}

/// A value inside a longer string: Go's `%v`.
pub(crate) fn interpolate(value: &Value) -> String {
    match value {
        Value::Null => "<nil>".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => go::print_float(*number),
        Value::String(text) => text.to_string(),
        Value::List(items) => {
            format!("[{}]", items.iter().map(interpolate).collect::<Vec<_>>().join(" "))
        }
        Value::Map(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            let pairs = entries.iter().map(|(key, it)| format!("{key}:{}", interpolate(it)));
            format!("map[{}]", pairs.collect::<Vec<_>>().join(" "))
        }
    }
}

/// The types of an alias, which the host parses from the raw text without guessing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Raw {
    String,
    Number,
    Boolean,
}

impl Raw {
    pub fn name(self) -> &'static str {
        match self {
            Self::String => "String",
            Self::Number => "Number",
            Self::Boolean => "Boolean",
        }
    }

    pub fn parse(self, text: &str) -> Option<Value> {
        match self {
            Self::String => Some(Value::string(text)),
            Self::Number => go::parse_float(text).map(Value::Number),
            Self::Boolean => go::parse_bool(text).map(Value::Bool),
        }
    }
}
