//! Finds the places where two snapshots differ. Maps are compared by key, lists by aligned item,
//! JSON text by field, and multi-line strings by line.

use super::align::{align_items, changed_lines};
use super::change::{Change, Effect};
use super::json_text::json_data;
use super::references::visit_strings;
use crate::config::Step;
use crate::eval::{Comparison, Sides, find_differences};
use crate::secrecy::is_credential_name;
use crate::snapshot::SECRET_MARKER_PREFIX;
use crate::yaml::Value;

/// A change, with what is needed to trace it to the program.
pub(crate) struct Difference {
    pub change: Change,
    /// The path on each side. They differ after an item that only one side's list has.
    pub paths: [Vec<Step>; 2],
    /// True if the path leads into JSON text.
    pub is_in_json: bool,
}

/// Lists what differs between two stacks. Masked secrets are listed even if they look equal, since
/// the keys behind them may differ.
pub(crate) fn differences_between_stacks(snapshots: [&Value; 2]) -> Vec<Difference> {
    Walk { is_across_stacks: true, ..Walk::default() }.compare(snapshots.map(Some))
}

/// Lists what differs between one stack's old and new snapshot.
pub(super) fn differences_over_time(snapshots: [&Value; 2]) -> Vec<Difference> {
    Walk::default().compare(snapshots.map(Some))
}

/// Like `==`, except that NaN equals itself.
pub(crate) fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => {
            one == other || one.is_nan() && other.is_nan()
        }
        (Value::List(one), Value::List(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_same(a, b))
        }
        (Value::Map(one), Value::Map(other)) => {
            one.len() == other.len()
                && one.iter().all(|(name, a)| other.get(name).is_some_and(|b| is_same(a, b)))
        }
        _ => one == other,
    }
}

/// The place at which `find_differences` starts. It starts anew at each aligned item of a list, and
/// at the data of JSON text.
#[derive(Clone, Default)]
struct Walk {
    paths: [Vec<Step>; 2],
    is_in_json: bool,
    is_across_stacks: bool,
}

impl Walk {
    fn compare(&self, sides: Sides<'_, Value>) -> Vec<Difference> {
        let found = find_differences(sides, |rest, sides| match sides {
            [Some(old), Some(new)] if is_same(old, new) && !self.must_list(old) => Comparison::Same,
            _ => self.at([rest, rest]).compare_here(sides),
        });
        found.into_iter().flatten().collect()
    }

    fn must_list(&self, value: &Value) -> bool {
        self.is_across_stacks && has_secret(value)
    }

    fn at(&self, rest: [&[Step]; 2]) -> Self {
        Self { paths: [0, 1].map(|side| [&self.paths[side], rest[side]].concat()), ..*self }
    }

    fn compare_here(&self, sides: Sides<'_, Value>) -> Comparison<Vec<Difference>> {
        let [Some(old), Some(new)] = sides else {
            return if sides.into_iter().flatten().any(|value| self.lists_parts_of(value)) {
                Comparison::CompareChildren
            } else {
                Comparison::Differs(vec![self.difference(sides)])
            };
        };
        if let Some(differences) = self.compare_as_json(old, new) {
            return Comparison::Differs(differences);
        }
        match (old, new) {
            (Value::Map(_), Value::Map(_)) if called_function(old) == called_function(new) => {
                Comparison::CompareChildren
            }
            (Value::List(old), Value::List(new)) => {
                Comparison::Differs(self.compare_items([old, new]))
            }
            _ => Comparison::Differs(vec![self.difference(sides)]),
        }
    }

    /// True if a value that only one side has is listed part by part, and not as one change.
    fn lists_parts_of(&self, value: &Value) -> bool {
        let path = &self.paths[0];
        let has_parts = match value {
            Value::Map(entries) => !entries.is_empty() && called_function(value).is_none(),
            Value::List(items) => !items.is_empty() && self.is_across_stacks,
            _ => false,
        };
        let is_item = matches!(path.last(), Some(Step::Index(_)));
        has_parts && !is_item && (self.is_across_stacks || only_groups_entries(path))
    }

    fn compare_items(&self, lists: [&[Value]; 2]) -> Vec<Difference> {
        let pairs = align_items(lists[0], lists[1]).into_iter();
        let compared = pairs.flat_map(|[old, new]| {
            let steps = [old.or(new), new.or(old)].map(|it| [Step::Index(it.unwrap_or_default())]);
            let items = [old.and_then(|it| lists[0].get(it)), new.and_then(|it| lists[1].get(it))];
            self.at([&steps[0], &steps[1]]).compare(items)
        });
        compared.collect()
    }

