//! The output of `diff`, as text, Markdown and JSON.

use super::changes::{Entry, Printer, coverage, hunks_json};
use super::json::{Place, VERSION};
use super::{Markup, Paths};
use crate::config::path_text;
use crate::engine::{DifferingKey, KeySource, StackDiff};
use crate::text::{Location, pluralize};
use serde_json::{Value as Json, json};

pub(crate) fn stack_diff_text(diff: &StackDiff, paths: &Paths, markup: Markup) -> String {
    let StackDiff { stacks, differences, is_config_only } = diff;
    let printer = Printer { markup, stacks: Some(stacks) };
    let [first, second] = stacks.each_ref().map(|stack| printer.name(stack));
    let mut out = String::new();
    if matches!(markup, Markup::Markdown) && !differences.is_empty() {
        out += &format!("Lines with `-` are from {first}, and lines with `+` from {second}.\n\n");
    }
    for difference in differences {
        let notes = difference.keys.iter().map(|key| key_text(key, stacks, paths, printer));
        out += &printer.entry(Entry {
            change: &difference.change,
            stacks: &[],
            notes: notes.collect(),
        });
    }
    let found = if differences.is_empty() {
        "No differences".to_owned()
    } else {
        pluralize(differences.len(), "difference")
    };
    out + &match (is_config_only, differences.is_empty()) {
        (false, _) => format!("{found} between {first} and {second}.\n"),
        (true, true) => format!("The config of {first} and {second} is the same. {CONFIG_ONLY}\n"),
        (true, false) => format!("{found} in the config of {first} and {second}. {CONFIG_ONLY}\n"),
    }
}

const CONFIG_ONLY: &str = "Only the config was compared, since pyamlfix cannot see the program.";

/// Says where each stack gets a key from.
fn key_text(
    key: &DifferingKey,
    stacks: &[String; 2],
    paths: &Paths,
    printer: Printer<'_>,
) -> String {
    let line = |place: &Location| {
        printer.name(&format!("{}:{}", paths.display(&place.source.path), place.position().0))
    };
    let [first, second] = [0, 1].map(|side| {
        let stack = printer.name(&stacks[side]);
        match &key.sources[side] {
            KeySource::Set(place) => format!("{stack} sets it at {}", line(place)),
            KeySource::Secret(place) => format!("{stack} sets a secret at {}", line(place)),
            KeySource::Default(place) => format!("{stack} has only the default at {}", line(place)),
            KeySource::Environment => format!("{stack} may get it from ESC"),
            KeySource::Missing => format!("{stack} lacks it"),
        }
    });
    let remarks: String = remarks(key).iter().map(|remark| format!("; {remark}")).collect();
    format!("{}: {first}, {second}{remarks}", printer.code(&key.key))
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
        let change = &difference.change;
        json!({"path": path_text(&change.path), "values": change.values, "lines": hunks_json(change),
            "keys": Vec::from_iter(difference.keys.iter().map(key))})
    });
    json!({"version": VERSION, "stacks": diff.stacks, "covers": coverage(diff.is_config_only),
        "differences": Vec::from_iter(differences)})
}
