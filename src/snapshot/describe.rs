//! Describes a delivered value by following its origins. Known parts are written out, and each
//! unknown part becomes a marker.
//!
//! Variables, bindings and an `fn::select` with a known index are followed and do not appear in the
//! result, so a project has the same snapshot in every shape.

use super::description::{Description, Segment, sort_keys};
use super::paths::call_number_in;
use crate::config::{MASK, Step, path_text};
use crate::eval::{
    Content, DeliveredValue, Evaluation, FunctionEvaluator, Marks, Origin, Scope, print_as_text,
};
use crate::program::{Expr, ExprKind, Function, InputGroup, InputGroupPart, Owner, ResourceId};
use crate::schema::{Token, short_spelling, token_parts};
use crate::secrecy::Sink;
use crate::text::{OrderedMap, Text, short_sha1};
use crate::yaml::{EmitStyle, MAX_DEPTH, Value, to_flow_yaml};
use foldhash::HashMap;
use std::collections::BTreeSet;

/// The approximate limit, in bytes, on one stack's description. A chain of variables can double a
/// value's size at each step.
const BUDGET: u64 = 256 << 20;
/// The bytes that each part of a value counts against `BUDGET`, in addition to its text.
const PART_COST: u64 = 128;

/// How a snapshot distinguishes several calls of provider functions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CallLabels {
    /// By a digest of their arguments, which does not change when the program is reordered.
    ByArguments,
    /// By their order in the program, which is the same on every stack.
    ByOrder,
}

/// Describes the values of one stack, and collects the calls and files that they depend on.
pub(super) struct Describer<'d, 'a> {
    /// The program and each use of a component in it.
    pub scopes: &'d [Scope<'d, 'a>],
    /// The index in `scopes` of the one that the values being described belong to.
    pub scope: usize,
    /// That scope's evaluation.
    pub evaluation: &'d Evaluation<'a>,
    /// The provider function calls described so far, by label.
    pub calls: OrderedMap<String, Value>,
    /// The paths of the files that the program reads, except those read into a secret.
    pub files: BTreeSet<String>,
    label_style: CallLabels,
    labels: HashMap<(usize, Owner), String>,
    pub functions: FunctionEvaluator,
    /// The bytes of `BUDGET` used so far.
    spent: u64,
    depth: usize,
}

impl<'d, 'a> Describer<'d, 'a> {
    /// `scopes` are those of `evaluation`.
    pub fn new(
        evaluation: &'d Evaluation<'a>,
        scopes: &'d [Scope<'d, 'a>],
        label_style: CallLabels,
    ) -> Self {
        let functions = FunctionEvaluator::new(evaluation.config.release);
        let (calls, files, labels, scope, spent, depth) = Default::default();
        Self {
            scopes,
            scope,
            evaluation,
            calls,
            files,
            label_style,
            labels,
            functions,
            spent,
            depth,
        }
    }

