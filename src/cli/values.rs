//! `pyamlfix values`: prints the value that each input receives on each stack.

use super::args::{ValuesArgs, ValuesFormat};
use super::projects;
use super::terminal::{Status, Stream, cwd_paths};
use crate::engine::{self, Outcome};
use crate::report;
use crate::workspace::Workspace;
use anyhow::Result;

pub(super) fn run(args: &ValuesArgs, workspace: &Workspace) -> Result<Status> {
    let stack = Vec::from_iter(args.stack.as_deref());
    let results =
        projects::for_each(args.path.as_deref(), &stack, workspace, |_, files, stack| {
            Ok(engine::values(files, stack.first().copied(), args.pulumi).map_err(Outcome::from))
        })?;
    let paths = cwd_paths();
    Stream::Out.write(match (args.output_format, &results.by_project[..]) {
        (ValuesFormat::Json, _) => {
            results.format_json(|stacks| report::values_json(stacks, &paths))
        }
        (ValuesFormat::Yaml, projects) if results.is_many => {
            report::projects_values_yaml(projects, &paths)
        }
        (ValuesFormat::Yaml, _) => {
            results.format_text(|stacks| report::values_yaml(stacks, &paths))
        }
    })?;
    Ok(results.status)
}
