//! `pyamlfix fix`: applies fixes to files in place, or to standard input for an editor.

use super::args::FixArgs;
use super::terminal::{
    Status, Stream, command_with_paths, cwd_paths, prepare_for_display, report_error,
};
use crate::config::{File, Files};
use crate::diagnostic::{FatalError, Safety};
use crate::engine::{self, ChangedValues, FixOptions, FixResult, Outcome};
use crate::report::{self, FixTotals};
use crate::text::{Source, pluralize};
use crate::workspace::{
    self, Batch, Buffers, LoadedProject, MAX_FILE_BYTES, ProjectPath, Update, Workspace,
};
use anyhow::{Result, bail};
use foldhash::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) fn run(args: &FixArgs, workspace: &Workspace) -> Result<Status> {
    let allow = if args.unsafe_fixes { Safety::Unsafe } else { Safety::Safe };
    let options = FixOptions::new(allow);
    let dashes = args.paths.iter().filter(|path| *path == Path::new("-")).count();
    match &args.stdin_filename {
        Some(path) if dashes == args.paths.len() => return fix_stdin(path, options, workspace),
        Some(_) => bail!("with `--stdin-filename`, the only path allowed is `-`"),
        None if dashes > 0 => bail!("`fix -` needs `--stdin-filename FILE`, to find the project"),
        None => {}
    }
    fix_in_place(args, options, workspace)
}

/// The most times that one project is fixed in a run. A project is fixed again when another
/// project's fix changes a file that both read.
const MAX_PASSES_PER_PROJECT: usize = 4;

/// Fixes every project under the paths, or with `--diff` prints the edits. A failure to write one
/// project does not stop the others.
fn fix_in_place(args: &FixArgs, options: FixOptions<'_>, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let run = fix_projects(&found.project_paths, None, args.diff, &workspace.batch(), |files| {
        Ok(engine::fix(files, options).map(|fixed| (fixed, ())))
    });
    let (projects, mut outcome) = (run.passes.len(), Outcome::from(found.failures));
    run.passes.into_iter().for_each(|pass| outcome.merge(pass.outcome));
    let (outcome, stream) =
        (prepare_for_display(outcome), if args.diff { Stream::Err } else { Stream::Out });
    let status = run.status.max(stream.print_findings(&outcome)?);
    let has_diff = args.diff && run.changes.applied > 0;
    let applied_summary = if has_diff {
        format!("Would apply {}.\n", pluralize(run.changes.applied, "fix"))
    } else {
        report::fix_summary(&run.changes, &cwd_paths())
    };
    let fix = command_with_paths("fix", &args.paths);
    stream.write_unless_quiet(
        applied_summary + &report::summary(&outcome, projects, &fix, &cwd_paths()),
    )?;
    Ok(status.max(Status::failing_if(has_diff)))
}

/// A project's fixes, and whatever else the command computes from them. It may fail with an error
/// (outer) or with a finding (inner).
pub(super) type Plan<T> = Result<Result<(FixResult, T), FatalError>>;

/// Writes the fixes that `plan` returns for each project that is not excluded, or in a dry run
/// prints them. One project's failure does not stop the others.
pub(super) fn fix_projects<'p, T>(
    project_paths: impl IntoIterator<Item = &'p ProjectPath>,
    stack: Option<&str>,
    is_dry_run: bool,
    batch: &Batch<'_>,
    plan: impl Fn(&Files) -> Plan<T>,
) -> FixRun<'p, T> {
    let mut run = FixRun {
        passes: Vec::new(),
        changes: FixTotals::default(),
        status: Status::Clean,
        is_dry_run,
        last_writes: HashMap::default(),
        pass_count: 0,
    };
    let fix = |run: &mut FixRun<'p, T>, project_path: &'p ProjectPath| {
        let stack = stack.filter(|_| !project_path.is_plugin());
        let loaded = batch.load_for_stack(project_path, stack).unless_skipped()?;
        Some(run.fix_project(project_path, loaded, batch, &plan))
    };
    let mut passes =
        Vec::from_iter(project_paths.into_iter().filter_map(|path| fix(&mut run, path)));
    for _ in 1..MAX_PASSES_PER_PROJECT {
        for pass in &mut passes {
            if run.is_outdated(pass)
                && let Some(next) = fix(&mut run, pass.project_path)
            {
                *pass = next;
            }
        }
    }
    FixRun { passes, ..run }
}

/// The state of one command's fixes across all of its projects.
pub(super) struct FixRun<'p, T> {
    /// The last pass over each project.
    pub passes: Vec<Pass<'p, T>>,
    pub changes: FixTotals,
    /// The worst status among the errors, which are already printed.
    pub status: Status,
    is_dry_run: bool,
    /// Maps the canonical path of each written file to the number of the last pass that wrote it.
    last_writes: HashMap<PathBuf, usize>,
    pass_count: usize,
}

