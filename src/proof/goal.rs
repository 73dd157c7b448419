//! The goals of a proof. Each kind of edit is allowed to change different things.

use crate::program::Program;

/// What must be true of the edited program for the proof to pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProofGoal {
    /// Values may change, but Pulumi must not fail in any new way, except on a missing key.
    NoNewFailure,
    /// Values may change, as when a typo is corrected. A stack that deploys today must still
    /// deploy, with all of its resources and secrets.
    StillDeploys,
    /// Nothing that is deployed may change. This is the goal of a rename.
    Identical,
    /// Each input must keep its old value or get its intended one.
    NoRegression,
    /// Like `NoRegression`, for source that `render` or the hook processes before Pulumi reads it.
    /// The intended values are compared, since those are what will be deployed.
    NoRegressionOnceRendered,
    /// On the primary release, every input must get its intended value. This is the goal for the
    /// output of `render` and the hook.
    AllIntended,
}

impl ProofGoal {
    /// Returns the goal for a type fix in the user's source files, which depends on the shape.
    pub fn for_source(program: &Program<'_>) -> Self {
        if program.project.shape.is_preprocessed() {
            Self::NoRegressionOnceRendered
        } else {
            Self::NoRegression
        }
    }
}
