//! The type of one input or output in a provider's schema.

use crate::config::Type;
use crate::text::OrderedSet;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FieldType {
    String,
    Number,
    Integer,
    Boolean,
    /// `Any`, or an object type of another package.
    Unknown,
    /// An asset. An archive is accepted too.
    Asset,
    Archive,
    /// `pulumi.json#/Json`, for which the language host accepts no literal value.
    Json,
    Array(Box<FieldType>),
    Map(Box<FieldType>),
    /// A reference to an object type, which `Schema::object` resolves.
    Ref(String),
    /// A resource of the type that has this token.
    Resource(String),
    Enum(Box<Choices>),
    Union(Vec<FieldType>),
    /// The types from two major versions that disagree, when the project pins neither version.
    #[serde(skip)]
    PerMajor(Vec<FieldType>),
}

/// The allowed values of a closed enum.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Choices {
    #[serde(rename = "type")]
    pub base: FieldType,
    /// Numbers are stored as text too.
    pub values: Vec<String>,
}

impl FieldType {
    /// Returns the matching config type, or `None` if there is no single one.
    pub fn ty(&self) -> Option<Type> {
        match self {
            Self::String => Some(Type::String),
            Self::Number => Some(Type::Number),
            Self::Integer => Some(Type::Integer),
            Self::Boolean => Some(Type::Boolean),
            Self::Array(_) => Some(Type::Array),
            Self::Map(_) | Self::Ref(_) => Some(Type::Object),
            Self::Enum(choices) => choices.base.ty(),
            Self::Unknown
            | Self::Asset
            | Self::Archive
            | Self::Json
            | Self::Resource(_)
            | Self::Union(_)
            | Self::PerMajor(_) => None,
        }
    }

    /// True for a union, and for the types of two major versions.
    pub fn is_union(&self) -> bool {
        matches!(self, Self::Union(_) | Self::PerMajor(_))
    }

    /// Returns an enum's underlying type, or else this type itself.
    pub fn base(&self) -> &Self {
        if let Self::Enum(choices) = self { &choices.base } else { self }
    }

    /// True for a string or a map, and for a union of nothing else.
    pub fn is_string_or_map(&self) -> bool {
        match self {
            Self::Union(members) | Self::PerMajor(members) => {
                members.iter().all(Self::is_string_or_map)
            }
            _ => matches!(self.ty(), Some(Type::String | Type::Object)),
        }
    }

    /// Describes the type for messages, such as `an integer` or `a string or an object`.
    pub fn describe(&self) -> String {
        match self {
            Self::Asset => "an asset or an archive".to_owned(),
            Self::Archive => "an archive".to_owned(),
            Self::Json => "JSON that is not written out".to_owned(),
            Self::Resource(token) => format!("a resource of the type `{token}`"),
            Self::Union(members) | Self::PerMajor(members) => {
                let names = OrderedSet::from_iter(members.iter().map(Self::describe));
                Vec::from_iter(names).join(" or ")
            }
            _ => self.ty().map_or("any value".to_owned(), Type::with_article),
        }
    }
}

impl Choices {
    /// True if `value` is one of the choices. Numbers are compared by value, so `1` matches `1.0`.
    pub fn allows(&self, value: &str) -> bool {
        let is_same_number =
            |choice: &String| choice.parse::<f64>().is_ok_and(|choice| value.parse() == Ok(choice));
        self.values.iter().any(|choice| {
            choice == value || self.base != FieldType::String && is_same_number(choice)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_compared_by_value_and_strings_by_text() {
        let choices = |base| Choices { base, values: vec!["1.0".to_owned()] };
        assert!(choices(FieldType::Number).allows("1"));
        assert!(!choices(FieldType::String).allows("1"));
    }
}
