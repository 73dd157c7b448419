//! `test`: compares what each stack delivers with its snapshot.

use super::{StackValues, values};
use crate::config::{Files, Layout, Shape, same_text};
use crate::diagnostic::Failure;
use crate::text::Source;
use crate::yaml::{Value, block};
use std::path::{Path, PathBuf};

/// Starts every snapshot, and is followed by the version of the format.
const MARK: &str = "# Written by `pyamlfix test --update`. Snapshot format ";
const FORMAT: u32 = 1;

pub(crate) struct Snapshot<'s> {
    pub path: PathBuf,
    /// The file as it is, and as it should be.
    pub old: Option<&'s Source>,
    pub new: Option<Source>,
    pub state: SnapshotState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SnapshotState {
    Same,
    Different,
    Missing,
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
) -> Result<Vec<Snapshot<'s>>, Failure> {
    if Layout::read(&files.project).shape(files) == Shape::Foreign {
        return Ok(Vec::new());
    }
    let mut unmatched: foldhash::HashMap<&Path, &Source> =
        present.iter().map(|source| (&*source.path, source)).collect();
    let mut snapshots = Vec::new();
    for stack in values(files, None, None)? {
        let path = folder.join(format!("{}.yaml", stack.name()));
        let (old, new) = (unmatched.remove(&*path), Source::new(&path, text(&stack)));
        let state = state(old.map(|source| &*source.text), &new.text);
        snapshots.push(Snapshot { path, old, new: Some(new), state });
    }
    let left = present.iter().filter(|source| {
        unmatched.contains_key(&*source.path) && format_of(&source.text) == Some(FORMAT)
    });
    snapshots.extend(left.map(|old| Snapshot {
        path: old.path.clone(),
        old: Some(old),
        new: None,
        state: SnapshotState::Left,
    }));
    Ok(snapshots)
}

/// A stop has no place here, so that moving a line changes no snapshot.
fn text(stack: &StackValues) -> String {
    let stops = stack.stops.iter().map(|(_, reason)| Value::string(reason.as_str()));
    format!("{MARK}{FORMAT}.\n{}", block(&stack.document(stops.collect())))
}

fn format_of(text: &str) -> Option<u32> {
    let rest = text.trim_start_matches('\u{feff}').strip_prefix(MARK)?;
    rest.split_once('.')?.0.parse().ok()
}

fn state(old: Option<&str>, new: &str) -> SnapshotState {
    let Some(old) = old else { return SnapshotState::Missing };
    match format_of(old) {
        None => SnapshotState::NotOurs,
        Some(format) if format > FORMAT => SnapshotState::Newer,
        Some(_) if same_text(old, new) => SnapshotState::Same,
        Some(_) => SnapshotState::Different,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_with_our_mark_is_compared() {
        let new = format!("{MARK}1.\na: 1\n");
        for (old, wanted) in [
            (None, SnapshotState::Missing),
            (Some(format!("\u{feff}{MARK}1.\r\na: 1\r\n")), SnapshotState::Same),
            (Some(format!("{MARK}1.\na: \"1\"\n")), SnapshotState::Different),
            (Some(format!("{MARK}2.\na: 1\n")), SnapshotState::Newer),
            (Some("a: 1\n".to_owned()), SnapshotState::NotOurs),
        ] {
            assert_eq!(state(old.as_deref(), &new), wanted);
        }
    }
}
