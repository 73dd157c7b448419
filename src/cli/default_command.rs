//! `pyamlfix` with no command: gets a project ready for `pulumi up`. It applies the safe fixes,
//! runs the pre-deploy check, and renders `Pulumi-src.yaml` if there is one.

use super::args::TargetArgs;
use super::fix::{self, Plan};
use super::projects::StackFilter;
use super::render::Output;
use super::terminal::{
    Status, Stream, command_with_paths, cwd_paths, prepare_for_display, report_error,
};
use crate::config::Files;
use crate::engine::{self, Outcome, Prepared};
use crate::report::{self, FixTotals};
use crate::workspace::{self, Discovered, ProjectPath, Target, Workspace};
use anyhow::{Context, Result};

pub(super) fn run(target: &TargetArgs, workspace: &Workspace) -> Result<Status> {
    match workspace::resolve_target(target.path.as_deref())? {
        Target::One(project_path) => run_one(&project_path, target, workspace),
        Target::Many(found) => run_many(found, target, workspace),
    }
}

fn run_one(
    project_path: &ProjectPath,
    target: &TargetArgs,
    workspace: &Workspace,
) -> Result<Status> {
    let stack_flag = target.stack.as_deref();
    let Some(loaded) = workspace.load_for_stack(project_path, stack_flag).unless_skipped() else {
        let note = format!(
            "{} is excluded or empty, so nothing was done.\n",
            cwd_paths().display(&project_path.0)
        );
        return Stream::Err.write_unless_quiet(note).map(|()| Status::Clean);
    };
    let original = match loaded.into_complete_files() {
        Ok(files) => files,
        Err(failures) => return Stream::Err.print_findings(&failures.into()),
    };
    let (fixed, output) = match plan(&original, stack_flag)? {
        Ok(planned) => planned,
        Err(failure) => return Stream::Err.print_findings(&failure.into()),
    };
    let changed = fix::write_fixes(project_path, &original, &fixed)?;
    let changes = FixTotals::for_project(&fixed, &changed, project_path.folder());
    output.map_or(Ok(()), |output| output.write())?;
    print_report(fixed.outcome, &changes, 1, "", target)
}

fn run_many(found: Discovered, target: &TargetArgs, workspace: &Workspace) -> Result<Status> {
    let (batch, stack_flag) = (workspace.batch(), target.stack.as_deref());
    // Choose first, so that nothing is written if no project has the stack.
    let chosen = StackFilter::new(stack_flag).map(&found.project_paths, &batch, |_, _, _| ())?;
    let project_paths = chosen.results.iter().map(|(project_path, ())| *project_path);
    let run = fix::fix_projects(project_paths, stack_flag, false, &batch, |files| {
        plan(files, stack_flag).with_context(|| cwd_paths().display(&files.project.source.path))
    });
    let (projects, mut status) = (run.passes.len(), run.status);
    let mut outcome = Outcome::from(found.failures);
    for pass in run.passes {
        outcome.merge(pass.outcome);
        if let Some(Err(error)) = pass.planned.flatten().map(|output| output.write()) {
            status = report_error(&error);
        }
    }
    Ok(status.max(print_report(outcome, &run.changes, projects, &chosen.skipped_note, target)?))
}

/// Selects the stack and prepares one project, without writing anything.
fn plan(files: &Files, stack_flag: Option<&str>) -> Plan<Option<Output>> {
    // Only rendering needs a single stack. Otherwise `pulumi up` may deploy any stack, so all are
    // checked unless `--stack` names one.
    let needs_stack = !files.is_plugin() && (stack_flag.is_some() || files.is_rendered());
    let stack = if needs_stack { workspace::select_stack(files, &[], stack_flag)? } else { None };
    Ok(engine::prepare(files, stack.as_deref()).map(|Prepared { fixed, rendered }| {
        let files = || Files { generated: None, ..fixed.files.clone() };
        let output = rendered.map(|(program, scope)| Output { files: files(), program, scope });
        (fixed, output)
    }))
}

fn print_report(
    outcome: Outcome,
    changes: &FixTotals,
    projects: usize,
    skipped_note: &str,
    target: &TargetArgs,
) -> Result<Status> {
    let (outcome, paths) = (prepare_for_display(outcome), cwd_paths());
    let status = Stream::Out.print_findings(&outcome)?;
    let fix = command_with_paths("fix", &target.path);
    Stream::Out.write_unless_quiet(
        report::fix_summary(changes, &paths)
            + skipped_note
            + &report::summary(&outcome, projects, &fix, &paths),
    )?;
    Ok(status)
}
