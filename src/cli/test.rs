//! `pyamlfix test`: compares each stack's delivered values with its snapshot.

use super::args::{ChangeFormat, TestArgs};
use super::projects::StackFilter;
use super::terminal::{Status, Stream, command_with_paths, cwd_paths, report_error};
use crate::engine::{self, Outcome, Snapshot};
use crate::report::{Markup, TestReport, TestedProject};
use crate::text::{shell_quote, shorten};
use crate::workspace::{self, LoadedProject, ProjectPath, Update, Workspace};
use anyhow::{Context, Result, bail};
use foldhash::HashSet;
use std::path::Path;

pub(super) fn run(args: &TestArgs, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let (mut failures, mut status) = (Outcome::from(found.failures), Status::Clean);
    let filter = StackFilter::new(args.stack.as_deref()).without_excluded_stacks();
    let tested = filter.map(&found.project_paths, &workspace.batch(), |path, loaded, stack| {
        test_project(path, loaded, stack, args.update)
    })?;
    let mut projects = Vec::new();
    for (_, result) in tested.results {
        match result {
            Ok(Ok(project)) => projects.push(project),
            Ok(Err(outcome)) => failures.merge(outcome),
            Err(error) => status = report_error(&error),
        }
    }
    let failures = failures.merged_by_cause();
    status = status.max(Status::from_outcome(&failures));
    let stack_flag = args.stack.as_deref().map(|name| format!(" -s {}", shell_quote(name)));
    let update = format!("test --update{}", stack_flag.unwrap_or_default());
    let report = TestReport {
        projects,
        is_many: found.project_paths.iter().filter(|path| !path.is_plugin()).count() > 1,
        is_update: args.update,
        has_errors: status != Status::Clean,
        update_command: command_with_paths(&update, &args.paths),
    };
    if args.output_format == ChangeFormat::Text {
        print_text(&report, &failures, &tested.skipped_note)?;
    } else {
        Stream::Err.print_findings(&failures)?;
        Stream::Err.write_unless_quiet(tested.skipped_note)?;
        let is_json = args.output_format == ChangeFormat::Json;
        Stream::Out.write(if is_json { report.json() } else { report.markdown() })?;
    }
    let could_not_update = args.update && report.has_refused_file();
    let own =
        if could_not_update { Status::CouldNotRun } else { Status::failing_if(report.fails()) };
    Ok(status.max(own))
}

fn print_text(report: &TestReport, failures: &Outcome, skipped_note: &str) -> Result<()> {
    if report.is_update && !report.has_refused_file() {
        Stream::Out.write_unless_quiet(report.changes(Markup::Plain))
    } else {
        Stream::Out.write(report.changes(Markup::Plain))
    }?;
    Stream::Out.print_findings(failures)?;
    Stream::Out.write_unless_quiet(skipped_note)?;
    Stream::Out.write(report.format_notes(Markup::Plain))?;
    Stream::Out.write_unless_quiet(report.summary(Markup::Plain))
}

/// Compares one project with its snapshots. With `--update`, also rewrites the outdated ones.
/// It may fail with an error (outer) or with findings (inner).
fn test_project(
    project_path: &ProjectPath,
    loaded: LoadedProject,
    stack: Option<&str>,
    update: bool,
) -> Result<Result<TestedProject, Outcome>> {
    let mut files = match loaded.into_complete_files() {
        Ok(files) => files,
        Err(failures) => return Ok(Err(failures.into())),
    };
    // Snapshots must not depend on the stack that is selected on this machine.
    files.remote_stack = None;
    if let Some(name) = stack.filter(|name| !files.stack_names().contains(name)) {
        bail!("no project has a stack file for `{}`, so it has no snapshot", shorten(name));
    }
    let existing = project_path.read_snapshots()?;
    // Other checkouts lack a stack file that git ignores, so it gets a snapshot only on request.
    // If git ignores the whole project, as in a scratch folder, all its stacks are treated alike.
    let is_personal = |path: &Path| {
        workspace::is_ignored_by_git(path) && !workspace::is_ignored_by_git(&project_path.0)
    };
    let has_snapshot: HashSet<_> =
        existing.iter().filter_map(|it| it.path.file_stem()?.to_str()).collect();
    files.stacks.retain(|file| {
        let name = file.stack_name();
        name == stack
            || name.is_some_and(|name| has_snapshot.contains(name))
            || !is_personal(&file.source.path)
    });
    let snapshots = match engine::compare_snapshots(
        &files,
        stack,
        &project_path.snapshot_folder(),
        &existing,
    ) {
        Ok(snapshots) => snapshots,
        Err(failure) => return Ok(Err(failure.into())),
    };
    let outdated = Vec::from_iter(snapshots.iter().filter(|it| it.state.is_rewritten_by_update()));
    if update && !outdated.is_empty() {
        write_snapshots(project_path, &outdated)?;
    }
    Ok(Ok(TestedProject::new(project_path.folder(), snapshots, &cwd_paths())))
}

fn write_snapshots(project_path: &ProjectPath, snapshots: &[&Snapshot<'_>]) -> Result<()> {
    let folder = project_path.snapshot_folder();
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot write {}", folder.display()))?;
    let updates = snapshots.iter().map(|snapshot| Update {
        path: &snapshot.path,
        old: snapshot.old,
        new: snapshot.new.as_ref(),
    });
    workspace::write(project_path.folder(), &updates.collect::<Vec<_>>())
}
