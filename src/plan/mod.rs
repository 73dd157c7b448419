//! Plans the edits for `fix`, `init`, `render` and the hook.
//!
//! `planner` proposes edits for each site, and `search` keeps those that pass the proof. The
//! callers differ only in whether values may be inlined, and in where the result is written.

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
pub(crate) use source::{FixPolicy, FixSelection, FixStatus, select_fixes};
