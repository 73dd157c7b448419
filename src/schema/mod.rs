//! The types of providers: built in, pruned from their schemas and saved, or declared by local
//! components. `Schema` looks them up, whichever source they come from.

mod built_in;
mod component;
mod field_type;
mod fields;
mod format_1;
mod lock;
mod lookup;
mod majors;
mod pin;
mod prune;
mod saved;
mod schema_source;
mod spec;
mod table;
#[cfg(test)]
mod tests;
mod token;
mod typed;

pub(crate) use component::component_paths;
pub(crate) use field_type::{Choices, FieldType};
use fields::{Fields, Member};
pub(crate) use lock::Lock;
pub(crate) use lookup::{Catalogue, Schema};
use majors::Majors;
pub(crate) use pin::major_of;
pub(crate) use prune::Package;
pub(crate) use saved::{SAVED_PATH, Saved};
pub(crate) use schema_source::{AtStrings, SchemaSource, SchemaSourceKind};
pub(crate) use token::{Token, TokenKind, short_spelling, token_parts};
pub(crate) use typed::{Typed, TypedMember, TypedRecord};
