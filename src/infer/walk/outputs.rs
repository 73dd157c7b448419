//! The end points of the origin walk at values known only at deployment: resource outputs, results
//! of provider functions, and outputs of other stacks.

use super::found::Recording;
use super::origins::{OriginWalk, Route};
use crate::config::{Primitive, Step, Type};
use crate::eval::{DeliveredValue, Fingerprint, FunctionEvaluator};
use crate::infer::provider_output::ProviderOutput;
use crate::infer::stack_reference::properties_of;
use crate::infer::{
    ExpectedType, Exporter, OutputUse, ReferencedStack, StackOutputUse, Structure, TextPlace,
    TypeContext, UseId,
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
        if let Some((exporter, path)) = self.exporter_of(resource, &route.rest, context) {
            let declared_at = program.resources[resource].name.span;
            return self.record_stack_output(
                exporter,
                declared_at,
                path.to_vec(),
                site,
                sent,
                context,
            );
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
        let output = function
            .and_then(|function| ProviderOutput::in_result(function, &path, &program.schema));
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

    /// Returns the intended value of `sent`, which comes from a call of `fn::stackReference`.
    pub(super) fn walk_stack_reference_call(
        &mut self,
        arguments: &[DeliveredValue],
        sent: DeliveredValue,
        context: TypeContext<'a>,
        route: &Route<'a>,
    ) -> DeliveredValue {
        let (Some(reader), Some((target, output))) =
            (route.reader, ReferencedStack::from_call(self.evaluation, arguments))
        else {
            return sent;
        };
        let (site, path) = (reader.reference, [&[Step::Field(output)], &route.rest[..]].concat());
        self.record_stack_output(Exporter::Stack(target), site.span, path, site, sent, context)
    }

    /// If `path` reads an output of a stack reference, or of a component inside text, returns the
    /// exporter and the path from the output's name on.
    fn exporter_of<'p>(
        &self,
        resource: ResourceId,
        path: &'p [Step],
        context: TypeContext<'a>,
    ) -> Option<(Exporter, &'p [Step])> {
        let program = self.evaluation.program;
        let resource = &program.resources[resource];
        match path {
            [Step::Field(outputs), path @ ..] if resource.is_stack_reference() => {
                let is_output = outputs == "outputs" && matches!(path, [Step::Field(_), ..]);
                let target = ReferencedStack::from_resource(self.evaluation, resource);
                Some((Exporter::Stack(target.filter(|_| is_output)?), path))
            }
            [Step::Field(name), ..]
                if context.is_interpolated() && !program.project.files.plugins.is_empty() =>
            {
                let token = resource.token?;
                let output = program.schema.member(&token)?.outputs().field(name)?;
                matches!(output.ty, FieldType::Unknown).then(|| {
                    let inputs = properties_of(self.evaluation, resource).cloned();
                    (Exporter::Component { token: token.text.to_owned(), inputs }, path)
                })
            }
            _ => None,
        }
    }

    /// Records a `StackOutputUse`. Returns `sent`, converted to text if the assumptions include it.
    fn record_stack_output(
        &mut self,
        exporter: Exporter,
        declared_at: Span,
        path: Vec<Step>,
        site: &'a Reference<'a>,
        sent: DeliveredValue,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        let id = UseId(Fingerprint::of(("stack output", site.span, context)));
        if self.recording == Recording::Everything {
            let (site, expected_type) = (Some(site), context.own_expected_type());
            let used = StackOutputUse { id, site, declared_at, exporter, path, expected_type };
            self.found.stack_outputs.push(used);
        }
        if self.assumptions.uses.contains_key(&id) { self.with_all_digits(sent) } else { sent }
    }

    /// Evaluates the expressions that `Replacement::WithAllDigits` writes.
    fn with_all_digits(&mut self, value: DeliveredValue) -> DeliveredValue {
        let before = |functions: &mut FunctionEvaluator, delimiter, text| {
            let parts = functions.call_or_failed(Function::Split, &[delimiter, text]);
            functions.call_or_failed(Function::Select, &[DeliveredValue::number(0.0), parts])
        };
        let functions = &mut self.functions;
        let json = functions.call_or_failed(Function::ToJson, std::slice::from_ref(&value));
        let digits = before(functions, DeliveredValue::string("\""), json.clone());
        let both = functions.interpolate(&[digits.clone(), value]);
        let string = before(functions, json, both);
        functions.interpolate(&[digits, string])
    }

    /// Records the stack that each stack reference names, whether or not an output is read.
    pub(super) fn record_stack_references(&mut self) {
        let evaluation = self.evaluation;
        let uses = evaluation.program.resources.iter().filter_map(|resource| {
            Some(StackOutputUse {
                exporter: Exporter::Stack(ReferencedStack::from_resource(evaluation, resource)?),
                id: UseId(Fingerprint::of(("stack", resource.name.span))),
                site: None,
                declared_at: resource.name.span,
                path: Vec::new(),
                expected_type: None,
            })
        });
        self.found.stack_outputs.extend(uses);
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
