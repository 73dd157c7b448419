//! The one walk that compares two nested values and finds the places where they differ.
//!
//! The proof, `diff` and `drift` disagree about what counts as a difference: to `drift`, an unknown
//! value equals anything and a reordered list is one change. So the caller decides for each pair of
//! values, and this module does the descent.
//!
//! ```text
//! old: {name: web, ports: [80, 443]}
//! new: {name: web, ports: [80], tag: "1.30"}
//! visits: the root, name, ports, ports[0], ports[1] (absent in new), tag (absent in old)
//! ```

use super::DeliveredValue;
use crate::config::Step;
use crate::text::OrderedSet;
use crate::yaml::Value;
use serde_json::Value as Json;

/// A value that may be a list or a map of values of its own type.
pub(crate) trait Nested {
    /// The indexes of a list or the field names of a map, in order. Empty for a scalar.
    fn child_steps(&self) -> Vec<Step>;

    fn child(&self, step: &Step) -> Option<&Self>;
}

/// The caller's decision about two values at the same path.
pub(crate) enum Comparison<T> {
    Same,
    /// Report this difference, and do not look inside the values.
    Differs(T),
    /// Compare the items or fields of the two values one by one.
    CompareChildren,
}

/// The old and the new value at a path. A side that has nothing there is `None`.
pub(crate) type Sides<'v, V> = [Option<&'v V>; 2];

/// Returns the differences that `compare` reports, in the order of the old value's children, with
/// the children that only the new value has after them.
pub(crate) fn find_differences<'v, V: Nested, T>(
    sides: Sides<'v, V>,
    mut compare: impl FnMut(&[Step], Sides<'v, V>) -> Comparison<T>,
) -> Vec<T> {
    let mut found = Vec::new();
    descend(&mut Vec::new(), sides, &mut compare, &mut found);
    found
}

fn descend<'v, V: Nested, T>(
    path: &mut Vec<Step>,
    sides: Sides<'v, V>,
    compare: &mut impl FnMut(&[Step], Sides<'v, V>) -> Comparison<T>,
    found: &mut Vec<T>,
) {
    match compare(path, sides) {
        Comparison::Same => {}
        Comparison::Differs(difference) => found.push(difference),
        Comparison::CompareChildren => {
            for step in OrderedSet::from_iter(sides.into_iter().flatten().flat_map(V::child_steps))
            {
                let children = sides.map(|side| side?.child(&step));
                path.push(step);
                descend(path, children, compare, found);
                path.pop();
            }
        }
    }
}

impl Nested for DeliveredValue {
    fn child_steps(&self) -> Vec<Step> {
        self.parts_with_steps().map(|(step, _)| step).collect()
    }

    fn child(&self, step: &Step) -> Option<&Self> {
        self.part(step)
    }
}

impl Nested for Value {
    fn child_steps(&self) -> Vec<Step> {
        match self {
            Self::List(items) => (0..items.len()).map(Step::Index).collect(),
            Self::Map(entries) => entries.keys().cloned().map(Step::Field).collect(),
            _ => Vec::new(),
        }
    }

    fn child(&self, step: &Step) -> Option<&Self> {
        step.select_value(self)
    }
}

impl Nested for Json {
    fn child_steps(&self) -> Vec<Step> {
        match self {
            Self::Array(items) => (0..items.len()).map(Step::Index).collect(),
            Self::Object(entries) => entries.keys().map(|name| Step::Field(name.into())).collect(),
            _ => Vec::new(),
        }
    }

    fn child(&self, step: &Step) -> Option<&Self> {
        match step {
            Step::Index(index) => self.get(index),
            Step::Field(name) => self.get(name.as_str()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::path_text;
    use serde_json::json;

    #[test]
    fn children_that_only_one_side_has_are_compared_too() {
        let old = json!({"name": "web", "ports": [80, 443]});
        let new = json!({"name": "web", "ports": [80], "tag": "1.30"});
        let paths = find_differences([Some(&old), Some(&new)], |path, sides| match sides {
            [old, new] if old == new => Comparison::Same,
            [Some(_), Some(_)] => Comparison::CompareChildren,
            _ => Comparison::Differs(path_text(path)),
        });
        assert_eq!(paths, ["ports[1]", "tag"]);
    }
}