/// The result of fixing one project once.
pub(super) struct Pass<'p, T> {
    project_path: &'p ProjectPath,
    /// The findings that remain after the fixes.
    pub outcome: Outcome,
    /// The second part of the project's [`Plan`]. `None` if the project failed.
    pub planned: Option<T>,
    /// The position of this pass in the run, counted from 1.
    number: usize,
    /// The canonical paths of the project's files, and of the plugins that it uses.
    paths: Vec<PathBuf>,
}

impl<'p, T> FixRun<'p, T> {
    /// Fixes one project, and records which files were written. Nothing is fixed if any file did
    /// not load, because a fix must be proven on every stack.
    fn fix_project(
        &mut self,
        project_path: &'p ProjectPath,
        loaded: LoadedProject,
        batch: &Batch<'_>,
        plan: impl Fn(&Files) -> Plan<T>,
    ) -> Pass<'p, T> {
        self.pass_count += 1;
        let number = self.pass_count;
        let failed =
            |outcome| Pass { project_path, outcome, planned: None, number, paths: Vec::new() };
        let files = match loaded.into_complete_files() {
            Ok(files) => files,
            Err(failures) => return failed(failures.into()),
        };
        let written = plan(&files).and_then(|planned| {
            if let Ok((fixed, _)) = &planned {
                let changed = if self.is_dry_run {
                    print_diff(&files, fixed)
                } else {
                    write_fixes(project_path, &files, fixed)
                }?;
                self.changes.add(fixed, &changed, project_path.folder());
            }
            Ok(planned)
        });
        let (fixed, planned) = match written {
            Ok(Ok(planned)) => planned,
            Ok(Err(failure)) => return failed(failure.into()),
            Err(error) => {
                self.status = report_error(&error);
                return failed(engine::check(&files, None));
            }
        };
        let path_of = |file: &File| file.source.real_path().to_owned();
        if !self.is_dry_run && !fixed.applied.is_empty() {
            batch.record_writes(&fixed.files);
            self.last_writes
                .extend(files.changed_files(&fixed.files).map(|(old, _)| (path_of(old), number)));
        }
        let paths = files.iter_with_plugins().map(path_of).collect();
        Pass { project_path, outcome: fixed.outcome, planned: Some(planned), number, paths }
    }

    /// True if a later pass wrote one of the project's files, so that it must be fixed again.
    fn is_outdated(&self, pass: &Pass<'_, T>) -> bool {
        pass.paths
            .iter()
            .filter_map(|path| self.last_writes.get(path))
            .any(|write_pass| *write_pass > pass.number)
    }
}

/// Writes the fixed files, prints the applied fixes, and returns the deployed values that change.
pub(super) fn write_fixes(
    project_path: &ProjectPath,
    files: &Files,
    fixed: &FixResult,
) -> Result<Vec<ChangedValues>> {
    let changed = files.changed_files(&fixed.files);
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
    workspace::write(project_path.folder(), &updates)?;
    Stream::Out
        .write_unless_quiet(report::applied_fixes(&fixed.applied, &changed, &cwd_paths()) + "\n")?;
    Ok(changed)
}

/// The dry run of `write_fixes`: prints the edits as a diff instead of writing them.
pub(super) fn print_diff(files: &Files, fixed: &FixResult) -> Result<Vec<ChangedValues>> {
    let paths = cwd_paths();
    for difference in fixed.file_diffs(files) {
        Stream::Out.write(report::unified_diff(&difference, &paths))?;
    }
    let changed = fixed.changed_values(files);
    Stream::Err.write_unless_quiet(report::applied_fixes(&fixed.applied, &changed, &paths))?;
    Ok(changed)
}

/// Fixes standard input as if it were the file at `path`, and prints the result. Input that cannot
/// be fixed is printed unchanged with exit code 0, because editors discard the output of a
/// formatter that fails.
fn fix_stdin(path: &Path, options: FixOptions<'_>, workspace: &Workspace) -> Result<Status> {
    let (mut input, mut bytes) = (std::io::stdin().lock(), Vec::new());
    input.by_ref().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    let buffer =
        (bytes.len() as u64 <= MAX_FILE_BYTES).then(|| Source::decode(path, &bytes)).flatten();
    match buffer.and_then(|buffer| fix_buffer(buffer, options, workspace)) {
        Some(fixed) => Stream::Out.write_source(&fixed)?,
        None => {
            Stream::Out.write(bytes)?;
            _ = std::io::copy(&mut input, &mut std::io::stdout());
        }
    }
    Ok(Status::Clean)
}

/// Fixes one unsaved file in the context of its project. Returns `None` if it cannot be fixed, for
/// example because it is not a Pulumi file, or its project is excluded or does not load.
fn fix_buffer(
    mut buffer: Source,
    options: FixOptions<'_>,
    workspace: &Workspace,
) -> Option<Arc<Source>> {
    let (path, project_path) = ProjectPath::for_buffer(&buffer.path, |_| false)?;
    buffer.path.clone_from(&path);
    let buffers = Buffers::from_iter([(path.clone(), Arc::new(buffer))]);
    let files = Workspace { buffers, ..workspace.clone() }
        .load(&project_path)
        .unless_skipped()?
        .into_complete_files()
        .ok()?;
    engine::fix_single_file(&files, &path, options)
}
