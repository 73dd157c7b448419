//! `pyamlfix check`: reports the findings of every project under the given paths.

use super::args::{CheckArgs, FindingFormat};
use super::projects::StackFilter;
use super::terminal::{
    Status, Stream, command_with_paths, cwd_paths, prepare_for_display, repository_paths,
};
use crate::engine::{self, Outcome};
use crate::report;
use crate::workspace::{self, Workspace};
use anyhow::Result;

pub(super) fn run(args: &CheckArgs, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let filter = StackFilter::new(args.stack.as_deref()).without_excluded_stacks();
    let checked = filter.map(&found.project_paths, &workspace.batch(), |_, loaded, stack| {
        loaded
            .into_complete_files()
            .map_or_else(Outcome::from, |files| engine::check(&files, stack))
    })?;
    let project_count = checked.results.len();
    let mut outcome = Outcome::from(found.failures);
    checked.results.into_iter().for_each(|(_, other)| outcome.merge(other));
    let mut outcome = prepare_for_display(outcome);
    if !matches!(args.output_format, Some(FindingFormat::Json | FindingFormat::Sarif)) {
        outcome.findings.sort_by_key(|finding| !finding.is_error());
    }
    print_report(&outcome, args, project_count, checked.skipped_note)?;
    let fails_strictly = outcome.fails_strictly || args.strict && !outcome.findings.is_empty();
    Ok(Status::from_outcome(&outcome).max(Status::failing_if(fails_strictly)))
}

/// Prints the findings in the chosen format, and then a summary unless that is JSON or SARIF.
fn print_report(
    outcome: &Outcome,
    args: &CheckArgs,
    project_count: usize,
    skipped_note: String,
) -> Result<()> {
    match args.output_format {
        None => {
            let (first, others) =
                outcome.findings.split_at(outcome.findings.len().min(report::MAX_FULL_FINDINGS));
            Stream::Out.print_findings(&first.to_vec().into())?;
            Stream::Out.write(report::concise(others, &cwd_paths()))
        }
        Some(FindingFormat::Full) => Stream::Out.print_findings(outcome).map(drop),
        Some(FindingFormat::Concise) => {
            Stream::Out.write(report::concise(&outcome.findings, &cwd_paths()))
        }
        Some(FindingFormat::Github) => {
            Stream::Out.write(report::github(&outcome.findings, &repository_paths()))
        }
        Some(FindingFormat::Json) => return Stream::Out.write(report::json(outcome, &cwd_paths())),
        Some(FindingFormat::Sarif) => {
            return Stream::Out.write(report::sarif(outcome, &repository_paths()));
        }
    }?;
    let fix = command_with_paths(if args.bind_all { "fix --bind-all" } else { "fix" }, &args.paths);
    Stream::Out.write_unless_quiet(
        skipped_note + &report::summary(outcome, project_count, &fix, &cwd_paths()),
    )
}
