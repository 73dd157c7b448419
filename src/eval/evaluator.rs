//! Evaluates a program's expressions in the language host's order: parameters, then variables and
//! resources as sorted by `order`, then outputs.
//!
//! Computed values record their [`Origin`], so that an input can be traced back to config keys.
//! Take this program, on a stack that sets `version: "1.30"`:
//!
//! ```yaml
//! variables:
//!   tag: v${version}
//! resources:
//!   web:
//!     type: docker:Container
//!     properties: {image: "app:${tag}", name: "${db.id}", hostname: "${host}"}
//!   db: {type: docker:Container}
//! ```
//!
//! The order is `tag`, `db`, `web`, and the inputs of `web` receive:
//!
//! ```text
//! image     "app:v1.3"    Text ["app:", ${tag}]
//!             "v1.3"      Variable `tag`, which is Text ["v", ${version}]
//!               1.3       Reference to the key, whose type the host has guessed
//! name      unknown       Reference to an output, which exists only after deployment
//! hostname  failed        Reference to a key with no value
//! ```
//!
//! Pulumi would fail at `${host}`. The evaluator records a [`Failure`], substitutes a value marked
//! `FAILED` and continues, so that one run finds every failure.

use super::components::caller::Caller;
use super::delivered::UnknownSource;
use super::{
    Content, DeliveredValue, Evaluation, Failure, FailureCause, FunctionEvaluator, Marks, Origin,
    OriginId, failed_call, map_with_computed_keys, parameter,
};
use crate::config::{Primitive, literal_value};
use crate::ids::{IdList, IdRange};
use crate::program::{
    Expr, ExprKind, Function, InputGroupId, InputGroups, Item, Owner, Parameter, ParameterId,
    Piece, Reference, ReferenceId, Resources, Slot, StructureErrorKind, Target, VariableId,
};
use crate::text::{Span, Table, shorten};
use crate::yaml::{Scalar, Value};

struct Evaluator<'d, 'a> {
    evaluation: &'d mut Evaluation<'a>,
    functions: &'d mut FunctionEvaluator,
    caller: Option<&'d Caller<'d, 'a>>,
    /// The resources that have been evaluated so far, and can therefore be referenced.
    registered: IdList<Resources, bool>,
}

/// Evaluates the program, and stores its values, origins and failures in `evaluation`.
pub(super) fn run<'a>(
    evaluation: &mut Evaluation<'a>,
    order: &[Item],
    functions: &mut FunctionEvaluator,
    caller: Option<&Caller<'_, 'a>>,
) {
    let program = evaluation.program;
    let registered = program.resources.map(|_| false);
    let mut evaluator = Evaluator { evaluation, functions, caller, registered };
    program.parameters.all().iter().for_each(|id| evaluator.eval_parameter(id));
    order.iter().for_each(|item| evaluator.eval_item(*item));
    for (id, input_group) in program.input_groups.with_ids() {
        if matches!(input_group.owner, Owner::Output(_) | Owner::Project) {
            evaluator.eval_input_group(id);
        }
    }
}

