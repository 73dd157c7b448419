//! The end points of the origin walk at values known only at deployment: resource outputs, results
//! of provider functions, and outputs of other stacks.

use super::found::Recording;
use super::origins::{OriginWalk, Route};
use crate::config::{Primitive, Step, Type};
use crate::eval::{DeliveredValue, Fingerprint};
use crate::infer::provider_output::ProviderOutput;
use crate::infer::{
    ExpectedType, OutputUse, ReferencedStack, StackOutputUse, Structure, TextPlace, TypeContext,
    UseId,
};
use crate::program::{Expr, Function, Reference, ResourceId};
use crate::schema::{FieldType, Schema};
use crate::text::Span;

/// If `ty` is or contains a number or boolean where `context` expects a string, returns that
/// primitive and the expected type.
fn find_non_string<'a>(
    ty: &FieldType,
    context: TypeContext<'a>,
    schema: &'a Schema,
) -> Option<(Primitive, ExpectedType)> {
    match ty {
        FieldType::Array(item) => find_non_string(item, context.item(), schema),
        FieldType::Map(value) => find_non_string(value, context.field("", schema), schema),
        _ => {
            let primitive =
                ty.ty()?.primitive().filter(|primitive| *primitive != Primitive::String)?;
            let expected_type = context
                .own_expected_type()
                .filter(|expected_type| expected_type.ty == Type::String)
                // Interpolation prints a boolean correctly, but not every number.
                .filter(|_| !context.is_interpolated() || primitive == Primitive::Number)?;
            Some((primitive, expected_type))
        }
    }
}

impl<'a> OriginWalk<'_, 'a> {
    /// Returns the intended value of `sent`, which `origin` reads from a resource.
    pub(super) fn walk_resource_output(
        &mut self,
        resource: ResourceId,
        origin: &'a Reference<'a>,
        sent: DeliveredValue,
        context: TypeContext<'a>,
        route: &Route<'a>,
    ) -> DeliveredValue {
        let program = self.evaluation.program;
        self.record_stack_output(resource, origin, context, route);
        let token = program.resources[resource].token.filter(|_| context.is_known());
        let output = token.and_then(|token| {
            ProviderOutput::in_resource(
                program.schema.member(&token)?,
                &route.rest,
                &program.schema,
            )
        });
        let site = route.reader.map_or(origin, |reader| reader.reference);
        if context.is_interpolated()
            && program.resources[resource].is_stack_reference()
            && matches!(&route.rest[..], [Step::Field(name)] if name == "outputs")
        {
            self.record_structure(site.span, Some(site), Structure::Map, TextPlace::Interpolation);
        }
        if self.is_in_json && route.rest.is_empty() && !context.is_interpolated() {
            self.record_structure(site.span, Some(site), Structure::Resource, TextPlace::Json);
        }
        self.record_provider_output(output, &route.rest, sent, site.span, Some(site), context)
    }

    /// Returns the intended value of `sent`, which comes from a call of a provider's function.
    pub(super) fn walk_invoke_result(
        &mut self,
        call: &'a Expr<'a>,
        sent: DeliveredValue,
        context: TypeContext<'a>,
        route: &Route<'a>,
    ) -> DeliveredValue {
        let program = self.evaluation.program;
        let function = if context.is_known() { program.invoked_function(call) } else { None };
        let path = call.path_in_outputs(&route.rest);
        let output = function.and_then(|function| match function.returns() {
            Some(typed) => {
                ProviderOutput { typed, is_optional: false }.at_path(&path, &program.schema)
            }
            None => ProviderOutput::in_record(function.outputs(), &path, &program.schema),
        });
        let site = route.reader.map(|reader| reader.reference);
        let is_all_outputs =
            path.is_empty() && function.is_some_and(|function| function.returns().is_none());
        if let Some(site) = site.filter(|_| is_all_outputs && context.is_interpolated()) {
            self.record_structure(site.span, Some(site), Structure::Map, TextPlace::Interpolation);
        }
        let name = call.node.only_entry().map_or(call.node, |(_, entry)| &entry.key);
        self.record_provider_output(
            output,
            &path,
            sent,
            site.map_or(name.span, |site| site.span),
            site,
            context,
        )
    }

    /// Records a `StackOutputUse` if the route reads `outputs.NAME` from a stack reference.
    fn record_stack_output(
        &mut self,
        resource: ResourceId,
        origin: &'a Reference<'a>,
        context: TypeContext<'a>,
        route: &Route<'a>,
    ) {
        let resource = &self.evaluation.program.resources[resource];
        if let [Step::Field(outputs), Step::Field(output), path @ ..] = &route.rest[..]
            && outputs == "outputs"
            && self.recording == Recording::Everything
            && let Some(target) = ReferencedStack::from_resource(self.evaluation, resource)
        {
            let (site, expected_type) = (
                route.reader.map_or(origin, |reader| reader.reference),
                context.own_expected_type().filter(|_| !context.is_interpolated()),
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

    /// Records an `OutputUse` if `output` is a number or boolean where a string is expected.
    /// Also records a structure that is interpolated.
    /// Returns `sent`, passed through `fn::toJSON` if the assumptions include that use.
    fn record_provider_output(
        &mut self,
        output: Option<ProviderOutput<'a>>,
        path: &[Step],
        sent: DeliveredValue,
        span: Span,
        site: Option<&'a Reference<'a>>,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        let Some(output) = output else { return sent };
        if context.is_interpolated()
            && let Some(structure) = Structure::of_field_type(output.typed.ty)
        {
            self.record_structure(span, site, structure, TextPlace::Interpolation);
            return sent;
        }
        let Some((primitive, expected_type)) =
            find_non_string(output.typed.ty, context, &self.evaluation.program.schema)
        else {
            return sent;
        };
        let id = UseId(Fingerprint::of(("output", span, context)));
        if self.recording == Recording::Everything {
            self.found.outputs.push(OutputUse {
                id,
                span,
                site,
                output,
                name: path.iter().rev().find_map(|step| match step {
                    Step::Field(name) => Some(name.clone()),
                    Step::Index(_) => None,
                }),
                primitive,
                expected_type,
                input: self.input.clone(),
            });
        }
        if self.assumptions.uses.contains_key(&id) {
            self.functions.call_or_failed(Function::ToJson, &[sent])
        } else {
            sent
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::infer::Analysis;

    #[test]
    fn an_output_is_used_at_the_reference_that_gives_just_its_value() {
        for (value, sites) in [
            ("'${db.port}'", vec!["${db.port}"]),
            ("'${ports.main}'", vec!["${ports.main}"]),
            ("'db:${db.port}'", vec!["${db.port}"]),
            ("'db:${db.multiAz}'", vec![]),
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
