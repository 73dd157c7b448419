//! What `test` says of each snapshot.

use super::Paths;
use crate::engine::{Snapshot, SnapshotState};
use crate::snapshot::SECRET_HOLE;
use similar::{ChangeTag, TextDiff};

/// Why a snapshot fails the test. Empty for one that passes.
pub(crate) fn snapshot_failure(snapshot: &Snapshot<'_>, paths: &Paths) -> String {
    let name = paths.show(&snapshot.path);
    match (snapshot.state, snapshot.old, &snapshot.new) {
        (SnapshotState::Different, Some(old), Some(new)) => {
            diff(&name, snapshot.comparable.as_ref().unwrap_or(&old.text), &new.text)
        }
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

/// An old snapshot may hold in clear what has become a secret since. So when a line with a secret comes, the
/// lines that go are not shown, unless they had as many secrets.
fn diff(name: &str, old: &str, new: &str) -> String {
    let [old, new] =
        [old, new].map(|text| text.trim_start_matches('\u{feff}').lines().collect::<Vec<_>>());
    let lines = TextDiff::from_slices(&old, &new);
    let secrets = |line: &str| line.matches(SECRET_HOLE).count();
    let added = lines.iter_all_changes().filter(|change| change.tag() == ChangeTag::Insert);
    let most_secrets = added.map(|change| secrets(change.value())).max().unwrap_or(0);
    let removed = lines.iter_all_changes().filter(|change| change.tag() == ChangeTag::Delete);
    let [old_count, new_count] =
        [&old, &new].map(|lines| lines.iter().map(|line| secrets(line)).sum::<usize>());
    // Secrets that only stay where they are, or rotate, have hidden nothing new.
    let are_the_same_secrets = old_count == new_count
        && removed.map(|change| secrets(change.value())).max().unwrap_or(0) == most_secrets;
    let mut out = format!("--- {name}\n+++ {name}\n");
    for hunk in lines.unified_diff().iter_hunks() {
        out += &format!("{}\n", hunk.header());
        for change in hunk.iter_changes() {
            let is_hidden = change.tag() == ChangeTag::Delete
                && most_secrets > 0
                && !(are_the_same_secrets && secrets(change.value()) == most_secrets);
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
