//! The proof of a set of edits: what Pulumi delivers before and after them, compared.

mod compare;
mod objection;
mod prove;
mod stops;

pub(crate) use objection::{Harm, Objection};
pub(crate) use prove::{Baseline, Proof, Standard};
