//! The goals that a proof can hold an edit to.

use crate::program::Program;

/// What the edited program is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ProofGoal {
    /// Pulumi must not stop for anything new, other than a key that has no value.
    NoNewFailure,
    /// The edit changes values on purpose, as the correction of a typo does. A stack that deploys
    /// must go on deploying, with all of its resources and secrets.
    Repaired,
    /// Nothing that is deployed may change, as after a rename.
    Identical,
    /// Pulumi reads it as it stands, and no input may be worse off.
    Unharmed,
    /// The same, but `render` or `compile` will first give each input what it needs.
    NoRegressionOnceRendered,
    /// It is rendered output, so on the judged release every need must be met.
    AllIntended,
}

impl ProofGoal {
    /// For edits to the files that people keep.
    pub fn for_source(program: &Program<'_>) -> Self {
        if program.project.shape.is_resolved() {
            Self::NoRegressionOnceRendered
        } else {
            Self::Unharmed
        }
    }
}
