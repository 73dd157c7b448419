//! Reads the output of `pulumi preview --json`.

use super::tree::{Tree, diff};
use super::{Change, items, text};
use crate::config::{MASK, Step, parse_path};
use serde_json::Value as Json;

/// Pulumi's stand-in for a value that is not known yet.
const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/// The key and value that mark an object as a secret.
const SECRET: (&str, &str) =
    ("4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270");

pub(super) fn failed(preview: &Json) -> bool {
    items(preview, "diagnostics").iter().any(|it| text(it, "severity") == "error")
}

pub(super) fn changes(preview: &Json) -> Vec<Change> {
    let mut out = Vec::new();
    let mut compared = foldhash::HashSet::default();
    for step in items(preview, "steps") {
        let urn = text(step, "urn");
        match text(step, "op") {
            _ if urn.contains("::pulumi:pulumi:Stack::") => {}
            "create" | "import" => out.push(Change::whole(urn, "will be created")),
            "delete" => out.push(Change::whole(urn, "will be removed")),
            "update" | "replace" | "create-replacement" if compared.insert(urn) => {
                out.extend(update(urn, step))
            }
            _ => {}
        }
    }
    out
}

/// The paths that the provider names, and whether it compared each with the old inputs.
fn reasons(step: &Json) -> Vec<(Vec<Step>, bool)> {
    let path = |text: &str| {
        let (path, _) = parse_path(text)?;
        Some(std::iter::once(Step::Field(path.root)).chain(path.steps).collect())
    };
    let detailed = step["detailedDiff"].as_object().into_iter().flatten();
    let mut reasons: Vec<_> =
        detailed.filter_map(|(text, it)| Some((path(text)?, it["inputDiff"] == true))).collect();
    if reasons.is_empty() {
        reasons.extend(
            items(step, "diffReasons").iter().filter_map(|it| Some((path(it.as_str()?)?, true))),
        );
    }
    reasons
}

/// A provider compares the new inputs with the old inputs, or with the state it read back.
fn update(urn: &str, step: &Json) -> Vec<Change> {
    let (inputs, state) = (tree(&step["oldState"]["inputs"]), tree(&step["oldState"]["outputs"]));
    let new = tree(&step["newState"]["inputs"]);
    let mut reasons = reasons(step);
    if reasons.is_empty() {
        reasons.push((Vec::new(), true));
    }
    let mut out = Vec::new();
    for (mut path, of_inputs) in reasons {
        let [mut from_inputs, mut from_state] = [Vec::new(), Vec::new()];
        let (old, read, wanted) = (inputs.at(&path), state.at(&path), new.at(&path));
        diff(urn, &mut path, old, wanted, &mut from_inputs);
        diff(urn, &mut path, read, wanted, &mut from_state);
        from_state.retain(|change| !change.old.is_null() && !change.new.is_null());
        let by_state = from_inputs.is_empty() || !of_inputs && !from_state.is_empty();
        let mut found = if by_state { from_state } else { from_inputs };
        if found.is_empty() && !path.is_empty() && wanted.has_secret() {
            found.push(Change::secret(urn, &path));
        }
        out.extend(found.into_iter().map(|change| {
            let secret = [&inputs, &state].iter().any(|old| old.at(&change.path).has_secret());
            if secret { Change::secret(urn, &change.path) } else { change }
        }));
    }
    if out.is_empty() && !new.has_unknown() {
        out.push(Change::whole(
            urn,
            "will change, in a secret or another way that the preview does not show",
        ));
    }
    out
}

fn tree(value: &Json) -> Tree<'_> {
    match value {
        Json::String(text) if text == UNKNOWN => Tree::Unknown,
        Json::String(text) if text == MASK => Tree::Secret(value),
        Json::Object(_) if value[SECRET.0] == SECRET.1 => {
            Tree::Secret(value.get("plaintext").unwrap_or(&Json::Null))
        }
        Json::Object(entries) => {
            let own = entries.iter().filter(|(name, _)| {
                !matches!(name.as_str(), "__defaults" | "__meta" | "__internal")
            });
            Tree::Map(own.map(|(name, it)| (name.as_str(), tree(it))).collect())
        }
        Json::Array(items) => Tree::List(items.iter().map(tree).collect()),
        _ => Tree::Leaf(value),
    }
}
