//! Implements `pyamlfix drift`: reads a Pulumi preview or refresh, or a Terraform plan, and
//! separates real changes from values that are only spelled differently.
//!
//! Suppose the program sends `cpu: "0.5"`, and the provider reads it back as `"500m"`.
//!
//! 1. `input` detects the tool, and `pulumi` or `terraform` extracts each resource's properties.
//! 2. `tree` diffs the old and new properties, and creates a [`Drift`] for `cpu`.
//! 3. `kind` classifies it as a change of spelling, since both values are the same quantity.
//! 4. `locate` finds the expression and config key behind `cpu`, if there is a Pulumi YAML program.
//! 5. `advise` suggests writing `"500m"` there, which makes the diff go away.

mod advise;
mod align;
mod change;
mod equivalence;
mod input;
mod json;
mod json_text;
mod kind;
mod locate;
mod pattern_advice;
mod possibly_equal;
mod provably_equal;
mod pulumi;
mod secrets;
mod terraform;
mod tree;

pub(crate) use advise::{AdvisedChange, advise};
pub(crate) use change::{Drift, DriftCause};
pub(crate) use input::{Tool, read_changes};
pub(crate) use json_text::JsonDifference;
