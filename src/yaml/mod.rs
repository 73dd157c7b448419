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
mod snippet;
#[cfg(test)]
mod tests;
mod value;

pub(crate) use emit::{EmitStyle, quote, to_block_yaml, to_flow_yaml};
pub(crate) use error::SyntaxError;
pub(crate) use insert::{NewEntry, add_entries, fill_empty, indent_step};
pub(crate) use load::{IsUnmerged, load, load_with};
pub(crate) use node::{Document, Entry, Kind, MAX_DEPTH, Mapping, Node, Scalar, Style, Tag};
pub(crate) use offsets::OffsetMapper;
pub(crate) use relocate::{MoveTarget, relocate};
pub(crate) use remove::{remove_entries, remove_lines};
pub(crate) use replace::{Patch, patch_scalar, replace_scalar};
pub(crate) use snippet::{nest_under, yaml_snippet};
pub(crate) use value::{Value, number_text};
