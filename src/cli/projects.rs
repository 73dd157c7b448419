//! Chooses the projects that a command works on, and runs a per-project command such as `values`.

use super::terminal::{Status, Stream, cwd_paths, prepare_for_display, report_error};
use crate::config::Files;
use crate::engine::Outcome;
use crate::text::shorten;
use crate::workspace::{self, Batch, LoadedProject, ProjectPath, Target, Workspace};
use crate::{parallel, report};
use anyhow::{Result, bail};
use std::path::Path;

/// The cost of loading a small project, in the units of `parallel`.
const PROJECT_WEIGHT: usize = 120;

/// Chooses the projects that have every stack that the user named.
pub(super) struct StackFilter<'a> {
    /// The short names of the stacks. If there are none, every project is chosen.
    names: Vec<&'a str>,
    counts_excluded_stacks: bool,
}

/// The result of some work on each project that a [`StackFilter`] chose.
pub(super) struct Chosen<'p, T> {
    pub results: Vec<(&'p ProjectPath, T)>,
    /// The summary's line about the projects that lack a stack. Empty if there are none.
    pub skipped_note: String,
}

impl<'a> StackFilter<'a> {
    pub fn new(stacks: impl IntoIterator<Item = &'a str>) -> Self {
        let names = stacks.into_iter().map(workspace::short_stack_name).collect();
        Self { names, counts_excluded_stacks: true }
    }

    /// Treats a project whose stack file is excluded as one that lacks the stack.
    pub fn without_excluded_stacks(self) -> Self {
        Self { counts_excluded_stacks: false, ..self }
    }

    /// Calls `work` in parallel on each project that is not excluded and has the stacks, and on
    /// each plugin. Its last argument is the first stack, which is `None` for a plugin. Fails if
    /// no project has the stacks.
    pub fn map<'p, T: Send>(
        &self,
        project_paths: &'p [ProjectPath],
        batch: &Batch<'_>,
        work: impl Fn(&ProjectPath, LoadedProject, Option<&str>) -> T + Sync,
    ) -> Result<Chosen<'p, T>> {
        let is_alone = project_paths.iter().filter(|path| !path.is_plugin()).count() == 1;
        let visited = parallel::map(project_paths, PROJECT_WEIGHT, |project_path| {
            let stack = self.names.first().copied().filter(|_| !project_path.is_plugin());
            let loaded = batch.load_for_stack(project_path, stack).unless_skipped()?;
            let is_chosen = project_path.is_plugin()
                || self.names.iter().all(|name| self.has_stack(&loaded, name, is_alone));
            Some(is_chosen.then(|| work(project_path, loaded, stack)))
        });
        let (mut results, mut skipped) = (Vec::new(), 0);
        for (project_path, visit) in project_paths.iter().zip(visited) {
            match visit {
                Some(Some(result)) => results.push((project_path, result)),
                Some(None) => skipped += 1,
                None => {}
            }
        }
        let stacks = shorten(&self.names.join("` and `"));
        if !self.names.is_empty()
            && skipped + results.len() > 0
            && results.iter().all(|(project_path, _)| project_path.is_plugin())
        {
            let unless = if self.counts_excluded_stacks { "" } else { ", or it is excluded" };
            bail!("no project has a stack file for `{stacks}`{unless}");
        }
        Ok(Chosen { results, skipped_note: report::skipped_summary(skipped, &stacks) })
    }

    /// True if the project has the stack, or did not load far enough to tell. A stack with no file
    /// counts only for a project that `is_alone`. Among many, it would make every name valid.
    fn has_stack(&self, loaded: &LoadedProject, name: &str, is_alone: bool) -> bool {
        let Some(files) = &loaded.files else { return true };
        if files.stack_names().contains(&name) {
            return self.counts_excluded_stacks || !files.excludes_stack(name);
        }
        loaded.broken_stacks.iter().any(|broken| broken == name)
            || is_alone && (files.stacks.is_empty() || files.remote_stack.is_some())
    }
}

/// A command's result for each project on which it succeeded.
pub(super) struct ProjectResults<T> {
    /// Each result with its project's folder, formatted for display.
    pub by_project: Vec<(String, T)>,
    /// True if the user named a folder of projects rather than one project.
    pub is_many: bool,
    /// The worst status among the projects that failed. Their errors are already printed.
    pub status: Status,
}

/// Loads each project at `path` and calls `work` with its files and the short names of `stacks`.
/// `work` may fail with an error (outer) or with findings (inner).
///
/// In a folder of projects, this skips plugins, excluded projects and projects that lack one of
/// `stacks`, and one project's failure does not stop the others.
pub(super) fn for_each<T: Send>(
    path: Option<&Path>,
    stacks: &[&str],
    workspace: &Workspace,
    work: impl Fn(&ProjectPath, &Files, &[&str]) -> Result<Result<T, Outcome>> + Sync,
) -> Result<ProjectResults<T>> {
    let (project_paths, is_many, mut status) = match workspace::resolve_target(path)? {
        Target::One(project_path) => (vec![project_path], false, Status::Clean),
        Target::Many(found) => {
            (found.project_paths, true, Stream::Err.print_findings(&found.failures.into())?)
        }
    };
    let filter = StackFilter::new(stacks.iter().copied());
    let run = |project_path: &ProjectPath, loaded: LoadedProject| {
        let files = match loaded.into_complete_files() {
            Ok(files) => files,
            Err(failures) => return Ok(Err(failures.into())),
        };
        for name in stacks {
            workspace::select_stack(&files, &[], Some(name))?;
        }
        work(project_path, &files, &filter.names)
    };
    let results = if is_many {
        let chosen = filter.map(&project_paths, &workspace.batch(), |path, loaded, _| {
            (!path.is_plugin()).then(|| run(path, loaded))
        })?;
        Stream::Err.write_unless_quiet(chosen.skipped_note)?;
        chosen.results
    } else {
        let load = |path| workspace.load_for_stack(path, stacks.first().copied());
        project_paths.iter().map(|path| (path, Some(run(path, load(path))))).collect()
    };
    let mut by_project = Vec::new();
    for (project_path, result) in results {
        match result {
            None => {}
            Some(Ok(Ok(result))) => {
                by_project.push((cwd_paths().display(project_path.folder()), result))
            }
            Some(Ok(Err(outcome))) => {
                status = status.max(Stream::Err.print_findings(&prepare_for_display(outcome))?)
            }
            Some(Err(error)) if is_many => status = report_error(&error),
            Some(Err(error)) => return Err(error),
        }
    }
    Ok(ProjectResults { by_project, is_many, status })
}

impl<T> ProjectResults<T> {
    /// Joins the results as text, with a heading for each project if there are many.
    pub fn format_text(&self, to_text: impl Fn(&T) -> String) -> String {
        let heading =
            |folder: &str| if self.is_many { format!("==> {folder} <==\n") } else { String::new() };
        let texts =
            self.by_project.iter().map(|(folder, result)| heading(folder) + &to_text(result));
        texts.collect::<Vec<_>>().join("\n")
    }

    /// Returns one project's JSON document, or for many projects a map of them under `projects`.
    pub fn format_json(&self, to_json: impl Fn(&T) -> serde_json::Value) -> String {
        let mut documents =
            self.by_project.iter().map(|(folder, result)| (folder.clone(), to_json(result)));
        if self.is_many {
            return crate::report::projects_json(documents);
        }
        documents
            .next()
            .map(|(_, document)| crate::report::pretty_json(&document))
            .unwrap_or_default()
    }
}
