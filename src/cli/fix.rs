//! `pyamlfix fix`: applies fixes to files in place, or to standard input for an editor.

use super::args::FixArgs;
use super::terminal::{
    Status, Stream, command_with_paths, cwd_paths, prepare_for_display, report_error,
};
use crate::config::{File, Files};
use crate::diagnostic::Safety;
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
    let batch = workspace.batch();
    let mut run = FixRun {
        batch: &batch,
        options,
        is_dry_run: args.diff,
        changes: FixTotals::default(),
        status: Status::Clean,
        last_writes: HashMap::default(),
        pass_count: 0,
    };

    let mut fix_if_included =
        |project_path| {
            Some(run.fix_project(
                project_path,
                batch.load_for_stack(project_path, None).unless_skipped()?,
            ))
        };
    let mut passes = Vec::from_iter(found.project_paths.iter().filter_map(&mut fix_if_included));
    for _ in 1..MAX_PASSES_PER_PROJECT {
        for pass in &mut passes {
            if run.is_outdated(pass)
                && let Some(loaded) = batch.load_for_stack(pass.project_path, None).unless_skipped()
            {
                *pass = run.fix_project(pass.project_path, loaded);
            }
        }
    }

    let (projects, mut outcome) = (passes.len(), Outcome::from(found.failures));
    passes.into_iter().for_each(|pass| outcome.merge(pass.outcome));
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

/// The state of one `fix` command across all of its projects.
struct FixRun<'o> {
    batch: &'o Batch<'o>,
    options: FixOptions<'o>,
    is_dry_run: bool,
    changes: FixTotals,
    status: Status,
    /// Maps the canonical path of each written file to the number of the last pass that wrote it.
    last_writes: HashMap<PathBuf, usize>,
    pass_count: usize,
}

/// The result of fixing one project once.
struct Pass<'a> {
    project_path: &'a ProjectPath,
    /// The position of this pass in the run, counted from 1.
    number: usize,
    /// The canonical paths of the project's files.
    paths: Vec<PathBuf>,
    /// The findings that remain after the fixes.
    outcome: Outcome,
}

impl FixRun<'_> {
    /// Fixes one project, and records which files were written.
    fn fix_project<'a>(
        &mut self,
        project_path: &'a ProjectPath,
        loaded: LoadedProject,
    ) -> Pass<'a> {
        self.pass_count += 1;
        let number = self.pass_count;
        let pass = |paths, outcome| Pass { project_path, number, paths, outcome };
        let (files, fixed) = match compute_fixes(loaded, self.options) {
            Ok(planned) => planned,
            Err(failures) => return pass(Vec::new(), failures),
        };
        let path_of = |file: &File| file.source.real_path().to_owned();
        match if self.is_dry_run {
            print_diff(&files, &fixed)
        } else {
            write_fixes(project_path, &files, &fixed)
        } {
            Ok(changed) => self.changes.add(&fixed, &changed, project_path.folder()),
            Err(error) => {
                self.status = report_error(&error);
                return pass(Vec::new(), engine::check(&files, None));
            }
        }
        if !self.is_dry_run && !fixed.applied.is_empty() {
            self.batch.record_writes(&fixed.files);
            self.last_writes
                .extend(files.changed_files(&fixed.files).map(|(old, _)| (path_of(old), number)));
        }
        pass(files.iter().map(path_of).collect(), fixed.outcome)
    }

    /// True if a later pass wrote one of the project's files, so that it must be fixed again.
    fn is_outdated(&self, pass: &Pass<'_>) -> bool {
        pass.paths
            .iter()
            .filter_map(|path| self.last_writes.get(path))
            .any(|write_pass| *write_pass > pass.number)
    }
}

/// Returns a project's original files and its fixes, without writing anything. Fails if any file
/// did not load, because a fix must be proven on every stack.
pub(super) fn compute_fixes(
    loaded: LoadedProject,
    options: FixOptions<'_>,
) -> Result<(Files, FixResult), Outcome> {
    let files = loaded.into_complete_files()?;
    let fixed = engine::fix(&files, options)?;
    Ok((files, fixed))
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
