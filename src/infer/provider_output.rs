//! The types of values that providers return: resource outputs and function results.

use super::{ExpectedType, UseId};
use crate::config::{Primitive, Step, Type};
use crate::program::{Input, Reference};
use crate::schema::{FieldType, Schema, TypeCursor, Typed, TypedMember, TypedRecord};
use crate::text::{Span, Text};

/// One way in which a number or boolean from a provider reaches a place that expects a string.
pub(crate) struct OutputUse<'a> {
    pub id: UseId,
    pub span: Span,
    /// The reference that yields exactly this value. `None` if a function call is written directly
    /// at the input, which leaves no reference to edit and so no fix.
    pub site: Option<&'a Reference<'a>>,
    pub output: ProviderOutput<'a>,
    /// The last field name in the path to the output, such as `port`.
    pub name: Option<Text>,
    pub primitive: Primitive,
    pub expected_type: ExpectedType,
    pub input: Option<Input>,
}

/// The schema type of a value that a provider returns.
#[derive(Clone, Copy)]
pub(crate) struct ProviderOutput<'a> {
    pub typed: Typed<'a>,
    /// True if the provider may omit the value, which makes it null.
    pub is_optional: bool,
}

impl<'a> ProviderOutput<'a> {
    /// Looks up the output at `path` in a resource. Returns `None` for `id`, which the host always
    /// gives as a string, whatever the schema says.
    pub(super) fn in_resource(
        resource: TypedMember<'a>,
        path: &[Step],
        schema: &'a Schema,
    ) -> Option<Self> {
        let is_id = matches!(path, [Step::Field(name)] if name == "id");
        if is_id { None } else { Self::in_record(resource.outputs(), path, schema) }
    }

    /// Looks up the output at `path` in the result of a function.
    pub(super) fn in_result(
        function: TypedMember<'a>,
        path: &[Step],
        schema: &'a Schema,
    ) -> Option<Self> {
        match function.returns() {
            Some(typed) => Self { typed, is_optional: false }.at_path(path, schema),
            None => Self::in_record(function.outputs(), path, schema),
        }
    }

    /// Looks up the output at `path` in a record of outputs.
    pub(super) fn in_record(
        outputs: TypedRecord<'a>,
        path: &[Step],
        schema: &'a Schema,
    ) -> Option<Self> {
        Self::at_step(outputs.into(), path, schema)
    }

    /// Follows `path` into this output.
    pub(super) fn at_path(self, path: &[Step], schema: &'a Schema) -> Option<Self> {
        match self.typed.ty {
            _ if path.is_empty() => Some(self),
            FieldType::Resource(token) => Self::in_resource(schema.resource(token)?, path, schema),
            _ => Self::at_step(self.typed.into(), path, schema),
        }
    }

    /// Follows a path that is not empty. Only its last step can make the result optional, because a
    /// path through null makes Pulumi fail with or without a fix.
    fn at_step(cursor: TypeCursor<'a>, path: &[Step], schema: &'a Schema) -> Option<Self> {
        let (step, rest) = path.split_first()?;
        let typed = cursor.step(step, schema).filter(|typed| !typed.schema_source.is_disputed)?;
        let is_optional = matches!(step, Step::Field(name) if !cursor
            .record(schema)
            .is_some_and(|record| record.required().iter().any(|required| required == name)));
        Self { typed, is_optional }.at_path(rest, schema)
    }

    pub fn is_scalar(self) -> bool {
        self.typed.ty.ty().and_then(Type::primitive).is_some()
    }
}
