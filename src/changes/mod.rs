//! Compares two snapshots, and lists what differs in the form that a reviewer reads. `test` compares
//! a stack's saved snapshot with its current one, and `diff` compares those of two stacks.
//!
//! ```text
//! old: resources: {role: {properties: {policy: '{"Statement":[{"Principal":"root"}]}'}}}
//! new: resources: {role: {properties: {policy: '{"Statement":[{"Principal":"*"}]}'}}}
//! one change: resources.role.properties.policy.Statement[0].Principal, from "root" to "*"
//! ```
//!
//! `values` finds the changes, with `align` for lists and lines. For `test`, `history` first matches
//! the resources (`identity`) and function calls (`calls`) that have another name now.

mod align;
mod calls;
mod change;
mod history;
mod identity;
mod json_text;
mod references;
mod values;

pub(crate) use change::{Change, Deletion, Effect, IdentityPart, Successor, merge_stacks};
pub(crate) use history::{changes_since, is_config_only};
pub(crate) use identity::StackContext;
pub(crate) use values::{Difference, differences_between_stacks, is_same};

#[cfg(test)]
fn parse(yaml: &str) -> crate::yaml::Value {
    crate::config::literal_value(&crate::yaml::load(yaml, false).unwrap().root)
}
