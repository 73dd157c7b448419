//! `pyamlfix check`

use super::args::{Check, FindingFormat};
use super::terminal::{Status, Stream, paths};
use crate::engine::{self, Outcome};
use crate::report;
use crate::text::shorten;
use crate::workspace::{self, Anchor, Buffers};
use anyhow::{Result, bail};

pub(super) fn run(args: &Check) -> Result<Status> {
    let anchors = workspace::discover(&args.paths)?;
    let stack = args.stack.as_deref().map(workspace::bare_name);
    let outcomes: Vec<Outcome> =
        in_parallel(&anchors, |anchor| check(anchor, stack)).into_iter().flatten().collect();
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
        FindingFormat::Github => report::github(&outcome.findings, &paths()) + &summary(),
        FindingFormat::Json => report::json(&outcome, &paths()),
        FindingFormat::Sarif => report::sarif(&outcome, &paths()),
    })?;
    Ok(Status::of(&outcome).max(Status::failing_if(args.strict && !outcome.findings.is_empty())))
}

/// `None` for a project that has stacks, but not the one asked for.
fn check(anchor: &Anchor, stack: Option<&str>) -> Option<Outcome> {
    match workspace::load(anchor, &Buffers::default()).whole() {
        Ok(files)
            if stack.is_some_and(|it| {
                !files.stacks.is_empty() && !files.stack_names().contains(&it)
            }) =>
        {
            None
        }
        Ok(files) => Some(engine::check(&files, stack)),
        Err(failures) => Some(failures.into()),
    }
}

/// Results keep the order of the projects.
fn in_parallel<T: Send>(anchors: &[Anchor], work: impl Fn(&Anchor) -> T + Sync) -> Vec<T> {
    const WORTH_A_THREAD: usize = 16;
    let run = |share: &[Anchor]| share.iter().map(&work).collect::<Vec<T>>();
    if anchors.len() <= WORTH_A_THREAD {
        return run(anchors);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| {
        let shares = anchors.chunks(anchors.len().div_ceil(threads).max(WORTH_A_THREAD));
        let started: Vec<_> = shares
            .map(|share| {
                (share, std::thread::Builder::new().spawn_scoped(scope, move || run(share)))
            })
            .collect();
        let finish = |(share, thread): (_, std::io::Result<std::thread::ScopedJoinHandle<_>>)| {
            thread.ok().and_then(|it| it.join().ok()).unwrap_or_else(|| run(share))
        };
        started.into_iter().flat_map(finish).collect()
    })
}
