//! The output of `diff`, as text and as JSON.

use super::Paths;
use super::json::{Place, VERSION};
use crate::config::path_text;
use crate::engine::{DifferingKey, KeySource, StackDiff, StackDifference};
use crate::text::{Location, pluralize};
use crate::yaml::{EmitStyle, to_flow_yaml};
use serde_json::{Value as Json, json};

pub(crate) fn stack_diff_text(diff: &StackDiff, paths: &Paths) -> String {
    let StackDiff { stacks, differences } = diff;
    let mut out: String =
        differences.iter().map(|difference| difference_text(difference, stacks, paths)).collect();
    let found = if differences.is_empty() {
        "No differences".to_owned()
    } else {
        pluralize(differences.len(), "difference")
    };
    out.push_str(&format!("{found} between {} and {}.\n", stacks[0], stacks[1]));
    out
}

fn difference_text(difference: &StackDifference, stacks: &[String; 2], paths: &Paths) -> String {
    let width = stacks.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let mut out = format!("{}\n", path_text(&difference.path).replace(char::is_control, " "));
    for (stack, value) in stacks.iter().zip(&difference.values) {
        let value = value
            .as_ref()
            .map_or("(nothing)".to_owned(), |value| to_flow_yaml(value, EmitStyle::Yaml));
        out.push_str(&format!("  {stack:width$}  {value}\n"));
    }
    for key in &difference.keys {
        let sources: Vec<String> = stacks
            .iter()
            .zip(&key.sources)
            .map(|(stack, source)| source_text(source, stack, paths))
            .collect();
        let remarks: String = remarks(key).iter().map(|remark| format!("; {remark}")).collect();
        out.push_str(&format!(
            "  `{}`: {}{remarks}\n",
            key.key.replace(char::is_control, " "),
            sources.join(", ")
        ));
    }
    out + "\n"
}

fn source_text(source: &KeySource, stack: &str, paths: &Paths) -> String {
    let line =
        |place: &Location| format!("{}:{}", paths.display(&place.source.path), place.position().0);
    match source {
        KeySource::Set(place) => format!("{stack} sets it at {}", line(place)),
        KeySource::Secret(place) => format!("{stack} sets a secret at {}", line(place)),
        KeySource::Default(place) => format!("{stack} has only the default at {}", line(place)),
        KeySource::Environment => format!("{stack} may get it from ESC"),
        KeySource::Missing => format!("{stack} lacks it"),
    }
}

/// Returns the notes that follow a key, such as that its type differs between the stacks.
fn remarks(key: &DifferingKey) -> Vec<&'static str> {
    let are_both_secret = key.sources.iter().all(|source| matches!(source, KeySource::Secret(_)));
    let all = [
        (key.differs_in_type, "it differs in type"),
        (key.differs_in_secrecy(), "it differs in secrecy"),
        (are_both_secret, "the two may be equal once decrypted"),
    ];
    all.into_iter().filter_map(|(applies, remark)| applies.then_some(remark)).collect()
}

pub(crate) fn stack_diff_json(diff: &StackDiff, paths: &Paths) -> Json {
    let source = |source: &KeySource| {
        let (kind, place) = match source {
            KeySource::Set(place) => ("set", Some(place)),
            KeySource::Secret(place) => ("secret", Some(place)),
            KeySource::Default(place) => ("default", Some(place)),
            KeySource::Environment => ("ESC", None),
            KeySource::Missing => ("missing", None),
        };
        json!({"kind": kind, "place": place.map(|place| Place::new(place, paths))})
    };
    let key = |key: &DifferingKey| {
        json!({"key": key.key, "sources": key.sources.each_ref().map(source),
            "differs_in_type": key.differs_in_type, "differs_in_secrecy": key.differs_in_secrecy()})
    };
    let differences = diff.differences.iter().map(|difference| {
        json!({"path": path_text(&difference.path), "values": difference.values, "keys": Vec::from_iter(difference.keys.iter().map(key))})
    });
    json!({"version": VERSION, "stacks": diff.stacks, "differences": Vec::from_iter(differences)})
}
