//! The type of one input, as a provider gives it.

use crate::config::Type;
use crate::text::OrderedMap;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum InputType {
    String,
    Number,
    Integer,
    Boolean,
    /// `Any`, a union, an asset, or a type of another package.
    Unknown,
    Array(Box<InputType>),
    Map(Box<InputType>),
    /// An object type, which `Schema::object` finds.
    Ref(String),
}

impl InputType {
    /// The type of a value as a whole.
    pub fn ty(&self) -> Option<Type> {
        Some(match self {
            Self::String => Type::String,
            Self::Number => Type::Number,
            Self::Integer => Type::Integer,
            Self::Boolean => Type::Boolean,
            Self::Array(_) => Type::Array,
            Self::Map(_) | Self::Ref(_) => Type::Object,
            Self::Unknown => return None,
        })
    }
}

pub(crate) type Fields = OrderedMap<String, InputType>;
