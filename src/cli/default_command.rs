//! `pyamlfix` with no command: gets a project ready for `pulumi up`. It applies the safe fixes,
//! runs the pre-deploy check, and renders `Pulumi-src.yaml` if there is one.

use super::args::TargetArgs;
use super::terminal::{Status, Stream, command_with_paths, cwd_paths, prepare_for_display};
use super::{fix, render};
use crate::config::Scope;
use crate::diagnostic::Safety;
use crate::engine::FixOptions;
use crate::lint::BindingPolicy;
use crate::render::Destination;
use crate::report::{self, FixTotals};
use crate::workspace::Workspace;
use crate::{engine, workspace};
use anyhow::Result;

pub(super) fn run(target: &TargetArgs, workspace: &Workspace) -> Result<Status> {
    let project_path = workspace::locate(target.path.as_deref())?;
    let Some(loaded) =
        workspace.load_for_stack(&project_path, target.stack.as_deref()).unless_skipped()
    else {
        let note = format!(
            "{} is excluded or empty, so nothing was done.\n",
            cwd_paths().display(&project_path.0)
        );
        return Stream::Err.write_unless_quiet(note).map(|()| Status::Clean);
    };
    let options = FixOptions {
        binding_policy: BindingPolicy::ForDeployment,
        ..FixOptions::new(Safety::Safe)
    };
    let (original, fixed) = match fix::compute_fixes(loaded, options) {
        Ok(plan) => plan,
        Err(failures) => return Stream::Err.print_findings(&failures),
    };
    // Only rendering needs a single stack. Otherwise `pulumi up` may deploy any stack, so all are
    // checked unless `--stack` names one.
    let stack_flag = target.stack.as_deref();
    let needs_stack = stack_flag.is_some() || original.is_rendered();
    let stack =
        if needs_stack { workspace::select_stack(&original, &[], stack_flag)? } else { None };
    let changed = fix::write_fixes(&project_path, &original, &fixed)?;
    let changes = FixTotals::for_project(&fixed, &changed, project_path.folder());
    let mut files = fixed.files;
    // The generated file is about to be replaced, so do not report it as stale.
    files.generated = None;
    let mut outcome = engine::pre_deploy_check(&files, stack.as_deref());
    if files.is_rendered() && !outcome.has_errors() {
        let scope = stack.map_or(Scope::Defaults, Scope::Stack);
        let rendered = engine::render(&files, &scope, Destination::File);
        match rendered.output {
            Some(program) => render::write_output(
                &files,
                &project_path.folder().join("Pulumi.yaml"),
                &program,
                &scope,
                false,
            )?,
            None => outcome = rendered.outcome,
        }
    }
    let outcome = prepare_for_display(outcome);
    let status = Stream::Out.print_findings(&outcome)?;
    Stream::Out.write_unless_quiet(
        report::fix_summary(&changes, &cwd_paths())
            + &report::summary(&outcome, 1, &command_with_paths("fix", &target.path), &cwd_paths()),
    )?;
    Ok(status)
}