    /// Runs `describe` on values of the scope with this index.
    pub fn in_scope<T>(&mut self, index: usize, describe: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.scope, self.evaluation);
        if let Some(scope) = self.scopes.get(index) {
            (self.scope, self.evaluation) = (index, scope.evaluation);
        }
        let described = describe(self);
        (self.scope, self.evaluation) = outer;
        described
    }

    /// Returns the name under which the snapshot lists a resource of the current scope.
    pub fn resource_name(&self, id: ResourceId) -> Text {
        self.scopes.get(self.scope).map(|scope| scope.names[id].clone()).unwrap_or_default()
    }

    /// Returns the scope and the resource that use the current scope, if that is a component.
    pub fn caller(&self) -> Option<(usize, ResourceId)> {
        self.scopes.get(self.scope)?.caller
    }

    pub fn is_over_budget(&self) -> bool {
        self.spent > BUDGET
    }

    /// Returns the snapshot's form of `sent`, the value that `input_group` receives.
    pub fn describe_group(&mut self, input_group: &InputGroup<'_>, sent: &DeliveredValue) -> Value {
        self.describe(sent, &[], self.evaluation.program.sink(input_group))
            .without_nulls()
            .to_value()
    }

    /// Describes the value at `path` inside `sent`. `sink` is the kind of input that the value ends
    /// up in, which decides whether it counts as secret.
    pub(super) fn describe(
        &mut self,
        sent: &DeliveredValue,
        path: &[Step],
        sink: Sink<'a>,
    ) -> Description {
        self.spent += PART_COST;
        if self.is_over_budget() || self.depth > 2 * MAX_DEPTH {
            return Description::marker(DeliveredValue::UNKNOWN_TEXT);
        }
        let program = self.evaluation.program;
        self.depth += 1;
        let described = match (self.evaluation.origin_of(sent), path.split_first()) {
            (Some(Origin::Reference(id)), _) => {
                let reference = &program.references[*id];
                self.describe_reference(reference, [&reference.path, path].concat(), sink)
            }
            (Some(Origin::Variable { reference, whole }), _) => {
                self.describe(whole, &[&program.references[*reference].path, path].concat(), sink)
            }
            (Some(Origin::Invoke(call)), _) => self.describe_invoke_result(call, path, sink),
            (Some(Origin::Call(function, arguments)), _) => {
                self.describe_builtin(sent, *function, arguments, path, sink)
            }
            (Some(Origin::Text(pieces)), None) => self.describe_text(pieces.iter(), sink),
            (Some(Origin::Entries(entries)), _) => self.describe_computed_map(entries, path, sink),
            (_, Some((step, rest))) => match sent.part(step) {
                Some(part) => self.describe(part, rest, sink),
                None => {
                    self.describe_content(&self.functions.follow_path_or_failed(sent, path), sink)
                }
            },
            (_, None) => self.describe_content(sent, sink),
        };
        self.depth -= 1;
        described
    }

    /// Describes a value by its content, without following the value's own origin.
    pub(super) fn describe_content(
        &mut self,
        value: &DeliveredValue,
        sink: Sink<'a>,
    ) -> Description {
        let schema = &self.evaluation.program.schema;
        self.spent += PART_COST;
        match value.content() {
            Content::List(_) | Content::Map(_) if value.has_mark(Marks::MASKED) => {
                Description::marker(MASK)
            }
            Content::List(_) | Content::Map(_) => {
                let parts = value.parts_with_steps().map(|(step, part)| {
                    let described = self.describe(part, &[], sink.at_step(&step, schema));
                    (step, described)
                });
                collection(value, parts.collect())
            }
            _ if value.has_mark(Marks::FAILED) => Description::marker("[error]"),
            Content::Null => Description::Plain(Value::Null),
            Content::String(text) if text.is_empty() => Description::literal(""),
            _ if value.has_mark(Marks::MASKED) => Description::marker(MASK),
            Content::Bool(flag) => Description::Plain(Value::Bool(*flag)),
            Content::Number(number) => Description::Plain(Value::Number(*number)),
            Content::String(text) => {
                self.spent += text.len() as u64;
                Description::literal(text.as_str())
            }
            Content::Resource(_) | Content::Unknown(_) => {
                Description::marker(DeliveredValue::UNKNOWN_TEXT)
            }
        }
    }

    /// Describes the string made by concatenating `pieces`.
    fn describe_text<'p>(
        &mut self,
        pieces: impl Iterator<Item = &'p DeliveredValue>,
        sink: Sink<'a>,
    ) -> Description {
        let mut segments = Vec::new();
        for piece in pieces {
            match self.describe(piece, &[], sink.for_operand()) {
                Description::Text(own) => segments.extend(own),
                other if other.has_marker() => segments.push(other.to_marker(&[])),
                _ => segments.push(Segment::Literal(
                    print_as_text(piece).text().unwrap_or_default().to_owned(),
                )),
            }
        }
        Description::join(segments)
    }

    /// Describes the value at `path` inside a map whose keys are expressions.
    fn describe_computed_map(
        &mut self,
        entries: &[(DeliveredValue, DeliveredValue)],
        path: &[Step],
        sink: Sink<'a>,
    ) -> Description {
        if let Some((Step::Field(name), rest)) = path.split_first()
            && let Some((_, value)) = entries.iter().rfind(|(key, _)| key.text() == Some(name))
        {
            return self.describe(value, rest, sink);
        }
        let entries = entries.iter().map(|(key, value)| {
            let sink = sink.at_step(
                &Step::Field(key.text().unwrap_or_default().into()),
                &self.evaluation.program.schema,
            );
            (self.describe(key, &[], Sink::ORDINARY), self.describe(value, &[], sink))
        });
        let map = Description::Map(entries.collect());
        Self::at_path(map, path)
    }

    /// Returns a marker for the value at `path` inside `whole`, or `whole` if the path is empty.
    fn at_path(whole: Description, path: &[Step]) -> Description {
        if path.is_empty() { whole } else { Description::Text(vec![whole.to_marker(path)]) }
    }

    /// Describes the value at `path` inside the `result` of a built-in such as `fn::join`. If the
    /// result is unknown or must not be shown, describes the call and its arguments instead.
    fn describe_builtin(
        &mut self,
        result: &DeliveredValue,
        function: Function,
        arguments: &[DeliveredValue],
        path: &[Step],
        sink: Sink<'a>,
    ) -> Description {
        match (function, arguments) {
            _ if result.has_mark(Marks::FAILED) => return Description::marker("[error]"),
            (Function::Secret, [argument]) => {
                return self.describe(argument, path, sink.inside_fn_secret()).into_secret();
            }
            (Function::Select, [index, choices]) => {
                if let Description::Plain(Value::Number(index)) =
                    self.describe(index, &[], Sink::ORDINARY)
                {
                    return self.describe(
                        choices,
                        &[&[Step::Index(index as usize)], path].concat(),
                        sink,
                    );
                }
            }
            (Function::Join, [delimiter, items])
                if items.origin().is_none() && delimiter.text().is_some() =>
            {
                return self.describe_text(
                    items.items().iter().flat_map(|item| [delimiter, item]).skip(1),
                    sink,
                );
            }
            _ => {}
        }
        let mut described: Vec<Description> = arguments
            .iter()
            .map(|argument| self.describe(argument, &[], sink.for_operand()))
            .collect();
        if !result.contains_mark(Marks::UNKNOWN) && !described.iter().any(Description::has_marker) {
            return self
                .describe_content(&self.functions.follow_path_or_failed(result, path), sink);
        }
        if function.reads_file() && !sink.is_secret_in_pulumi() {
            self.files.extend(described.first().and_then(known_file_path));
        }
        let argument =
            if described.len() == 1 { described.remove(0) } else { Description::List(described) };
        Self::at_path(Description::Call(function.name(), Box::new(argument)), path)
    }

    fn describe_invoke_result(
        &mut self,
        call: &'a Expr<'a>,
        path: &[Step],
        sink: Sink<'a>,
    ) -> Description {
        let label = Step::Field(self.label_call(call).into());
        if !sink.is_secret_in_pulumi() {
            let file = self.file_read_by(call);
            self.files.extend(file);
        }
        output_marker(label, &call.path_in_outputs(path), sink)
    }

    /// Returns the path of the file that a call of `std:file`, `std:filesha256` or the like reads.
    fn file_read_by(&mut self, call: &Expr<'a>) -> Option<String> {
        let ExprKind::Invoke(input_groups) = call.kind else { return None };
        let arguments = input_groups.first()?;
        let ["std", _, name] =
            token_parts(self.evaluation.program.input_groups[arguments].token?.text)?
        else {
            return None;
        };
        let sent = self.evaluation.group_value(arguments).filter(|_| name.starts_with("file"))?;
        known_file_path(&self.describe(sent, &[Step::Field("input".into())], Sink::ORDINARY))
    }

    /// Returns the label of a provider function call, such as `aws:getRegion#2`. The first time,
    /// also adds the call's arguments and options to `calls`.
    pub fn label_call(&mut self, call: &Expr<'a>) -> String {
        let program = self.evaluation.program;
        let ExprKind::Invoke(input_groups) = call.kind else { return String::new() };
        let Some(first) = input_groups.first().map(|id| &program.input_groups[id]) else {
            return String::new();
        };
        if let Some(label) = self.labels.get(&(self.scope, first.owner)) {
            return label.clone();
        }
        let (mut arguments, mut options) = (Value::Null, Vec::new());
        for (input_group, sent) in input_groups
            .iter()
            .filter_map(|id| Some((&program.input_groups[id], self.evaluation.group_value(id)?)))
        {
            match (&input_group.part, self.describe_group(input_group, sent)) {
                (InputGroupPart::Option(name), value) => options.push((name.clone(), value)),
                (_, value) => arguments = value,
            }
        }
        let options = (!options.is_empty()).then(|| ("options", Value::map(options)));
        let described = Value::map([("arguments", arguments)].into_iter().chain(options));
        let mark = match (self.label_style, first.owner) {
            (CallLabels::ByOrder, Owner::Function(number)) => call_number_in(self.scope, number),
            _ => short_sha1(&to_flow_yaml(&sort_keys(described.clone()), EmitStyle::Compact), 8),
        };
        let label = format!(
            "{}#{mark}",
            first.token.map(|token| self.canonical_token(&token)).unwrap_or_default()
        );
        self.labels.insert((self.scope, first.owner), label.clone());
        self.calls.insert(label.clone(), described);
        label
    }

    /// Returns one spelling of a type or function token, for all the spellings that Pulumi accepts.
    pub fn canonical_token(&self, token: &Token<'_>) -> String {
        let member =
            self.evaluation.program.schema.member(token).filter(|member| !member.is_dated());
        short_spelling(member.map_or(token.text, |member| member.token))
    }
}

