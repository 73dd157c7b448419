//! `values`: what every input receives, on each stack, in the project's present shape.

use super::deployed::with_deployment;
use super::read;
use crate::config::{Files, MASK, Release, Stack, Step};
use crate::diagnostic::{FatalError, Finding};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, evaluate};
use crate::program::{InputGroupPart, Owner, Program};
use crate::secrecy::Sink;
use crate::snapshot::{self, CallLabels, with_constants};
use crate::text::{Location, OrderedMap, Span, Text};
use crate::yaml::Value;

/// Variables can double a structure at each step, so not all that is delivered can be printed.
const MAX_SIZE: u64 = 256 << 20;

#[derive(Default)]
pub(crate) struct StackValues {
    pub stack: Option<String>,
    /// The properties of each resource, or the state that it is read with.
    pub resources: OrderedMap<Text, Value>,
    /// For each resource that has any. The id of a resource that is read counts as one.
    pub options: OrderedMap<Text, OrderedMap<Text, Value>>,
    /// The name and the arguments of each call of a provider's function.
    pub functions: Vec<(Text, Value)>,
    pub outputs: OrderedMap<Text, Value>,
    /// All that decides the deployment, with each hole named. The fields above show a hole only as unknown.
    snapshot_sections: OrderedMap<Text, Value>,
    /// Why Pulumi would fail.
    pub failures: Vec<(Location, String)>,
}

impl StackValues {
    /// A project with no stack file has only its defaults. No stack can have that name.
    pub fn name(&self) -> &str {
        self.stack.as_deref().unwrap_or("(defaults)")
    }

    pub fn snapshot(&self, failures: Vec<Value>) -> Value {
        Value::map(
            self.snapshot_sections
                .clone()
                .into_iter()
                .chain([("stops".into(), Value::List(failures))]),
        )
    }

    /// A stop has no place here, so that moving a line changes nothing.
    pub(crate) fn placeless_snapshot(&self) -> Value {
        let mut reasons: Vec<&str> =
            self.failures.iter().map(|(_, reason)| reason.as_str()).collect();
        reasons.sort_unstable();
        self.snapshot(reasons.into_iter().map(Value::string).collect())
    }

    /// `options` and `functions` are there only when the program has some.
    pub fn json_document(&self, failures: Vec<Value>) -> Value {
        let map = |entries: &OrderedMap<Text, Value>| Value::Map(Box::new(entries.clone()));
        let mut fields = vec![("resources", map(&self.resources))];
        if !self.options.is_empty() {
            let options = self.options.iter().map(|(name, other)| (name.clone(), map(other)));
            fields.push(("options", Value::map(options)));
        }
        if !self.functions.is_empty() {
            let calls = self.functions.iter().map(|(name, arguments)| {
                Value::map([
                    ("function", Value::String(name.clone())),
                    ("arguments", arguments.clone()),
                ])
            });
            fields.push(("functions", Value::List(calls.collect())));
        }
        fields.extend([
            ("outputs", map(&self.outputs)),
            ("stops", Value::List(failures)),
            ("snapshot", map(&self.snapshot_sections)),
        ]);
        Value::map(fields)
    }
}

/// With no `release`, it is the one that the project states, or else the current one.
pub(crate) fn values(
    files: &Files,
    stack: Option<&str>,
    release: Option<Release>,
) -> Result<Vec<StackValues>, FatalError> {
    read::refuse_plugin(files)?;
    labelled_values(files, stack, release, CallLabels::ByArguments)
}

/// In these, each call is labelled by its place among the calls. A component has them too.
pub(crate) fn values_for_comparison(
    files: &Files,
    stack: Option<&str>,
    release: Option<Release>,
) -> Result<Vec<StackValues>, FatalError> {
    labelled_values(files, stack, release, CallLabels::ByOrder)
}

fn labelled_values(
    files: &Files,
    stack: Option<&str>,
    release: Option<Release>,
    labels: CallLabels,
) -> Result<Vec<StackValues>, FatalError> {
    let source = read::program(files, stack)?;
    let release = release.unwrap_or(source.shown_release());
    let stacks = source.project.selected(stack).into_iter();
    stacks.map(|stack| values_on_stack(&source, stack, release, labels)).collect()
}

