//! Reads a preview, a refresh or a plan, and tells changes of spelling from real ones.
//!
//! `input` reads the documents, and `pulumi` and `terraform` find each resource's values in them.
//! `tree` compares those, and `kind` says what each difference is.

mod alike;
mod change;
mod input;
mod json_text;
mod kind;
mod pulumi;
mod reading;
mod terraform;
mod tree;

pub(crate) use change::{Cause, Change};
pub(crate) use input::{Tool, read};
pub(crate) use json_text::Inner;
pub(crate) use kind::{Kind, Likeness, Verdict};
