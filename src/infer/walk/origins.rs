//! Traces each evaluated input back to the config keys and literals that it was made from.
//!
//! The evaluator tags values with their `Origin`. Going down, the walk follows those tags and
//! carries the input's `TypeContext`. At a key it records a `Use` and converts the key's value.
//! Coming back up, it rebuilds the input from the converted parts, which gives the intended value.
//!
//! ```yaml
//! variables:
//!   app: {version: "${version}"}    # the stack sets `version: "1.30"`
//! outputs:
//!   labels: {v: "${app.version}"}   # Pulumi sends {v: 1.3}
//! ```
//!
//! ```text
//! value           origin           step
//! {v: 1.3}        (map literal)    enter `v`; under `labels` it expects a string
//! 1.3             ${app.version}   remember this reader; the path `.version` is pending
//! {version: 1.3}  (map literal)    take `.version`; a string is still expected
//! 1.3             ${version}       a key: record the use, and return "1.30"
//! ```
//!
//! So the intended value of `labels` is `{v: "1.30"}`.

use super::found::{Found, Recording};
use crate::config::{KeyPath, Step};
use crate::eval::{
    Content, DeliveredValue, DeliveredValues, Evaluation, Failure, FunctionEvaluator, Identity,
    Marks, Origin, OriginId, map_with_computed_keys,
};
use crate::infer::{
    Assumptions, IntendedInputs, IntendedValue, TypeContext, TypeResolver, VariableRead,
};
use crate::program::{Function, Input, ReferenceId, Syntax};
use crate::text::Text;
use crate::yaml::MAX_DEPTH;
use foldhash::{HashMap, HashSet};

/// Walks one stack's evaluation, and returns its uses, failures and schema mismatches.
pub(crate) fn find_uses<'a>(evaluation: &Evaluation<'a>, resolver: &TypeResolver<'a>) -> Found<'a> {
    let mut found = OriginWalk::new(evaluation, resolver, &Assumptions::default()).into_found();
    let is_root_cause =
        |failure: &&Failure| failure.origin.is_none_or(|origin| !found.wrong.contains(&origin));
    found.failures = evaluation.failures.iter().filter(is_root_cause).cloned().collect();
    found.mismatches.clone_from(&evaluation.mismatches);
    found
}

impl IntendedInputs {
    /// Computes the intended value of every input in `evaluation`.
    pub fn compute<'a>(
        evaluation: &Evaluation<'a>,
        resolver: &TypeResolver<'a>,
        assumptions: &Assumptions,
    ) -> Self {
        Self::compute_rest(evaluation, resolver, assumptions, evaluation.delivered.map(|_| None))
    }

    /// Like `compute`, but skips the input groups whose intended value is in `known`.
    pub fn compute_rest<'a>(
        evaluation: &Evaluation<'a>,
        resolver: &TypeResolver<'a>,
        assumptions: &Assumptions,
        known: DeliveredValues,
    ) -> Self {
        let mut walk = OriginWalk::new(evaluation, resolver, assumptions);
        walk.intended.received = known;
        walk.walk_input_groups();
        walk.intended
    }
}

/// How the walk got to the current value. It is reset on entering a child of a structure, a piece
/// of a string, or an argument of a function that computes its result.
#[derive(Clone, Default)]
pub(super) struct Route<'a> {
    /// The first variable reference that was followed.
    pub reader: Option<VariableRead<'a>>,
    /// The path that is still to be applied to the current value.
    pub rest: Vec<Step>,
    /// True if a variable or `fn::secret` on the way makes the value secret.
    pub passes_secret: bool,
}

impl Route<'_> {
    fn through_function(mut self) -> Self {
        self.reader.iter_mut().for_each(|reader| reader.is_direct = false);
        self
    }
}

/// Identifies a composite value: an interpolated string, a list, a map or a function's result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum CompositeId {
    Computed(OriginId),
    Literal(Identity),
}

/// The cached result of walking a composite inside a variable, in one context.
#[derive(Clone)]
struct WalkResult {
    intended: DeliveredValue,
    is_wrong: bool,
}