/// Assembles described `parts` into a list if `value` is a list, and otherwise into a map.
pub(super) fn collection(value: &DeliveredValue, parts: Vec<(Step, Description)>) -> Description {
    if matches!(value.content(), Content::List(_)) {
        return Description::List(parts.into_iter().map(|(_, item)| item).collect());
    }
    let entries = parts.into_iter().filter_map(|(step, part)| match step {
        Step::Field(name) => Some((Description::literal(name.as_str()), part)),
        Step::Index(_) => None,
    });
    Description::Map(entries.collect())
}

/// Returns a marker such as `${db.address}`, for a value that a resource, a provider function or
/// Pulumi itself supplies during deployment.
pub(super) fn output_marker(owner: Step, path: &[Step], sink: Sink<'_>) -> Description {
    let reference = format!("${{{}}}", path_text([&owner].into_iter().chain(path)));
    Description::marker(if sink.is_secret_in_pulumi() {
        format!("[secret {reference}]")
    } else {
        reference
    })
}

/// Returns a file's path if it is fully known, apart from a leading `${pulumi.cwd}` or
/// `${pulumi.rootDirectory}`.
fn known_file_path(path: &Description) -> Option<String> {
    let Description::Text(segments) = path else { return None };
    match &segments[..] {
        [Segment::Literal(path)] => Some(path.clone()),
        [Segment::Marker(start), Segment::Literal(path)]
            if ["${pulumi.cwd}", "${pulumi.rootDirectory}"].contains(&start.as_str()) =>
        {
            Some(format!("{start}{path}"))
        }
        _ => None,
    }
}
