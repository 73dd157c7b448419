//! The output of `test` for a snapshot that does not match.

use super::Paths;
use crate::engine::{Snapshot, SnapshotState};
use crate::secrecy::is_credential_name;
use crate::snapshot::SECRET_MARKER_PREFIX;
use similar::{ChangeTag, TextDiff};

/// Explains why a snapshot fails the test. Empty if it passes.
pub(crate) fn snapshot_failure(snapshot: &Snapshot<'_>, paths: &Paths) -> String {
    let name = paths.display(&snapshot.path);
    match (snapshot.state, &snapshot.compared) {
        (_, Some([old, new])) => redacted_diff(&name, old, new, snapshot.has_new_secret),
        (SnapshotState::Missing, ..) => format!("{name} is missing\n"),
        (SnapshotState::Orphaned, ..) => {
            format!("{name} belongs to a stack that no longer exists\n")
        }
        (SnapshotState::NotASnapshot, ..) => {
            format!(
                "error: pyamlfix did not write {name}, and will not replace it; move or delete it\n"
            )
        }
        (SnapshotState::NewerFormat, ..) => {
            format!("error: a newer pyamlfix wrote {name}; upgrade pyamlfix\n")
        }
        _ => String::new(),
    }
}

/// Returns a unified diff of a snapshot. Removed lines are hidden if they may show, in plain text,
/// a value that has since become a secret.
fn redacted_diff(name: &str, old: &str, new: &str, has_new_secret: bool) -> String {
    let [old, new] =
        [old, new].map(|text| text.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>());
    let lines = TextDiff::from_slices(&old, &new);
    let mut out = format!("--- {name}\n+++ {name}\n");
    for hunk in lines.unified_diff().iter_hunks() {
        out += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let is_hidden = change.tag() == ChangeTag::Delete
                && (has_new_secret || shows_a_credential(change.value()));
            let line = if is_hidden {
                "[not shown, since it may be a secret now]"
            } else {
                change.value()
            };
            out += &format!("{}{line}\n", change.tag());
        }
    }
    out
}

/// True for a line such as `password: hunter2`, which an earlier pyamlfix left unmasked.
fn shows_a_credential(line: &str) -> bool {
    line.split_once(": ").is_some_and(|(name, value)| {
        let name = name.trim_matches([' ', '-', '"']);
        is_credential_name(name)
            && !name.starts_with("fn::")
            && !value.contains(SECRET_MARKER_PREFIX)
            && !value.starts_with("\"${")
    })
}
