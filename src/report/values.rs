//! `values` as YAML and as JSON.

use super::{Paths, pretty};
use crate::engine::StackValues;
use crate::text::{OrderedMap, Text};
use crate::yaml::{Value, block};

/// What a project with no stack file is listed under.
const DEFAULTS: &str = "(defaults)";

pub(crate) fn values_yaml(stacks: &[StackValues], paths: &Paths) -> String {
    block(&document(stacks, paths))
}

pub(crate) fn values_json(stacks: &[StackValues], paths: &Paths) -> String {
    pretty(&document(stacks, paths))
}

fn document(stacks: &[StackValues], paths: &Paths) -> Value {
    let stacks =
        stacks.iter().map(|it| (it.stack.as_deref().unwrap_or(DEFAULTS), stack(it, paths)));
    Value::map([("version", Value::Number(1.0)), ("stacks", Value::map(stacks))])
}

/// `options` and `functions` are there only when the program has some.
fn stack(values: &StackValues, paths: &Paths) -> Value {
    let map = |entries: &OrderedMap<Text, Value>| Value::Map(Box::new(entries.clone()));
    let mut fields = vec![("resources", map(&values.resources))];
    if !values.options.is_empty() {
        fields.push((
            "options",
            Value::map(values.options.iter().map(|(name, it)| (name.clone(), map(it)))),
        ));
    }
    if !values.functions.is_empty() {
        let calls = values.functions.iter().map(|(name, arguments)| {
            Value::map([
                ("function", Value::String(name.clone())),
                ("arguments", arguments.clone()),
            ])
        });
        fields.push(("functions", Value::List(calls.collect())));
    }
    let stops = values
        .stops
        .iter()
        .map(|(place, reason)| Value::string(format!("{}: {reason}", paths.place(place))));
    fields.extend([("outputs", map(&values.outputs)), ("stops", Value::List(stops.collect()))]);
    Value::map(fields)
}
