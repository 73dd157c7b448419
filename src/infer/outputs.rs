//! Where a walk over origins ends at what a provider gives: a resource's output or a function's result.
//! A call that stands directly at a string input has no reference to edit, and so no fix.

use super::found::Noting;
use super::origins::{OriginWalk, Route};
use super::{ExpectedType, TypeContext, UseId};
use crate::config::{Primitive, Step, Type};
use crate::eval::{DeliveredValue, Fingerprint};
use crate::program::{Expr, Function, Input, Reference, ResourceId};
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
    pub(super) fn of_resource(
        resource: TypedMember<'a>,
        path: &[Step],
        schema: &'a Schema,
    ) -> Option<Self> {
        let is_id = matches!(path, [Step::Field(name)] if name == "id");
        if is_id { None } else { Self::in_record(resource.outputs(), path, schema) }
    }

    /// The one at a path into these outputs.
    fn in_record(outputs: TypedRecord<'a>, path: &[Step], schema: &'a Schema) -> Option<Self> {
        let (Step::Field(name), rest) = path.split_first()? else { return None };
        let is_optional =
            rest.is_empty() && !outputs.required().iter().any(|required| required == name);
        Self { typed: outputs.field(name)?, is_optional }.at(rest, schema)
    }

    /// A path through null stops Pulumi with or without a fix, so only the last step can make it optional.
    fn at(self, path: &[Step], schema: &'a Schema) -> Option<Self> {
        let Some((_, rest)) = path.split_first() else { return Some(self) };
        match self.typed.ty {
            FieldType::Array(item) => {
                Self { typed: self.typed.inner(item), is_optional: false }.at(rest, schema)
            }
            FieldType::Map(value) => {
                Self { typed: self.typed.inner(value), is_optional: true }.at(rest, schema)
            }
            FieldType::Resource(token) => Self::of_resource(schema.resource(token)?, path, schema),
            _ => Self::in_record(schema.object(self.typed)?, path, schema),
        }
    }

    pub fn is_scalar(self) -> bool {
        self.typed.ty.ty().and_then(Type::primitive).is_some()
    }
}

/// The number or boolean that a type is or holds, where its place needs a string.
fn retyped<'a>(
    ty: &FieldType,
    position: TypeContext<'a>,
    schema: &'a Schema,
) -> Option<(Primitive, ExpectedType)> {
    match ty {
        FieldType::Array(item) => retyped(item, position.item(), schema),
        FieldType::Map(value) => retyped(value, position.field("", schema), schema),
        _ => {
            let primitive =
                ty.ty()?.primitive().filter(|primitive| *primitive != Primitive::String)?;
            let expected_type = position
                .own_expected_type()
                .filter(|expected_type| expected_type.ty == Type::String)?;
            Some((primitive, expected_type))
        }
    }
}

impl<'a> OriginWalk<'_, 'a> {
    /// What is meant for `sent`, which a reference reads from a resource.
    pub(super) fn resource_output(
        &mut self,
        resource: ResourceId,
        origin: &'a Reference<'a>,
        sent: DeliveredValue,
        position: TypeContext<'a>,
        route: &Route<'a>,
    ) -> DeliveredValue {
        let program = self.evaluation.program;
        self.note_stack_output(resource, origin, position, route);
        let token = program.resources[resource].token.filter(|_| may_need_text(position));
        let output = token.and_then(|token| {
            ProviderOutput::of_resource(
                program.schema.member(&token)?,
                &route.rest,
                &program.schema,
            )
        });
        let site = route.reader.map_or(origin, |reader| reader.reference);
        self.note_output(output, sent, site.span, Some(site), position)
    }

    /// The same for the result of a provider's function.
    pub(super) fn result(
        &mut self,
        call: &'a Expr<'a>,
        sent: DeliveredValue,
        position: TypeContext<'a>,
        route: &Route<'a>,
    ) -> DeliveredValue {
        let program = self.evaluation.program;
        let function = if may_need_text(position) { program.called(call) } else { None };
        let path = call.path_in_outputs(&route.rest);
        let output = function.and_then(|function| match function.returns() {
            Some(typed) => ProviderOutput { typed, is_optional: false }.at(&path, &program.schema),
            None => ProviderOutput::in_record(function.outputs(), &path, &program.schema),
        });
        let site = route.reader.map(|reader| reader.reference);
        let name = call.node.only_entry().map_or(call.node, |(_, entry)| &entry.key);
        self.note_output(output, sent, site.map_or(name.span, |site| site.span), site, position)
    }

    fn note_output(
        &mut self,
        output: Option<ProviderOutput<'a>>,
        sent: DeliveredValue,
        span: Span,
        site: Option<&'a Reference<'a>>,
        position: TypeContext<'a>,
    ) -> DeliveredValue {
        let Some(output) = output else { return sent };
        let Some((primitive, expected_type)) =
            retyped(output.typed.ty, position, &self.evaluation.program.schema)
        else {
            return sent;
        };
        let id = UseId(Fingerprint::of(("output", span, position)));
        if self.noting == Noting::Everything {
            self.found.outputs.push(OutputUse {
                id,
                span,
                site,
                output,
                primitive,
                expected_type,
                input: self.input.clone(),
            });
        }
        if self.assumptions.uses.contains_key(&id) {
            self.functions.result(Function::ToJson, &[sent])
        } else {
            sent
        }
    }
}

/// Inside text a value is printed, whatever its type.
fn may_need_text(position: TypeContext<'_>) -> bool {
    position.is_known() && !position.is_in_text()
}

#[cfg(test)]
mod tests {
    use crate::infer::Analysis;

    #[test]
    fn an_output_is_used_at_the_reference_that_gives_just_its_value() {
        for (value, sites) in [
            ("'${db.port}'", vec!["${db.port}"]),
            ("'${ports.main}'", vec!["${ports.main}"]),
            ("'db:${db.port}'", vec![]),
            ("'${db.address}'", vec![]),
        ] {
            let body = format!(
                "resources: {{db: {{type: 'aws:rds:Instance'}}}}\nvariables: {{ports: {{main: '${{db.port}}'}}}}\noutputs: {{labels: {{a: {value}}}}}"
            );
            let analysis = Analysis::sample(&body, "");
            assert_eq!(
                Vec::from_iter(analysis.outputs.iter().map(|used| used.site.unwrap().text())),
                sites
            );
        }
    }
}
