//! The `test` command: compares what each stack delivers with its saved snapshot.

use super::read;
use super::values::{self, StackValues};
use crate::changes::{Change, StackContext, changes_since, is_config_only, is_same};
use crate::config::{Files, Layout, literal_value};
use crate::diagnostic::FatalError;
use crate::parallel;
use crate::snapshot::as_format_2;
use crate::text::Source;
use crate::yaml::{Value, load, to_block_yaml};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// The start of every snapshot's first line. The format version follows it.
const HEADER_PREFIX: &str = "# Written by `pyamlfix test --update`. Snapshot format ";
const FORMAT_VERSION: u32 = 3;
/// The earliest format that can still be compared. It holds less than the current one.
const COMPARABLE_VERSION: u32 = 2;

/// One snapshot file, compared with the stack's current values.
pub(crate) struct Snapshot<'s> {
    pub stack: String,
    pub path: PathBuf,
    /// The file on disk. `None` if it is missing.
    pub old: Option<&'s Source>,
    /// What the file should contain. `None` if its stack no longer exists.
    pub new: Option<Source>,
    /// What has changed, of all that the old file's format holds.
    pub changes: Vec<Change>,
    /// True if the program cannot be seen, so that only the stack's config is compared.
    pub is_config_only: bool,
    /// True if the file has format 2, and the current format would hold more.
    pub lacks_parts: bool,
    pub state: SnapshotState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SnapshotState {
    Same,
    /// The file has format 2, and all that it holds is unchanged.
    SameInOlderFormat,
    Different,
    /// The file has our header but is not valid YAML, as after a merge conflict.
    Unreadable,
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

impl SnapshotState {
    /// True if `--update` must not touch the file, because another tool or a newer pyamlfix wrote it.
    pub fn is_refused(self) -> bool {
        matches!(self, Self::NotASnapshot | Self::NewerFormat)
    }

    pub fn is_rewritten_by_update(self) -> bool {
        self != Self::Same && !self.is_refused()
    }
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
    // Only an alias that names a type needs the providers' types, so they are read on demand.
    let program = OnceLock::new();
    let full_type = |token: &str| {
        let program = program.get_or_init(|| read::program(files, only).ok()).as_ref()?;
        Some(program.schema.resource(token)?.token.to_owned())
    };
    // About a hundred bytes of a snapshot cost as much as one reference.
    let weight = existing.first().map_or(0, |source| source.text.len() / 100);
    let mut snapshots =
        parallel::map(&pairs, weight, |(stack, old, path): &(&StackValues, _, _)| {
            let context = StackContext { stack: stack.name(), full_type: &full_type };
            compare_document(
                &stack.snapshot_without_locations(),
                *old,
                PathBuf::clone(path),
                context,
            )
        });
    let orphaned = existing.iter().filter(|source| {
        only.is_none()
            && unmatched.contains_key(&*source.path)
            && format_version(&source.text).is_some_and(|format| format <= FORMAT_VERSION)
    });
    snapshots.extend(orphaned.map(|old| Snapshot {
        stack: old.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        path: old.path.clone(),
        old: Some(old),
        changes: Vec::new(),
        is_config_only: false,
        lacks_parts: false,
        new: None,
        state: SnapshotState::Orphaned,
    }));
    Ok(snapshots)
}

/// Compares one stack's current `document` with the file at `path`, whose contents are `old`.
fn compare_document<'s>(
    document: &Value,
    old: Option<&'s Source>,
    path: PathBuf,
    context: StackContext<'_>,
) -> Snapshot<'s> {
    let text = format!("{HEADER_PREFIX}{FORMAT_VERSION}.\n{}", to_block_yaml(document));
    // Equal text has equal data, so the old file need not be parsed.
    let (new, is_equal) = (Source::new(&path, &text), old.is_some_and(|old| old.text == text));
    let snapshot = |state| Snapshot {
        stack: context.stack.to_owned(),
        path,
        old,
        new: Some(new),
        changes: Vec::new(),
        is_config_only: is_config_only(document),
        lacks_parts: false,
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
    let Some(old_data) = parse_snapshot(&old.text) else {
        return snapshot(SnapshotState::Unreadable);
    };
    let is_older = format < FORMAT_VERSION;
    let reduced = is_older.then(|| as_format_2(document, &old_data));
    let comparable = reduced.as_ref().unwrap_or(document);
    let lacks_parts = is_older && !is_same(comparable, document);
    if !is_same(&old_data, comparable) {
        let changes = changes_since(&old_data, comparable, context);
        Snapshot { changes, lacks_parts, ..snapshot(SnapshotState::Different) }
    } else if is_older {
        Snapshot { lacks_parts, ..snapshot(SnapshotState::SameInOlderFormat) }
    } else {
        snapshot(SnapshotState::Same)
    }
}

fn parse_snapshot(snapshot: &str) -> Option<Value> {
    Some(literal_value(&load(snapshot, false).ok()?.root)).filter(|it| matches!(it, Value::Map(_)))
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
            (Some(format!("{HEADER_PREFIX}2.\na: 1\nb: x\n")), SnapshotState::SameInOlderFormat),
            (Some(format!("{HEADER_PREFIX}2.\na: \"1\"\nb: x\n")), SnapshotState::Different),
            (Some(format!("{HEADER_PREFIX}2.\n<<<<<<< [\n")), SnapshotState::Unreadable),
            (Some(format!("{HEADER_PREFIX}1.\na: 1\n")), SnapshotState::OlderFormat),
            (Some(format!("{HEADER_PREFIX}4.\na: 1\n")), SnapshotState::NewerFormat),
            (Some("a: 1\n".to_owned()), SnapshotState::NotASnapshot),
        ] {
            let old = old.map(|text| Source::new("dev.yaml", text));
            let context = StackContext { stack: "dev", full_type: &|_| None };
            assert_eq!(
                compare_document(&new, old.as_ref(), PathBuf::new(), context).state,
                expected
            );
        }
    }
}
