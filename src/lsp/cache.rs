//! The open projects as they were loaded and analysed, shared by diagnostics and all requests.
//!
//! The message loop drops the whole cache when a buffer or a file changes. An edit comes from it
//! only after the files were read again and found to be the same.

use super::stamp::Stamp;
use crate::config::{Files, Settings};
use crate::diagnostic::Finding;
use crate::editor::AnalysedProject;
use crate::lint::RULES;
use crate::workspace::{LoadedProject, ProjectPath};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub(super) struct Cache<'a>(BTreeMap<ProjectPath, OnceCell<Loaded<'a>>>);

impl<'a> Cache<'a> {
    pub fn new(anchors: impl Iterator<Item = ProjectPath>) -> Self {
        Self(anchors.map(|anchor| (anchor, OnceCell::new())).collect())
    }

    /// Returns an open project, calling `load` on first use.
    pub fn get(
        &self,
        anchor: &ProjectPath,
        load: impl FnOnce() -> LoadedProject,
    ) -> Option<&Loaded<'a>> {
        Some(self.0.get(anchor)?.get_or_init(|| Loaded::new(load())))
    }

    fn loaded(&self) -> impl Iterator<Item = &Loaded<'a>> {
        self.0.values().filter_map(OnceCell::get)
    }

    pub fn has_changed_on_disk(&self) -> bool {
        let mut stamps = self.loaded().flat_map(|loaded| &loaded.stamps);
        stamps.any(|(path, stamp)| Stamp::of(path) != *stamp)
    }

    pub fn is_older_than(&self, age: Duration) -> bool {
        self.loaded().any(|loaded| loaded.time.elapsed() > age)
    }
}

pub(super) struct Loaded<'a> {
    /// `None` if a file other than a stack file failed to load.
    pub project: Option<AnalysedProject<'a>>,
    pub failures: Vec<Finding>,
    /// True if the project is not checked or fixed, as when the settings exclude it.
    pub is_skipped: bool,
    /// The project's files and their folders. Other projects and files that functions read are not
    /// among them, so the cache also has a maximum age.
    stamps: Vec<(PathBuf, Stamp)>,
    time: Instant,
}

impl<'a> Loaded<'a> {
    pub fn new(mut loaded: LoadedProject) -> Self {
        let (files, failures) = (loaded.files.take(), std::mem::take(&mut loaded.failures));
        let read = files.iter().flat_map(|files| {
            files.iter_with_plugins().map(|file| &file.source).chain(&files.schema)
        });
        let sources = read.chain(failures.iter().map(|failure| &failure.place.source));
        let paths: BTreeSet<_> =
            sources.flat_map(|source| source.path.ancestors().take(2)).collect();
        let stamps = paths.into_iter().map(|path| (path.to_owned(), Stamp::of(path))).collect();
        Self {
            project: files.map(AnalysedProject::new),
            failures,
            is_skipped: loaded.unless_skipped().is_none(),
            stamps,
            time: Instant::now(),
        }
    }

    /// True if this project's analysis is right for `fresh` too, since that has the same files and
    /// no other project has a bearing on either.
    pub fn stands_for(&'a self, fresh: &Loaded<'_>) -> bool {
        let (Some(old), Some(new)) = (self.checked(), fresh.checked()) else { return false };
        let is_alone = |files: &Files| files.repository.other_readers().is_empty();
        old.is_self_contained()
            && texts(old.files()).eq(texts(new.files()))
            && old.files().excluded == new.files().excluded
            && have_same_effect(&old.files().settings, &new.files().settings)
            && is_alone(old.files())
            && is_alone(new.files())
    }

    /// Returns the project if all its files loaded and it is not skipped.
    pub fn checked(&self) -> Option<&AnalysedProject<'a>> {
        self.project.as_ref().filter(|_| self.failures.is_empty() && !self.is_skipped)
    }
}

/// Returns the path, canonical path and text of each file that was read for a project.
fn texts(files: &Files) -> impl Iterator<Item = (&Path, &Path, &str)> {
    let parsed = files.iter().chain(&files.unmerged_main).map(|file| &file.source);
    let all = parsed.chain(&files.generated).chain(&files.schema).chain(&files.locks);
    all.map(|source| (&*source.path, source.real_path(), &*source.text))
}

fn have_same_effect(one: &Settings, other: &Settings) -> bool {
    let values =
        |it: &Settings| (it.pulumi.as_ref().map(|version| version.text.clone()), it.bind_all);
    values(one) == values(other)
        && RULES.iter().all(|rule| one.enables(rule.name) == other.enables(rule.name))
}
