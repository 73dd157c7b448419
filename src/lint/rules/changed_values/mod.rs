//! Rules about a value that reaches an input in a different type or spelling than was written.

pub(crate) mod conflicting_types;
pub(crate) mod empty_value;
pub(crate) mod guessed_type;
pub(crate) mod lost_digits;
pub(crate) mod mistyped_input;
pub(crate) mod null_in_text;
pub(crate) mod project_number;
pub(crate) mod respelled_literal;
pub(crate) mod retyped_output;
pub(crate) mod retyped_reference;
pub(crate) mod unbound_value;
pub(crate) mod unconvertible_value;
pub(crate) mod unquoted_literal;
pub(crate) mod unquoted_scalar;

use crate::text::{Command, Help, help};

/// Returns the help for a fix that converts a value at its reference, as in `${emptyText}${port}`.
fn conversion_help() -> Help {
    help![Command::FIX, " converts it to a string where it is read"]
}
pub(crate) mod structure_in_text;
