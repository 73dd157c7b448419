//! x

use crate::config::Primitive;
use crate::program::Alias;

/// The ways in which a program can read a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    /// `${key}`. The type of a top-level value is guessed; inside a structure it is kept.
    Native,
    /// Through an alias, which parses the key's text as one type.
    Alias(Primitive),
    /// Through a binding that keeps Pulumi's own value if that is a string, and else gives the key's
    /// text. It is for values that no file shows: the secret `"4815"` arrives without its quotes today.
    PreservedText,
    /// `${key}` beside empty text, which makes the host print the value.
    AsText,
}

impl Access {
    /// The type in which a binding reads the key's text. `None` for a way that needs no alias.
    pub fn alias_type(self) -> Option<Primitive> {
        match self {
            Self::Alias(primitive) => Some(primitive),
            Self::PreservedText => Some(Primitive::String),
            Self::Native | Self::AsText => None,
        }
    }

    /// The way in which an existing binding reads its key.
    pub fn of_alias(alias: &Alias<'_>) -> Self {
        if alias.preserves_text {
            Self::PreservedText
        } else {
            alias.primitive.map_or(Self::Native, Self::Alias)
        }
    }
}
