//! Applies the edits that rules propose to a copy, and keeps those that can be proven.

mod blame;
mod bystanders;
mod compare;
mod judge;
mod objection;
mod proof;

pub(crate) use judge::{Judgement, Policy, Verdict, judge};
pub(crate) use objection::{Harm, Objection};
pub(crate) use proof::{Proof, Releases, Standard};
