//! The output of `values`: YAML in the layout of a snapshot, or JSON.

use super::Paths;
use crate::engine::StackValues;
use crate::yaml::{Value, to_block_yaml};

pub(crate) fn values_yaml(stacks: &[StackValues], paths: &Paths) -> String {
    to_block_yaml(&with_version("stacks", snapshots_by_stack(stacks, paths)))
}

/// Formats the values of several projects as one document, keyed by project folder.
pub(crate) fn projects_values_yaml(
    projects: &[(String, Vec<StackValues>)],
    paths: &Paths,
) -> String {
    let projects = projects.iter().map(|(folder, stacks)| {
        (folder, Value::map([("stacks", snapshots_by_stack(stacks, paths))]))
    });
    to_block_yaml(&with_version("projects", Value::map(projects)))
}

pub(crate) fn values_json(stacks: &[StackValues], paths: &Paths) -> serde_json::Value {
    let stacks = stacks
        .iter()
        .map(|values| (values.name(), values.json_document(failure_lines(values, paths))));
    serde_json::json!(with_version("stacks", Value::map(stacks)))
}

fn with_version(name: &str, content: Value) -> Value {
    Value::map([("version", Value::Number(1.0)), (name, content)])
}

fn snapshots_by_stack(stacks: &[StackValues], paths: &Paths) -> Value {
    Value::map(
        stacks.iter().map(|values| (values.name(), values.snapshot(failure_lines(values, paths)))),
    )
}

fn failure_lines(values: &StackValues, paths: &Paths) -> Vec<Value> {
    values
        .failures
        .iter()
        .map(|(place, reason)| Value::string(format!("{}: {reason}", paths.place(place))))
        .collect()
}
