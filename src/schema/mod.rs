//! The types of providers' resources and functions. They come from tables built into the binary,
//! from a schema saved by `pyamlfix schema`, or from local components. `Schema` looks in all three.

mod built_in;
mod coercion;
mod component;
mod cursor;
mod documents;
mod field_type;
mod fields;
mod lock;
mod lookup;
mod majors;
mod merge;
mod pin;
mod prune;
mod read_saved;
mod saved;
mod schema_source;
mod spec;
mod table;
#[cfg(test)]
mod tests;
mod token;
mod typed;

pub(crate) use built_in::registry_page;
pub(crate) use coercion::StringCoercion;
pub(crate) use component::component_paths;
pub(crate) use cursor::TypeCursor;
pub(crate) use documents::Document;
pub(crate) use field_type::{Choices, FieldType};
pub(crate) use lock::PackageLock;
pub(crate) use lookup::{Catalogue, Schema};
pub(crate) use pin::parse_major;
pub(crate) use prune::Package;
pub(crate) use saved::{SAVED_PATH, SavedSchema};
pub(crate) use schema_source::{SchemaSource, SchemaSourceKind};
pub(crate) use token::{Token, TokenKind, short_spelling, token_parts};
pub(crate) use typed::{Typed, TypedMember, TypedRecord};