    /// Compares two JSON documents by field. Returns `None` unless both values are such.
    fn compare_as_json(&self, old: &Value, new: &Value) -> Option<Vec<Difference>> {
        // The names in a credential's text must not become paths.
        if !self.is_across_stacks && shows_a_credential(&self.paths[0], old) {
            return None;
        }
        let data = [json_data(old)?, json_data(new)?];
        if data[0].type_name() != data[1].type_name() {
            return None;
        }
        if is_same(&data[0], &data[1]) && !is_same(old, new) {
            let mut difference = self.difference([Some(old), Some(new)]);
            difference.change.effect = Some(Effect::Reformatted);
            return Some(vec![difference]);
        }
        Some(Self { is_in_json: true, ..self.clone() }.compare([Some(&data[0]), Some(&data[1])]))
    }

    fn difference(&self, sides: Sides<'_, Value>) -> Difference {
        let hunks = match sides {
            [Some(Value::String(old)), Some(Value::String(new))] => changed_lines(old, new),
            _ => Vec::new(),
        };
        let (path, values) = (self.paths[1].clone(), sides.map(Option::<&Value>::cloned));
        let change = Change { path, values, hunks, ..Change::default() };
        Difference { change, paths: self.paths.clone(), is_in_json: self.is_in_json }
    }
}

/// True for a map that is a part of the snapshot's own layout, such as a resource's `options`.
fn only_groups_entries(path: &[Step]) -> bool {
    match path {
        [_] => true,
        [Step::Field(section), _] => section == "providers",
        [Step::Field(section), _, _] => section == "resources" || section == "functions",
        _ => false,
    }
}

/// Returns the name of the built-in function, if the value is a call such as `{fn::toBase64: ..}`.
fn called_function(value: &Value) -> Option<&str> {
    let Value::Map(entries) = value else { return None };
    entries.keys().next().filter(|_| entries.len() == 1)?.strip_prefix("fn::")
}

fn has_secret(value: &Value) -> bool {
    let mut found = false;
    visit_strings(value, &mut |text| found = found || text.contains(SECRET_MARKER_PREFIX));
    found
}

/// True for an entry such as `password: hunter2`, which an earlier pyamlfix left unmasked.
pub(super) fn shows_a_credential(path: &[Step], value: &Value) -> bool {
    let is_in_clear = match value {
        Value::String(text) => !text.contains(SECRET_MARKER_PREFIX) && !text.starts_with("${"),
        other => matches!(other, Value::Number(_)),
    };
    is_in_clear
        && matches!(path.last(), Some(Step::Field(name))
            if is_credential_name(name) && !name.starts_with("fn::"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::parse;
    use crate::config::path_text;

    #[test]
    fn a_change_has_the_narrowest_path() {
        for (old, new, paths) in [
            (r#"'{"a": [1, 2], "b": 1}'"#, r#"'{"b":1,"a":[1,3]}'"#, "outputs.it.a[1]"),
            (r#"'{"a": 1, "b": 1}'"#, "{fn::toJSON: {a: 1, b: '${x.id}'}}", "outputs.it.b"),
            ("{fn::toJSON: [1, '${x.id}']}", "{fn::toJSON: [2, '${x.id}']}", "outputs.it[0]"),
            (r#"'{"a": 1}'"#, r#"'{"a":1}'"#, "outputs.it"),
            (r#"'{"a": ${x.id}, "b": 1}'"#, r#"'{"a": ${x.id}, "b": 2}'"#, "outputs.it.b"),
            (r#"'{"a": ${x.id}}'"#, r#"'{"a": "${x.id}"}'"#, "outputs.it.a"),
            (r#"'{"a": 1}'"#, "{a: 2}", "outputs.it"),
            ("'[9007199254740993, 1]'", "'[9007199254740992, 2]'", "outputs.it"),
            ("[{a: 1, b: 1}]", "[{a: 2, b: 2}, {a: 1, b: 1}]", "outputs.it[0]"),
            ("{fn::readFile: a}", "{fn::fileAsset: a}", "outputs.it"),
            ("{a: .nan}", "{a: .nan, b: {c: 1, d: 1}}", "outputs.it.b"),
        ] {
            let [old, new] = [old, new].map(|it| parse(&format!("outputs: {{it: {it}}}")));
            let found = differences_over_time([&old, &new]);
            assert_eq!(Vec::from_iter(found.iter().map(|it| path_text(&it.change.path))), [paths]);
        }
    }
}
