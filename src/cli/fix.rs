//! `pyamlfix fix`

use super::args::Fix;
use super::terminal::{Status, Stream, command_for, for_reader, paths, report_error};
use crate::config::{File, Files};
use crate::diagnostic::Safety;
use crate::engine::{self, ChangedValues, FixOptions, Fixed, Outcome};
use crate::report::{self, Changes};
use crate::text::{Source, count};
use crate::workspace::{self, Anchor, Batch, Buffers, Loaded, MAX_FILE, Update, Workspace};
use anyhow::{Result, bail};
use foldhash::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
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

/// How often a project is fixed again because another project's fix has changed a file that they share.
const MAX_TURNS: usize = 4;

/// A project that cannot be written does not keep the others from being fixed.
fn fix_in_place(args: &Fix, options: FixOptions<'_>, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let batch = workspace.batch();
    let mut run = Run {
        batch: &batch,
        options,
        is_dry: args.diff,
        changes: Changes::default(),
        status: Status::Clean,
        last_writes: HashMap::default(),
        turns: 0,
    };

    let mut turn_of =
        |anchor| Some(run.fix_project(anchor, batch.load_for_stack(anchor, None).included()?));
    let mut turns = Vec::from_iter(found.anchors.iter().filter_map(&mut turn_of));
    for _ in 1..MAX_TURNS {
        for turn in &mut turns {
            if run.is_outdated(turn)
                && let Some(loaded) = batch.load_for_stack(turn.anchor, None).included()
            {
                *turn = run.fix_project(turn.anchor, loaded);
            }
        }
    }

    let (projects, mut outcome) = (turns.len(), Outcome::from(found.failures));
    turns.into_iter().for_each(|turn| outcome.absorb(turn.outcome));
    let (outcome, stream) =
        (for_reader(outcome), if args.diff { Stream::Err } else { Stream::Out });
    let status = run.status.max(stream.findings(&outcome)?);
    let has_diff = args.diff && run.changes.applied > 0;
    let done = if has_diff {
        format!("Would apply {}.\n", count(run.changes.applied, "fix"))
    } else {
        report::after_fixes(&run.changes, &paths())
    };
    let fix = command_for("fix", &args.paths);
    stream.remark(done + &report::summary(&outcome, projects, &fix, &paths()))?;
    Ok(status.max(Status::failing_if(has_diff)))
}

/// One run of `fix` over many projects.
struct Run<'o> {
    batch: &'o Batch<'o>,
    options: FixOptions<'o>,
    is_dry: bool,
    changes: Changes,
    status: Status,
    /// For each file that has been written, by its canonical path, the number of the turn that did so last.
    last_writes: HashMap<PathBuf, usize>,
    turns: usize,
}

/// What is left in one project after it has been fixed.
struct Turn<'a> {
    anchor: &'a Anchor,
    number: usize,
    /// The canonical paths of the project's files.
    paths: Vec<PathBuf>,
    outcome: Outcome,
}

impl Run<'_> {
    fn fix_project<'a>(&mut self, anchor: &'a Anchor, loaded: Loaded) -> Turn<'a> {
        self.turns += 1;
        let number = self.turns;
        let turn = |paths, outcome| Turn { anchor, number, paths, outcome };
        let (files, fixed) = match plan(loaded, self.options) {
            Ok(planned) => planned,
            Err(failures) => return turn(Vec::new(), failures),
        };
        let path_of = |file: &File| file.source.real_path().to_owned();
        match if self.is_dry { show(&files, &fixed) } else { save(anchor, &files, &fixed) } {
            Ok(changed) => self.changes.add(&fixed, &changed, anchor.folder()),
            Err(error) => {
                self.status = report_error(&error);
                return turn(Vec::new(), engine::check(&files, None));
            }
        }
        if !self.is_dry && !fixed.applied.is_empty() {
            self.batch.note_written(&fixed.files);
            self.last_writes
                .extend(files.changed_in(&fixed.files).map(|(old, _)| (path_of(old), number)));
        }
        turn(files.iter().map(path_of).collect(), fixed.outcome)
    }

    /// Whether a later turn has written a file of this project.
    fn is_outdated(&self, turn: &Turn<'_>) -> bool {
        turn.paths
            .iter()
            .filter_map(|path| self.last_writes.get(path))
            .any(|written| *written > turn.number)
    }
}

/// A fix must hold for every stack, so every file must load.
pub(super) fn plan(loaded: Loaded, options: FixOptions<'_>) -> Result<(Files, Fixed), Outcome> {
    let files = loaded.whole()?;
    let fixed = engine::fix(&files, options)?;
    Ok((files, fixed))
}

/// Writes the fixed files, and lists the deployed values that change.
pub(super) fn save(anchor: &Anchor, files: &Files, fixed: &Fixed) -> Result<Vec<ChangedValues>> {
    let changed = files.changed_in(&fixed.files);
    let updates: Vec<_> = changed
        .map(|(old, new)| Update {
            path: &old.source.path,
            old: Some(&old.source),
            new: Some(&new.source),
        })
        .collect();
    if updates.is_empty() {
        return Ok(Vec::new());
    }
    let changed = fixed.changed_values(files);
    workspace::write(anchor.folder(), &updates)?;
    Stream::Out.remark(report::applied(&fixed.applied, &changed, &paths()) + "\n")?;
    Ok(changed)
}

/// Prints what `save` would write and list.
pub(super) fn show(files: &Files, fixed: &Fixed) -> Result<Vec<ChangedValues>> {
    let paths = paths();
    for difference in fixed.differences(files) {
        Stream::Out.write(report::diff(&difference, &paths))?;
    }
    let changed = fixed.changed_values(files);
    Stream::Err.remark(report::applied(&fixed.applied, &changed, &paths))?;
    Ok(changed)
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
