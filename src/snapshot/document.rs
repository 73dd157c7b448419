//! Assembles the snapshot of one stack. Empty sections are omitted, except `resources` and
//! `outputs`.

use super::describe::Describer;
use super::{CallLabels, environment, setup};
use crate::config::{Key, KeyPath, parse_json};
use crate::eval::{Config, Evaluation};
use crate::program::{Expr, ExprKind, InputGroup, InputGroupPart, Owner, Program, Resource};
use crate::secrecy::Sink;
use crate::text::{OrderedMap, Text};
use crate::yaml::Value;
use std::collections::BTreeMap;

/// The field of a resource inside a component that names the resource which uses that component.
pub(super) const INSIDE_COMPONENT: &str = "component";
/// The field that holds a local component's outputs, in the resource that uses the component.
pub(super) const COMPONENT_OUTPUTS: &str = "outputs";

/// The entry that marks a snapshot which describes no program, and the section that it has instead.
pub(super) const COVERS: &str = "covers";
pub(super) const CONFIG: &str = "config";

/// How much of a deployment a snapshot describes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coverage {
    Everything,
    /// The program that Pulumi would run is not known, as in a project in another language.
    ConfigOnly,
}

type Resources = OrderedMap<Text, Value>;

/// Returns the sections of the snapshot, or `None` if it would be too large to write.
///
/// `source` is the stack's config as the user's own program reads it. A generated program may no
/// longer read a password's key, so only `source` can tell which inline ESC values are secret.
pub(crate) fn build_document<'a>(
    evaluation: &Evaluation<'a>,
    source: &Config<'_>,
    label_style: CallLabels,
    coverage: Coverage,
) -> Option<OrderedMap<Text, Value>> {
    let Evaluation { program, config, .. } = evaluation;
    let scopes = evaluation.scopes();
    let mut describer = Describer::new(evaluation, &scopes, label_style);
    let mut sections = vec![("project", Value::string(program.project.name))];
    sections
        .extend((coverage == Coverage::ConfigOnly).then(|| (COVERS, Value::string("config only"))));
    sections.extend(setup::storage(&program.project, config.stack));
    sections.extend(setup::cli_settings(&program.project));
    sections.extend(environment::sections(source));
    sections.extend(setup::releases(&program.project));
    sections.push(("providers", describe_providers(&mut describer)));
    sections.extend(match coverage {
        Coverage::Everything => Vec::from(program_sections(&mut describer)),
        Coverage::ConfigOnly => vec![(CONFIG, describe_config(&mut describer))],
    });
    sections.retain(|(name, section)| {
        matches!(*name, "resources" | "outputs" | CONFIG)
            || !matches!(section, Value::Map(entries) if entries.is_empty())
    });
    (!describer.is_over_budget())
        .then(|| sections.into_iter().map(|(name, section)| (name.into(), section)).collect())
}

fn program_sections(describer: &mut Describer<'_, '_>) -> [(&'static str, Value); 4] {
    let mut resources = OrderedMap::default();
    let outputs = describe_program(describer, &mut resources);
    for index in 1..describer.scopes.len() {
        describer.in_scope(index, |describer| describe_component(describer, &mut resources));
    }
    describer.calls.sort_unstable_keys();
    [
        ("files", file_digests(describer.evaluation.program, describer)),
        ("functions", Value::map(std::mem::take(&mut describer.calls))),
        ("resources", Value::Map(Box::new(resources))),
        ("outputs", outputs),
    ]
}

/// Adds the current scope's resources to `resources`, and returns its outputs.
fn describe_program(describer: &mut Describer<'_, '_>, resources: &mut Resources) -> Value {
    let Evaluation { program, config, .. } = describer.evaluation;
    for (id, resource) in program.resources.with_ids() {
        if resource.name.text().is_some_and(|name| !config.shadows(name)) {
            resources.insert(describer.resource_name(id), describe_resource(describer, resource));
        }
    }
    let outputs = describe_outputs(describer);
    // Pulumi calls a provider function even if nothing reads its result, so list every call.
    program.expressions().for_each(|expr| label_calls(describer, expr));
    outputs
}

/// Adds the resources of the current scope, which is a component. Its outputs go in the entry of
/// the resource that uses it.
fn describe_component(describer: &mut Describer<'_, '_>, resources: &mut Resources) {
    let outputs = describe_program(describer, resources);
    if let Some(Value::Map(fields)) = caller_name(describer).and_then(|it| resources.get_mut(&it)) {
        fields.insert(COMPONENT_OUTPUTS.into(), outputs);
    }
}

fn caller_name(describer: &mut Describer<'_, '_>) -> Option<Text> {
    let (scope, resource) = describer.caller()?;
    Some(describer.in_scope(scope, |caller| caller.resource_name(resource)))
}

fn describe_resource<'a>(describer: &mut Describer<'_, 'a>, resource: &Resource<'a>) -> Value {
    let (evaluation, program) = (describer.evaluation, describer.evaluation.program);
    let mut fields = Vec::from_iter(
        resource.token.map(|token| ("type", Value::string(describer.canonical_token(&token)))),
    );
    let name = resource.urn_name().text().filter(|name| Some(*name) != resource.name.text());
    fields.extend(match caller_name(describer) {
        Some(caller) => Some((INSIDE_COMPONENT, Value::String(caller))),
        None => name.map(|name| ("name", Value::string(name))),
    });
    let (mut get, mut options) = (Vec::new(), Vec::new());
    for (input_group, sent) in resource
        .input_groups
        .iter()
        .filter_map(|id| Some((&program.input_groups[id], evaluation.group_value(id)?)))
    {
        match (&input_group.part, describer.describe_group(input_group, sent)) {
            (_, Value::Null) | (InputGroupPart::Label(_), _) => {}
            (InputGroupPart::Value, Value::Map(entries)) if entries.is_empty() => {}
            (InputGroupPart::Value, value) => {
                fields.push(("properties", with_schema_constants(value, program, input_group)))
            }
            (InputGroupPart::State, value) => get.extend(
                program.reads_existing_resource(input_group.owner).then_some(("state", value)),
            ),
            (InputGroupPart::Id, value) => get.push(("id", value)),
            (InputGroupPart::Option(name), value) => options.push((name.clone(), value)),
        }
    }
    fields.sort_by_key(|(name, _)| *name == "properties");
    fields.extend((!get.is_empty()).then(|| ("get", Value::map(get))));
    fields.extend((!options.is_empty()).then(|| ("options", Value::map(options))));
    Value::map(fields)
}

