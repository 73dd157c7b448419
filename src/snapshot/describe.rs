//! Follows the origins of a delivery, keeps the parts that are known, and names each hole.
//!
//! A variable, a binding and a choice by a known index leave no trace, so a project is described
//! alike in every shape.

use super::description::{Described, Stretch, sorted};
use crate::config::{MASK, Step, path_text};
use crate::eval::{Content, DeliveredValue, Evaluation, Functions, Marks, Origin, printed};
use crate::program::{Expr, ExprKind, Function, InputGroup, InputGroupPart, Owner};
use crate::schema::{Token, short_spelling};
use crate::secrecy::Sink;
use crate::text::{OrderedMap, digest};
use crate::yaml::{EmitStyle, MAX_DEPTH, Value, flow};
use foldhash::HashMap;
use std::collections::BTreeSet;

/// About the bytes that one stack's description may take. Variables can double a value at each step.
const BUDGET: u64 = 256 << 20;
/// What one part of a value counts for, besides its text.
const PART_COST: u64 = 128;

/// How the calls of providers' functions are told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CallLabels {
    /// By a digest of their arguments, which stays when the program is rearranged.
    ByArguments,
    /// By their order in the program, which is the same on every stack.
    ByOrder,
}

pub(super) struct Describer<'d, 'a> {
    pub evaluation: &'d Evaluation<'a>,
    /// Each call that has been described, by its label.
    pub calls: OrderedMap<String, Value>,
    /// The paths of the files that are read, unless into a secret.
    pub files: BTreeSet<String>,
    labelling: CallLabels,
    labels: HashMap<Owner, String>,
    pub functions: Functions,
    spent: u64,
    depth: usize,
}

impl<'d, 'a> Describer<'d, 'a> {
    pub fn new(evaluation: &'d Evaluation<'a>, labelling: CallLabels) -> Self {
        let functions = Functions::new(evaluation.config.release);
        let (calls, files, labels) = Default::default();
        Self { evaluation, calls, files, labelling, labels, functions, spent: 0, depth: 0 }
    }

    pub fn is_over_budget(&self) -> bool {
        self.spent > BUDGET
    }

    /// What a receiver is sent.
    pub fn sent(&mut self, input_group: &InputGroup<'_>, sent: &DeliveredValue) -> Value {
        self.describe(sent, &[], self.evaluation.program.sink(input_group)).without_nulls().value()
    }

    /// The value at the end of a path into `sent`. `sink` is that of the place where it ends up.
    pub(super) fn describe(
        &mut self,
        sent: &DeliveredValue,
        path: &[Step],
        sink: Sink<'a>,
    ) -> Described {
        self.spent += PART_COST;
        if self.is_over_budget() || self.depth > 2 * MAX_DEPTH {
            return Described::hole(DeliveredValue::UNKNOWN_TEXT);
        }
        let program = self.evaluation.program;
        self.depth += 1;
        let described = match (self.evaluation.origin_of(sent), path.split_first()) {
            (Some(Origin::Reference(id)), _) => {
                let reference = &program.references[*id];
                self.reference(reference, [&reference.path, path].concat(), sink)
            }
            (Some(Origin::Variable { reference, whole }), _) => {
                self.describe(whole, &[&program.references[*reference].path, path].concat(), sink)
            }
            (Some(Origin::Invoke(call)), _) => self.result(call, path, sink),
            (Some(Origin::Call(function, arguments)), _) => {
                self.call(sent, *function, arguments, path, sink)
            }
            (Some(Origin::Text(pieces)), None) => self.text(pieces.iter(), sink),
            (Some(Origin::Entries(entries)), _) => self.computed_map(entries, path, sink),
            (_, Some((step, rest))) => match sent.part(step) {
                Some(part) => self.describe(part, rest, sink),
                None => self.known(&self.functions.part_at(sent, path), sink),
            },
            (_, None) => self.known(sent, sink),
        };
        self.depth -= 1;
        described
    }

    /// A value that has no origin of its own to follow.
    pub(super) fn known(&mut self, value: &DeliveredValue, sink: Sink<'a>) -> Described {
        let schema = &self.evaluation.program.schema;
        self.spent += PART_COST;
        match value.content() {
            Content::List(_) | Content::Map(_) if value.is(Marks::MASKED) => Described::hole(MASK),
            Content::List(_) | Content::Map(_) => {
                let parts = value.steps().map(|(step, part)| {
                    let described = self.describe(part, &[], sink.at(&step, schema));
                    (step, described)
                });
                structure(value, parts.collect())
            }
            _ if value.is(Marks::FAILED) => Described::hole("[error]"),
            Content::Null => Described::Plain(Value::Null),
            Content::String(text) if text.is_empty() => Described::literal(""),
            _ if value.is(Marks::MASKED) => Described::hole(MASK),
            Content::Bool(flag) => Described::Plain(Value::Bool(*flag)),
            Content::Number(number) => Described::Plain(Value::Number(*number)),
            Content::String(text) => {
                self.spent += text.len() as u64;
                Described::literal(text.as_str())
            }
            Content::Resource(_) | Content::Unknown(_) => {
                Described::hole(DeliveredValue::UNKNOWN_TEXT)
            }
        }
    }

