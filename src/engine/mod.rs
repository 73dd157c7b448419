//! The commands, as pure functions from parsed files to text and findings.

mod causes;
mod check;
mod deprecation;
mod difference;
mod explain;
mod fix;
mod init;
mod navigate;
mod outcome;
mod packages;
mod promotion;
mod quick_fix;
mod read;
mod redact;
mod render;
mod same_values;
mod snapshot;
mod values;

pub(crate) use check::{check, gate};
pub(crate) use deprecation::Remedy;
pub(crate) use difference::Difference;
pub(crate) use explain::{Cell, Explained, explain};
pub(crate) use fix::{Applied, FixOptions, Fixed, fix, fix_one};
pub(crate) use init::init;
pub(crate) use navigate::{completions, definitions, explain_at};
pub(crate) use outcome::Outcome;
pub(crate) use packages::{PackageSource, UsedPackage, packages};
pub(crate) use promotion::{KeyBehind, KeySource, Promotion, StackDifference, promotion};
pub(crate) use quick_fix::{QuickFix, quick_fixes};
pub(crate) use read::program;
pub(crate) use render::{Call, compile, render};
pub(crate) use snapshot::{Snapshot, SnapshotState, snapshots};
pub(crate) use values::{StackValues, values};
