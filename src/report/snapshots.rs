//! What `test` says of each snapshot.

use super::Paths;
use crate::config::MASK;
use crate::engine::{Snapshot, SnapshotState};
use crate::text::Source;
use similar::{ChangeTag, TextDiff};

/// Why a snapshot fails the test. Empty for one that passes.
pub(crate) fn snapshot_failure(snapshot: &Snapshot<'_>, paths: &Paths) -> String {
    let name = paths.show(&snapshot.path);
    match (snapshot.state, snapshot.old, &snapshot.new) {
        (SnapshotState::Different, Some(old), Some(new)) => diff(&name, old, new),
        (SnapshotState::Missing, ..) => format!("{name} is missing\n"),
        (SnapshotState::Left, ..) => format!("{name} is left from a stack that is gone\n"),
        (SnapshotState::NotOurs, ..) => {
            format!(
                "error: pyamlfix did not write {name}, and will not replace it; move or delete it\n"
            )
        }
        (SnapshotState::Newer, ..) => {
            format!("error: a newer pyamlfix wrote {name}; upgrade pyamlfix\n")
        }
        _ => String::new(),
    }
}

/// An old snapshot may hold in clear what has become a secret since. So when the secrets change,
/// the lines that go are not shown.
fn diff(name: &str, old: &Source, new: &Source) -> String {
    let [old, new] = [old, new]
        .map(|source| source.text.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>());
    let lines = TextDiff::from_slices(&old, &new);
    let hides_old = lines
        .iter_all_changes()
        .any(|change| change.tag() == ChangeTag::Insert && change.value().contains(MASK));
    let mut out = format!("--- {name}\n+++ {name}\n");
    for hunk in lines.unified_diff().iter_hunks() {
        out += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let is_hidden = hides_old && change.tag() == ChangeTag::Delete;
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
