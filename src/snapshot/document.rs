//! Puts together the snapshot of one stack. A section that has nothing is left out, apart from `resources` and `outputs`.

use super::describe::Describer;
use super::{CallLabels, environment};
use crate::config::{Address, Key, literal, parse_json};
use crate::deliver::Deliveries;
use crate::program::{Expr, ExprKind, Owner, Program, Receiver, ReceiverPart, Resource};
use crate::schema::Lock;
use crate::secrecy::Sink;
use crate::text::{OrderedMap, Text};
use crate::yaml::{Node, Value};
use std::collections::BTreeMap;

/// `None` if it would be too large to write.
pub(crate) fn document<'a>(
    deliveries: &Deliveries<'a>,
    labelling: CallLabels,
) -> Option<OrderedMap<Text, Value>> {
    let Deliveries { program, config, .. } = deliveries;
    let mut describer = Describer::new(deliveries, labelling);
    let resources = program.resources.iter().filter_map(|resource| {
        let name = resource.name.text().filter(|name| !config.shadows(name))?;
        Some((name, described_resource(&mut describer, resource)))
    });
    let resources = Value::map(resources.collect::<Vec<_>>());
    let outputs = outputs(&mut describer);
    // A call is made even where nothing reads its result.
    program.expressions().for_each(|expr| label_calls(&mut describer, expr));
    let providers = providers(&mut describer);
    let files = files(program, &describer);
    describer.calls.sort_unstable_keys();
    let functions = Value::map(std::mem::take(&mut describer.calls));

    let mut sections = vec![("project", Value::string(program.project.name))];
    sections.extend(environment::fields(config));
    sections.extend([
        ("packages", packages(program)),
        ("providers", providers),
        ("files", files),
        ("functions", functions),
    ]);
    sections.retain(|(_, section)| !matches!(section, Value::Map(entries) if entries.is_empty()));
    sections.extend([("resources", resources), ("outputs", outputs)]);
    (!describer.is_over_budget())
        .then(|| sections.into_iter().map(|(name, section)| (name.into(), section)).collect())
}

fn described_resource<'a>(describer: &mut Describer<'_, 'a>, resource: &Resource<'a>) -> Value {
    let (deliveries, program) = (describer.deliveries, describer.deliveries.program);
    let mut fields = Vec::from_iter(
        resource.token.map(|token| ("type", Value::string(describer.spelling_of(&token)))),
    );
    let name = resource.urn_name().text().filter(|name| Some(*name) != resource.name.text());
    fields.extend(name.map(|name| ("name", Value::string(name))));
    let (mut get, mut options) = (Vec::new(), Vec::new());
    for (receiver, sent) in resource
        .receivers
        .iter()
        .filter_map(|id| Some((&program.receivers[id], deliveries.of(id)?)))
    {
        match (&receiver.part, describer.sent(receiver, sent)) {
            (_, Value::Null) | (ReceiverPart::Label(_), _) => {}
            (ReceiverPart::Value, Value::Map(entries)) if entries.is_empty() => {}
            (ReceiverPart::Value, value) => {
                fields.push(("properties", with_constants(value, program, receiver)))
            }
            (ReceiverPart::State, value) => {
                get.extend(program.is_read(receiver.owner).then_some(("state", value)))
            }
            (ReceiverPart::Id, value) => get.push(("id", value)),
            (ReceiverPart::Option(name), value) => options.push((name.clone(), value)),
        }
    }
    fields.sort_by_key(|(name, _)| *name == "properties");
    fields.extend((!get.is_empty()).then(|| ("get", Value::map(get))));
    fields.extend((!options.is_empty()).then(|| ("options", Value::map(options))));
    Value::map(fields)
}

/// The host puts a resource type's constants in place of what is written. Those that it only adds are not shown.
pub(crate) fn with_constants(
    mut value: Value,
    program: &Program<'_>,
    receiver: &Receiver<'_>,
) -> Value {
    if let (Value::Map(entries), Some(inputs)) =
        (&mut value, program.fields(receiver).filter(|_| receiver.is_properties()))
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

fn outputs(describer: &mut Describer<'_, '_>) -> Value {
    let deliveries = describer.deliveries;
    let receivers = deliveries
        .program
        .receivers
        .with_ids()
        .filter(|(_, receiver)| matches!(receiver.owner, Owner::Output(_)));
    let outputs = receivers.filter_map(|(id, receiver)| {
        Some((receiver.name, describer.sent(receiver, deliveries.of(id)?)))
    });
    Value::map(outputs.filter(|(_, value)| *value != Value::Null))
}

fn label_calls<'a>(describer: &mut Describer<'_, 'a>, expr: &Expr<'a>) {
    if matches!(expr.kind, ExprKind::Invoke(_)) {
        describer.label_of(expr);
    }
    expr.children().for_each(|child| label_calls(describer, child));
}

/// The keys that a provider or the engine reads. A scalar reaches them as text.
fn providers(describer: &mut Describer<'_, '_>) -> Value {
    let Deliveries { program, config, .. } = describer.deliveries;
    let is_setting = |key: &&Key| {
        (program.is_providers_setting(key) || key.namespace() == "pulumi") && config.has(key)
    };
    let mut by_provider: BTreeMap<&str, Vec<(&str, Value)>> = BTreeMap::new();
    for key in program.project.keys.iter().filter(is_setting) {
        let described =
            describer.of_key(&config.setting(key), Address::whole(key), Sink::ORDINARY).value();
        by_provider.entry(key.namespace()).or_default().push((key.name(), described));
    }
    Value::map(by_provider.into_iter().map(|(provider, settings)| (provider, Value::map(settings))))
}

/// The releases that the project file and the lock files ask for.
fn packages(program: &Program<'_>) -> Value {
    let files = program.project.files;
    let locked = Lock::read_all(files)
        .into_iter()
        .filter_map(|lock| Some((Text::new(lock.package()), Value::string(lock.release()?))));
    let declared = files.project.root().get("packages").into_iter().flat_map(Node::entries);
    Value::map(locked.chain(declared.map(|(name, entry)| (Text::new(name), literal(&entry.value)))))
}

/// The host reads a file from the program's folder.
fn files(program: &Program<'_>, describer: &Describer<'_, '_>) -> Value {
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
