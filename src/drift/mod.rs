//! Reads a preview, a refresh or a plan, and tells changes of spelling from real ones.
//!
//! `input` reads the documents, and `pulumi` and `terraform` find each resource's values in them.
//! `tree` compares those, and `kind` says what each difference is. `advise` says what settles it,
//! at the place in the program that `locate` finds.

mod advise;
mod change;
mod equivalence;
mod input;
mod json;
mod json_text;
mod kind;
mod locate;
mod possibly_equal;
mod provably_equal;
mod pulumi;
mod secrets;
mod terraform;
mod tree;

pub(crate) use advise::{Advised, advise};
pub(crate) use change::{Culprit, Drift};
pub(crate) use input::{Tool, read};
pub(crate) use json_text::Inner;
