//! The commands, as pure functions from parsed files to text and findings.

mod chain;
mod changed_values;
mod check;
mod deployed;
mod deprecation;
mod diff;
mod explain;
mod file_diff;
mod fix;
mod init;
mod merge_findings;
mod outcome;
mod packages;
mod plugin;
mod prepare;
pub(crate) mod read;
mod render;
mod reshape_proof;
mod snapshot;
pub(crate) mod values;

pub(crate) use changed_values::{ChangedValues, ValueTransition};
pub(crate) use check::{add_fix_status, all_fixes_policy, check, run_lints, select_lint_fixes};
pub(crate) use deployed::failures_by_stack;
pub(crate) use deprecation::DeprecationRemedy;
pub(crate) use diff::{DifferingKey, KeySource, StackDiff, StackDifference, diff_stacks};
pub(crate) use explain::{Cell, Explainer, KeyExplanation, explain};
pub(crate) use file_diff::FileDiff;
pub(crate) use fix::{FixOptions, FixResult, fix, fix_single_file};
pub(crate) use init::init;
pub(crate) use outcome::{Outcome, redact};
pub(crate) use packages::{PackageSource, UsedPackage, used_packages};
pub(crate) use prepare::{Prepared, prepare};
pub(crate) use read::program;
pub(crate) use render::{HookCall, compile, render};
pub(crate) use snapshot::{Snapshot, SnapshotState, compare_snapshots};
pub(crate) use values::{StackValues, values};
