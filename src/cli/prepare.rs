//! `pyamlfix` with no command: gets a project ready for `pulumi up`.

use super::args::Target;
use super::terminal::{Status, Stream};
use super::{fix, render};
use crate::config::Scope;
use crate::diagnostic::Safety;
use crate::engine;
use crate::engine::FixOptions;
use crate::render::Destination;
use crate::report;
use crate::workspace;
use anyhow::Result;

pub(super) fn run(target: &Target) -> Result<Status> {
    let anchor = workspace::locate(target.path.as_deref())?;
    let (original, fixed) =
        match fix::plan(&anchor, target.stack.as_deref(), FixOptions::new(Safety::Safe)) {
            Ok(plan) => plan,
            Err(failures) => return Stream::Err.findings(&failures),
        };
    // Unless a file is rendered for one stack, `pulumi up` may go to any.
    let flag = target.stack.as_deref();
    let chooses = flag.is_some() || original.is_rendered();
    let stack = if chooses { workspace::select_stack(&original, &[], flag)? } else { None };
    fix::save(&anchor, &original, &fixed)?;
    let mut files = fixed.files;
    // Whether the old output is stale does not matter, since it is about to be replaced.
    files.generated = None;
    // The last round of fixes has checked every stack already.
    let mut outcome = if chooses { engine::check(&files, stack.as_deref()) } else { fixed.outcome };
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
    let status = Stream::Out.findings(&outcome)?;
    Stream::Out.write(
        report::after_fixes(fixed.applied.len(), &fixed.remedies) + &report::summary(&outcome, 1),
    )?;
    Ok(status)
}
