//! x

use super::found::Noting;
use super::origins::{OriginWalk, Route};
use crate::config::{Primitive, Step, Type};
use crate::eval::{DeliveredValue, Fingerprint};
use crate::infer::provider_output::ProviderOutput;
use crate::infer::{ExpectedType, OutputUse, ReferencedStack, StackOutputUse, TypeContext, UseId};
use crate::program::{Expr, Function, Reference, ResourceId};
use crate::schema::{FieldType, Schema};
use crate::text::Span;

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

    fn note_stack_output(
        &mut self,
        resource: ResourceId,
        origin: &'a Reference<'a>,
        position: TypeContext<'a>,
        route: &Route<'a>,
    ) {
        let resource = &self.evaluation.program.resources[resource];
        if let [Step::Field(outputs), Step::Field(output), path @ ..] = &route.rest[..]
            && outputs == "outputs"
            && self.noting == Noting::Everything
            && let Some(target) = ReferencedStack::of(self.evaluation, resource)
        {
            let (site, expected_type) = (
                route.reader.map_or(origin, |reader| reader.reference),
                position.own_expected_type().filter(|_| !position.is_in_text()),
            );
            self.found.stack_outputs.push(StackOutputUse {
                site,
                target,
                output: output.clone(),
                path: path.to_vec(),
                expected_type,
            });
        }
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
