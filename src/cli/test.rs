//! `pyamlfix test`

use super::args::Test;
use super::projects::PROJECT_WEIGHT;
use super::terminal::{Status, Stream, command_for, paths, report_error};
use crate::engine::{self, Outcome, Snapshot, SnapshotState};
use crate::text::count;
use crate::workspace::{self, Anchor, Batch, Update, Workspace};
use crate::{parallel, report};
use anyhow::{Context, Result};

/// What testing one project, or several, came to.
#[derive(Default)]
struct Tested {
    text: String,
    failures: Outcome,
    same: usize,
    /// Those that `--update` would write or delete, or has.
    outdated: usize,
    /// Those among them that are in an earlier format.
    older: usize,
    /// Those that it must leave alone.
    refused: usize,
}

pub(super) fn run(args: &Test, workspace: &Workspace) -> Result<Status> {
    let found = workspace::discover(&args.paths)?;
    let mut all = Tested { failures: found.failures.into(), ..Tested::default() };
    let mut status = Status::Clean;
    let batch = workspace.batch();
    for tested in parallel::map(&found.anchors, PROJECT_WEIGHT, |anchor| test(anchor, args, &batch))
    {
        match tested {
            Ok(tested) => all.absorb(tested),
            Err(error) => status = report_error(&error),
        }
    }
    if args.update && all.refused == 0 {
        Stream::Out.remark(&all.text)
    } else {
        Stream::Out.write(&all.text)
    }?;
    status = status.max(Stream::Out.findings(&all.failures.by_cause())?);
    let (same, outdated) = (count(all.same, "snapshot"), all.outdated);
    if all.older > 0 {
        let (older, update) =
            (count(all.older, "snapshot"), command_for("test --update", &args.paths));
        Stream::Out.write(format!(
            "{older} of format 1 cannot be compared; run `{update}` once to migrate to format 2.\n"
        ))?;
    }
    Stream::Out.remark(match outdated {
        _ if all.older > 0 && all.older == outdated => String::new(),
        0 => format!("{same} unchanged.\n"),
        _ if args.update => format!("{same} unchanged, {outdated} updated.\n"),
        _ => format!(
            "{same} unchanged, {outdated} out of date. If the changes are right, run `{}`.\n",
            command_for("test --update", &args.paths)
        ),
    })?;
    let refused = if all.refused > 0 && args.update {
        Status::CouldNotRun
    } else {
        Status::failing_if(all.refused > 0)
    };
    Ok(status.max(refused).max(Status::failing_if(outdated > 0 && !args.update)))
}

impl Tested {
    fn absorb(&mut self, other: Self) {
        self.text += &other.text;
        self.failures.absorb(other.failures);
        self.same += other.same;
        self.outdated += other.outdated;
        self.older += other.older;
        self.refused += other.refused;
    }
}

fn test(anchor: &Anchor, args: &Test, batch: &Batch<'_>) -> Result<Tested> {
    let failed = |failures: Outcome| Ok(Tested { failures, ..Tested::default() });
    let files = match batch.load(anchor).included().map(workspace::Loaded::whole) {
        None => return Ok(Tested::default()),
        Some(Err(failures)) => return failed(failures.into()),
        Some(Ok(files)) => files,
    };
    let present = anchor.snapshots()?;
    let snapshots = match engine::snapshots(&files, &anchor.snapshot_folder(), &present) {
        Ok(snapshots) => snapshots,
        Err(failure) => return failed(failure.into()),
    };
    let (mut tested, mut outdated, paths) = (Tested::default(), Vec::new(), paths());
    for snapshot in &snapshots {
        match snapshot.state {
            SnapshotState::Same => tested.same += 1,
            SnapshotState::NotOurs | SnapshotState::Newer => tested.refused += 1,
            _ if args.update => {
                let done = if snapshot.new.is_some() { "Wrote" } else { "Removed" };
                tested.text += &format!("{done} {}\n", paths.show(&snapshot.path));
                tested.outdated += 1;
                outdated.push(snapshot);
                continue;
            }
            SnapshotState::Older => {
                (tested.outdated, tested.older) = (tested.outdated + 1, tested.older + 1)
            }
            _ => tested.outdated += 1,
        }
        tested.text += &report::snapshot_failure(snapshot, &paths);
    }
    if !outdated.is_empty() {
        save(anchor, &outdated)?;
    }
    Ok(tested)
}

fn save(anchor: &Anchor, snapshots: &[&Snapshot<'_>]) -> Result<()> {
    let folder = anchor.snapshot_folder();
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot write {}", folder.display()))?;
    let updates = snapshots.iter().map(|snapshot| Update {
        path: &snapshot.path,
        old: snapshot.old,
        new: snapshot.new.as_ref(),
    });
    workspace::write(anchor.folder(), &updates.collect::<Vec<_>>())
}
