//! The output of `test`, as text, Markdown and JSON.

use super::changes::{Entry, Printer, coverage, hunks_json, project_heading};
use super::json::{VERSION, pretty_json};
use super::{Markup, Paths};
use crate::changes::{Change, Deletion, Effect, merge_stacks};
use crate::config::path_text;
use crate::engine::{Snapshot, SnapshotState};
use crate::text::pluralize;
use serde_json::{Value as Json, json};
use std::path::Path;

/// The result of one run of `test`.
pub(crate) struct TestReport {
    pub projects: Vec<TestedProject>,
    /// True if several projects were searched for, so that each needs a heading.
    pub is_many: bool,
    pub is_update: bool,
    /// True if some project could not be compared. Its errors are printed separately.
    pub has_errors: bool,
    /// The command that accepts the changes.
    pub update_command: String,
}

pub(crate) struct TestedProject {
    folder: String,
    snapshots: Vec<TestedSnapshot>,
}

/// A [`Snapshot`] without its text, which would otherwise be kept for every project.
struct TestedSnapshot {
    stack: String,
    file: String,
    state: SnapshotState,
    changes: Vec<Change>,
    is_config_only: bool,
    lacks_parts: bool,
}

impl TestedProject {
    pub fn new(folder: &Path, snapshots: Vec<Snapshot<'_>>, paths: &Paths) -> Self {
        let snapshots = snapshots.into_iter().map(|snapshot| {
            let Snapshot { stack, path, state, changes, is_config_only, lacks_parts, .. } =
                snapshot;
            let file = paths.display(&path);
            TestedSnapshot { stack, file, state, changes, is_config_only, lacks_parts }
        });
        let folder = Some(paths.display(folder)).filter(|it| !it.is_empty());
        Self { folder: folder.unwrap_or_else(|| ".".to_owned()), snapshots: snapshots.collect() }
    }

    fn merged_changes(&self) -> Vec<(&Change, Vec<&str>)> {
        merge_stacks(self.snapshots.iter().map(|it| (it.stack.as_str(), &it.changes[..])))
    }
}

impl TestReport {
    fn count(&self, test: impl Fn(&TestedSnapshot) -> bool) -> usize {
        self.projects.iter().flat_map(|project| &project.snapshots).filter(|it| test(it)).count()
    }

    /// True if the snapshot fails the test, or `--update` has rewritten it.
    fn is_outdated(&self, snapshot: &TestedSnapshot) -> bool {
        snapshot.state.is_rewritten_by_update()
            && (self.is_update || snapshot.state != SnapshotState::SameInOlderFormat)
    }

    pub fn has_refused_file(&self) -> bool {
        self.count(|it| it.state.is_refused()) > 0
    }

    pub fn fails(&self) -> bool {
        self.has_errors
            || self.has_refused_file()
            || !self.is_update && self.count(|it| self.is_outdated(it)) > 0
    }

    /// Lists each project's changes, and then what is wrong with its snapshot files.
    pub fn changes(&self, markup: Markup) -> String {
        let printer = Printer { markup, stacks: None };
        let mut out = String::new();
        for project in &self.projects {
            let changes = if self.is_update { Vec::new() } else { project.merged_changes() };
            if self.is_many && !changes.is_empty() {
                out += &project_heading(&project.folder, markup);
            }
            for (change, stacks) in &changes {
                out += &printer.entry(Entry { change, stacks, notes: Vec::new() });
            }
            let lines = project.snapshots.iter().filter_map(|it| self.file_line(it, printer));
            out.extend(lines.map(|line| printer.paragraph(&line)));
        }
        out
    }

    fn file_line(&self, snapshot: &TestedSnapshot, printer: Printer<'_>) -> Option<String> {
        let name = printer.name(&snapshot.file);
        Some(match snapshot.state {
            SnapshotState::Same => return None,
            SnapshotState::NotASnapshot => format!(
                "error: pyamlfix did not write {name}, and will not replace it; move or delete it"
            ),
            SnapshotState::NewerFormat => {
                format!("error: a newer pyamlfix wrote {name}; upgrade pyamlfix")
            }
            SnapshotState::Orphaned if self.is_update => format!("Removed {name}"),
            _ if self.is_update => format!("Wrote {name}"),
            SnapshotState::Missing => format!("{name} is missing"),
            SnapshotState::Orphaned => format!("{name} belongs to a stack that no longer exists"),
            SnapshotState::Unreadable => format!("{name} cannot be read as a snapshot"),
            SnapshotState::Different if snapshot.changes.is_empty() => format!("{name} differs"),
            _ => return None,
        })
    }

