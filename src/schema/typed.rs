//! Types together with who gives them. The layers above see a provider's types only through these.

use super::fields::{Fields, Member};
use super::majors::Majors;
use super::{FieldType, SchemaSource, SchemaSourceKind};
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Typed<'a> {
    pub ty: &'a FieldType,
    pub schema_source: SchemaSource,
}

impl<'a> Typed<'a> {
    /// A type inside this one, such as that of its items.
    pub fn inner(self, ty: &'a FieldType) -> Self {
        Self { ty, ..self }
    }
}

/// A resource type or a function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedMember<'a> {
    /// As the provider spells it.
    pub token: &'a str,
    pub(super) member: &'a Member,
    pub schema_source: SchemaSource,
}

impl<'a> TypedMember<'a> {
    pub fn inputs(self) -> TypedRecord<'a> {
        TypedRecord { fields: &self.member.inputs, schema_source: self.schema_source }
    }

    pub fn outputs(self) -> TypedRecord<'a> {
        TypedRecord { fields: &self.member.outputs, schema_source: self.schema_source }
    }

    /// Whether these are the types of another token, its undated twin.
    pub fn is_dated(self) -> bool {
        matches!(self.schema_source.kind, SchemaSourceKind::BuiltIn(_, Majors::Dated))
    }

    pub fn is_component(self) -> bool {
        self.member.is_component
    }

    /// The result of a function that gives one value, and has no outputs.
    pub fn returns(self) -> Option<Typed<'a>> {
        Some(Typed { ty: self.member.returns.as_ref()?, schema_source: self.schema_source })
    }

    /// Whether a provider reads a key of this name that is none of its inputs.
    pub fn has_other_setting(self, name: &str) -> bool {
        self.member.other_settings.iter().any(|other| other == name)
    }
}

/// The inputs or the outputs of a member, or the fields of an object type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedRecord<'a> {
    pub(super) fields: &'a Fields,
    pub schema_source: SchemaSource,
}

/// A schema holds each record once, so its address names it.
impl PartialEq for TypedRecord<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.fields, other.fields)
    }
}

impl Eq for TypedRecord<'_> {}

impl Hash for TypedRecord<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.fields, state);
    }
}

impl<'a> TypedRecord<'a> {
    pub fn field(self, name: &str) -> Option<Typed<'a>> {
        let ty = self.fields.types.get(name)?;
        let schema_source = match self.fields.only_in.get(name) {
            Some(Majors::Previous) => self.schema_source.narrowed_to(Majors::Previous),
            _ => self.schema_source,
        };
        Some(Typed { ty, schema_source })
    }

    pub fn names(self) -> impl Iterator<Item = &'a str> + Clone {
        self.fields.types.keys().map(String::as_str)
    }

    /// Whether it has every name, and not this one.
    pub fn lacks(self, name: &str) -> bool {
        self.schema_source.is_complete && !self.fields.types.contains_key(name)
    }

    /// Whether just one of a built-in provider's two major releases has the name.
    pub fn is_in_one_major(self, name: &str) -> bool {
        self.fields.only_in.contains_key(name)
    }

    /// For outputs, those that always have a value.
    pub fn required(self) -> &'a [String] {
        if self.schema_source.is_complete { &self.fields.required } else { &[] }
    }

    /// The fields that the provider marks secret.
    pub fn secret_names(self) -> impl Iterator<Item = &'a str> {
        self.fields.secret.iter().map(String::as_str)
    }

    pub fn is_secret(self, name: &str) -> bool {
        self.fields.secret.iter().any(|other| other == name)
    }

    /// The values that the host sends for these inputs, whatever is written.
    pub fn constants(self) -> impl Iterator<Item = (&'a str, &'a serde_json::Value)> {
        let constants =
            self.fields.constants.iter().filter(move |_| self.schema_source.is_complete);
        constants.map(|(name, value)| (name.as_str(), value))
    }
}
