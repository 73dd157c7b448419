//! `pyamlfix test`: compares each stack's delivered values with its snapshot.

use super::args::TestArgs;
use super::projects::StackFilter;
use super::terminal::{Status, Stream, command_with_paths, cwd_paths, report_error};
use crate::engine::{self, Outcome, Snapshot, SnapshotState};
use crate::report;
use crate::text::{pluralize, shell_quote, shorten};
use crate::workspace::{self, LoadedProject, ProjectPath, Update, Workspace};
use anyhow::{Context, Result, bail};
use foldhash::HashSet;

/// The report and the snapshot counts for one or more projects.
#[derive(Default)]
struct TestSummary {
    text: String,
    failures: Outcome,
    unchanged: usize,
    /// Snapshots that `--update` writes or deletes, or would if it were given.
    outdated: usize,
    /// The outdated snapshots that use an earlier format.
    old_format: usize,
    /// The unchanged snapshots whose earlier format leaves out a part of the project.
    incomplete: usize,
    /// Files that `--update` must not touch, because another tool or a newer pyamlfix wrote them.
    refused: usize,
}

pub(super) fn run(args: &TestArgs, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let mut total = TestSummary { failures: found.failures.into(), ..TestSummary::default() };
    let mut status = Status::Clean;
    let filter = StackFilter::new(args.stack.as_deref()).without_excluded_stacks();
    let tested = filter.map(&found.project_paths, &workspace.batch(), |path, loaded, stack| {
        test_project(path, loaded, stack, args.update)
    })?;
    for (_, summary) in tested.results {
        match summary {
            Ok(summary) => total.absorb(summary),
            Err(error) => status = report_error(&error),
        }
    }
    if args.update && total.refused == 0 {
        Stream::Out.write_unless_quiet(&total.text)
    } else {
        Stream::Out.write(&total.text)
    }?;
    status = status.max(Stream::Out.print_findings(&total.failures.merged_by_cause())?);
    let (unchanged, outdated) = (pluralize(total.unchanged, "snapshot"), total.outdated);
    let stack_flag = args.stack.as_deref().map(|name| format!(" -s {}", shell_quote(name)));
    let update = command_with_paths(
        &format!("test --update{}", stack_flag.unwrap_or_default()),
        &args.paths,
    );
    Stream::Out.write_unless_quiet(tested.skipped_note)?;
    if total.old_format > 0 {
        let old_format = pluralize(total.old_format, "snapshot");
        Stream::Out.write(format!(
            "{old_format} of format 1 cannot be compared; run `{update}` once to migrate.\n"
        ))?;
    }
    if total.incomplete > 0 {
        let incomplete = pluralize(total.incomplete, "snapshot");
        Stream::Out.write(format!(
            "Not checked: what {incomplete} of format 2 cannot hold, such as the backend and the inside of components. Run `{update}` once to add it.\n"
        ))?;
    }
    Stream::Out.write_unless_quiet(match outdated {
        _ if total.old_format > 0 && total.old_format == outdated => String::new(),
        0 => format!("{unchanged} unchanged.\n"),
        _ if args.update => format!("{unchanged} unchanged, {outdated} updated.\n"),
        _ => format!(
            "{unchanged} unchanged, {outdated} out of date. If the changes are right, run `{update}`.\n"
        ),
    })?;
    let refused = if total.refused > 0 && args.update {
        Status::CouldNotRun
    } else {
        Status::failing_if(total.refused > 0)
    };
    Ok(status.max(refused).max(Status::failing_if(outdated > 0 && !args.update)))
}

impl TestSummary {
    fn absorb(&mut self, other: Self) {
        self.text += &other.text;
        self.failures.merge(other.failures);
        self.unchanged += other.unchanged;
        self.outdated += other.outdated;
        self.old_format += other.old_format;
        self.incomplete += other.incomplete;
        self.refused += other.refused;
    }
}

/// Compares one project with its snapshots. With `--update`, also rewrites the outdated ones.
fn test_project(
    project_path: &ProjectPath,
    loaded: LoadedProject,
    stack: Option<&str>,
    update: bool,
) -> Result<TestSummary> {
    let failed = |failures: Outcome| Ok(TestSummary { failures, ..TestSummary::default() });
    let mut files = match loaded.into_complete_files() {
        Ok(files) => files,
        Err(failures) => return failed(failures.into()),
    };
    // Snapshots must not depend on the stack that is selected on this machine.
    files.remote_stack = None;
    if let Some(name) = stack.filter(|name| !files.stack_names().contains(name)) {
        bail!("no project has a stack file for `{}`, so it has no snapshot", shorten(name));
    }
    let existing = project_path.read_snapshots()?;
    // Other checkouts lack a stack file that git ignores, so it gets a snapshot only on request.
    let has_snapshot: HashSet<_> =
        existing.iter().filter_map(|it| it.path.file_stem()?.to_str()).collect();
    files.stacks.retain(|file| {
        let name = file.stack_name();
        name == stack
            || name.is_some_and(|name| has_snapshot.contains(name))
            || !workspace::is_ignored_by_git(&file.source.path)
    });
    let snapshots = match engine::compare_snapshots(
        &files,
        stack,
        &project_path.snapshot_folder(),
        &existing,
    ) {
        Ok(snapshots) => snapshots,
        Err(failure) => return failed(failure.into()),
    };
    let (mut summary, mut outdated, paths) = (TestSummary::default(), Vec::new(), cwd_paths());
    for snapshot in &snapshots {
        match snapshot.state {
            SnapshotState::Same => summary.unchanged += 1,
            SnapshotState::SameInOlderFormat { lacks_parts } if !update => {
                summary.unchanged += 1;
                summary.incomplete += usize::from(lacks_parts);
            }
            SnapshotState::NotASnapshot | SnapshotState::NewerFormat => summary.refused += 1,
            _ if update => {
                let verb = if snapshot.new.is_some() { "Wrote" } else { "Removed" };
                summary.text += &format!("{verb} {}\n", paths.display(&snapshot.path));
                summary.outdated += 1;
                outdated.push(snapshot);
                continue;
            }
            SnapshotState::OlderFormat => {
                (summary.outdated, summary.old_format) =
                    (summary.outdated + 1, summary.old_format + 1)
            }
            _ => summary.outdated += 1,
        }
        summary.text += &report::snapshot_failure(snapshot, &paths);
    }
    if !outdated.is_empty() {
        write_snapshots(project_path, &outdated)?;
    }
    Ok(summary)
}

fn write_snapshots(project_path: &ProjectPath, snapshots: &[&Snapshot<'_>]) -> Result<()> {
    let folder = project_path.snapshot_folder();
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot write {}", folder.display()))?;
    let updates = snapshots.iter().map(|snapshot| Update {
        path: &snapshot.path,
        old: snapshot.old,
        new: snapshot.new.as_ref(),
    });
    workspace::write(project_path.folder(), &updates.collect::<Vec<_>>())
}
