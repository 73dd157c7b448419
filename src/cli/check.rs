//! `pyamlfix check`

use super::args::{Check, FindingFormat};
use super::terminal::{Status, Stream, paths, repository_paths};
use crate::engine::{self, Outcome};
use crate::parallel;
use crate::report;
use crate::text::shorten;
use crate::workspace::{self, Anchor};
use anyhow::{Result, bail};

/// Reading a small project is about as much work as tracing this many references.
const PROJECT_WEIGHT: usize = 120;

pub(super) fn run(args: &Check) -> Result<Status> {
    let anchors = workspace::discover(&args.paths)?;
    let stack = args.stack.as_deref().map(workspace::bare_name);
    let outcomes: Vec<Outcome> =
        parallel::map(&anchors, PROJECT_WEIGHT, |anchor| check(anchor, stack))
            .into_iter()
            .flatten()
            .collect();
    let projects = outcomes.len();
    if let (Some(stack), 0) = (stack, projects) {
        bail!("no project has a stack file for `{}`", shorten(stack));
    }
    let mut outcome = Outcome::default();
    outcomes.into_iter().for_each(|it| outcome.absorb(it));
    let summary = || report::summary(&outcome, projects);
    Stream::Out.write(match args.output_format {
        FindingFormat::Full => Stream::Out.findings(&outcome).map(|_| summary())?,
        FindingFormat::Concise => report::concise(&outcome.findings, &paths()) + &summary(),
        FindingFormat::Github => {
            report::github(&outcome.findings, &repository_paths()) + &summary()
        }
        FindingFormat::Json => report::json(&outcome, &paths()),
        FindingFormat::Sarif => report::sarif(&outcome, &repository_paths()),
    })?;
    Ok(Status::of(&outcome).max(Status::failing_if(args.strict && !outcome.findings.is_empty())))
}

/// `None` for a project that has stacks, but not the one asked for.
fn check(anchor: &Anchor, stack: Option<&str>) -> Option<Outcome> {
    match workspace::load_for_stack(anchor, stack).whole() {
        Ok(files)
            if stack.is_some_and(|it| {
                !files.stacks.is_empty()
                    && files.remote_stack.is_none()
                    && !files.stack_names().contains(&it)
            }) =>
        {
            None
        }
        Ok(files) => Some(engine::check(&files, stack)),
        Err(failures) => Some(failures.into()),
    }
}
