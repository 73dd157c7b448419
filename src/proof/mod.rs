//! The proof of an edit: what Pulumi delivers before and after it, compared.
//!
//! Every edit to a project's own files passes through [`EditProof`]: fixes, typo corrections, upkeep
//! of bindings, `init` and rename. The edit states what it means to change, as a [`ProofGoal`]. For
//! example, a binding for `${version}` may turn 1.3 into `"1.30"`, because that is the intended
//! value, while a rename may change nothing at all.
//!
//! [`Proof`] compares two programs, stack by stack. It also proves the output of `render` and the hook.

mod changes;
mod compare;
mod counterparts;
mod differ;
mod edit;
mod failures;
mod goal;
mod prove;
mod readers;
mod settings;
mod still_deploys;
mod violation;

pub(crate) use changes::{ValueChange, value_changes};
pub(crate) use edit::{EditProof, EditRejection, FailuresOf, new_failure};
pub(crate) use goal::ProofGoal;
pub(crate) use prove::{Baseline, Proof};
pub(crate) use readers::affected_readers;
pub(crate) use violation::{Violation, ViolationKind};
