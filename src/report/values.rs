//! `values` as YAML and as JSON.

use super::{Paths, pretty};
use crate::engine::StackValues;
use crate::yaml::{Value, block};

pub(crate) fn values_yaml(stacks: &[StackValues], paths: &Paths) -> String {
    block(&document(stacks, paths))
}

pub(crate) fn values_json(stacks: &[StackValues], paths: &Paths) -> String {
    pretty(&document(stacks, paths))
}

fn document(stacks: &[StackValues], paths: &Paths) -> Value {
    let stacks = stacks.iter().map(|values| (values.name(), stack(values, paths)));
    Value::map([("version", Value::Number(1.0)), ("stacks", Value::map(stacks))])
}

fn stack(values: &StackValues, paths: &Paths) -> Value {
    let stops = values
        .stops
        .iter()
        .map(|(place, reason)| Value::string(format!("{}: {reason}", paths.place(place))));
    values.document(stops.collect())
}
