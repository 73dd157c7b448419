//! Infers the static type of each expression as the host does, and reports the reference paths that
//! are invalid for those types.

use super::static_type::{StaticType, StaticTypeKind, StepError};
use crate::config::{Block, Primitive, Step, Type};
use crate::eval::{
    Content, Evaluation, Failure, FailureCause, Marks, Mismatch, MismatchKind, OutputReader,
    PULUMI_FIELDS, UnknownOutput,
};
use crate::grammar::PulumiReaction;
use crate::ids::IdList;
use crate::program::{
    Expr, ExprKind, Function, Item, Parameter, Reference, ReturnType, Target, VariableId, Variables,
};
use crate::text::{Help, Span, Table, Text, shorten};
use crate::yaml::Value;
use std::sync::Arc;

/// Infers expression types, and collects the errors that it finds in references.
pub(super) struct TypeInference<'d, 'a> {
    evaluation: &'d Evaluation<'a>,
    variables: IdList<Variables, Option<StaticType<'a>>>,
    pub failures: Vec<Failure>,
    pub mismatches: Vec<Mismatch<'a>>,
}

impl<'d, 'a> TypeInference<'d, 'a> {
    pub fn new(evaluation: &'d Evaluation<'a>) -> Self {
        let variables = evaluation.program.variables.map(|_| None);
        Self { evaluation, variables, failures: Vec::new(), mismatches: Vec::new() }
    }

    /// Infers and stores a variable's type. Call this before inferring any expression that reads
    /// it.
    pub fn infer_variable(&mut self, id: VariableId) {
        self.variables[id] = Some(self.type_of(&self.evaluation.program.variables[id].value));
    }

