//! Lists the places at which two delivered values differ.

use crate::config::Step;
use crate::eval::{Comparison, DeliveredValue, Fingerprint, find_differences};
use foldhash::HashSet;

/// A place at which two values differ. A side that has nothing there is `None`.
pub(super) struct Difference<'d> {
    pub path: Vec<Step>,
    pub before: Option<&'d DeliveredValue>,
    pub after: Option<&'d DeliveredValue>,
}

/// Finds the innermost places at which values differ.
#[derive(Default)]
pub(super) struct Differ {
    /// A large structure that many inputs share is searched at the first of them.
    searched: HashSet<[Fingerprint; 2]>,
}

impl Differ {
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

    fn is_first_visit(&mut self, old: &DeliveredValue, new: &DeliveredValue) -> bool {
        !old.is_large_structure() || self.searched.insert([old.fingerprint(), new.fingerprint()])
    }
}
