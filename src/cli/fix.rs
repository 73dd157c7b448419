//! `pyamlfix fix`

use super::args::Fix;
use super::terminal::{Status, Stream, paths};
use crate::config::Files;
use crate::diagnostic::Safety;
use crate::engine::{self, FixOptions, Fixed, Outcome};
use crate::lint::Precaution;
use crate::report;
use crate::text::{Source, count};
use crate::workspace::{self, Anchor, Buffers, MAX_FILE, Update};
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub(super) fn run(args: &Fix) -> Result<Status> {
    let allow = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let mut options = FixOptions::new(allow);
    if args.bind_all {
        options.precaution = Some(Precaution::All);
    }
    let dashes = args.paths.iter().filter(|path| *path == Path::new("-")).count();
    match &args.stdin_filename {
        Some(path) if dashes == args.paths.len() => return filter(path, options),
        Some(_) => bail!("`--stdin-filename` takes `-` and no other path"),
        None if dashes > 0 => bail!("`fix -` needs `--stdin-filename FILE`, to find the project"),
        None => {}
    }
    let anchors = workspace::discover(&args.paths)?;
    let (mut outcome, mut applied, mut remedies) = (Outcome::default(), 0, BTreeSet::new());
    for anchor in &anchors {
        outcome.absorb(match plan(anchor, None, options) {
            Ok((files, fixed)) => {
                if args.diff { show(&files, &fixed) } else { save(anchor, &files, &fixed) }?;
                applied += fixed.applied.len();
                remedies.extend(fixed.remedies);
                fixed.outcome
            }
            Err(failures) => failures,
        });
    }
    let stream = if args.diff { Stream::Err } else { Stream::Out };
    let status = stream.findings(&outcome)?;
    let done = if args.diff && applied > 0 {
        format!("Would apply {}.\n", count(applied, "fix"))
    } else {
        report::after_fixes(applied, &remedies)
    };
    stream.write(done + &report::summary(&outcome, anchors.len()))?;
    Ok(if args.diff && status != Status::CouldNotRun {
        Status::failing_if(applied > 0)
    } else {
        status
    })
}

/// A fix must hold for every stack, so every file must load.
pub(super) fn plan(
    anchor: &Anchor,
    stack: Option<&str>,
    options: FixOptions<'_>,
) -> Result<(Files, Fixed), Outcome> {
    let files = workspace::load_for_stack(anchor, stack).whole()?;
    let fixed = engine::fix(&files, options)?;
    Ok((files, fixed))
}

pub(super) fn save(anchor: &Anchor, files: &Files, fixed: &Fixed) -> Result<()> {
    let changed = fixed.changed(files);
    let updates: Vec<_> = changed
        .map(|(old, new)| Update {
            path: &old.source.path,
            old: Some(&old.source),
            new: Some(&new.source),
        })
        .collect();
    if updates.is_empty() {
        return Ok(());
    }
    workspace::write(anchor.folder(), &updates)?;
    Stream::Out.write(report::applied(&fixed.applied, &paths()) + "\n")
}

pub(super) fn show(files: &Files, fixed: &Fixed) -> Result<()> {
    let paths = paths();
    for difference in fixed.differences(files) {
        Stream::Out.write(report::diff(&difference, &paths))?;
    }
    Stream::Err.write(report::applied(&fixed.applied, &paths))
}

/// Editors discard the output of a formatter that fails, so what cannot be fixed passes through.
fn filter(path: &Path, options: FixOptions<'_>) -> Result<Status> {
    let (mut input, mut bytes) = (std::io::stdin().lock(), Vec::new());
    input.by_ref().take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    let buffer = (bytes.len() as u64 <= MAX_FILE).then(|| Source::decode(path, &bytes)).flatten();
    match buffer.and_then(|buffer| fix_buffer(buffer, options)) {
        Some(fixed) => Stream::Out.write_source(&fixed)?,
        None => {
            Stream::Out.write(bytes)?;
            _ = std::io::copy(&mut input, &mut std::io::stdout());
        }
    }
    Ok(Status::Clean)
}

fn fix_buffer(mut buffer: Source, options: FixOptions<'_>) -> Option<Arc<Source>> {
    let (path, anchor) = Anchor::of_buffer(&buffer.path, |_| false)?;
    buffer.path.clone_from(&path);
    let buffers = Buffers::from_iter([(path.clone(), Arc::new(buffer))]);
    let files = workspace::load(&anchor, &buffers).whole().ok()?;
    engine::fix_one(&files, &path, options)
}
