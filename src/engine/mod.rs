//! The commands, as pure functions from parsed files to text and findings.

mod causes;
mod check;
mod deprecation;
mod explain;
mod fix;
mod init;

mod navigate;
mod outcome;
mod packages;
mod read;
mod redact;
mod render;
mod same_values;
mod snapshot;
mod values;

pub(crate) use check::{check, gate};
pub(crate) use deprecation::Remedy;
pub(crate) use explain::{Cell, Explained, explain};
pub(crate) use fix::{Applied, Difference, FixOptions, Fixed, QuickFix, fix, fix_one, quick_fixes};
pub(crate) use init::init;
pub(crate) use navigate::{completions, definitions, explain_at};
pub(crate) use outcome::{Failure, Outcome};
pub(crate) use packages::{PackageSource, Wanted, packages};
pub(crate) use read::program;
pub(crate) use render::{Call, compile, render};
pub(crate) use snapshot::{Snapshot, SnapshotState, snapshots};
pub(crate) use values::{StackValues, values};
