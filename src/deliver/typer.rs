//! The type that the host's check sees in each expression, and the paths that it refuses on the way.

use super::checked::{BadStep, Checked, CheckedForm};
use super::{
    Cause, Content, Deliveries, Marks, Mismatch, MismatchKind, OutputReader, PULUMI_FIELDS, Stop,
    UnknownOutput,
};
use crate::config::{Block, Primitive, Step, Type};
use crate::grammar::Reaction;
use crate::ids::IdList;
use crate::program::{
    Expr, ExprKind, Function, Gives, Item, Parameter, Reference, Target, VariableId, Variables,
};
use crate::text::{Help, Span, Table, Text, shorten};
use crate::yaml::Value;
use std::sync::Arc;

pub(super) struct Typer<'d, 'a> {
    deliveries: &'d Deliveries<'a>,
    variables: IdList<Variables, Option<Checked<'a>>>,
    pub stops: Vec<Stop>,
    pub mismatches: Vec<Mismatch<'a>>,
}

impl<'d, 'a> Typer<'d, 'a> {
    pub fn new(deliveries: &'d Deliveries<'a>) -> Self {
        let variables = deliveries.program.variables.map(|_| None);
        Self { deliveries, variables, stops: Vec::new(), mismatches: Vec::new() }
    }

    /// Each variable must have its turn before those that read it.
    pub fn variable(&mut self, id: VariableId) {
        self.variables[id] = Some(self.type_of(&self.deliveries.program.variables[id].value));
    }

