//! Where a walk over origins ends at what a provider gives: a resource's output or a function's result.
//! A call that stands directly at a string input has no reference to edit, and so no fix.

use super::{ExpectedType, UseId};
use crate::config::{Primitive, Step, Type};
use crate::program::{Input, Reference};
use crate::schema::{FieldType, Schema, Typed, TypedMember, TypedRecord};
use crate::text::Span;

/// One way in which a provider's number or boolean reaches a place that needs a string.
pub(crate) struct OutputUse<'a> {
    pub id: UseId,
    pub span: Span,
    /// The reference that gives just this value. `None` for a call that stands in the place itself.
    pub site: Option<&'a Reference<'a>>,
    pub output: ProviderOutput<'a>,
    pub primitive: Primitive,
    pub expected_type: ExpectedType,
    pub input: Option<Input>,
}

/// A value that a provider gives.
#[derive(Clone, Copy)]
pub(crate) struct ProviderOutput<'a> {
    pub typed: Typed<'a>,
    /// Whether the provider may leave it out, so that it is null.
    pub is_optional: bool,
}

impl<'a> ProviderOutput<'a> {
    /// The host gives a resource's `id` as text, whatever the schema says of it.
    pub(super) fn in_resource(
        resource: TypedMember<'a>,
        path: &[Step],
        schema: &'a Schema,
    ) -> Option<Self> {
        let is_id = matches!(path, [Step::Field(name)] if name == "id");
        if is_id { None } else { Self::in_record(resource.outputs(), path, schema) }
    }

    /// The one at a path into these outputs.
    pub(super) fn in_record(
        outputs: TypedRecord<'a>,
        path: &[Step],
        schema: &'a Schema,
    ) -> Option<Self> {
        let (Step::Field(name), rest) = path.split_first()? else { return None };
        let is_optional =
            rest.is_empty() && !outputs.required().iter().any(|required| required == name);
        Self { typed: outputs.field(name)?, is_optional }.at_path(rest, schema)
    }

    /// A path through null stops Pulumi with or without a fix, so only the last step can make it optional.
    pub(super) fn at_path(self, path: &[Step], schema: &'a Schema) -> Option<Self> {
        let Some((_, rest)) = path.split_first() else { return Some(self) };
        match self.typed.ty {
            FieldType::Array(item) => {
                Self { typed: self.typed.inner(item), is_optional: false }.at_path(rest, schema)
            }
            FieldType::Map(value) => {
                Self { typed: self.typed.inner(value), is_optional: true }.at_path(rest, schema)
            }
            FieldType::Resource(token) => Self::in_resource(schema.resource(token)?, path, schema),
            _ => Self::in_record(schema.object(self.typed)?, path, schema),
        }
    }

    pub fn is_scalar(self) -> bool {
        self.typed.ty.ty().and_then(Type::primitive).is_some()
    }
}