    fn text<'p>(
        &mut self,
        pieces: impl Iterator<Item = &'p DeliveredValue>,
        sink: Sink<'a>,
    ) -> Described {
        let mut stretches = Vec::new();
        for piece in pieces {
            match self.describe(piece, &[], sink.ingredient()) {
                Described::Text(own) => stretches.extend(own),
                other if other.has_hole() => stretches.push(other.as_hole(&[])),
                _ => stretches
                    .push(Stretch::Literal(printed(piece).text().unwrap_or_default().to_owned())),
            }
        }
        Described::joined(stretches)
    }

    fn computed_map(
        &mut self,
        entries: &[(DeliveredValue, DeliveredValue)],
        path: &[Step],
        sink: Sink<'a>,
    ) -> Described {
        if let Some((Step::Field(name), rest)) = path.split_first()
            && let Some((_, value)) = entries.iter().rfind(|(key, _)| key.text() == Some(name))
        {
            return self.describe(value, rest, sink);
        }
        let entries = entries.iter().map(|(key, value)| {
            let sink = sink.at(
                &Step::Field(key.text().unwrap_or_default().into()),
                &self.evaluation.program.schema,
            );
            (self.describe(key, &[], Sink::ORDINARY), self.describe(value, &[], sink))
        });
        let map = Described::Map(entries.collect());
        self.further_in(map, path)
    }

    fn further_in(&self, whole: Described, path: &[Step]) -> Described {
        if path.is_empty() { whole } else { Described::Text(vec![whole.as_hole(path)]) }
    }

    fn call(
        &mut self,
        result: &DeliveredValue,
        function: Function,
        arguments: &[DeliveredValue],
        path: &[Step],
        sink: Sink<'a>,
    ) -> Described {
        match (function, arguments) {
            _ if result.is(Marks::FAILED) => return Described::hole("[error]"),
            (Function::Secret, [argument]) => {
                return self.describe(argument, path, sink.inside_fn_secret()).kept_secret();
            }
            (Function::Select, [index, choices]) => {
                if let Described::Plain(Value::Number(index)) =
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
                return self
                    .text(items.items().iter().flat_map(|item| [delimiter, item]).skip(1), sink);
            }
            _ => {}
        }
        let mut described: Vec<Described> = arguments
            .iter()
            .map(|argument| self.describe(argument, &[], sink.ingredient()))
            .collect();
        if !result.holds(Marks::UNKNOWN) && !described.iter().any(Described::has_hole) {
            return self.known(&self.functions.part_at(result, path), sink);
        }
        if function.reads_a_file() && !sink.is_kept_secret() {
            self.files.extend(described.first().and_then(path_of_file));
        }
        let argument =
            if described.len() == 1 { described.remove(0) } else { Described::List(described) };
        self.further_in(Described::Call(function.name(), Box::new(argument)), path)
    }

    fn result(&mut self, call: &'a Expr<'a>, path: &[Step], sink: Sink<'a>) -> Described {
        let label = Step::Field(self.label_of(call).into());
        output_hole(label, &call.path_in_outputs(path), sink)
    }

    /// Describes the call, the first time that it is met.
    pub fn label_of(&mut self, call: &Expr<'a>) -> String {
        let program = self.evaluation.program;
        let ExprKind::Invoke(input_groups) = call.kind else { return String::new() };
        let Some(first) = input_groups.first().map(|id| &program.input_groups[id]) else {
            return String::new();
        };
        if let Some(label) = self.labels.get(&first.owner) {
            return label.clone();
        }
        let (mut arguments, mut options) = (Value::Null, Vec::new());
        for (input_group, sent) in input_groups
            .iter()
            .filter_map(|id| Some((&program.input_groups[id], self.evaluation.of(id)?)))
        {
            match (&input_group.part, self.sent(input_group, sent)) {
                (InputGroupPart::Option(name), value) => options.push((name.clone(), value)),
                (_, value) => arguments = value,
            }
        }
        let options = (!options.is_empty()).then(|| ("options", Value::map(options)));
        let described = Value::map([("arguments", arguments)].into_iter().chain(options));
        let mark = match (self.labelling, first.owner) {
            (CallLabels::ByOrder, Owner::Function(number)) => (number + 1).to_string(),
            _ => digest(&flow(&sorted(described.clone()), EmitStyle::Compact), 8),
        };
        let label = format!(
            "{}#{mark}",
            first.token.map(|token| self.spelling_of(&token)).unwrap_or_default()
        );
        self.labels.insert(first.owner, label.clone());
        self.calls.insert(label.clone(), described);
        label
    }

    /// The same for every spelling that the host takes.
    pub fn spelling_of(&self, token: &Token<'_>) -> String {
        let member =
            self.evaluation.program.schema.member(token).filter(|member| !member.is_dated());
        short_spelling(member.map_or(token.text, |member| member.token))
    }
}

pub(super) fn structure(value: &DeliveredValue, parts: Vec<(Step, Described)>) -> Described {
    if matches!(value.content(), Content::List(_)) {
        return Described::List(parts.into_iter().map(|(_, item)| item).collect());
    }
    let entries = parts.into_iter().filter_map(|(step, part)| match step {
        Step::Field(name) => Some((Described::literal(name.as_str()), part)),
        Step::Index(_) => None,
    });
    Described::Map(entries.collect())
}

/// For what a resource, a call or Pulumi itself gives.
pub(super) fn output_hole(owner: Step, path: &[Step], sink: Sink<'_>) -> Described {
    let reference = format!("${{{}}}", path_text([&owner].into_iter().chain(path)));
    Described::hole(if sink.is_kept_secret() { format!("[secret {reference}]") } else { reference })
}

/// `None` unless the path is known, or is known from the program's own folder on.
fn path_of_file(path: &Described) -> Option<String> {
    let Described::Text(stretches) = path else { return None };
    match &stretches[..] {
        [Stretch::Literal(path)] => Some(path.clone()),
        [Stretch::Hole(start), Stretch::Literal(path)]
            if ["${pulumi.cwd}", "${pulumi.rootDirectory}"].contains(&start.as_str()) =>
        {
            Some(format!("{start}{path}"))
        }
        _ => None,
    }
}