    pub fn type_of(&mut self, expr: &'a Expr<'a>) -> Checked<'a> {
        let program = self.deliveries.program;
        match &expr.kind {
            ExprKind::Literal(value) => Checked::scalar(Primitive::of(value)),
            ExprKind::Text(_) => {
                self.paths_in_text(expr);
                Checked::string()
            }
            ExprKind::Invoke(_) => self.result(expr),
            ExprKind::Reference(id) => self.reference(&program.references[*id]),
            ExprKind::List(items) => {
                let items: Vec<Checked> = items.iter().map(|item| self.type_of(item)).collect();
                Checked::list(Checked::either(items))
            }
            ExprKind::Map(entries) => {
                let fields = entries.iter().map(|(key, value)| {
                    let checked = self.type_of(value);
                    let ExprKind::Literal(Value::String(name)) = &key.kind else { return None };
                    Some((name.clone(), checked))
                });
                let fields: Option<Table<(Text, Checked)>> = fields.collect();
                fields.map_or_else(Checked::any, |table| {
                    Checked::new(CheckedForm::Object(expr.node, Arc::new(table)))
                })
            }
            ExprKind::Call(function, arguments) => {
                let last =
                    arguments.iter().map(|argument| self.type_of(argument)).reduce(|_, next| next);
                self.call(*function, last.unwrap_or_else(Checked::any))
            }
        }
    }

    fn call(&self, function: Function, last_argument: Checked<'a>) -> Checked<'a> {
        if !function.is_in(self.deliveries.config.release) {
            return Checked::map(Checked::any());
        }
        match (function.signature().gives, &last_argument.form) {
            (Gives::Text, _) => Checked::string(),
            (Gives::Texts, _) => Checked::list(Checked::string()),
            (Gives::Argument, _) => last_argument,
            (Gives::Item, CheckedForm::List(item)) => Checked::clone(item),
            (Gives::Asset, _) => Checked::new(CheckedForm::Asset),
            (Gives::Archive, _) => Checked::new(CheckedForm::Archive),
            (Gives::Item | Gives::Unchecked, _) => Checked::any(),
        }
    }

    /// The check takes `return` in any letter case, and the evaluation after it only in the right one.
    fn result(&mut self, call: &'a Expr<'a>) -> Checked<'a> {
        let program = self.deliveries.program;
        let Some(function) = program.called(call) else { return Checked::any() };
        let outputs = function.outputs();
        match (function.returns(), call.returned().and_then(|node| Some((node, node.text()?)))) {
            (Some(result), None) => Checked::provided(result, &program.schema),
            (None, None) => Checked::new(CheckedForm::Record(outputs)),
            (_, Some((node, name))) => match outputs.field(name) {
                Some(output) => Checked::provided(output, &program.schema),
                None => {
                    let is_open = function
                        .returns()
                        .is_some_and(|result| result.ty.ty().is_none_or(|ty| ty == Type::Object));
                    if outputs.lacks(name) && !is_open && !name.contains('$') {
                        let output = UnknownOutput {
                            name,
                            outputs,
                            resource: None,
                            reader: OutputReader::Return(node),
                        };
                        self.note(output, node.span, Reaction::Stops);
                    }
                    Checked::any()
                }
            },
        }
    }

    fn note(&mut self, output: UnknownOutput<'a>, span: Span, reaction: Reaction) {
        let file = self.deliveries.program.project.program;
        self.mismatches.push(Mismatch {
            kind: MismatchKind::Output(output),
            file,
            span,
            reaction,
            input: None,
        });
    }

    fn reference(&mut self, reference: &'a Reference<'a>) -> Checked<'a> {
        let program = self.deliveries.program;
        let mut checked = self.root(reference);
        for (index, step) in reference.path.iter().enumerate() {
            let is_bracketed = reference.bracketed.contains(&(index + 1));
            // After `.name` on a map, the check does not look at the rest of the path.
            if matches!(checked.form, CheckedForm::Map(_))
                && !is_bracketed
                && index + 1 < reference.path.len()
            {
                self.unchecked_path(reference, checked, index);
                return Checked::any();
            }
            match (checked.step(step, is_bracketed, &program.schema), step) {
                (Ok(part), _) => checked = part,
                (Err(BadStep::NoOutput(outputs, resource)), Step::Field(name)) => {
                    let reader = OutputReader::Reference(reference, index);
                    self.note(
                        UnknownOutput { name, outputs, resource, reader },
                        reference.span,
                        Reaction::Stops,
                    );
                    return Checked::any();
                }
                (Err(BadStep::NoOutput(..)), Step::Index(_)) => return Checked::any(),
                (Err(BadStep::Other(why, help)), _) => {
                    self.refuse(
                        reference,
                        help,
                        format!(
                            "Pulumi's type check refuses `{}`: {why}",
                            shorten(reference.text())
                        ),
                    );
                    return Checked::any();
                }
            }
        }
        checked
    }

    fn refuse(&mut self, reference: &Reference<'_>, help: Option<Help>, reason: String) {
        let place = self.deliveries.program.place(reference.span);
        self.stops.push(Stop { mend: help, ..Stop::new(Cause::Expression, place, reason) });
    }

    /// The check does not look at these.
    pub fn paths_in_text(&mut self, text: &Expr<'a>) {
        let references = self.deliveries.program.references_in(text);
        for reference in references
            .filter(|reference| reference.candidates.item().is_some() && !reference.path.is_empty())
        {
            self.unchecked_path(reference, self.root(reference), 0);
        }
    }

    /// Finds what evaluation will meet in a provider's outputs, from the step at `start` on. A name
    /// that is no output gives null, unless it is an input, which many providers hand back.
    fn unchecked_path(
        &mut self,
        reference: &'a Reference<'a>,
        mut checked: Checked<'a>,
        start: usize,
    ) {
        let mut is_in_outputs = false;
        for (index, step) in reference.path.iter().enumerate().skip(start) {
            is_in_outputs |=
                matches!(checked.form, CheckedForm::Record(_) | CheckedForm::Resource(_));
            if checked.choices().len() > 1 {
                return;
            }
            match (checked.step(step, false, &self.deliveries.program.schema), step) {
                (Ok(part), _) => checked = part,
                (Err(BadStep::NoOutput(outputs, resource)), Step::Field(name))
                    if resource.is_none_or(|resource| resource.inputs().field(name).is_none()) =>
                {
                    let reader = OutputReader::Reference(reference, index);
                    return self.note(
                        UnknownOutput { name, outputs, resource, reader },
                        reference.span,
                        Reaction::Ignores,
                    );
                }
                (Err(BadStep::Other(why, help)), _) if is_in_outputs => {
                    return self.refuse(
                        reference,
                        help,
                        format!("Pulumi cannot read `{}`: {why}", shorten(reference.text())),
                    );
                }
                (Err(_), _) => return,
            }
        }
    }

    fn root(&self, reference: &'a Reference<'a>) -> Checked<'a> {
        let Deliveries { program, config, .. } = self.deliveries;
        let target = config.target(program, reference).filter(|_| !reference.is_placeholder());
        let Some(target) = target else { return Checked::any() };
        let parameter = reference.candidates.parameter().map(|id| &program.parameters[id]);
        let is_still_checked =
            |block| block == Block::Configuration && config.release.has_early_host;
        match (target, parameter) {
            (Target::Parameter(_), Some(parameter)) => declared(parameter),
            (Target::Key(_), Some(parameter)) if is_still_checked(parameter.declaration.block) => {
                declared(parameter)
            }
            (Target::Key(key), _) if key.short(config.project.name) == reference.name => {
                let value = config.stored(key);
                match value.content() {
                    _ if value.holds(Marks::SECRET | Marks::TENTATIVE) => Checked::any(),
                    Content::Map(_) if config.release.has_object_type => {
                        Checked::map(Checked::any())
                    }
                    _ => Checked::scalar(value.primitive()),
                }
            }
            (Target::Pulumi, _) => {
                let fields = PULUMI_FIELDS.map(|name| (name.into(), Checked::string()));
                Checked::new(CheckedForm::Object(
                    reference.node,
                    Arc::new(fields.into_iter().collect()),
                ))
            }
            (Target::Item(Item::Variable(id)), _) => {
                self.variables[id].clone().unwrap_or_else(Checked::any)
            }
            (Target::Item(Item::Resource(id)), _) => {
                let token = program.resources[id].token;
                Checked::new(CheckedForm::Resource(
                    token.and_then(|token| program.schema.member(&token)),
                ))
            }
            _ => Checked::any(),
        }
    }
}

fn declared(parameter: &Parameter<'_>) -> Checked<'static> {
    let of_default = parameter.default.as_ref().and_then(|expr| match &expr.kind {
        ExprKind::Literal(value) => Primitive::of(value),
        _ => None,
    });
    Checked::scalar(of_default.or(parameter.declaration.ty().and_then(Type::primitive)))
}
