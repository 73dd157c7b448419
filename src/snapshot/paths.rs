//! Locates input groups in a snapshot that was built with `CallLabels::ByOrder`.

use crate::config::Step;
use crate::eval::Scope;
use crate::program::{InputGroup, InputGroupPart, Owner};
use crate::yaml::Value;

/// Returns the path to an input group in a snapshot, such as `resources.web.properties`. A function
/// call appears in the path as its `call_number`, not as its full label.
pub(crate) fn path_in_snapshot(input_group: &InputGroup<'_>) -> Vec<Step> {
    let (section, name) = match input_group.owner {
        Owner::Resource(_) => ("resources", input_group.name.to_owned()),
        Owner::Function(number) => ("functions", call_number_in(0, number)),
        Owner::Output(_) => ("outputs", input_group.name.to_owned()),
        Owner::Project => ("", String::new()),
    };
    let inside = match (&input_group.part, input_group.owner) {
        (InputGroupPart::Value, Owner::Resource(_)) => vec!["properties"],
        (InputGroupPart::Value, Owner::Function(_)) => vec!["arguments"],
        (InputGroupPart::Value | InputGroupPart::Label(_), _) => vec![],
        (InputGroupPart::State, _) => vec!["get", "state"],
        (InputGroupPart::Id, _) => vec!["get", "id"],
        (InputGroupPart::Option(option), _) => vec!["options", option],
    };
    [section, &name].into_iter().chain(inside).map(|name| Step::Field(name.into())).collect()
}

/// Like `path_in_snapshot`, for an input group of the scope at `index`, which may be a component.
pub(crate) fn path_in_scope(
    scopes: &[Scope<'_, '_>],
    index: usize,
    input_group: &InputGroup<'_>,
) -> Option<Vec<Step>> {
    let (scope, mut path) = (scopes.get(index)?, path_in_snapshot(input_group));
    match (input_group.owner, scope.caller) {
        (Owner::Resource(id), _) => *path.get_mut(1)? = Step::Field(scope.names[id].clone()),
        (Owner::Function(number), _) => {
            *path.get_mut(1)? = Step::Field(call_number_in(index, number).into())
        }
        (Owner::Output(_), Some((caller, id))) => {
            let owner = ["resources".into(), scopes.get(caller)?.names[id].clone()];
            path.splice(..0, owner.map(Step::Field));
        }
        _ => {}
    }
    Some(path)
}

/// Numbers the call at `position` in a scope: `2` in the program, and `1.2` in its first component.
pub(super) fn call_number_in(scope: usize, position: usize) -> String {
    if scope == 0 { (position + 1).to_string() } else { format!("{scope}.{}", position + 1) }
}

/// Returns the number in a call's label: `2` for `aws:getRegion#2`.
pub(crate) fn call_number(label: &str) -> &str {
    label.rsplit('#').next().unwrap_or_default()
}

/// Returns the snapshot's value at `path` inside an input group. If the path leads into a marker or
/// another scalar, returns that scalar.
pub(crate) fn value_in_snapshot<'v>(
    input_group: &InputGroup<'_>,
    path: &[Step],
    snapshot: &'v Value,
) -> Option<&'v Value> {
    let [section, Step::Field(name), inside @ ..] = &path_in_snapshot(input_group)[..] else {
        return None;
    };
    let owner = match (input_group.owner, section.select_value(snapshot)?) {
        (Owner::Function(_), Value::Map(calls)) => {
            calls.iter().find(|(label, _)| call_number(label) == name)?.1
        }
        (_, owners) => owners.get(name)?,
    };
    let mut steps = inside.iter().chain(path);
    steps.try_fold(
        owner,
        |value, step| if value.is_structure() { step.select_value(value) } else { Some(value) },
    )
}
