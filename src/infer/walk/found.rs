//! What the origin walk records on one stack.

use crate::eval::{Failure, Mismatch, OriginId};
use crate::infer::{ConfigLeaf, LiteralUse, OutputUse, StackOutputUse, StructureInText, Use};
use crate::program::{Reference, ReferenceId};
use foldhash::HashSet;

/// Which uses the walk records.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Recording {
    /// Records no uses, and only computes intended values.
    Nothing,
    Everything,
    /// Records only placeholders that have no use yet. This mode is for values that reach no input,
    /// whose placeholders must still be resolved.
    UnusedPlaceholders,
}

/// The results of the walk on one stack.
#[derive(Default)]
pub(crate) struct Found<'a> {
    /// Each has exactly one `StackUse`.
    pub uses: Vec<Use<'a>>,
    pub literals: Vec<LiteralUse<'a>>,
    pub outputs: Vec<OutputUse<'a>>,
    pub stack_outputs: Vec<StackOutputUse<'a>>,
    pub mismatches: Vec<Mismatch<'a>>,
    pub failures: Vec<Failure>,
    pub leaves: Vec<ConfigLeaf<'a>>,
    /// The interpolated references whose value is null.
    pub nulls: Vec<ReferenceId>,
    pub structures: Vec<StructureInText<'a>>,
    /// The origins of the values that contain a wrongly typed use.
    pub wrong: HashSet<OriginId>,
    /// A running count of wrong uses. If it grows while a value is walked, that value contains one.
    pub wrong_count: usize,
    /// True if Pulumi might fail even when every use gets its intended value.
    pub may_fail: bool,
    /// The references inside variables whose whole value reaches some use.
    pub(super) read_whole: HashSet<ReferenceId>,
}

impl Found<'_> {
    /// True if `reference` is a placeholder that is not in `read_whole`.
    pub fn is_unused_placeholder(&self, reference: &Reference<'_>) -> bool {
        reference.is_placeholder() && !self.read_whole.contains(&reference.id)
    }

    /// Marks `origin` as wrong if `wrong_count` has grown since it was `earlier_count`.
    pub fn record_if_wrong(&mut self, origin: OriginId, earlier_count: usize) {
        if self.wrong_count > earlier_count {
            self.wrong.insert(origin);
        }
    }
}