fn values_on_stack<'a>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
    labels: CallLabels,
) -> Result<StackValues, FatalError> {
    with_deployment(source, stack, release, |evaluation| collect_values(evaluation, labels))
        .unwrap_or_else(|errors| {
            let failures =
                errors.into_iter().map(|finding| (finding.place, finding.message)).collect();
            // Nothing is sent, but a reviewer must still see what changes meanwhile.
            let StackValues { stack, snapshot_sections, .. } =
                collect_values(&evaluate(source, stack, release), labels)?;
            Ok(StackValues { stack, snapshot_sections, failures, ..StackValues::default() })
        })
}

fn collect_values(
    evaluation: &Evaluation<'_>,
    labels: CallLabels,
) -> Result<StackValues, FatalError> {
    let Evaluation { program, config, .. } = evaluation;
    let size = evaluation
        .received
        .iter()
        .flatten()
        .fold(0, |sum: u64, value| sum.saturating_add(value.size()));
    let too_large = || {
        let message = format!("the values are larger than the limit of {} MiB", MAX_SIZE >> 20);
        Box::new(Finding::cannot_run(program.place(Span::at(0)), message))
    };
    if size > MAX_SIZE {
        return Err(too_large());
    }

    let snapshot_sections = snapshot::document(evaluation, labels).ok_or_else(too_large)?;
    let mut excerpts = None;
    let failures = evaluation
        .failures
        .iter()
        .map(|failure| {
            (
                failure.place.clone(),
                failure.shown_reason(excerpts.get_or_insert_with(|| program.excerpts())),
            )
        })
        .collect();
    let mut values = StackValues {
        stack: config.stack.name.map(str::to_owned),
        snapshot_sections,
        failures,
        ..StackValues::default()
    };
    for name in program
        .resources
        .iter()
        .filter_map(|resource| resource.name.text())
        .filter(|text| !config.shadows(text))
    {
        values.resources.insert(name.into(), Value::map::<Text>([]));
    }
    for (input_group, delivered) in program.input_groups.iter().zip(&evaluation.received) {
        let Some(delivered) = delivered.as_ref().filter(|value| !is_null(value)) else { continue };
        let value = to_sent_value(delivered, program.sink(input_group), evaluation);
        let (name, value) =
            (Text::new(input_group.name), with_constants(value, program, input_group));
        match (input_group.owner, &input_group.part) {
            (owner, InputGroupPart::State) if !program.is_read(owner) => {}
            (Owner::Resource(_), InputGroupPart::Value | InputGroupPart::State) => {
                _ = values.resources.insert(name, value)
            }
            (Owner::Resource(_), InputGroupPart::Id) => {
                _ = values.options.entry(name).or_default().insert("id".into(), value)
            }
            (Owner::Resource(_), InputGroupPart::Option(option)) => {
                values.options.entry(name).or_default().insert(option.clone(), value);
            }
            (Owner::Function(_), InputGroupPart::Value) => values.functions.push((name, value)),
            (Owner::Output(_), _) => _ = values.outputs.insert(name, value),
            _ => {}
        }
    }
    Ok(values)
}

fn is_null(delivered: &DeliveredValue) -> bool {
    matches!(delivered.content(), Content::Null) && !delivered.is(Marks::TENTATIVE)
}

/// Pulumi leaves out an entry that is null. Older hosts leave out such an item too.
/// A null is never sent as a secret.
fn to_sent_value<'a>(
    delivered: &DeliveredValue,
    sink: Sink<'a>,
    evaluation: &Evaluation<'a>,
) -> Value {
    let schema = &evaluation.program.schema;
    match delivered.content() {
        _ if is_null(delivered) => Value::Null,
        // What is only declared secret is unknown to us, so nothing of it shows here.
        _ if delivered.is_exposed() => {
            to_sent_value(&delivered.without_own_secrecy(), sink, evaluation)
        }
        _ if delivered.is(Marks::SECRET | Marks::MASKED) => Value::string(MASK),
        Content::Unknown(_) if sink.is_kept_secret() => Value::string(MASK),
        _ if delivered.is(Marks::TENTATIVE) => Value::string(DeliveredValue::UNKNOWN_TEXT),
        Content::List(items) => {
            let items = items
                .iter()
                .filter(|item| !evaluation.config.release.has_early_host || !is_null(item));
            Value::List(
                items.map(|item| to_sent_value(item, sink.item(schema), evaluation)).collect(),
            )
        }
        Content::Map(entries) => {
            let entries = entries.iter().filter(|(_, value)| !is_null(value));
            Value::map(entries.map(|(name, value)| {
                (
                    name.clone(),
                    to_sent_value(value, sink.at(&Step::Field(name.clone()), schema), evaluation),
                )
            }))
        }
        _ => delivered.shown(&mut 1),
    }
}
