//! `pyamlfix diff`: lists the inputs that differ between two stacks.

use super::args::{ChangeFormat, DiffArgs};
use super::projects;
use super::terminal::{Status, Stream, cwd_paths};
use crate::engine::{self, Outcome};
use crate::report::{self, Markup};
use crate::workspace::{Workspace, short_stack_name};
use anyhow::Result;

pub(super) fn run(args: &DiffArgs, workspace: &Workspace) -> Result<Status> {
    let stacks = [args.first.as_str(), args.second.as_str()];
    let results = projects::for_each(args.path.as_deref(), &stacks, workspace, |_, files, _| {
        Ok(engine::diff_stacks(files, stacks.map(short_stack_name)).map_err(Outcome::from))
    })?;
    let paths = cwd_paths();
    Stream::Out.write(match args.output_format {
        ChangeFormat::Text => {
            results.format_text(|diff| report::stack_diff_text(diff, &paths, Markup::Plain))
        }
        ChangeFormat::Markdown => {
            let sections = results.by_project.iter().map(|(folder, diff)| {
                let heading =
                    results.is_many.then(|| report::project_heading(folder, Markup::Markdown));
                heading.unwrap_or_default()
                    + &report::stack_diff_text(diff, &paths, Markup::Markdown)
            });
            Vec::from_iter(sections).join("\n")
        }
        ChangeFormat::Json => results.format_json(|diff| report::stack_diff_json(diff, &paths)),
    })?;
    let differs = results.by_project.iter().any(|(_, diff)| !diff.differences.is_empty());
    Ok(results.status.max(Status::failing_if(differs)))
}
