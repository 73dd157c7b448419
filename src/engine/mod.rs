//! The commands, as pure functions from parsed files to text and findings.

mod causes;
mod changed_values;
mod check;
mod deployed;
mod deprecation;
mod difference;

mod explain;
mod fix;
mod init;
mod outcome;
mod packages;
mod promotion;
pub(crate) mod read;
mod render;
mod reshape_proof;
mod snapshot;
pub(crate) mod values;

pub(crate) use changed_values::{ChangedValues, Transition};
pub(crate) use check::{
    add_fix_status, check, every_fix, lints, pre_deploy_check, select_lint_fixes,
};
pub(crate) use deprecation::Remedy;
pub(crate) use difference::Difference;

pub(crate) use deployed::failures;
pub(crate) use explain::{Cell, Explained, Explainer, explain};
pub(crate) use fix::{FixOptions, Fixed, fix, fix_one};
pub(crate) use init::init;
pub(crate) use outcome::{Outcome, redact};
pub(crate) use packages::{PackageSource, UsedPackage, packages};
pub(crate) use promotion::{KeyBehind, KeySource, StackDiff, StackDifference, promotion};
pub(crate) use read::program;
pub(crate) use render::{Call, compile, render};
pub(crate) use snapshot::{Snapshot, SnapshotState, snapshots};
pub(crate) use values::{StackValues, values};
