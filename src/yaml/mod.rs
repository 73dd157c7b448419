//! A YAML loader that keeps each node's spelling and position, and edits that preserve layout.

mod emit;
mod error;
mod go_yaml;
mod insert;
mod load;
mod node;
mod offsets;
mod relocate;
mod remove;
mod replace;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use emit::{EmitStyle, block, flow, quote};
pub(crate) use error::SyntaxError;
pub(crate) use insert::{Addition, add_entries, fill_empty, indent_step};
pub(crate) use load::load;
pub(crate) use node::{Document, Entry, Kind, MAX_DEPTH, Mapping, Node, Scalar, Style, Tag};
pub(crate) use offsets::Offsets;
pub(crate) use relocate::{Landing, relocate};
pub(crate) use remove::{remove_entries, remove_lines};
pub(crate) use replace::{Patch, replace, replace_pieces};
pub(crate) use value::{Value, number_text};
