//! The planner, which serves `fix`, `init`, `render` and the hook. It proposes edits for each site
//! (`planner`), and keeps those that the proof accepts (`settle`). Its callers differ only in whether
//! a value may be inlined, and in where the result goes.

mod blame;
mod copy;
mod inline;
mod planner;
mod proposal;
mod search;
mod source;

pub(crate) use inline::Inlined;
pub(crate) use planner::Planner;
pub(crate) use proposal::{Proposal, Stage};
pub(crate) use search::{EditTarget, Plan, Priority, Rejection, Task, Trial};
pub(crate) use source::{FixSelection, FixStatus, Policy, select_fixes};
