//! The commands, as pure functions from parsed files to text and findings.

mod causes;
mod changed_values;
mod check;
mod deployed;
mod deprecation;
mod difference;
mod editor;
mod explain;
mod fix;
mod init;
mod outcome;
mod packages;
mod promotion;
mod read;
mod render;
mod reshape_proof;
mod snapshot;
mod values;

pub(crate) use changed_values::{ChangedValues, Transition};
pub(crate) use check::{check, pre_deploy_check};
pub(crate) use deprecation::Remedy;
pub(crate) use difference::Difference;
pub(crate) use editor::{
    Choice, ChoiceKind, Hovered, InputFacts, Listed, ListedKind, completions, definitions, hover,
    made_to_parse, name_at, outline, quick_fix_for_unloaded, quick_fixes, references, rename,
};
pub(crate) use explain::{Cell, Explained, explain};
pub(crate) use fix::{FixOptions, Fixed, fix, fix_one};
pub(crate) use init::init;
pub(crate) use outcome::Outcome;
pub(crate) use packages::{PackageSource, UsedPackage, packages};
pub(crate) use promotion::{KeyBehind, KeySource, StackDiff, StackDifference, promotion};
pub(crate) use read::program;
pub(crate) use render::{Call, compile, render};
pub(crate) use snapshot::{Snapshot, SnapshotState, snapshots};
pub(crate) use values::{StackValues, values};
