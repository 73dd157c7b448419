//! Applies the edits that rules propose to a copy, and keeps those that can be proven.

mod blame;
mod judge;
mod proof;

pub(crate) use judge::{Policy, Verdict, judge};
pub(crate) use proof::{Harm, Objection, Proof, Standard};
