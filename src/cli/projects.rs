//! Runs a per-project command, such as `values`, on one project or on a folder of projects.

use super::terminal::{Status, Stream, cwd_paths, prepare_for_display, report_error};
use crate::config::Files;
use crate::engine::Outcome;
use crate::parallel;
use crate::text::shorten;
use crate::workspace::{self, ProjectPath, Target, Workspace};
use anyhow::{Result, bail};
use std::path::Path;

/// The cost of loading a small project, in the units of `parallel`.
pub(super) const PROJECT_WEIGHT: usize = 120;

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
    let (batch, names) = (
        workspace.batch(),
        Vec::from_iter(stacks.iter().map(|name| workspace::short_stack_name(name))),
    );
    let run = |project_path: &ProjectPath| -> Option<Result<Result<T, Outcome>>> {
        let loaded = batch.load_for_stack(project_path, stacks.first().copied());
        let files =
            match if is_many { loaded.unless_skipped()? } else { loaded }.into_complete_files() {
                Ok(files) => files,
                Err(failures) => return Some(Ok(Err(failures.into()))),
            };
        if is_many
            && (files.is_plugin() || !names.iter().all(|name| files.stack_names().contains(name)))
        {
            return None;
        }
        let validated = stacks
            .iter()
            .try_for_each(|name| workspace::select_stack(&files, &[], Some(name)).map(drop));
        Some(validated.and_then(|()| work(project_path, &files, &names)))
    };
    let (results, mut by_project) =
        (parallel::map(&project_paths, PROJECT_WEIGHT, run), Vec::new());
    if !names.is_empty() && results.iter().all(Option::is_none) {
        bail!("no project has a stack file for `{}`", shorten(&names.join("` and `")));
    }
    for (project_path, result) in project_paths.iter().zip(results) {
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
