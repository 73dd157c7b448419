//! Lists the places at which two delivered values differ.

use crate::config::Step;
use crate::eval::{Comparison, DeliveredValue, Fingerprint, find_differences};
use foldhash::HashSet;

/// A path at which two values differ. A side is `None` if it has no value at that path.
pub(super) struct Difference<'d> {
    pub path: Vec<Step>,
    pub before: Option<&'d DeliveredValue>,
    pub after: Option<&'d DeliveredValue>,
}

/// Runs `eval::find_differences` on many pairs of values, without descending twice into the same
/// pair of large structures.
#[derive(Default)]
pub(super) struct Differ {
    /// The pairs of large structures already visited. If another input has the same pair, it is
    /// reported there as one difference.
    searched: HashSet<[Fingerprint; 2]>,
}

impl Differ {
    /// Returns the innermost places at which the two values differ.
    pub fn differences<'d>(
        &mut self,
        before: Option<&'d DeliveredValue>,
        after: Option<&'d DeliveredValue>,
    ) -> Vec<Difference<'d>> {
        find_differences([before, after], |path, [before, after]| match (before, after) {
            _ if before == after => Comparison::Same,
            (Some(old), Some(new))
                if old.is_structure()
                    && old.type_name() == new.type_name()
                    && self.is_first_visit(old, new) =>
            {
                Comparison::CompareChildren
            }
            _ => Comparison::Differs(Difference { path: path.to_vec(), before, after }),
        })
    }

    /// Records a visit, and returns false for a pair of large structures that was visited before.
    fn is_first_visit(&mut self, old: &DeliveredValue, new: &DeliveredValue) -> bool {
        !old.is_large_structure() || self.searched.insert([old.fingerprint(), new.fingerprint()])
    }
}
