//! The `values` command: computes what every input receives on each stack, in the project's current
//! shape.

use super::deployed::{with_deployment, with_preview};
use super::read;
use crate::config::{Files, Layout, MASK, Release, Shape, Stack, Step};
use crate::diagnostic::{FatalError, Finding};
use crate::eval::{Content, DeliveredValue, Evaluation, FailureCause, Marks, Scope, evaluate};
use crate::program::{InputGroupPart, Owner, Program};
use crate::secrecy::Sink;
use crate::snapshot::{self, CallLabels, Coverage, with_schema_constants};
use crate::text::{Location, OrderedMap, Span, Text};
use crate::yaml::Value;

/// The limit on printed values, in bytes. Each variable can double a structure's size, so a small
/// program can deliver far more than can be printed.
const MAX_SIZE: u64 = 256 << 20;

/// Everything that one stack sends, with secrets masked.
#[derive(Default)]
pub(crate) struct StackValues {
    pub stack: Option<String>,
    /// Each resource's properties, or its `get.state` if it reads an existing resource.
    pub resources: OrderedMap<Text, Value>,
    /// The options of each resource that has any. `get.id` is listed as the option `id`.
    pub options: OrderedMap<Text, OrderedMap<Text, Value>>,
    /// The name and arguments of each provider function call.
    pub functions: Vec<(Text, Value)>,
    pub outputs: OrderedMap<Text, Value>,
    /// The snapshot's content: everything that determines the deployment. It names each unknown
    /// part, which the fields above show only as unknown.
    snapshot_sections: OrderedMap<Text, Value>,
    /// The reasons why Pulumi would fail on this stack.
    pub failures: Vec<(Location, String)>,
}

impl StackValues {
    /// Returns the stack's name, or `(defaults)` for a project with no stack file. That is not a
    /// valid stack name, so it cannot clash.
    pub fn name(&self) -> &str {
        self.stack.as_deref().unwrap_or("(defaults)")
    }

    /// Returns the snapshot document, with `failures` under `stops`.
    pub fn snapshot(&self, failures: Vec<Value>) -> Value {
        Value::map(
            self.snapshot_sections
                .clone()
                .into_iter()
                .chain([("stops".into(), Value::List(failures))]),
        )
    }

    /// Returns the snapshot with each reason for a failure once and without its location, so that
    /// neither moving a line nor adding a binding changes it.
    pub(crate) fn snapshot_without_locations(&self) -> Value {
        let mut reasons: Vec<&str> =
            self.failures.iter().map(|(_, reason)| reason.as_str()).collect();
        reasons.sort_unstable();
        reasons.dedup();
        self.snapshot(reasons.into_iter().map(Value::string).collect())
    }

    /// Returns the stack's entry in JSON output. `options` and `functions` are left out when empty.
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

/// Computes the values of the named stack, or of every stack. `release` defaults to the project's
/// `pulumi:` setting, or else the current release.
pub(crate) fn values(
    files: &Files,
    stack: Option<&str>,
    release: Option<Release>,
) -> Result<Vec<StackValues>, FatalError> {
    read::refuse_plugin(files)?;
    labelled_values(files, stack, release, CallLabels::ByArguments, Detail::Everything)
}

/// Like [`values`], but fills in only each stack's name, snapshot and failures.
pub(super) fn snapshots(
    files: &Files,
    stack: Option<&str>,
) -> Result<Vec<StackValues>, FatalError> {
    read::refuse_plugin(files)?;
    labelled_values(files, stack, None, CallLabels::ByArguments, Detail::SnapshotOnly)
}

/// Which fields of [`StackValues`] a caller needs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Detail {
    SnapshotOnly,
    Everything,
}

/// Like [`values`], but labels function calls by their order in the program, so that they match
/// across stacks. It also accepts a plugin's component.
pub(crate) fn values_for_comparison(
    files: &Files,
    stack: Option<&str>,
    release: Option<Release>,
) -> Result<Vec<StackValues>, FatalError> {
    labelled_values(files, stack, release, CallLabels::ByOrder, Detail::Everything)
}

fn labelled_values(
    files: &Files,
    stack: Option<&str>,
    release: Option<Release>,
    labels: CallLabels,
    detail: Detail,
) -> Result<Vec<StackValues>, FatalError> {
    let source = read::program(files, stack)?;
    let release = release.unwrap_or(source.display_release());
    let stacks = source.project.select_stacks(stack);
    // Fill this cache now, or each thread below would compute it.
    source.secrets();
    let on_stack = |stack: &&Stack| values_on_stack(&source, stack, release, labels, detail);
    crate::parallel::map(&stacks, source.references.len(), on_stack).into_iter().collect()
}

fn values_on_stack<'a>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
    labels: CallLabels,
    detail: Detail,
) -> Result<StackValues, FatalError> {
    let config_only = || {
        collect_values(
            &evaluate(source, stack, release),
            labels,
            Detail::SnapshotOnly,
            Coverage::ConfigOnly,
        )
    };
    let files = source.project.files;
    if Layout::read(&files.project).has_opaque_program(files)
        && source.project.shape != Shape::Component
    {
        return config_only();
    }
    let collect = |detail| {
        move |it: &Evaluation<'_>| collect_values(it, labels, detail, Coverage::Everything)
    };
    with_deployment(source, stack, release, collect(detail)).unwrap_or_else(|errors| {
        // `render` or the hook fails, so nothing is sent. The snapshot still shows what they would
        // send without the errors, so that a reviewer sees the changes made in the meantime.
        let StackValues { stack, snapshot_sections, .. } =
            with_preview(source, stack, release, collect(Detail::SnapshotOnly))
                .unwrap_or_else(config_only)?;
        let failures = errors.into_iter().map(|finding| (finding.place, finding.message)).collect();
        Ok(StackValues { stack, snapshot_sections, failures, ..StackValues::default() })
    })
}

