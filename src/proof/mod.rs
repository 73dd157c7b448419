//! Proves that an edit is harmless, by comparing what Pulumi would send before and after it.
//!
//! [`Proof`] compares two programs on each stack and release, and returns the [`Violation`]s of a
//! [`ProofGoal`]. `render` and the hook use it on their output. [`EditProof`] wraps it for edits to
//! the user's own files (fixes, binding maintenance, `init` and rename), and also covers other
//! projects that read those files.
//!
//! For example, a stack sets `version: "1.30"`, and a fix binds `${version}` inside a variable that
//! two inputs read:
//!
//! ```text
//! input            before   intended   after
//! labels.version   1.3      "1.30"     "1.30"   passes: it becomes the intended value
//! replicas         2        2          2        passes: it does not read the variable
//! weight           1.3      1.3        "1.30"   a violation: it is neither value
//! ```
//!
//! The user then reads: "the fix is withheld, since `weight` of resource `web` would change from
//! 1.3 to "1.30" on dev".

mod changes;
mod compare;
mod components;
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
pub(crate) use edit::{EditProof, EditRejection, FindStackFailures, describe_new_failure};
pub(crate) use goal::ProofGoal;
pub(crate) use prove::{Baseline, Proof};
pub(crate) use readers::affected_readers;
pub(crate) use violation::{Violation, ViolationKind};
