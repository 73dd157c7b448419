//! Views that pair a provider's types with their source. Other modules read types through these.

use super::documents::{DocumentPath, field_type};
use super::fields::{Fields, Member};
use super::majors::Majors;
use super::{FieldType, SchemaSource, SchemaSourceKind};
use std::hash::{Hash, Hasher};

/// A field's type, and the source that it comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Typed<'a> {
    pub ty: &'a FieldType,
    pub schema_source: SchemaSource,
}

impl<'a> Typed<'a> {
    /// Pairs a nested type, such as the item type, with the same source.
    pub fn inner(self, ty: &'a FieldType) -> Self {
        Self { ty, ..self }
    }
}

/// A resource type or a function, and the source that it comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedMember<'a> {
    /// The token in the provider's own spelling.
    pub token: &'a str,
    pub(super) member: &'a Member,
    pub schema_source: SchemaSource,
}

impl<'a> TypedMember<'a> {
    pub fn inputs(self) -> TypedRecord<'a> {
        let path_to_document = DocumentPath::start(self.token);
        let schema_source = SchemaSource { path_to_document, ..self.schema_source };
        TypedRecord { fields: &self.member.inputs, schema_source }
    }

    pub fn outputs(self) -> TypedRecord<'a> {
        TypedRecord { fields: &self.member.outputs, schema_source: self.schema_source }
    }

    /// True if this is a dated Azure type that borrows the types of its undated equivalent.
    pub fn is_dated(self) -> bool {
        matches!(self.schema_source.kind, SchemaSourceKind::BuiltIn(_, Majors::Dated))
    }

    pub fn is_component(self) -> bool {
        self.member.is_component
    }

    /// Returns the result type of a function that returns a single value instead of named outputs.
    pub fn returns(self) -> Option<Typed<'a>> {
        Some(Typed { ty: self.member.returns.as_ref()?, schema_source: self.schema_source })
    }

    /// True if the provider reads a config key of this name in addition to its inputs.
    pub fn reads_extra_config_key(self, name: &str) -> bool {
        self.member.other_settings.iter().any(|other| other == name)
    }

    /// True if a provider is known to have no setting of this name.
    pub fn lacks_setting(self, name: &str) -> bool {
        self.inputs().lacks(name) && !self.reads_extra_config_key(name)
    }
}

/// The inputs or outputs of a resource or function, or the fields of an object type.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TypedRecord<'a> {
    pub(super) fields: &'a Fields,
    pub schema_source: SchemaSource,
}

/// Compares the fields by pointer, because a schema stores each record only once.
impl PartialEq for TypedRecord<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.fields, other.fields) && self.schema_source == other.schema_source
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
        let (ty, source) = (self.field_type(name)?, self.schema_source.for_field(name));
        let schema_source = match self.fields.only_in.get(name) {
            Some(Majors::Previous) => source.for_name_of_previous_major(),
            _ => source,
        };
        Some(Typed { ty, schema_source })
    }

    fn field_type(self, name: &str) -> Option<&'a FieldType> {
        match self.schema_source.inside {
            Some(document) => field_type(document, self.fields, name),
            None => self.fields.types.get(name),
        }
    }

    pub fn names(self) -> impl Iterator<Item = &'a str> + Clone {
        self.fields.types.keys().map(String::as_str)
    }

    /// True if the field is certain not to exist: the source is complete and does not list it.
    pub fn lacks(self, name: &str) -> bool {
        self.schema_source.is_complete && !self.fields.is_open && self.field_type(name).is_none()
    }

    /// True if the field is certain not to exist, or exists only under a pin of the previous major
    /// version. A new machine gets the latest.
    pub fn lacks_without_pin(self, name: &str) -> bool {
        self.lacks(name) || self.needs_pin(name)
    }

    /// True if only the previous major version has the field, and the project pins no version.
    pub fn needs_pin(self, name: &str) -> bool {
        self.is_in_one_major(name)
            && self.field(name).is_some_and(|field| field.schema_source.needs_pin)
    }

    /// True if only one of a built-in provider's two major versions has the field.
    pub fn is_in_one_major(self, name: &str) -> bool {
        self.fields.only_in.contains_key(name)
    }

    /// Returns the required inputs, or the outputs that always have a value. Empty if the source is
    /// incomplete.
    pub fn required(self) -> &'a [String] {
        if self.schema_source.is_complete { &self.fields.required } else { &[] }
    }

    /// Returns the fields that the provider marks secret.
    pub fn secret_names(self) -> impl Iterator<Item = &'a str> {
        self.fields.secret.iter().map(String::as_str)
    }

    pub fn is_secret(self, name: &str) -> bool {
        self.fields.secret.iter().any(|other| other == name)
    }

    /// Returns the inputs that the host always sets to fixed values, whatever the program says.
    pub fn constants(self) -> impl Iterator<Item = (&'a str, &'a serde_json::Value)> {
        let constants =
            self.fields.constants.iter().filter(move |_| self.schema_source.is_complete);
        constants.map(|(name, value)| (name.as_str(), value))
    }
}
