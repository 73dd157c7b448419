//! Which parts of what a provider is sent it marks secret.

use super::{FieldType, Schema, Typed, TypedRecord};
use crate::config::Step;

/// What is known of a place in a resource's properties, or in a function's arguments.
#[derive(Clone, Copy)]
pub(crate) enum Secrecy<'a> {
    /// Nothing in it is marked.
    Open,
    /// One value, such as a password.
    SecretScalar,
    /// A list or map, such as the data of a Kubernetes Secret, or a part of one. Ordinary settings often stand there too.
    SecretStructure,
    /// Some of its fields may be secret.
    Record(TypedRecord<'a>),
    /// A list or map whose items may have secret fields.
    Items(Typed<'a>),
}

impl<'a> Secrecy<'a> {
    /// The SDKs, and so the built-in tables, mark only the top level.
    pub(super) fn of_record(record: TypedRecord<'a>) -> Self {
        if record.authority.is_built_in() && !record.has_secrets() {
            Self::Open
        } else {
            Self::Record(record)
        }
    }

    fn of_type(typed: Typed<'a>, schema: &'a Schema) -> Self {
        match typed.ty {
            _ if typed.authority.is_built_in() => Self::Open,
            FieldType::Array(item) | FieldType::Map(item) => Self::Items(typed.inner(item)),
            _ => schema.object(typed).map_or(Self::Open, Self::of_record),
        }
    }

    pub fn is_secret(self) -> bool {
        matches!(self, Self::SecretScalar | Self::SecretStructure)
    }

    /// That of the values which a text or a function's result at this place is made from.
    pub fn of_ingredients(self) -> Self {
        if self.is_secret() { Self::SecretStructure } else { Self::Open }
    }

    pub fn at(self, step: &Step, schema: &'a Schema) -> Self {
        match (self, step) {
            (Self::SecretScalar | Self::SecretStructure, _) => Self::SecretStructure,
            (Self::Items(item), _) => Self::of_type(item, schema),
            (Self::Record(record), Step::Field(name)) => match record.field(name) {
                Some(field) if record.is_secret(name) && *field.ty == FieldType::String => {
                    Self::SecretScalar
                }
                _ if record.is_secret(name) => Self::SecretStructure,
                Some(field) => Self::of_type(field, schema),
                None => Self::Open,
            },
            (Self::Open | Self::Record(_), _) => Self::Open,
        }
    }
}