    pub fn type_of(&mut self, expr: &'a Expr<'a>) -> StaticType<'a> {
        let program = self.evaluation.program;
        match &expr.kind {
            ExprKind::Literal(value) => StaticType::scalar(Primitive::of_value(value)),
            ExprKind::Text(_) => {
                self.check_paths_in_text(expr);
                StaticType::string()
            }
            ExprKind::Invoke(_) => self.invoke_type(expr),
            ExprKind::Reference(id) => self.reference_type(&program.references[*id]),
            ExprKind::List(items) => {
                let items: Vec<StaticType> = items.iter().map(|item| self.type_of(item)).collect();
                StaticType::list(StaticType::union(items))
            }
            ExprKind::Map(entries) => {
                let fields = entries.iter().map(|(key, value)| {
                    let ty = self.type_of(value);
                    let ExprKind::Literal(Value::String(name)) = &key.kind else { return None };
                    Some((name.clone(), ty))
                });
                let fields: Option<Table<(Text, StaticType)>> = fields.collect();
                fields.map_or_else(StaticType::any, |table| {
                    StaticType::new(StaticTypeKind::Object(expr.node, Arc::new(table)))
                })
            }
            ExprKind::Call(function, arguments) => {
                let last =
                    arguments.iter().map(|argument| self.type_of(argument)).reduce(|_, next| next);
                self.call_type(*function, last.unwrap_or_else(StaticType::any))
            }
        }
    }

    /// Returns the result type of a built-in function.
    fn call_type(&self, function: Function, last_argument: StaticType<'a>) -> StaticType<'a> {
        if !function.is_available_in(self.evaluation.config.release) {
            return StaticType::map(StaticType::any());
        }
        match (function.signature().return_type, &last_argument.kind) {
            (ReturnType::Text, _) => StaticType::string(),
            (ReturnType::Texts, _) => StaticType::list(StaticType::string()),
            (ReturnType::Argument, _) => last_argument,
            (ReturnType::Item, StaticTypeKind::List(item)) => StaticType::clone(item),
            (ReturnType::Asset, _) => StaticType::new(StaticTypeKind::Asset),
            (ReturnType::Archive, _) => StaticType::new(StaticTypeKind::Archive),
            (ReturnType::Item | ReturnType::Unchecked, _) => StaticType::any(),
        }
    }

    /// Returns the result type of a provider function, and reports a `return` that names no output.
    /// The host's type check ignores letter case in `return`, but its evaluation does not.
    fn invoke_type(&mut self, call: &'a Expr<'a>) -> StaticType<'a> {
        let program = self.evaluation.program;
        let Some(function) = program.invoked_function(call) else { return StaticType::any() };
        let outputs = function.outputs();
        match (function.returns(), call.return_field().and_then(|node| Some((node, node.text()?))))
        {
            (Some(result), None) => StaticType::from_schema(result, &program.schema),
            (None, None) => StaticType::new(StaticTypeKind::Record(outputs)),
            (_, Some((node, name))) => match outputs.field(name) {
                Some(output) => StaticType::from_schema(output, &program.schema),
                None => {
                    let may_have_field = function
                        .returns()
                        .is_some_and(|result| result.ty.ty().is_none_or(|ty| ty == Type::Object));
                    if outputs.lacks(name) && !may_have_field && !name.contains('$') {
                        let output = UnknownOutput {
                            name,
                            outputs,
                            resource: None,
                            reader: OutputReader::Return(node),
                        };
                        self.report_unknown_output(output, node.span, PulumiReaction::Fails);
                    }
                    StaticType::any()
                }
            },
        }
    }

    fn report_unknown_output(
        &mut self,
        output: UnknownOutput<'a>,
        span: Span,
        reaction: PulumiReaction,
    ) {
        let file = self.evaluation.program.project.program;
        self.mismatches.push(Mismatch {
            kind: MismatchKind::UnknownOutput(output),
            file,
            span,
            reaction,
            input: None,
            is_in_text: false,
        });
    }

    /// Returns the type of a reference, and reports the first invalid step in its path.
    fn reference_type(&mut self, reference: &'a Reference<'a>) -> StaticType<'a> {
        let program = self.evaluation.program;
        let mut ty = self.root_type(reference);
        for (index, step) in reference.path.iter().enumerate() {
            let is_bracketed = reference.bracketed.contains(&(index + 1));
            // After `.name` on a map, the host does not type-check the rest of the path.
            if matches!(ty.kind, StaticTypeKind::Map(_))
                && !is_bracketed
                && index + 1 < reference.path.len()
            {
                self.check_runtime_path(reference, ty, index);
                return StaticType::any();
            }
            self.check_needs_pin(&ty, reference, index);
            match (ty.step(step, is_bracketed, &program.schema), step) {
                (Ok(part), _) => ty = part,
                (Err(StepError::NoOutput(outputs, resource)), Step::Field(name)) => {
                    let reader = OutputReader::Reference(reference, index);
                    self.report_unknown_output(
                        UnknownOutput { name, outputs, resource, reader },
                        reference.span,
                        PulumiReaction::Fails,
                    );
                    return StaticType::any();
                }
                (Err(StepError::NoOutput(..)), Step::Index(_)) => return StaticType::any(),
                (Err(StepError::Other(reason, help)), _) => {
                    self.record_failure(
                        reference,
                        help,
                        format!(
                            "Pulumi's type check refuses `{}`: {reason}",
                            shorten(reference.text())
                        ),
                    );
                    return StaticType::any();
                }
            }
        }
        ty
    }

    /// Reports step `index` of a path if it reads an output that only the previous major has.
    fn check_needs_pin(&mut self, ty: &StaticType<'a>, reference: &'a Reference<'a>, index: usize) {
        let (outputs, resource) = match ty.kind {
            StaticTypeKind::Record(outputs) => (outputs, None),
            StaticTypeKind::Resource(Some(member)) => (member.outputs(), Some(member)),
            _ => return,
        };
        if let Some(Step::Field(name)) = reference.path.get(index)
            && outputs.needs_pin(name)
            && name != "id"
        {
            let reader = OutputReader::Reference(reference, index);
            let output = UnknownOutput { name, outputs, resource, reader };
            self.report_unknown_output(output, reference.span, PulumiReaction::Ignores);
        }
    }

    fn record_failure(&mut self, reference: &Reference<'_>, help: Option<Help>, reason: String) {
        let place = self.evaluation.program.place(reference.span);
        self.failures
            .push(Failure { help, ..Failure::new(FailureCause::Expression, place, reason) });
    }

    /// Checks the references in an interpolated string, which the host does not type-check.
    pub fn check_paths_in_text(&mut self, text: &Expr<'a>) {
        let references = self.evaluation.program.references_in(text);
        for reference in references
            .filter(|reference| reference.candidates.item().is_some() && !reference.path.is_empty())
        {
            self.check_runtime_path(reference, self.root_type(reference), 0);
        }
    }

    /// Checks a path that the host does not type-check, from step `start` on, for errors that will
    /// occur in a provider's outputs at run time. An unknown output yields null and is reported,
    /// unless it is an input of the resource, since many providers return their inputs. A further
    /// step fails on that null.
    fn check_runtime_path(
        &mut self,
        reference: &'a Reference<'a>,
        mut ty: StaticType<'a>,
        start: usize,
    ) {
        let mut is_in_outputs = false;
        for (index, step) in reference.path.iter().enumerate().skip(start) {
            is_in_outputs |=
                matches!(ty.kind, StaticTypeKind::Record(_) | StaticTypeKind::Resource(_));
            if ty.members().len() > 1 {
                return;
            }
            self.check_needs_pin(&ty, reference, index);
            match (ty.step(step, false, &self.evaluation.program.schema), step) {
                (Ok(part), _) => ty = part,
                (Err(StepError::NoOutput(outputs, resource)), Step::Field(name))
                    if resource.is_none_or(|resource| resource.inputs().field(name).is_none()) =>
                {
                    let reader = OutputReader::Reference(reference, index);
                    let is_last = index + 1 == reference.path.len();
                    return self.report_unknown_output(
                        UnknownOutput { name, outputs, resource, reader },
                        reference.span,
                        if is_last { PulumiReaction::Ignores } else { PulumiReaction::Fails },
                    );
                }
                (Err(StepError::Other(reason, help)), _) if is_in_outputs => {
                    return self.record_failure(
                        reference,
                        help,
                        format!("Pulumi cannot read `{}`: {reason}", shorten(reference.text())),
                    );
                }
                (Err(_), _) => return,
            }
        }
    }

    /// Returns the type of a reference's first name: `db` in `${db.port}`.
    pub fn root_type(&self, reference: &'a Reference<'a>) -> StaticType<'a> {
        let Evaluation { program, config, .. } = self.evaluation;
        let target =
            config.resolve_reference(program, reference).filter(|_| !reference.is_placeholder());
        let Some(target) = target else { return StaticType::any() };
        let parameter = reference.candidates.parameter().map(|id| &program.parameters[id]);
        let is_still_checked =
            |block| block == Block::Configuration && config.release.has_early_host;
        match (target, parameter) {
            (Target::Parameter(_), Some(parameter)) => declared_type(parameter),
            (Target::Key(_), Some(parameter)) if is_still_checked(parameter.declaration.block) => {
                declared_type(parameter)
            }
            (Target::Key(key), _) if key.short_name(config.project.name) == reference.name => {
                let value = config.host_value(key);
                match value.content() {
                    _ if value.contains_mark(Marks::SECRET | Marks::OVERRIDABLE) => {
                        StaticType::any()
                    }
                    Content::Map(_) if config.release.has_object_type => {
                        StaticType::map(StaticType::any())
                    }
                    _ => StaticType::scalar(value.primitive()),
                }
            }
            (Target::Pulumi, _) => {
                let fields = PULUMI_FIELDS.map(|name| (name.into(), StaticType::string()));
                StaticType::new(StaticTypeKind::Object(
                    reference.node,
                    Arc::new(fields.into_iter().collect()),
                ))
            }
            (Target::Item(Item::Variable(id)), _) => {
                self.variables[id].clone().unwrap_or_else(StaticType::any)
            }
            (Target::Item(Item::Resource(id)), _) => {
                let token = program.resources[id].token;
                StaticType::new(StaticTypeKind::Resource(
                    token.and_then(|token| program.schema.member(&token)),
                ))
            }
            _ => StaticType::any(),
        }
    }
}

/// Returns a parameter's type, from its literal default or else its `type`.
fn declared_type(parameter: &Parameter<'_>) -> StaticType<'static> {
    let default_type = parameter.default.as_ref().and_then(|expr| match &expr.kind {
        ExprKind::Literal(value) => Primitive::of_value(value),
        _ => None,
    });
    StaticType::scalar(default_type.or(parameter.declaration.ty().and_then(Type::primitive)))
}
