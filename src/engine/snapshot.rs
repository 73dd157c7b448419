//! The `test` command: compares what each stack delivers with its saved snapshot.

use super::values::{self, StackValues};
use crate::config::{Files, Layout, literal_value};
use crate::diagnostic::FatalError;
use crate::parallel;
use crate::snapshot::{as_format_2, masks_new_secret};
use crate::text::Source;
use crate::yaml::{Value, load, to_block_yaml};
use std::path::{Path, PathBuf};

/// The start of every snapshot's first line. The format version follows it.
const HEADER_PREFIX: &str = "# Written by `pyamlfix test --update`. Snapshot format ";
const FORMAT_VERSION: u32 = 3;
/// The earliest format that can still be compared. It holds less than the current one.
const COMPARABLE_VERSION: u32 = 2;

/// One snapshot file, compared with the stack's current values.
pub(crate) struct Snapshot<'s> {
    pub path: PathBuf,
    /// The file on disk. `None` if it is missing.
    pub old: Option<&'s Source>,
    /// What the file should contain. `None` if its stack no longer exists.
    pub new: Option<Source>,
    /// The old and the new data as text to compare, formatted and ordered alike. It is set only if
    /// they differ, and has only what the old file's format holds.
    pub compared: Option<[String; 2]>,
    /// True if the new file masks a value that the old file may show in plain text.
    pub has_new_secret: bool,
    pub state: SnapshotState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SnapshotState {
    Same,
    /// The file has format 2, and all that it holds is unchanged.
    SameInOlderFormat {
        /// True if the current format would hold more.
        lacks_parts: bool,
    },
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
/// `folder`. A plugin has no snapshots, and nor has an excluded stack, or a project with neither a
/// visible program nor a stack file. With `only`, the snapshots of other stacks are left out.
pub(crate) fn compare_snapshots<'s>(
    files: &Files,
    only: Option<&str>,
    folder: &Path,
    existing: &'s [Source],
) -> Result<Vec<Snapshot<'s>>, FatalError> {
    let is_opaque = Layout::read(&files.project).has_opaque_program(files);
    if files.is_plugin() || is_opaque && files.stacks.is_empty() && existing.is_empty() {
        return Ok(Vec::new());
    }
    let mut unmatched: foldhash::HashMap<&Path, &Source> =
        existing.iter().map(|source| (&*source.path, source)).collect();
    let stacks = values::snapshots(files, only)?;
    let included = stacks.iter().filter(|stack| !files.excludes_stack(stack.name()));
    let pairs = Vec::from_iter(included.map(|stack| {
        let path = folder.join(format!("{}.yaml", stack.name()));
        (stack, unmatched.remove(&*path), path)
    }));
    // About a hundred bytes of a snapshot cost as much as one reference.
    let weight = existing.first().map_or(0, |source| source.text.len() / 100);
    let mut snapshots =
        parallel::map(&pairs, weight, |(stack, old, path): &(&StackValues, _, _)| {
            compare_document(&stack.snapshot_without_locations(), *old, PathBuf::clone(path))
        });
    let orphaned = existing.iter().filter(|source| {
        only.is_none()
            && unmatched.contains_key(&*source.path)
            && format_version(&source.text).is_some_and(|format| format <= FORMAT_VERSION)
    });
    snapshots.extend(orphaned.map(|old| Snapshot {
        path: old.path.clone(),
        old: Some(old),
        compared: None,
        has_new_secret: false,
        new: None,
        state: SnapshotState::Orphaned,
    }));
    Ok(snapshots)
}

/// Compares one stack's current `document` with the file at `path`, whose contents are `old`.
fn compare_document<'s>(document: &Value, old: Option<&'s Source>, path: PathBuf) -> Snapshot<'s> {
    let text = format!("{HEADER_PREFIX}{FORMAT_VERSION}.\n{}", to_block_yaml(document));
    // Equal text has equal data, so the old file need not be parsed.
    let (new, is_equal) = (Source::new(&path, &text), old.is_some_and(|old| old.text == text));
    let snapshot = |state| Snapshot {
        path,
        old,
        new: Some(new),
        compared: None,
        has_new_secret: false,
        state,
    };
    let Some(old) = old else { return snapshot(SnapshotState::Missing) };
    let format = match format_version(&old.text) {
        _ if is_equal => return snapshot(SnapshotState::Same),
        None => return snapshot(SnapshotState::NotASnapshot),
        Some(format) if format > FORMAT_VERSION => return snapshot(SnapshotState::NewerFormat),
        Some(format) if format < COMPARABLE_VERSION => return snapshot(SnapshotState::OlderFormat),
        Some(format) => format,
    };
    let old_data = parse_snapshot(&old.text);
    let is_older = format < FORMAT_VERSION;
    let reduced = old_data.as_ref().filter(|_| is_older).map(|old| as_format_2(document, old));
    let comparable = reduced.as_ref().unwrap_or(document);
    let has_new_secret = masks_new_secret(comparable, old_data.as_ref());
    let normalised_old = old_data.map(|old| to_block_yaml(&reorder_like(old, Some(comparable))));
    let compared = [normalised_old.unwrap_or_else(|| old.text.clone()), to_block_yaml(comparable)];
    if compared[0] != compared[1] {
        Snapshot { compared: Some(compared), has_new_secret, ..snapshot(SnapshotState::Different) }
    } else if is_older {
        snapshot(SnapshotState::SameInOlderFormat { lacks_parts: comparable != document })
    } else {
        snapshot(SnapshotState::Same)
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_with_the_header_is_compared() {
        let new = Value::map([("a", Value::Number(1.0)), ("b", Value::string("x"))]);
        for (old, expected) in [
            (None, SnapshotState::Missing),
            (
                Some(format!("\u{feff}---\r\n{HEADER_PREFIX}3.\r\n{{b: x, 'a': 1}}\r\n")),
                SnapshotState::Same,
            ),
            (
                Some(format!("{HEADER_PREFIX}2.\na: 1\nb: x\n")),
                SnapshotState::SameInOlderFormat { lacks_parts: false },
            ),
            (Some(format!("{HEADER_PREFIX}2.\na: \"1\"\nb: x\n")), SnapshotState::Different),
            (Some(format!("{HEADER_PREFIX}2.\n<<<<<<< [\n")), SnapshotState::Different),
            (Some(format!("{HEADER_PREFIX}1.\na: 1\n")), SnapshotState::OlderFormat),
            (Some(format!("{HEADER_PREFIX}4.\na: 1\n")), SnapshotState::NewerFormat),
            (Some("a: 1\n".to_owned()), SnapshotState::NotASnapshot),
        ] {
            let old = old.map(|text| Source::new("dev.yaml", text));
            assert_eq!(compare_document(&new, old.as_ref(), PathBuf::new()).state, expected);
        }
    }
}
