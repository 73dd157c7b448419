//! `test`: compares what each stack delivers with its snapshot.

use super::values;
use crate::config::{Files, Layout, Shape, literal};
use crate::diagnostic::FatalError;
use crate::snapshot::masks_more;
use crate::text::Source;
use crate::yaml::{Value, block, load};
use std::path::{Path, PathBuf};

/// Starts every snapshot, and is followed by the version of the format.
const MARK: &str = "# Written by `pyamlfix test --update`. Snapshot format ";
const FORMAT: u32 = 2;

pub(crate) struct Snapshot<'s> {
    pub path: PathBuf,
    /// The file as it is, and as it should be.
    pub old: Option<&'s Source>,
    pub new: Option<Source>,
    /// The old file's data, laid out as the new one is. `None` if it does not parse.
    pub comparable: Option<String>,
    /// Whether the new file masks something that the old one may hold in clear.
    pub has_new_secret: bool,
    pub state: SnapshotState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SnapshotState {
    Same,
    Different,
    Missing,
    /// An earlier release wrote it, in a format that shows less.
    Older,
    /// Its stack is gone.
    Left,
    /// A file that we did not write is in its place.
    NotOurs,
    /// A later release wrote it, in a format that we do not know.
    Newer,
}

/// `present` are the files in `folder`. A project whose program we cannot see has no snapshots.
pub(crate) fn snapshots<'s>(
    files: &Files,
    folder: &Path,
    present: &'s [Source],
) -> Result<Vec<Snapshot<'s>>, FatalError> {
    if Layout::read(&files.project).shape(files) == Shape::Foreign {
        return Ok(Vec::new());
    }
    let mut unmatched: foldhash::HashMap<&Path, &Source> =
        present.iter().map(|source| (&*source.path, source)).collect();
    let mut snapshots = Vec::new();
    for stack in values(files, None, None)? {
        let path = folder.join(format!("{}.yaml", stack.name()));
        let (old, document) = (unmatched.remove(&*path), stack.placeless_snapshot());
        let new = Source::new(&path, text(&document));
        let old_data = old.and_then(|old| data_in(&old.text));
        let has_new_secret = masks_more(&document, old_data.as_ref());
        let comparable = old_data.map(|old| text(&in_order_of(old, Some(&document))));
        let state = state(old.map(|source| &*source.text), comparable.as_ref() == Some(&new.text));
        snapshots.push(Snapshot { path, old, comparable, has_new_secret, new: Some(new), state });
    }
    let left = present.iter().filter(|source| {
        unmatched.contains_key(&*source.path)
            && format_of(&source.text).is_some_and(|format| format <= FORMAT)
    });
    snapshots.extend(left.map(|old| Snapshot {
        path: old.path.clone(),
        old: Some(old),
        comparable: None,
        has_new_secret: false,
        new: None,
        state: SnapshotState::Left,
    }));
    Ok(snapshots)
}

fn text(document: &Value) -> String {
    format!("{MARK}{FORMAT}.\n{}", block(document))
}

fn data_in(snapshot: &str) -> Option<Value> {
    Some(literal(&load(snapshot, false).ok()?.root))
}

/// Orders the entries of each map as `model` does, so that a formatter's order does not count.
fn in_order_of(value: Value, model: Option<&Value>) -> Value {
    match (value, model) {
        (Value::List(items), Some(Value::List(model))) => Value::List(
            items
                .into_iter()
                .enumerate()
                .map(|(index, item)| in_order_of(item, model.get(index)))
                .collect(),
        ),
        (Value::Map(mut entries), Some(Value::Map(model))) => {
            entries.sort_by_cached_key(|name, _| model.get_index_of(name).unwrap_or(usize::MAX));
            Value::map(entries.into_iter().map(|(name, value)| {
                let value = in_order_of(value, model.get(&name));
                (name, value)
            }))
        }
        (value, _) => value,
    }
}

/// A formatter may put `---` or other comments before the mark.
fn format_of(text: &str) -> Option<u32> {
    let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
    let mut head =
        lines.take_while(|line| line.is_empty() || line.starts_with('#') || *line == "---");
    head.find_map(|line| line.strip_prefix(MARK))?.split_once('.')?.0.parse().ok()
}

fn state(old: Option<&str>, has_same_data: bool) -> SnapshotState {
    let Some(old) = old else { return SnapshotState::Missing };
    match format_of(old) {
        None => SnapshotState::NotOurs,
        Some(format) if format > FORMAT => SnapshotState::Newer,
        Some(format) if format < FORMAT => SnapshotState::Older,
        Some(_) if has_same_data => SnapshotState::Same,
        Some(_) => SnapshotState::Different,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_with_our_mark_is_compared() {
        let new = Value::map([("a", Value::Number(1.0)), ("b", Value::string("x"))]);
        for (old, wanted) in [
            (None, SnapshotState::Missing),
            (Some(format!("\u{feff}---\r\n{MARK}2.\r\n{{b: x, 'a': 1}}\r\n")), SnapshotState::Same),
            (Some(format!("{MARK}2.\na: \"1\"\nb: x\n")), SnapshotState::Different),
            (Some(format!("{MARK}2.\n<<<<<<< [\n")), SnapshotState::Different),
            (Some(format!("{MARK}1.\na: 1\n")), SnapshotState::Older),
            (Some(format!("{MARK}3.\na: 1\n")), SnapshotState::Newer),
            (Some("a: 1\n".to_owned()), SnapshotState::NotOurs),
        ] {
            let comparable =
                old.as_deref().and_then(data_in).map(|old| text(&in_order_of(old, Some(&new))));
            assert_eq!(state(old.as_deref(), comparable == Some(text(&new))), wanted);
        }
    }
}
