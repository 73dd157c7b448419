//! Property paths, such as `db.hosts[0]`, as the language host reads and writes them.

use crate::text::Text;
use crate::yaml::{Node, Value};
use std::fmt::Write;

/// One segment of a path: a map key or a list index.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Step {
    Field(Text),
    Index(usize),
}

impl Step {
    /// Returns the child of a YAML node that this step selects.
    pub fn select_node<'a>(&self, node: &'a Node) -> Option<&'a Node> {
        match self {
            Self::Field(name) => node.get(name),
            Self::Index(index) => node.items().get(*index),
        }
    }

    /// Returns the field or item of a value that this step selects.
    pub fn select_value<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        match (self, value) {
            (Self::Field(name), _) => value.get(name),
            (Self::Index(index), Value::List(items)) => items.get(*index),
            (Self::Index(_), _) => None,
        }
    }
}

/// Formats steps as a property path, such as `a.b[0]["c.d"]`.
pub(crate) fn path_text<'a>(steps: impl IntoIterator<Item = &'a Step>) -> String {
    let mut out = String::new();
    for step in steps {
        _ = match step {
            Step::Index(index) => write!(out, "[{index}]"),
            Step::Field(name) if name.is_empty() || name.contains(['.', '[', '}']) => {
                write!(out, "[\"{}\"]", name.replace('"', "\\\""))
            }
            Step::Field(name) if out.is_empty() => write!(out, "{name}"),
            Step::Field(name) => write!(out, ".{name}"),
        };
    }
    out
}

/// The parsed content of a `${...}` reference.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PropertyPath {
    pub root: Text,
    pub steps: Vec<Step>,
    /// The positions of the names that are written as `["name"]`. The root is 0, the first step 1.
    pub bracketed: Vec<usize>,
}

impl PropertyPath {
    /// Returns the whole path, with the root as its first step.
    pub fn into_steps(self) -> Vec<Step> {
        std::iter::once(Step::Field(self.root)).chain(self.steps).collect()
    }
}

/// Parses a property path as the language host does, up to a `}` or the end of the text. Also
/// returns the unparsed rest.
pub(crate) fn parse_path(mut text: &str) -> Option<(PropertyPath, &str)> {
    let (mut root, mut steps, mut bracketed) = (None, Vec::new(), Vec::new());
    loop {
        text = text.trim_start_matches('.');
        if text.is_empty() || text.starts_with('}') {
            return Some((PropertyPath { root: root?, steps, bracketed }, text));
        }
        let step;
        (step, text) = if let Some(quoted) = text.strip_prefix("[\"") {
            bracketed.push(usize::from(root.is_some()) + steps.len());
            let is_unescaped = |&(at, _): &(usize, &str)| {
                quoted.get(..at).is_some_and(|text| !text.ends_with('\\'))
            };
            let (name, rest) = quoted.split_at(quoted.match_indices('"').find(is_unescaped)?.0);
            (Step::Field(name.replace("\\\"", "\"").into()), rest.strip_prefix("\"]")?)
        } else if let Some(index) = text.strip_prefix('[') {
            let (digits, rest) = index.split_once(']')?;
            (Step::Index(digits.parse().ok()?), rest)
        } else {
            let (name, rest) = text.split_at(text.find(['.', '[', '}']).unwrap_or(text.len()));
            (Step::Field(name.into()), rest)
        };
        match (step, &root) {
            (Step::Field(name), None) => root = Some(name),
            (Step::Index(_), None) => return None,
            (step, Some(_)) => steps.push(step),
        }
    }
}
