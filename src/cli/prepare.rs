//! `pyamlfix` with no command: gets a project ready for `pulumi up`.

use super::args::Selection;
use super::terminal::{Status, Stream, command_for, for_reader, paths};
use super::{fix, render};
use crate::config::Scope;
use crate::diagnostic::Safety;
use crate::engine::FixOptions;
use crate::lint::BindingPolicy;
use crate::render::Destination;
use crate::report::{self, Changes};
use crate::workspace::Workspace;
use crate::{engine, workspace};
use anyhow::Result;

pub(super) fn run(target: &Selection, workspace: &Workspace) -> Result<Status> {
    let anchor = workspace::locate(target.path.as_deref())?;
    let Some(loaded) = workspace.load_for_stack(&anchor, target.stack.as_deref()).included() else {
        let note =
            format!("{} is excluded or empty, so nothing was done.\n", paths().show(&anchor.0));
        return Stream::Err.remark(note).map(|()| Status::Clean);
    };
    let options = FixOptions {
        binding_policy: BindingPolicy::ForDeployment,
        ..FixOptions::new(Safety::Safe)
    };
    let (original, fixed) = match fix::plan(loaded, options) {
        Ok(plan) => plan,
        Err(failures) => return Stream::Err.findings(&failures),
    };
    // Unless a file is rendered for one stack, `pulumi up` may go to any.
    let flag = target.stack.as_deref();
    let chooses = flag.is_some() || original.is_rendered();
    let stack = if chooses { workspace::select_stack(&original, &[], flag)? } else { None };
    let changed = fix::save(&anchor, &original, &fixed)?;
    let changes = Changes::of(&fixed, &changed, anchor.folder());
    let mut files = fixed.files;
    // Whether the old output is stale does not matter, since it is about to be replaced.
    files.generated = None;
    let mut outcome = engine::pre_deploy_check(&files, stack.as_deref());
    if files.is_rendered() && !outcome.has_errors() {
        let scope = stack.map_or(Scope::Defaults, Scope::Stack);
        let rendered = engine::render(&files, &scope, Destination::File);
        match rendered.output {
            Some(program) => {
                render::save(&files, &anchor.folder().join("Pulumi.yaml"), &program, &scope, false)?
            }
            None => outcome = rendered.outcome,
        }
    }
    let outcome = for_reader(outcome);
    let status = Stream::Out.findings(&outcome)?;
    Stream::Out.remark(
        report::after_fixes(&changes, &paths())
            + &report::summary(&outcome, 1, &command_for("fix", &target.path), &paths()),
    )?;
    Ok(status)
}
