//! Deserializes one step of a Pulumi run, with the old and new state of its resource.

use crate::config::{MASK, Step as PathStep, parse_path};
use crate::drift::json::{InputError, RawJson, parse_raw};
use crate::drift::tree::Tree;
use crate::text::OrderedMap;
use serde::Deserialize;
use serde_json::Value as Json;

/// Pulumi's stand-in for a value that is not known yet.
const UNKNOWN_SENTINEL: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/// The key and value that mark an object as a secret.
const SECRET_SIGNATURE: (&str, &str) =
    ("4dabf18193072939515e22adb298388d", "1b47061264138c4ac30d75fd1eb44270");
/// Properties that providers add for their own bookkeeping.
const INTERNAL_PROPERTIES: [&str; 4] = ["__defaults", "__meta", "__internal", "__inputs"];

/// One operation on one resource. Previews use the field names, and events use the aliases.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::drift) struct Step<'a> {
    pub op: String,
    pub urn: String,
    #[serde(borrow, alias = "old")]
    pub old_state: Option<Box<State<'a>>>,
    #[serde(borrow, alias = "new")]
    pub new_state: Option<Box<State<'a>>>,
    detailed_diff: Option<OrderedMap<String, PropertyDiff>>,
    #[serde(alias = "diffs")]
    diff_reasons: Option<Vec<String>>,
    #[serde(alias = "keys")]
    replace_reasons: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PropertyDiff {
    #[serde(alias = "diffKind")]
    kind: String,
    input_diff: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct State<'a> {
    #[serde(borrow)]
    inputs: RawJson<'a>,
    #[serde(borrow)]
    outputs: RawJson<'a>,
    pub custom: bool,
    pub retain_on_delete: bool,
}

/// The parsed inputs and outputs of a `State`.
#[derive(Default)]
pub(super) struct StepValues {
    pub inputs: Tree,
    pub outputs: Tree,
}

/// The old values that the provider compared the new inputs with: the inputs or the outputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DiffBase {
    Inputs,
    Outputs,
}

impl Step<'_> {
    pub fn is_stack(&self) -> bool {
        self.urn.contains("::pulumi:pulumi:Stack::")
    }

    pub fn old_values(&self) -> Result<StepValues, InputError> {
        parse_state(self.old_state.as_deref())
    }

    pub fn new_values(&self) -> Result<StepValues, InputError> {
        parse_state(self.new_state.as_deref())
    }

    /// Returns the paths that the provider reports as changed, preferring its detailed diff. If it
    /// reports none, returns the empty path, which covers all inputs.
    pub fn reported_paths(&self) -> Vec<(Vec<PathStep>, DiffBase)> {
        let base = |detail: &PropertyDiff| {
            if detail.input_diff { DiffBase::Inputs } else { DiffBase::Outputs }
        };
        let detailed = self.detailed_diff.iter().flatten();
        let detailed =
            detailed.filter_map(|(text, detail)| Some((parse_property_path(text)?, base(detail))));
        let plain = self
            .diff_reasons
            .iter()
            .flatten()
            .filter_map(|text| Some((parse_property_path(text)?, DiffBase::Inputs)));
        let mut choices = [detailed.collect::<Vec<_>>(), plain.collect()].into_iter();
        choices.find(|paths| !paths.is_empty()).unwrap_or(vec![(Vec::new(), DiffBase::Inputs)])
    }

    /// Returns the paths at which a change forces a replacement.
    pub fn replacement_paths(&self) -> Vec<Vec<PathStep>> {
        let detailed = self.detailed_diff.iter().flatten();
        let detailed =
            detailed.filter(|(_, detail)| detail.kind.ends_with("-replace")).map(|(text, _)| text);
        let detailed: Vec<_> = detailed.filter_map(|text| parse_property_path(text)).collect();
        if detailed.is_empty() {
            self.replace_reasons
                .iter()
                .flatten()
                .filter_map(|text| parse_property_path(text))
                .collect()
        } else {
            detailed
        }
    }
}

fn parse_state(state: Option<&State<'_>>) -> Result<StepValues, InputError> {
    let Some(state) = state else { return Ok(StepValues::default()) };
    Ok(StepValues {
        inputs: build_tree(parse_raw(state.inputs)?),
        outputs: build_tree(parse_raw(state.outputs)?),
    })
}

fn parse_property_path(text: &str) -> Option<Vec<PathStep>> {
    let (path, _) = parse_path(text)?;
    Some(std::iter::once(PathStep::Field(path.root)).chain(path.steps).collect())
}

/// Converts Pulumi's JSON to a `Tree`. Marks secrets and unknowns, and drops internal properties.
fn build_tree(value: Json) -> Tree {
    match value {
        Json::String(text) if text == UNKNOWN_SENTINEL => Tree::Unknown,
        Json::String(ref text) if text == MASK => Tree::Secret(value),
        Json::Object(mut entries)
            if entries.get(SECRET_SIGNATURE.0).is_some_and(|value| value == SECRET_SIGNATURE.1) =>
        {
            Tree::Secret(entries.remove("plaintext").unwrap_or_default())
        }
        Json::Object(entries) => {
            let properties = entries
                .into_iter()
                .filter(|(name, _)| !INTERNAL_PROPERTIES.contains(&name.as_str()));
            Tree::Map(properties.map(|(name, value)| (name, build_tree(value))).collect())
        }
        Json::Array(items) => Tree::List(items.into_iter().map(build_tree).collect()),
        _ => Tree::Leaf(value),
    }
}
