//! x

use crate::eval::{Failure, Mismatch, OriginId};
use crate::infer::{ConfigLeaf, LiteralUse, OutputUse, StackOutputUse, Use};
use crate::program::{Reference, ReferenceId};
use foldhash::HashSet;

/// Which uses a walk notes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Recording {
    /// It only computes what is meant.
    Nothing,
    Everything,
    /// What it walks reaches no input, but a placeholder with no use so far must still be resolved.
    UnusedPlaceholders,
}

/// What a walk finds on one stack.
#[derive(Default)]
pub(crate) struct Found<'a> {
    /// Each with one arrival.
    pub uses: Vec<Use<'a>>,
    pub literals: Vec<LiteralUse<'a>>,
    pub outputs: Vec<OutputUse<'a>>,
    pub stack_outputs: Vec<StackOutputUse<'a>>,
    pub mismatches: Vec<Mismatch<'a>>,
    pub failures: Vec<Failure>,
    pub leaves: Vec<ConfigLeaf<'a>>,
    /// The references inside text whose value is null.
    pub nulls: Vec<ReferenceId>,
    /// The deliveries that hold a use whose value is not what it needs.
    pub wrong: HashSet<OriginId>,
    pub wrong_count: usize,
    /// Whether Pulumi might stop even if every use had the value that it asks for.
    pub may_fail: bool,
    /// The references in variables that some use reads whole.
    pub(super) read_whole: HashSet<ReferenceId>,
}

impl Found<'_> {
    pub fn is_unused_placeholder(&self, reference: &Reference<'_>) -> bool {
        reference.is_placeholder() && !self.read_whole.contains(&reference.id)
    }

    pub fn record_if_wrong(&mut self, origin: OriginId, earlier_count: usize) {
        if self.wrong_count > earlier_count {
            self.wrong.insert(origin);
        }
    }
}