    /// Says what snapshots of an earlier format leave out of the comparison.
    pub fn format_notes(&self, markup: Markup) -> String {
        let printer = Printer { markup, stacks: None };
        let update = printer.code(&self.update_command);
        let snapshots = |test: fn(&TestedSnapshot) -> bool| {
            let count = self.count(test);
            (count > 0 && !self.is_update).then(|| pluralize(count, "snapshot"))
        };
        let format_1 = snapshots(|it| it.state == SnapshotState::OlderFormat).map(|count| {
            format!("{count} of format 1 cannot be compared; run {update} once to migrate.")
        });
        let format_2 = snapshots(|it| it.lacks_parts).map(|count| {
            format!(
                "Not checked: what {count} of format 2 cannot hold, such as the backend and the inside of components. Run {update} once to add it."
            )
        });
        format_1.into_iter().chain(format_2).map(|note| printer.paragraph(&note)).collect()
    }

    /// Counts the snapshots, and names the projects of which only the config was compared.
    pub fn summary(&self, markup: Markup) -> String {
        let printer = Printer { markup, stacks: None };
        let outdated = self.count(|it| self.is_outdated(it));
        let unchanged = self.count(|it| !self.is_outdated(it) && !it.state.is_refused());
        let unchanged = pluralize(unchanged, "snapshot");
        let format_1 = self.count(|it| it.state == SnapshotState::OlderFormat);
        let counts = match outdated {
            0 => format!("{unchanged} unchanged."),
            _ if self.is_update => format!("{unchanged} unchanged, {outdated} updated."),
            _ if format_1 == outdated => return String::new(),
            _ => format!(
                "{unchanged} unchanged, {outdated} out of date. If the changes are right, run {}.",
                printer.code(&self.update_command)
            ),
        };
        let unseen =
            self.projects.iter().filter(|it| it.snapshots.iter().any(|it| it.is_config_only));
        let folders = Vec::from_iter(unseen.map(|project| printer.name(&project.folder)));
        let place =
            if self.is_many { format!(" in {}", folders.join(", ")) } else { String::new() };
        if folders.is_empty() {
            return format!("{counts}\n");
        }
        format!(
            "{counts} Only the config was compared{place}, since pyamlfix cannot see the program.\n"
        )
    }

    pub fn markdown(&self) -> String {
        let errors = if self.has_errors {
            "**Some projects have errors and were not compared.** Run `pyamlfix test` to see them.\n\n"
        } else {
            ""
        };
        let markup = Markup::Markdown;
        [errors, &self.changes(markup), &self.format_notes(markup), &self.summary(markup)].concat()
    }

    pub fn json(&self) -> String {
        let (mut changes, mut snapshots) = (Vec::new(), Vec::new());
        for project in &self.projects {
            let merged = project.merged_changes().into_iter();
            changes.extend(
                merged.map(|(change, stacks)| change_json(&project.folder, change, &stacks)),
            );
            snapshots.extend(project.snapshots.iter().map(|it| {
                json!({"project": project.folder, "stack": it.stack, "file": it.file,
                    "state": state_name(it.state), "covers": coverage(it.is_config_only),
                    "updated": self.is_update && self.is_outdated(it)})
            }));
        }
        let notes = self.format_notes(Markup::Plain);
        pretty_json(&json!({"version": VERSION, "passed": !self.fails(), "changes": changes,
            "snapshots": snapshots, "notes": Vec::from_iter(notes.lines())}))
    }
}

fn change_json(project: &str, change: &Change, stacks: &[&str]) -> Json {
    let (printer, effect) =
        (Printer { markup: Markup::Plain, stacks: None }, change.effect.as_ref());
    let mut fields = json!({"project": project, "path": path_text(&change.path), "stacks": stacks,
        "effect": effect.map(effect_name), "message": effect.map(|it| printer.effect(it)),
        "old_hidden": change.hides_old, "lines": hunks_json(change), "read_by": change.readers});
    // A side with no value has no field, which tells it from a null.
    for (name, value) in ["old", "new"].into_iter().zip(&change.values) {
        if let (Json::Object(fields), Some(value)) = (&mut fields, value) {
            fields.insert(name.to_owned(), json!(value));
        }
    }
    fields
}

fn effect_name(effect: &Effect) -> &'static str {
    match effect {
        Effect::Deleted(Deletion::Deletes | Deletion::MayRefuse, _) => "delete",
        Effect::Deleted(Deletion::Refuses { .. }, _) => "delete-refused",
        Effect::Deleted(Deletion::Retains { .. } | Deletion::Forgets, _) => "forget",
        Effect::Unprotected { .. } => "unprotect",
        Effect::Kept { .. } => "keep",
        Effect::ProjectRenamed => "rename-project",
        Effect::Created => "create",
        Effect::Reformatted => "reformat",
    }
}

fn state_name(state: SnapshotState) -> &'static str {
    match state {
        SnapshotState::Same | SnapshotState::SameInOlderFormat => "unchanged",
        SnapshotState::Different => "changed",
        SnapshotState::Unreadable => "unreadable",
        SnapshotState::Missing => "missing",
        SnapshotState::OlderFormat => "older-format",
        SnapshotState::Orphaned => "left-over",
        SnapshotState::NotASnapshot => "not-a-snapshot",
        SnapshotState::NewerFormat => "newer-format",
    }
}