impl<'a> Evaluator<'_, 'a> {
    fn eval_parameter(&mut self, id: ParameterId) {
        let program = self.evaluation.program;
        if !self.evaluation.config.evaluates_parameter(program, id) {
            return;
        }
        let Parameter { declaration, default } = &program.parameters[id];
        let default = default.as_ref().map(|expr| self.eval_expr(expr));
        let value = match self.caller {
            Some(caller) => caller.input(declaration, default),
            None => parameter::evaluate(&self.evaluation.config, declaration, default),
        };
        self.evaluation.parameters[id] = Some(value.unwrap_or_else(|failure| {
            let failed = self.failed_parameter_value(id, &failure);
            self.record_failure(*failure);
            failed
        }));
    }

    /// Returns the stand-in for a parameter that failed. A missing key may still be set with
    /// `--config`, so the stand-in's fingerprint reflects how that key would be read.
    fn failed_parameter_value(&self, id: ParameterId, failure: &Failure) -> DeliveredValue {
        let Evaluation { program, config, .. } = &*self.evaluation;
        let declaration = &program.parameters[id].declaration;
        let missing = failure.key.as_ref().filter(|_| failure.cause == FailureCause::MissingValue);
        let as_read = missing.and_then(|key| match program.parameter_alias(id) {
            Some(alias) => config.read_through_alias(key, alias.primitive?),
            None => Some(config.host_value(key)),
        });
        as_read.filter(|value| value.has_mark(Marks::FAILED)).unwrap_or_else(|| {
            let key = failure.key.as_ref().map(|key| {
                (program.project.key_before_rename(key), config.host_value(key).fingerprint())
            });
            DeliveredValue::failed((failure.cause, key, declaration.ty()))
        })
    }

    fn eval_item(&mut self, item: Item) {
        let program = self.evaluation.program;
        match item {
            Item::Variable(id) => {
                self.evaluation.variables[id] = Some(self.eval_variable(id));
            }
            Item::Resource(id) => {
                program.resources[id]
                    .input_groups
                    .iter()
                    .for_each(|input_group| self.eval_input_group(input_group));
                self.registered[id] = true;
            }
        }
    }

    /// Evaluates a variable. A text-preserving binding of a hidden value is identified by its key,
    /// rather than by the chain of function calls that implements the binding.
    fn eval_variable(&mut self, id: VariableId) -> DeliveredValue {
        let program = self.evaluation.program;
        let value = self.eval_expr(&program.variables[id].value);
        let binding = program
            .variable_alias(id)
            .filter(|alias| alias.preserves_text && value.text().is_none());
        match binding.and_then(|alias| self.evaluation.config.read_preserving_text(&alias.key)) {
            Some(text) => text.computed_from(&[value]),
            None => value,
        }
    }

    /// Evaluates an input group, checks that the host accepts the value, and stores the value.
    fn eval_input_group(&mut self, id: InputGroupId) {
        let input_group = &self.evaluation.program.input_groups[id];
        let mut value = self.eval_expr(&input_group.expr);
        if matches!(input_group.owner, Owner::Output(_)) && value.contains_mark(Marks::ENCRYPTED) {
            value = value.with_marks(Marks::SECRECY);
        }
        self.evaluation.failures.extend(self.evaluation.check_input_group(id, &value));
        self.evaluation.delivered[id] = Some(value);
    }

    fn record_failure(&mut self, failure: Failure) {
        self.evaluation.failures.push(failure);
    }

    fn record_expression_failure(&mut self, span: Span, origin: Option<OriginId>, reason: String) {
        let place = self.evaluation.program.place(span);
        self.record_failure(Failure {
            origin,
            ..Failure::new(FailureCause::Expression, place, reason)
        });
    }

    fn attach_origin(&mut self, value: DeliveredValue, origin: Origin<'a>) -> DeliveredValue {
        value.with_origin(self.evaluation.origins.push(origin))
    }

    fn eval_expr(&mut self, expr: &'a Expr<'a>) -> DeliveredValue {
        match &expr.kind {
            ExprKind::Literal(value @ (Value::Number(_) | Value::Bool(_)))
                if expr.node.scalar().is_some_and(Scalar::is_bare) =>
            {
                self.attach_origin(
                    DeliveredValue::from(value).masked_if(self.is_secret(expr)),
                    Origin::Literal(expr.node.clone()),
                )
            }
            ExprKind::Literal(value) => DeliveredValue::from(value).masked_if(self.is_secret(expr)),
            ExprKind::Reference(id) => self.eval_reference(*id),
            ExprKind::Text(pieces) => {
                let is_secret = self.is_secret(expr);
                let pieces: Box<[DeliveredValue]> =
                    pieces.iter().map(|piece| self.eval_piece(piece, is_secret)).collect();
                let text = self.functions.interpolate(&pieces);
                self.attach_origin(text, Origin::Text(pieces))
            }
            ExprKind::List(items) => {
                DeliveredValue::list(items.iter().map(|item| self.eval_expr(item)).collect())
            }
            ExprKind::Map(entries) => self.eval_map(entries),
            ExprKind::Call(function, arguments) => self.eval_call(expr, *function, arguments),
            ExprKind::Invoke(input_groups) => {
                let result = self.eval_invoke(*input_groups);
                self.attach_origin(result, Origin::Invoke(expr))
            }
        }
    }

    /// Evaluates a call of a provider function. The result is unknown, and is secret if any
    /// argument is.
    fn eval_invoke(&mut self, input_groups: IdRange<InputGroups>) -> DeliveredValue {
        input_groups.iter().for_each(|id| self.eval_input_group(id));
        let arguments = input_groups.first();
        let owner = arguments.map(|id| self.evaluation.program.input_groups[id].owner);
        let result = DeliveredValue::unknown(UnknownSource::Invoke(owner), None);
        match arguments.and_then(|id| self.evaluation.group_value(id)) {
            Some(arguments) => result.with_secrecy_of(arguments),
            None => result,
        }
    }

    /// True if the literal text in this scalar must not be shown.
    fn is_secret(&self, scalar: &Expr<'_>) -> bool {
        let config = &self.evaluation.config;
        config.secrets.is_secret_at(config.project.program, scalar.node.span)
    }

    /// Evaluates one piece of an interpolated string: literal text or a reference.
    fn eval_piece(&mut self, piece: &Piece, is_secret: bool) -> DeliveredValue {
        match piece {
            Piece::Text(text) => {
                DeliveredValue::string(text.clone()).masked_if(is_secret && !text.is_empty())
            }
            Piece::Reference(id) => self.eval_reference(*id),
        }
    }

    fn eval_map(&mut self, entries: &'a [(Expr<'a>, Expr<'a>)]) -> DeliveredValue {
        if entries.iter().all(|(key, _)| key.literal_text().is_some()) {
            let mut table = Table::with_capacity(entries.len());
            for (key, value) in entries {
                let value = self.eval_expr(value);
                key.literal_text().and_then(|name| table.insert((name.clone(), value)));
            }
            return DeliveredValue::map(table);
        }
        let entries: Box<[_]> = entries
            .iter()
            .map(|(key, value)| (self.eval_map_key(key), self.eval_expr(value)))
            .collect();
        self.attach_origin(map_with_computed_keys(&entries), Origin::Entries(entries))
    }

    /// Evaluates a map key, and records a failure if it cannot be a string.
    fn eval_map_key(&mut self, key: &'a Expr<'a>) -> DeliveredValue {
        let name = self.eval_expr(key);
        match name.content() {
            Content::String(_) | Content::Unknown(None | Some(Primitive::String)) => name,
            _ if name.contains_mark(Marks::OVERRIDABLE) => name,
            _ => {
                let reason = format!("a map's key must be a string, not {}", name.describe());
                self.record_expression_failure(key.node.span, name.origin(), reason);
                let failed = DeliveredValue::failed(("key", name.fingerprint()));
                name.origin().into_iter().fold(failed, DeliveredValue::with_origin)
            }
        }
    }

    fn eval_call(
        &mut self,
        call: &Expr<'_>,
        function: Function,
        arguments: &'a [Expr<'a>],
    ) -> DeliveredValue {
        let values: Box<[DeliveredValue]> =
            arguments.iter().map(|argument| self.eval_expr(argument)).collect();
        let result = self.evaluation.call_function(function, &values, self.functions);
        let result = result.map_err(|reason| (reason, failed_call(function, &values)));
        let origin = self.evaluation.origins.push(Origin::Call(function, values));
        let value = result.unwrap_or_else(|(reason, failure)| {
            self.record_expression_failure(call.node.span, Some(origin), reason);
            failure
        });
        value.with_origin(origin)
    }

    /// Evaluates a `${...}`, and records a failure if it cannot be read. A placeholder is unknown.
    fn eval_reference(&mut self, id: ReferenceId) -> DeliveredValue {
        let program = self.evaluation.program;
        let reference = &program.references[id];
        if reference.is_placeholder() {
            let unresolved = UnknownSource::Placeholder(
                reference.candidates.key().map(|key| program.project.key_before_rename(key)),
                &reference.path,
            );
            return self
                .attach_origin(DeliveredValue::unknown(unresolved, None), Origin::Reference(id));
        }
        let target = self.evaluation.config.resolve_reference(program, reference);
        let origin = match self.underlying_variable_value(target) {
            Some(whole) => Origin::Variable { reference: id, whole },
            None => Origin::Reference(id),
        };
        let origin = self.evaluation.origins.push(origin);
        if let Some(reason) = self.placement_error(reference) {
            let failure = Failure::new(
                FailureCause::StructureError(StructureErrorKind::MalformedField),
                program.place(reference.span),
                reason,
            );
            self.record_failure(Failure {
                origin: Some(origin),
                ..failure.with_help("write the value here")
            });
        }
        let is_ready = match target {
            Some(Target::Item(Item::Resource(resource))) => self.registered[resource],
            _ => true,
        };
        match self.evaluation.read_target(target, &reference.path, self.functions) {
            Some(Ok(value)) if is_ready => return value.with_origin(origin),
            Some(Err(reason)) => {
                self.record_expression_failure(reference.span, Some(origin), reason)
            }
            _ => self.record_unresolved(reference, target),
        }
        self.evaluation.failed_read(reference, &reference.path, self.functions).with_origin(origin)
    }

    /// Returns the value of `target` if it is a variable other than a binding. Variables that only
    /// forward another (`a: ${b}`) are skipped, so a long chain of them adds one origin.
    fn underlying_variable_value(&self, target: Option<Target<'_>>) -> Option<DeliveredValue> {
        let (program, Target::Item(Item::Variable(id))) = (self.evaluation.program, target?) else {
            return None;
        };
        let value = self.evaluation.variables[id].as_ref()?;
        match self.evaluation.origin_of(value) {
            Some(Origin::Variable { reference, whole })
                if program.references[*reference].path.is_empty() =>
            {
                Some(whole.clone())
            }
            _ => program.variable_alias(id).is_none().then(|| value.clone()),
        }
    }

    /// Returns the failure message if the host allows no reference where this one is written.
    fn placement_error(&self, reference: &Reference<'_>) -> Option<&'static str> {
        match reference.slot {
            Slot::Literal => Some("Pulumi accepts only a literal here, not a reference"),
            Slot::Key if self.evaluation.config.release.has_early_host => {
                Some("the language host crashes on a reference in a map's key")
            }
            _ => None,
        }
    }

    /// Records the failure for a reference whose target is missing or not yet evaluated.
    fn record_unresolved(&mut self, reference: &Reference<'_>, target: Option<Target<'_>>) {
        let (name, place) =
            (shorten(&reference.name), self.evaluation.program.place(reference.span));
        match (target, reference.candidates.key()) {
            (None, Some(key)) => self.record_failure(
                Failure::new(FailureCause::MissingValue, place, format!("`{name}` has no value"))
                    .with_key(key),
            ),
            (None, None) => {
                let failure = Failure::new(
                    FailureCause::Expression,
                    place,
                    format!("nothing is named `{name}`"),
                );
                self.record_failure(
                    failure.with_help("correct the name, or write `$${` to send a literal `${`"),
                )
            }
            _ if reference.slot == Slot::Untracked => {
                let reason =
                    format!("`{name}` is not ready here, since the host does not wait for it");
                let help = "write its value here, or also use it in an earlier resource";
                self.record_failure(
                    Failure::new(FailureCause::Expression, place, reason).with_help(help),
                )
            }
            // The reference is in a cycle or is misplaced. Both are reported elsewhere.
            _ => {}
        }
    }
}