/// The state of the walk over one stack's evaluation.
pub(super) struct OriginWalk<'w, 'a> {
    pub evaluation: &'w Evaluation<'a>,
    pub resolver: &'w TypeResolver<'a>,
    pub assumptions: &'w Assumptions,
    pub functions: FunctionEvaluator,
    pub recording: Recording,
    pub found: Found<'a>,
    pub intended: IntendedInputs,
    /// The input being walked. `None` inside a variable that no input reads.
    pub input: Option<Input>,
    pub is_in_variable: bool,
    /// True inside the computed default of a declaration.
    pub is_in_default: bool,
    /// True while the value being walked is data that `fn::toJSON` writes.
    pub is_in_json: bool,
    /// Cache, so that a large config value is converted once per context.
    pub converted: HashMap<(KeyPath, TypeContext<'a>, Syntax), IntendedValue>,
    /// Cache, so that a variable's content is walked once per context, however often it is read.
    walked: HashMap<(CompositeId, TypeContext<'a>, Recording, bool), WalkResult>,
    /// The calls that have been visited. `walk_unused_calls` checks the rest.
    pub walked_calls: HashSet<OriginId>,
    pub has_placeholders: bool,
    depth: usize,
}

impl<'w, 'a> OriginWalk<'w, 'a> {
    fn new(
        evaluation: &'w Evaluation<'a>,
        resolver: &'w TypeResolver<'a>,
        assumptions: &'w Assumptions,
    ) -> Self {
        let received = evaluation.delivered.map(|_| None);
        Self {
            evaluation,
            resolver,
            assumptions,
            functions: FunctionEvaluator::new(evaluation.config.release),
            recording: Recording::Nothing,
            found: Found::default(),
            intended: IntendedInputs {
                received,
                through_variables: HashMap::default(),
                depends_on_release: false,
            },
            input: None,
            is_in_variable: false,
            is_in_default: false,
            is_in_json: false,
            converted: HashMap::default(),
            walked: HashMap::default(),
            walked_calls: HashSet::default(),
            has_placeholders: false,
            depth: 0,
        }
    }

    /// Records the uses in all inputs, and then those in expressions that reach no input.
    fn into_found(mut self) -> Found<'a> {
        let references = &self.evaluation.program.references;
        self.has_placeholders = references.iter().any(|reference| reference.is_placeholder());
        self.found.uses.reserve(references.len());
        self.recording = Recording::Everything;
        self.walk_input_groups();
        (self.input, self.is_in_variable) = (None, true);
        self.walk_unused_calls();
        self.record_stack_references();
        if self.has_placeholders {
            self.walk_unused_placeholders();
        }
        self.found
    }

    fn walk_input_groups(&mut self) {
        let program = self.evaluation.program;
        for (id, input_group) in program.input_groups.with_ids() {
            let sent = self.evaluation.group_value(id);
            let (Some(sent), None) = (sent, &self.intended.received[id]) else { continue };
            self.input = Some(Input { input_group: id, path: Vec::new() });
            self.check_readme(input_group, sent);
            let intended =
                self.walk_whole(sent, TypeContext::for_input_group(program, input_group));
            self.found.may_fail |= intended.contains_mark(Marks::FAILED);
            if self.recording == Recording::Nothing {
                self.intended.received[id] = Some(intended);
            }
        }
    }

    /// Walks all of `sent` with an empty route, and returns its intended value.
    pub(super) fn walk_whole(
        &mut self,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        self.walk(sent, context, Route::default())
    }

    /// Returns the intended value of the part of `sent` at `route.rest`, and records the uses in
    /// it. `context` describes that part, and not the whole of `sent`.
    pub(super) fn walk(
        &mut self,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        // Variables can nest arbitrarily deep, so values past the depth limit are left as sent.
        if !sent.contains_mark(Marks::HAS_ORIGIN) || self.depth > 2 * MAX_DEPTH {
            self.intended.depends_on_release |= sent.contains_mark(Marks::HAS_ORIGIN);
            return self.functions.follow_path_or_failed(sent, &route.rest);
        }
        let (evaluation, wrong_before) = (self.evaluation, self.found.wrong_count);
        self.depth += 1;
        let intended = match evaluation.origin_of(sent) {
            Some(Origin::Literal(node)) if route.rest.is_empty() => {
                self.walk_literal(node, sent, context, &route)
            }
            Some(Origin::Reference(id)) => {
                let reference = &evaluation.program.references[*id];
                route.rest.splice(..0, reference.path.iter().cloned());
                self.walk_reference(reference, context, route)
            }
            Some(Origin::Variable { reference, whole }) => {
                self.walk_variable_read(*reference, whole, context, route)
            }
            Some(Origin::Invoke(call)) => {
                let part = self.functions.follow_path_or_failed(sent, &route.rest);
                self.walk_invoke_result(call, part, context, &route)
            }
            Some(Origin::Call(Function::StackReference, arguments)) => {
                let whole = self.walk_composite_cached(sent, context);
                let part = self.functions.follow_path_or_failed(&whole, &route.rest);
                self.walk_stack_reference_call(arguments, part, context, &route)
            }
            Some(Origin::Call(function, arguments))
                if self.forwards_argument(*function, arguments) =>
            {
                self.mark_call_walked(sent);
                self.walk_forwarding_call(*function, arguments, context, route.through_function())
            }
            _ if route.rest.is_empty() => {
                self.check_call_result(sent, context, &route);
                self.walk_composite_cached(sent, context)
            }
            _ => self.step_into(sent, context, route),
        };
        self.depth -= 1;
        if let Some(origin) = sent.origin() {
            self.found.record_if_wrong(origin, wrong_before);
        }
        intended
    }

    /// Follows the reference `id` into a variable whose value is `whole`.
    fn walk_variable_read(
        &mut self,
        id: ReferenceId,
        whole: &DeliveredValue,
        context: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        let reference = &self.evaluation.program.references[id];
        let is_whole_value = route.rest.is_empty();
        route.rest.splice(..0, reference.path.iter().cloned());
        route.reader.get_or_insert(VariableRead {
            reference,
            is_direct: true,
            has_computed_index: false,
        });
        let intended = self.enter_variable(whole, context, route);
        if is_whole_value && self.records_variable_reads() {
            self.intended.through_variables.insert(id, intended.clone());
        }
        intended
    }

    /// True if variable reads here belong in `IntendedInputs::through_variables`: the walk is
    /// computing intended values, and is in an input group's own expression.
    pub(super) fn records_variable_reads(&self) -> bool {
        !self.is_in_variable && self.recording == Recording::Nothing
    }

    /// Walks a variable's value, and carries its secrecy over to the result.
    pub(super) fn enter_variable(
        &mut self,
        whole: &DeliveredValue,
        context: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        route.passes_secret |= whole.contains_mark(Marks::SECRET);
        let was_in_variable = std::mem::replace(&mut self.is_in_variable, true);
        let intended = self.walk(whole, context, route);
        self.is_in_variable = was_in_variable;
        intended.with_secrecy_of(whole)
    }

    /// Applies the next step of `route.rest` to a list or map literal. For any other value, walks
    /// all of it with no expected type, and then applies the path to the result.
    fn step_into(
        &mut self,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
        mut route: Route<'a>,
    ) -> DeliveredValue {
        let part = match (self.evaluation.origin_of(sent), route.rest.first()) {
            (None, Some(step)) => sent.part(step),
            (Some(Origin::Entries(entries)), Some(Step::Field(name))) => {
                entries.iter().rfind(|(key, _)| key.text() == Some(name)).map(|(_, value)| value)
            }
            _ => None,
        };
        let Some(part) = part else {
            let was_in_json = std::mem::take(&mut self.is_in_json);
            let whole = self.walk_whole(sent, TypeContext::default());
            self.is_in_json = was_in_json;
            return self.functions.follow_path_or_failed(&whole, &route.rest);
        };
        route.rest.remove(0);
        self.walk(part, context, route)
    }

    /// Calls `walk_composite`, caching the result when inside a variable.
    fn walk_composite_cached(
        &mut self,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        if !self.is_in_variable {
            return self.walk_composite(sent, context);
        }
        let composite =
            sent.origin().map_or(CompositeId::Literal(sent.identity()), CompositeId::Computed);
        let key = (composite, context, self.recording, self.is_in_json);
        if let Some(WalkResult { intended, is_wrong }) = self.walked.get(&key).cloned() {
            self.found.wrong_count += usize::from(is_wrong);
            return intended;
        }
        let wrong_before = self.found.wrong_count;
        let intended = self.walk_composite(sent, context);
        let is_wrong = self.found.wrong_count > wrong_before;
        self.walked.insert(key, WalkResult { intended: intended.clone(), is_wrong });
        intended
    }

    /// Rebuilds an interpolated string, a list, a map or a function's result from the intended
    /// values of its parts.
    fn walk_composite(
        &mut self,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        match (self.evaluation.origin_of(sent), sent.content()) {
            (Some(Origin::Text(pieces)), _) => {
                let pieces: Vec<DeliveredValue> =
                    pieces.iter().map(|piece| self.walk_text_piece(piece)).collect();
                self.functions.interpolate(&pieces)
            }
            (Some(Origin::Entries(entries)), _) => self.walk_computed_map(entries, context),
            (Some(Origin::Call(function, arguments)), _) => {
                self.mark_call_walked(sent);
                self.walk_computing_call(*function, arguments, context)
            }
            (_, Content::List(items)) => {
                let items = items.iter().enumerate();
                DeliveredValue::list(
                    items
                        .map(|(index, item)| {
                            self.walk_child(Step::Index(index), item, context.item())
                        })
                        .collect(),
                )
            }
            (_, Content::Map(entries)) => {
                let context = context
                    .for_map_with(|name| Some(entries.get(name)?.1.text().unwrap_or_default()));
                DeliveredValue::map(
                    entries
                        .iter()
                        .map(|(name, value)| (name.clone(), self.walk_entry(name, value, context)))
                        .collect(),
                )
            }
            _ => sent.clone(),
        }
    }

    /// Walks a map that has a computed key. Keys are expected to be strings.
    fn walk_computed_map(
        &mut self,
        entries: &[(DeliveredValue, DeliveredValue)],
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        let context = context.for_map_with(|name| {
            let (_, value) = entries.iter().rfind(|(key, _)| key.text() == Some(name))?;
            Some(value.text().unwrap_or_default())
        });
        let mut intended = Vec::with_capacity(entries.len());
        for (key, value) in entries {
            let key = self.walk_whole(key, TypeContext::STRING);
            let value = self.walk_entry(&key.text().unwrap_or_default().into(), value, context);
            intended.push((key, value));
        }
        map_with_computed_keys(&intended)
    }

    fn walk_entry(
        &mut self,
        name: &Text,
        value: &DeliveredValue,
        map: TypeContext<'a>,
    ) -> DeliveredValue {
        if !value.contains_mark(Marks::HAS_ORIGIN) {
            return value.clone();
        }
        let context = map.field(name, &self.evaluation.program.schema);
        self.walk_child(Step::Field(name.clone()), value, context)
    }

    /// Walks a list item or map value, with `step` appended to the current input's path.
    fn walk_child(
        &mut self,
        step: Step,
        sent: &DeliveredValue,
        context: TypeContext<'a>,
    ) -> DeliveredValue {
        if let Some(input) = &mut self.input {
            input.path.push(step);
        }
        self.check_collection_value(sent, context);
        let intended = self.walk_whole(sent, context);
        if let Some(input) = &mut self.input {
            input.path.pop();
        }
        intended
    }

    /// Walks one piece of an interpolated string, and records it if it is null or a structure.
    ///
    /// The intended value tells a real null from the config text `null`. Pulumi reads that text as
    /// null too, but a binding fixes it, so it is not recorded.
    fn walk_text_piece(&mut self, sent: &DeliveredValue) -> DeliveredValue {
        let first_use = self.found.uses.len();
        let intended = self.walk_whole(sent, TypeContext::TEXT);
        let is_null = |value: &DeliveredValue| matches!(value.content(), Content::Null);
        if let Some(Origin::Reference(id) | Origin::Variable { reference: id, .. }) =
            self.evaluation.origin_of(sent)
            && self.recording == Recording::Everything
        {
            if is_null(sent)
                && !sent.has_mark(Marks::OVERRIDABLE)
                && (is_null(&intended) || intended.text() == Some("<nil>"))
            {
                self.found.nulls.push(*id);
            }
            let reference = &self.evaluation.program.references[*id];
            self.check_text_piece(reference, sent, &intended, first_use);
        }
        intended
    }
}