/// Sorts an evaluation's delivered values into resources, options, function calls and outputs.
fn collect_values(
    evaluation: &Evaluation<'_>,
    labels: CallLabels,
    detail: Detail,
    coverage: Coverage,
) -> Result<StackValues, FatalError> {
    let (Evaluation { program, config, .. }, scopes) = (evaluation, evaluation.scopes());
    let size = scopes
        .iter()
        .flat_map(|scope| scope.evaluation.delivered.iter().flatten())
        .fold(0, |sum: u64, value| sum.saturating_add(value.size()));
    let too_large = || {
        let message = format!("the values are larger than the limit of {} MiB", MAX_SIZE >> 20);
        Box::new(Finding::cannot_run(program.place(Span::at(0)), message))
    };
    if size > MAX_SIZE {
        return Err(too_large());
    }

    let snapshot_sections =
        snapshot::build_document(evaluation, labels, coverage).ok_or_else(too_large)?;
    let mut excerpts = None;
    let failures = evaluation
        .failures
        .iter()
        .filter(|failure| match failure.cause {
            FailureCause::GarbledInComponent => false,
            FailureCause::RejectedValue | FailureCause::RejectedDeclaration => true,
            _ => coverage == Coverage::Everything || program.project.shape == Shape::Foreign,
        })
        .map(|failure| {
            (
                failure.place.clone(),
                failure.masked_message(excerpts.get_or_insert_with(|| program.excerpts())),
            )
        })
        .collect();
    let mut values = StackValues {
        stack: config.stack.name.map(str::to_owned),
        snapshot_sections,
        failures,
        ..StackValues::default()
    };
    if detail == Detail::Everything {
        scopes.iter().for_each(|scope| add_sent_values(&mut values, scope));
    }
    Ok(values)
}

/// Adds what the program itself, or one component in it, sends.
fn add_sent_values(values: &mut StackValues, scope: &Scope<'_, '_>) {
    let (evaluation, program) = (scope.evaluation, scope.evaluation.program);
    for (id, resource) in program.resources.with_ids() {
        if resource.name.text().is_some_and(|name| !evaluation.config.shadows(name)) {
            values.resources.insert(scope.names[id].clone(), Value::map::<Text>([]));
        }
    }
    for (input_group, delivered) in program.input_groups.iter().zip(&evaluation.delivered) {
        let Some(delivered) = delivered.as_ref().filter(|value| !is_null(value)) else { continue };
        let value = to_sent_value(delivered, program.sink(input_group), evaluation);
        let value = with_schema_constants(value, program, input_group);
        let name = match input_group.owner {
            Owner::Resource(id) => scope.names[id].clone(),
            _ => Text::new(input_group.name),
        };
        match (input_group.owner, &input_group.part) {
            (owner, InputGroupPart::State) if !program.reads_existing_resource(owner) => {}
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
            (Owner::Output(_), _) if scope.caller.is_none() => {
                _ = values.outputs.insert(name, value)
            }
            _ => {}
        }
    }
}

fn is_null(delivered: &DeliveredValue) -> bool {
    matches!(delivered.content(), Content::Null) && !delivered.has_mark(Marks::OVERRIDABLE)
}

/// Converts a delivered value to the data that Pulumi sends, with secrets masked. Pulumi omits null
/// map entries, older hosts omit null list items too, and a null is never sent as a secret.
fn to_sent_value<'a>(
    delivered: &DeliveredValue,
    sink: Sink<'a>,
    evaluation: &Evaluation<'a>,
) -> Value {
    let schema = &evaluation.program.schema;
    match delivered.content() {
        _ if is_null(delivered) => Value::Null,
        // Pulumi sends this secret unencrypted, so show it like any other value. A value that is
        // only declared secret is unknown to pyamlfix, so none of its text appears.
        _ if delivered.is_unencrypted_secret() => {
            to_sent_value(&delivered.without_own_secrecy(), sink, evaluation)
        }
        _ if delivered.has_mark(Marks::SECRET | Marks::MASKED) => Value::string(MASK),
        Content::Unknown(_) if sink.is_secret_in_pulumi() => Value::string(MASK),
        _ if delivered.has_mark(Marks::OVERRIDABLE) => Value::string(DeliveredValue::UNKNOWN_TEXT),
        Content::List(items) => {
            let items = items
                .iter()
                .filter(|item| !evaluation.config.release.has_early_host || !is_null(item));
            Value::List(items.map(|item| to_sent_value(item, sink.at_item(), evaluation)).collect())
        }
        Content::Map(entries) => {
            let entries = entries.iter().filter(|(_, value)| !is_null(value));
            Value::map(entries.map(|(name, value)| {
                (
                    name.clone(),
                    to_sent_value(
                        value,
                        sink.at_step(&Step::Field(name.clone()), schema),
                        evaluation,
                    ),
                )
            }))
        }
        _ => delivered.to_masked_value(&mut 1),
    }
}
