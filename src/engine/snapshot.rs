//! The `test` command: compares what each stack delivers with its saved snapshot.

use super::values;
use crate::config::{Files, Layout, Shape, literal_value};
use crate::diagnostic::FatalError;
use crate::snapshot::masks_new_secret;
use crate::text::Source;
use crate::yaml::{Value, load, to_block_yaml};
use std::path::{Path, PathBuf};

/// The start of every snapshot's first line. The format version follows it.
const HEADER_PREFIX: &str = "# Written by `pyamlfix test --update`. Snapshot format ";
const FORMAT_VERSION: u32 = 2;

/// One snapshot file, compared with the stack's current values.
pub(crate) struct Snapshot<'s> {
    pub path: PathBuf,
    /// The file on disk. `None` if it is missing.
    pub old: Option<&'s Source>,
    /// What the file should contain. `None` if its stack no longer exists.
    pub new: Option<Source>,
    /// The old file's data, formatted and ordered like the new file. `None` if it does not parse.
    pub normalised_old: Option<String>,
    /// True if the new file masks a value that the old file may show in plain text.
    pub has_new_secret: bool,
    pub state: SnapshotState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SnapshotState {
    Same,
    Different,
    Missing,
    /// An earlier pyamlfix wrote the file, in a format with less detail.
    OlderFormat,
    /// The file's stack no longer exists.
    Orphaned,
    /// A file with the snapshot's name exists, but pyamlfix did not write it.
    NotASnapshot,
    /// A later pyamlfix wrote the file, in a format that this version does not know.
    NewerFormat,
}

/// Compares each stack with its snapshot, and finds orphaned snapshots. `existing` are the files in
/// `folder`. A project whose program pyamlfix cannot see has no snapshots, and nor has an excluded
/// stack. With `only`, the snapshots of other stacks are left out.
pub(crate) fn compare_snapshots<'s>(
    files: &Files,
    only: Option<&str>,
    folder: &Path,
    existing: &'s [Source],
) -> Result<Vec<Snapshot<'s>>, FatalError> {
    if Layout::read(&files.project).shape(files) == Shape::Foreign {
        return Ok(Vec::new());
    }
    let mut unmatched: foldhash::HashMap<&Path, &Source> =
        existing.iter().map(|source| (&*source.path, source)).collect();
    let mut snapshots = Vec::new();
    let stacks = values(files, only, None)?;
    for stack in stacks.iter().filter(|stack| !files.excludes_stack(stack.name())) {
        let path = folder.join(format!("{}.yaml", stack.name()));
        let (old, document) = (unmatched.remove(&*path), stack.snapshot_without_locations());
        let new = Source::new(&path, to_file_text(&document));
        let old_data = old.and_then(|old| parse_snapshot(&old.text));
        let has_new_secret = masks_new_secret(&document, old_data.as_ref());
        let normalised_old = old_data.map(|old| to_file_text(&reorder_like(old, Some(&document))));
        let state =
            classify(old.map(|source| &*source.text), normalised_old.as_ref() == Some(&new.text));
        snapshots.push(Snapshot {
            path,
            old,
            normalised_old,
            has_new_secret,
            new: Some(new),
            state,
        });
    }
    let orphaned = existing.iter().filter(|source| {
        only.is_none()
            && unmatched.contains_key(&*source.path)
            && format_version(&source.text).is_some_and(|format| format <= FORMAT_VERSION)
    });
    snapshots.extend(orphaned.map(|old| Snapshot {
        path: old.path.clone(),
        old: Some(old),
        normalised_old: None,
        has_new_secret: false,
        new: None,
        state: SnapshotState::Orphaned,
    }));
    Ok(snapshots)
}

fn to_file_text(document: &Value) -> String {
    format!("{HEADER_PREFIX}{FORMAT_VERSION}.\n{}", to_block_yaml(document))
}

fn parse_snapshot(snapshot: &str) -> Option<Value> {
    Some(literal_value(&load(snapshot, false).ok()?.root))
}

/// Sorts each map in `value` into the key order of `model`, so that a formatter which reorders keys
/// does not fail the test.
fn reorder_like(value: Value, model: Option<&Value>) -> Value {
    match (value, model) {
        (Value::List(items), Some(Value::List(model))) => Value::List(
            items
                .into_iter()
                .enumerate()
                .map(|(index, item)| reorder_like(item, model.get(index)))
                .collect(),
        ),
        (Value::Map(mut entries), Some(Value::Map(model))) => {
            entries.sort_by_cached_key(|name, _| model.get_index_of(name).unwrap_or(usize::MAX));
            Value::map(entries.into_iter().map(|(name, value)| {
                let value = reorder_like(value, model.get(&name));
                (name, value)
            }))
        }
        (value, _) => value,
    }
}

/// Reads the format version from a snapshot's header, or returns `None` if there is no header. A
/// formatter may have put `---` or other comments before it.
fn format_version(text: &str) -> Option<u32> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut head =
        lines.take_while(|line| line.is_empty() || line.starts_with('#') || *line == "---");
    head.find_map(|line| line.strip_prefix(HEADER_PREFIX))?.split_once('.')?.0.parse().ok()
}

fn classify(old: Option<&str>, has_same_data: bool) -> SnapshotState {
    let Some(old) = old else { return SnapshotState::Missing };
    match format_version(old) {
        None => SnapshotState::NotASnapshot,
        Some(format) if format > FORMAT_VERSION => SnapshotState::NewerFormat,
        Some(format) if format < FORMAT_VERSION => SnapshotState::OlderFormat,
        Some(_) if has_same_data => SnapshotState::Same,
        Some(_) => SnapshotState::Different,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_with_the_header_is_compared() {
        let new = Value::map([("a", Value::Number(1.0)), ("b", Value::string("x"))]);
        for (old, expected) in [
            (None, SnapshotState::Missing),
            (
                Some(format!("\u{feff}---\r\n{HEADER_PREFIX}2.\r\n{{b: x, 'a': 1}}\r\n")),
                SnapshotState::Same,
            ),
            (Some(format!("{HEADER_PREFIX}2.\na: \"1\"\nb: x\n")), SnapshotState::Different),
            (Some(format!("{HEADER_PREFIX}2.\n<<<<<<< [\n")), SnapshotState::Different),
            (Some(format!("{HEADER_PREFIX}1.\na: 1\n")), SnapshotState::OlderFormat),
            (Some(format!("{HEADER_PREFIX}3.\na: 1\n")), SnapshotState::NewerFormat),
            (Some("a: 1\n".to_owned()), SnapshotState::NotASnapshot),
        ] {
            let normalised_old = old
                .as_deref()
                .and_then(parse_snapshot)
                .map(|old| to_file_text(&reorder_like(old, Some(&new))));
            assert_eq!(
                classify(old.as_deref(), normalised_old == Some(to_file_text(&new))),
                expected
            );
        }
    }
}
