//! `pyamlfix check`

use super::args::{CheckArgs, FindingFormat};
use super::projects::PROJECT_WEIGHT;
use super::terminal::{Status, Stream, command_for, for_reader, paths, repository_paths};
use crate::engine::{self, Outcome};
use crate::text::shorten;
use crate::workspace::{self, Anchor, Loaded, Workspace};
use crate::{parallel, report};
use anyhow::{Result, bail};

pub(super) fn run(args: &CheckArgs, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let stack = args.stack.as_deref().map(workspace::bare_name);
    let batch = workspace.batch();
    let loaded = |anchor: &Anchor| batch.load_for_stack(anchor, stack).included();
    let checked =
        parallel::map(&found.anchors, PROJECT_WEIGHT, |anchor| Some(check(loaded(anchor)?, stack)));
    let included = checked.iter().flatten().count();
    let outcomes: Vec<Outcome> = checked.into_iter().flatten().flatten().collect();
    let projects = outcomes.len();
    if let Some(stack) = stack
        && projects == 0
        && included > 0
    {
        bail!("no project has a stack file for `{}`", shorten(stack));
    }
    let mut outcome = Outcome::from(found.failures);
    outcomes.into_iter().for_each(|other| outcome.absorb(other));
    let mut outcome = for_reader(outcome);
    if !matches!(args.output_format, Some(FindingFormat::Json | FindingFormat::Sarif)) {
        outcome.findings.sort_by_key(|finding| !finding.is_error());
    }
    print(&outcome, args, projects)?;
    let fails_strictly = outcome.fails_strictly || args.strict && !outcome.findings.is_empty();
    Ok(Status::of(&outcome).max(Status::failing_if(fails_strictly)))
}

fn print(outcome: &Outcome, args: &CheckArgs, projects: usize) -> Result<()> {
    match args.output_format {
        None => {
            let (first, others) =
                outcome.findings.split_at(outcome.findings.len().min(report::MOST_IN_FULL));
            Stream::Out.findings(&first.to_vec().into())?;
            Stream::Out.write(report::concise(others, &paths()))
        }
        Some(FindingFormat::Full) => Stream::Out.findings(outcome).map(drop),
        Some(FindingFormat::Concise) => {
            Stream::Out.write(report::concise(&outcome.findings, &paths()))
        }
        Some(FindingFormat::Github) => {
            Stream::Out.write(report::github(&outcome.findings, &repository_paths()))
        }
        Some(FindingFormat::Json) => return Stream::Out.write(report::json(outcome, &paths())),
        Some(FindingFormat::Sarif) => {
            return Stream::Out.write(report::sarif(outcome, &repository_paths()));
        }
    }?;
    let fix = command_for(if args.bind_all { "fix --bind-all" } else { "fix" }, &args.paths);
    Stream::Out.remark(report::summary(outcome, projects, &fix, &paths()))
}

/// `None` for a project that has stacks, but not the one asked for.
fn check(loaded: Loaded, stack: Option<&str>) -> Option<Outcome> {
    let files = match loaded.whole() {
        Ok(files) => files,
        Err(failures) => return Some(failures.into()),
    };
    let has_any_stack = files.stacks.is_empty() || files.remote_stack.is_some();
    let has_stack = has_any_stack || stack.is_none_or(|text| files.stack_names().contains(&text));
    has_stack.then(|| engine::check(&files, stack))
}
