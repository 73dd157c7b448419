//! `pyamlfix check`: reports the findings of every project under the given paths.

use super::args::{CheckArgs, FindingFormat};
use super::projects::PROJECT_WEIGHT;
use super::terminal::{
    Status, Stream, command_with_paths, cwd_paths, prepare_for_display, repository_paths,
};
use crate::engine::{self, Outcome};
use crate::text::shorten;
use crate::workspace::{self, LoadedProject, ProjectPath, Workspace};
use crate::{parallel, report};
use anyhow::{Result, bail};

pub(super) fn run(args: &CheckArgs, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let stack = args.stack.as_deref().map(workspace::short_stack_name);
    let batch = workspace.batch();
    let load =
        |project_path: &ProjectPath| batch.load_for_stack(project_path, stack).unless_skipped();
    let checked = parallel::map(&found.project_paths, PROJECT_WEIGHT, |project_path| {
        Some(check_project(load(project_path)?, stack))
    });
    let included = checked.iter().flatten().count();
    let outcomes: Vec<Outcome> = checked.into_iter().flatten().flatten().collect();
    let project_count = outcomes.len();
    if let Some(stack) = stack
        && project_count == 0
        && included > 0
    {
        bail!("no project has a stack file for `{}`", shorten(stack));
    }
    let mut outcome = Outcome::from(found.failures);
    outcomes.into_iter().for_each(|other| outcome.merge(other));
    let mut outcome = prepare_for_display(outcome);
    if !matches!(args.output_format, Some(FindingFormat::Json | FindingFormat::Sarif)) {
        outcome.findings.sort_by_key(|finding| !finding.is_error());
    }
    print_report(&outcome, args, project_count)?;
    let fails_strictly = outcome.fails_strictly || args.strict && !outcome.findings.is_empty();
    Ok(Status::from_outcome(&outcome).max(Status::failing_if(fails_strictly)))
}

/// Prints the findings in the chosen format, and then a summary unless that is JSON or SARIF.
fn print_report(outcome: &Outcome, args: &CheckArgs, project_count: usize) -> Result<()> {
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
    Stream::Out.write_unless_quiet(report::summary(outcome, project_count, &fix, &cwd_paths()))
}

/// Checks one project. Returns `None` if the project has stacks but `stack` is not one of them.
fn check_project(loaded: LoadedProject, stack: Option<&str>) -> Option<Outcome> {
    let files = match loaded.into_complete_files() {
        Ok(files) => files,
        Err(failures) => return Some(failures.into()),
    };
    let accepts_any_stack = files.stacks.is_empty() || files.remote_stack.is_some();
    let has_stack =
        accepts_any_stack || stack.is_none_or(|name| files.stack_names().contains(&name));
    has_stack.then(|| engine::check(&files, stack))
}