/// Overwrites the properties that the resource's schema declares constant, as the language host
/// does. The host also adds constants that the program omits, but those are not shown.
pub(crate) fn with_schema_constants(
    mut value: Value,
    program: &Program<'_>,
    input_group: &InputGroup<'_>,
) -> Value {
    if let (Value::Map(entries), Some(inputs)) =
        (&mut value, program.schema_fields(input_group).filter(|_| input_group.is_properties()))
    {
        for (name, constant) in inputs.constants() {
            if let (Some(written), Some(constant)) =
                (entries.get_mut(name), parse_json(&constant.to_string()))
            {
                *written = constant;
            }
        }
    }
    value
}

fn describe_outputs(describer: &mut Describer<'_, '_>) -> Value {
    let evaluation = describer.evaluation;
    let input_groups = evaluation
        .program
        .input_groups
        .with_ids()
        .filter(|(_, input_group)| matches!(input_group.owner, Owner::Output(_)));
    let outputs = input_groups.filter_map(|(id, input_group)| {
        Some((input_group.name, describer.describe_group(input_group, evaluation.group_value(id)?)))
    });
    Value::map(outputs.filter(|(_, value)| *value != Value::Null))
}

/// Records every provider function call in `expr` with the describer.
fn label_calls<'a>(describer: &mut Describer<'_, 'a>, expr: &Expr<'a>) {
    if matches!(expr.kind, ExprKind::Invoke(_)) {
        describer.label_call(expr);
    }
    expr.children().for_each(|child| label_calls(describer, child));
}

/// Returns the `providers` section: the keys that providers or the Pulumi engine read, by
/// namespace. Scalars reach them as text.
fn describe_providers(describer: &mut Describer<'_, '_>) -> Value {
    let mut by_provider: BTreeMap<&str, Vec<(&str, Value)>> = BTreeMap::new();
    for (key, value) in describe_keys(describer, is_setting) {
        by_provider.entry(key.namespace()).or_default().push((key.name(), value));
    }
    Value::map(by_provider.into_iter().map(|(provider, settings)| (provider, Value::map(settings))))
}

/// Returns the `config` section: the other keys, any of which an unseen program may read.
fn describe_config(describer: &mut Describer<'_, '_>) -> Value {
    let project = describer.evaluation.program.project.name;
    let keys = describe_keys(describer, |program, key| !is_setting(program, key));
    Value::map(keys.into_iter().map(|(key, value)| (key.short_name(project), value)))
}

fn is_setting(program: &Program<'_>, key: &Key) -> bool {
    program.is_provider_setting(key) || key.namespace() == "pulumi"
}

/// Describes the wanted keys that have a value, as a reader that guesses no types gets them.
fn describe_keys<'a>(
    describer: &mut Describer<'_, 'a>,
    is_wanted: fn(&Program<'_>, &Key) -> bool,
) -> Vec<(&'a Key, Value)> {
    let (program, config) = (describer.evaluation.program, &describer.evaluation.config);
    let keys = config.keys_with_values().filter(|key| is_wanted(program, key));
    let mut describe = |key: &Key| {
        describer.describe_config_value(
            &config.provider_value(key),
            KeyPath::whole(key),
            Sink::ORDINARY,
        )
    };
    keys.map(|key| (key, describe(key).to_value())).collect()
}

/// Returns the `files` section: a digest of each file that the program reads. Relative paths start
/// at the program's folder, as they do for the language host.
fn file_digests(program: &Program<'_>, describer: &Describer<'_, '_>) -> Value {
    let project = &program.project;
    let digests = describer.files.iter().filter_map(|path| {
        let home = project.files.project.source.path.parent()?;
        let working = project
            .program
            .source
            .path
            .parent()
            .filter(|_| project.files.main.is_some())
            .unwrap_or(home);
        let on_disk = match (
            path.strip_prefix("${pulumi.cwd}"),
            path.strip_prefix("${pulumi.rootDirectory}"),
        ) {
            (Some(rest), _) => working.join(rest.trim_start_matches('/')),
            (_, Some(rest)) => home.join(rest.trim_start_matches('/')),
            _ => working.join(path),
        };
        Some((path.as_str(), Value::string(project.files.disk.digest(&on_disk, home)?)))
    });
    Value::map(digests)
}
