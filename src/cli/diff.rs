//! `pyamlfix diff`: lists the inputs that differ between two stacks.

use super::args::DiffArgs;
use super::projects;
use super::terminal::{Status, Stream, cwd_paths};
use crate::engine::{self, Outcome};
use crate::report;
use crate::workspace::{Workspace, short_stack_name};
use anyhow::Result;

pub(super) fn run(args: &DiffArgs, workspace: &Workspace) -> Result<Status> {
    let stacks = [args.first.as_str(), args.second.as_str()];
    let results = projects::for_each(args.path.as_deref(), &stacks, workspace, |_, files, _| {
        Ok(engine::diff_stacks(files, stacks.map(short_stack_name)).map_err(Outcome::from))
    })?;
    let paths = cwd_paths();
    Stream::Out.write(if args.format.is_json() {
        results.format_json(|diff| report::stack_diff_json(diff, &paths))
    } else {
        results.format_text(|diff| report::stack_diff_text(diff, &paths))
    })?;
    let differs = results.by_project.iter().any(|(_, diff)| !diff.differences.is_empty());
    Ok(results.status.max(Status::failing_if(differs)))
}
