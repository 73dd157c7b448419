//! The types that a placeholder or a declaration can name.

use super::go;
use crate::text::shorten;
use crate::yaml::Value;
use std::fmt;

const MAX_DECIMALS: u8 = 100;

pub(crate) const TYPE_NAMES: [&str; 9] =
    ["string", "integer", "number", "boolean", "object", "array", "json", "decimal(1)", "float32"];

/// The kinds of scalar that a provider can receive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    String,
    Number,
    Boolean,
}

impl Primitive {
    /// Parses a key's text as the language host does for an alias declared with this type.
    pub fn parse(self, text: &str) -> Option<Value> {
        match self {
            Self::String => Some(Value::string(text)),
            Self::Number => go::parse_float(text).map(Value::Number),
            Self::Boolean => go::parse_bool(text).map(Value::Bool),
        }
    }

    /// Returns the kind of a scalar value, or `None` for null, a list or a map.
    pub fn of_value(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(_) => Some(Self::Boolean),
            Value::Number(_) => Some(Self::Number),
            Value::String(_) => Some(Self::String),
            _ => None,
        }
    }
}

/// A type that a config value can be converted to, as in `$<config:version|string>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    String,
    Integer,
    Number,
    Boolean,
    Object,
    Array,
    /// A string that contains the value as JSON.
    Json,
    /// A string that contains the number with this many decimal places.
    Decimal(u8),
    Float32,
}

impl Type {
    /// Parses one of pyamlfix's type names. The error is a message for the user.
    pub fn parse(name: &str) -> Result<Self, String> {
        if let Some(rest) = name.strip_prefix("decimal") {
            let digits = rest.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let places =
                digits.and_then(|text| text.parse().ok()).filter(|&places| places <= MAX_DECIMALS);
            let error = || format!("`decimal(N)` needs a whole number N from 0 to {MAX_DECIMALS}");
            return places.map(Self::Decimal).ok_or_else(error);
        }
        Ok(match name {
            "string" => Self::String,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "boolean" => Self::Boolean,
            "object" => Self::Object,
            "array" => Self::Array,
            "json" => Self::Json,
            "float32" => Self::Float32,
            _ => {
                let known = TYPE_NAMES.join(", ").replace("(1)", "(N)");
                return Err(format!("unknown type `{}`; the types are {known}", shorten(name)));
            }
        })
    }

    /// Parses a type name from Pulumi's `config:` or `configuration:` block, such as
    /// `List<String>`.
    pub fn from_pulumi_name(name: &str) -> Option<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "int" => Some(Self::Integer),
            "bool" => Some(Self::Boolean),
            name @ ("string" | "integer" | "number" | "boolean" | "object" | "array") => {
                Self::parse(name).ok()
            }
            name => (name.starts_with("list<") && name.ends_with('>')).then_some(Self::Array),
        }
    }

    /// Returns the kind of scalar that a provider receives, or `None` for an object or array.
    pub fn primitive(self) -> Option<Primitive> {
        match self {
            Self::String | Self::Json | Self::Decimal(_) => Some(Primitive::String),
            Self::Integer | Self::Number | Self::Float32 => Some(Primitive::Number),
            Self::Boolean => Some(Primitive::Boolean),
            Self::Object | Self::Array => None,
        }
    }

    /// True if converting to this type reformats the value, which an alias cannot do.
    pub fn changes_spelling(self) -> bool {
        matches!(self, Self::Json | Self::Decimal(_) | Self::Float32)
    }

    /// Returns the name for use in a sentence, such as `a string` or `an integer`.
    pub fn with_article(self) -> String {
        match self {
            Self::Integer | Self::Object | Self::Array => format!("an {self}"),
            Self::Json => "JSON text".to_owned(),
            _ => format!("a {self}"),
        }
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        match primitive {
            Primitive::String => Self::String,
            Primitive::Number => Self::Number,
            Primitive::Boolean => Self::Boolean,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Object => "object",
            Self::Array => "array",
            Self::Json => "json",
            Self::Decimal(places) => return write!(out, "decimal({places})"),
            Self::Float32 => "float32",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_type_is_printed_as_it_is_parsed() {
        for name in TYPE_NAMES {
            assert_eq!(Type::parse(name).unwrap().to_string(), name);
        }
        for name in ["String", "decimal", "decimal(101)", "decimal(-1)"] {
            assert!(Type::parse(name).is_err(), "{name}");
        }
    }

    #[test]
    fn pulumi_has_its_own_names_for_types() {
        assert_eq!(
            ["Int", "String", "List<String>", "float32"].map(Type::from_pulumi_name),
            [Some(Type::Integer), Some(Type::String), Some(Type::Array), None]
        );
    }
}
