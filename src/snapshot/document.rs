//! Assembles the snapshot of one stack. Empty sections are omitted, except `resources` and
//! `outputs`.

use super::describe::Describer;
use super::{CallLabels, environment};
use crate::config::{Key, KeyPath, literal_value, parse_json};
use crate::eval::Evaluation;
use crate::program::{Expr, ExprKind, InputGroup, InputGroupPart, Owner, Program, Resource};
use crate::schema::PackageLock;
use crate::secrecy::Sink;
use crate::text::{OrderedMap, Text};
use crate::yaml::{Node, Value};
use std::collections::BTreeMap;

/// The field of a resource inside a component that names the resource which uses that component.
pub(super) const INSIDE_COMPONENT: &str = "component";
/// The field that holds a local component's outputs, in the resource that uses the component.
pub(super) const COMPONENT_OUTPUTS: &str = "outputs";

type Resources = OrderedMap<Text, Value>;

/// Returns the sections of the snapshot, or `None` if it would be too large to write.
pub(crate) fn build_document<'a>(
    evaluation: &Evaluation<'a>,
    label_style: CallLabels,
) -> Option<OrderedMap<Text, Value>> {
    let Evaluation { program, config, .. } = evaluation;
    let scopes = evaluation.scopes();
    let mut describer = Describer::new(evaluation, &scopes, label_style);
    let mut resources = OrderedMap::default();
    let outputs = describe_program(&mut describer, &mut resources);
    for index in 1..scopes.len() {
        describer.in_scope(index, |describer| describe_component(describer, &mut resources));
    }
    let resources = Value::Map(Box::new(resources));
    let providers = describe_providers(&mut describer);
    let files = file_digests(program, &describer);
    describer.calls.sort_unstable_keys();
    let functions = Value::map(std::mem::take(&mut describer.calls));

    let mut sections = vec![("project", Value::string(program.project.name))];
    sections.extend(environment::sections(config));
    sections.extend([
        ("packages", package_versions(program)),
        ("providers", providers),
        ("files", files),
        ("functions", functions),
    ]);
    sections.retain(|(_, section)| !matches!(section, Value::Map(entries) if entries.is_empty()));
    sections.extend([("resources", resources), ("outputs", outputs)]);
    (!describer.is_over_budget())
        .then(|| sections.into_iter().map(|(name, section)| (name.into(), section)).collect())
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
    let Evaluation { program, config, .. } = describer.evaluation;
    let is_setting = |key: &&Key| {
        (program.is_provider_setting(key) || key.namespace() == "pulumi") && config.has_value(key)
    };
    let mut by_provider: BTreeMap<&str, Vec<(&str, Value)>> = BTreeMap::new();
    for key in program.project.keys.iter().filter(is_setting) {
        let described = describer
            .describe_config_value(&config.provider_value(key), KeyPath::whole(key), Sink::ORDINARY)
            .to_value();
        by_provider.entry(key.namespace()).or_default().push((key.name(), described));
    }
    Value::map(by_provider.into_iter().map(|(provider, settings)| (provider, Value::map(settings))))
}

/// Returns the `packages` section: the versions that the project file and the lock files request.
fn package_versions(program: &Program<'_>) -> Value {
    let files = program.project.files;
    let locked = PackageLock::read_all(files)
        .into_iter()
        .filter_map(|lock| Some((Text::new(lock.package()), Value::string(lock.version_label()?))));
    let declared = files.project.root().get("packages").into_iter().flat_map(Node::entries);
    Value::map(
        locked.chain(declared.map(|(name, entry)| (Text::new(name), literal_value(&entry.value)))),
    )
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
