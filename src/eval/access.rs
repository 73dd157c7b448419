//! The ways in which a program can read a config key. Each can yield a different value: for
//! `"1.30"`, `${key}` yields the number 1.3, and a string alias yields the string `1.30`.

use crate::config::Primitive;
use crate::program::Alias;

/// How a program reads a config key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    /// Plain `${key}`. Pulumi guesses the type of a top-level value. A value nested in a list or
    /// map keeps its YAML type.
    Native,
    /// Through an alias, which parses the key's text as one type.
    Alias(Primitive),
    /// Through a binding that yields Pulumi's guessed value if that is a string, and otherwise the
    /// key's text. This is for hidden values, where a string alias could change the value: `${key}`
    /// removes the quotes from a secret whose text is `"4815"`.
    PreservedText,
    /// Through a binding that yields the same as `${key}`, but fails the deployment if the guess
    /// changes the digits of a number. This is for a secret at an input of unknown type.
    Checked,
    /// `${key}` interpolated with empty text, so the host prints the guessed value as a string.
    AsText,
}

impl Access {
    /// Returns the type of the alias that this access needs, or `None` if it needs no alias.
    pub fn alias_type(self) -> Option<Primitive> {
        match self {
            Self::Alias(primitive) => Some(primitive),
            Self::PreservedText => Some(Primitive::String),
            Self::Native | Self::Checked | Self::AsText => None,
        }
    }

    /// Returns how an existing binding reads its key.
    pub fn of_alias(alias: &Alias<'_>) -> Self {
        if alias.preserves_text {
            Self::PreservedText
        } else if alias.is_checked {
            Self::Checked
        } else {
            alias.primitive.map_or(Self::Native, Self::Alias)
        }
    }
}