impl Evaluation<'_> {
    /// Calls a built-in function. The two that return a resource's name and type are handled here,
    /// because they need the program.
    pub fn call_function(
        &self,
        function: Function,
        arguments: &[DeliveredValue],
        functions: &mut FunctionEvaluator,
    ) -> Result<DeliveredValue, String> {
        let is_about_resource = matches!(function, Function::ResourceName | Function::ResourceType);
        let resource = match arguments.first().map(DeliveredValue::content) {
            _ if !is_about_resource || !function.is_available_in(self.config.release) => None,
            Some(Content::Resource(id)) => Some(&self.program.resources[*id]),
            Some(Content::Unknown(_)) => None,
            _ => return Err(format!("`fn::{}` takes a resource", function.name())),
        };
        let known = resource.and_then(|resource| match function {
            Function::ResourceName => {
                let name = resource.urn_name();
                Some(DeliveredValue::from(&literal_value(name)))
                    .filter(|_| name.text().is_some_and(|text| !text.contains('$')))
            }
            _ => {
                let token = resource.token?;
                let is_full = token.text.contains('/') || token.package() == "pulumi";
                let known = self.program.schema.member(&token).filter(|member| !member.is_dated());
                known
                    .map(|member| member.token)
                    .or(is_full.then_some(token.text))
                    .map(DeliveredValue::string)
            }
        });
        known.map_or_else(|| functions.call(function, arguments), Ok)
    }
}
