//! How Pulumi reads a single written value: YAML scalars, Go numbers and dates, JSON text,
//! encrypted secrets, and the types that a value can be declared to have.

pub(crate) mod go;
mod json_text;
mod scalar;
mod secrets;
mod timestamp;
mod types;

pub(crate) use json_text::{json_node, json_syntax_error, parse_json};
pub(crate) use scalar::{ResolvedScalar, literal_value, resolve_scalar};
pub(crate) use secrets::{MASK, SecretPlace, descend_until_secret, has_secret_inside, is_secret};
pub(crate) use types::{Primitive, TYPE_NAMES, Type};
