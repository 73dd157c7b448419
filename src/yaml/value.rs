//! A JSON-like value, with the types that Pulumi has and no source position.

use crate::text::{OrderedMap, Text};
use serde::{Serialize, Serializer};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
    List(Vec<Value>),
    Map(Box<OrderedMap<Text, Value>>),
}

impl Value {
    pub fn string(text: impl Into<Text>) -> Self {
        Self::String(text.into())
    }

    pub fn map<K: Into<Text>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        Self::Map(Box::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect()))
    }

    /// Looks up a map entry. `None` if this value is not a map.
    pub fn get(&self, name: &str) -> Option<&Value> {
        if let Self::Map(entries) = self { entries.get(name) } else { None }
    }

    pub fn is_structure(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::List(_) => "array",
            Self::Map(_) => "object",
        }
    }
}

/// Formats a number as Go and JavaScript do in JSON, with the fewest digits that round-trip.
pub(crate) fn number_text(number: f64) -> String {
    let size = number.abs();
    if size.is_finite() && size >= 1e21 {
        format!("{number:e}").replace('e', "e+")
    } else if size != 0.0 && size < 1e-6 {
        format!("{number:e}")
    } else {
        number.to_string()
    }
}

/// JSON has no NaN or infinity, so they are written as strings, as in Pulumi's own JSON.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(number) => match number_text(*number).parse::<serde_json::Number>() {
                Ok(exact) => exact.serialize(serializer),
                Err(_) => serializer.serialize_str(&number.to_string().replace("inf", "Infinity")),
            },
            Self::String(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items),
            Self::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key.as_str(), value)))
            }
        }
    }
}
