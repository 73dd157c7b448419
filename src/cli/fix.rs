//! `pyamlfix fix`

use super::args::Fix;
use super::report_error;
use super::terminal::{Status, Stream, command_for, for_reader, paths};
use crate::config::Files;
use crate::diagnostic::Safety;
use crate::engine::{self, FixOptions, Fixed, Outcome};
use crate::report::{self, Changes};
use crate::text::{Source, count};
use crate::workspace::{self, Anchor, Buffers, Loaded, MAX_FILE, Update, Workspace};
use anyhow::{Result, bail};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub(super) fn run(args: &Fix, workspace: &Workspace) -> Result<Status> {
    let allow = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let options = FixOptions::new(allow);
    let dashes = args.paths.iter().filter(|path| *path == Path::new("-")).count();
    match &args.stdin_filename {
        Some(path) if dashes == args.paths.len() => return filter(path, options, workspace),
        Some(_) => bail!("`--stdin-filename` takes `-` and no other path"),
        None if dashes > 0 => bail!("`fix -` needs `--stdin-filename FILE`, to find the project"),
        None => {}
    }
    fix_in_place(args, options, workspace)
}

/// A project that cannot be written does not keep the others from being fixed.
fn fix_in_place(args: &Fix, options: FixOptions<'_>, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let (mut outcome, mut status) = (Outcome::from(found.failures), Status::Clean);
    let (mut projects, mut changes) = (0, Changes::default());
    let batch = workspace.batch();
    for anchor in &found.anchors {
        let Some(loaded) = batch.load_for_stack(anchor, None).included() else { continue };
        projects += 1;
        let (files, fixed) = match plan(loaded, options) {
            Ok(planned) => planned,
            Err(failures) => {
                outcome.absorb(failures);
                continue;
            }
        };
        if let Err(error) =
            if args.diff { show(&files, &fixed) } else { save(anchor, &files, &fixed) }
        {
            status = report_error(&error);
            outcome.absorb(engine::check(&files, None));
            continue;
        }
        changes.add(&fixed, anchor.folder());
        outcome.absorb(fixed.outcome);
    }
    let (outcome, stream) =
        (for_reader(outcome), if args.diff { Stream::Err } else { Stream::Out });
    let status = status.max(stream.findings(&outcome)?);
    let has_diff = args.diff && changes.applied > 0;
    let done = if has_diff {
        format!("Would apply {}.\n", count(changes.applied, "fix"))
    } else {
        report::after_fixes(&changes, &paths())
    };
    let fix = command_for("fix", &args.paths);
    stream.remark(done + &report::summary(&outcome, projects, &fix, &paths()))?;
    Ok(status.max(Status::failing_if(has_diff)))
}

/// A fix must hold for every stack, so every file must load.
pub(super) fn plan(loaded: Loaded, options: FixOptions<'_>) -> Result<(Files, Fixed), Outcome> {
    let files = loaded.whole()?;
    let fixed = engine::fix(&files, options)?;
    Ok((files, fixed))
}

pub(super) fn save(anchor: &Anchor, files: &Files, fixed: &Fixed) -> Result<()> {
    let changed = files.changed_in(&fixed.files);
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
    Stream::Out.remark(report::applied(&fixed.applied, &paths()) + "\n")
}

pub(super) fn show(files: &Files, fixed: &Fixed) -> Result<()> {
    let paths = paths();
    for difference in fixed.differences(files) {
        Stream::Out.write(report::diff(&difference, &paths))?;
    }
    Stream::Err.remark(report::applied(&fixed.applied, &paths))
}

/// Editors discard the output of a formatter that fails, so what cannot be fixed passes through.
fn filter(path: &Path, options: FixOptions<'_>, workspace: &Workspace) -> Result<Status> {
    let (mut input, mut bytes) = (std::io::stdin().lock(), Vec::new());
    input.by_ref().take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    let buffer = (bytes.len() as u64 <= MAX_FILE).then(|| Source::decode(path, &bytes)).flatten();
    match buffer.and_then(|buffer| fix_buffer(buffer, options, workspace)) {
        Some(fixed) => Stream::Out.write_source(&fixed)?,
        None => {
            Stream::Out.write(bytes)?;
            _ = std::io::copy(&mut input, &mut std::io::stdout());
        }
    }
    Ok(Status::Clean)
}

fn fix_buffer(
    mut buffer: Source,
    options: FixOptions<'_>,
    workspace: &Workspace,
) -> Option<Arc<Source>> {
    let (path, anchor) = Anchor::of_buffer(&buffer.path, |_| false)?;
    buffer.path.clone_from(&path);
    let buffers = Buffers::from_iter([(path.clone(), Arc::new(buffer))]);
    let files =
        Workspace { buffers, ..workspace.clone() }.load(&anchor).included()?.whole().ok()?;
    engine::fix_one(&files, &path, options)
}
