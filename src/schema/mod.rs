//! The input types of providers: built in, pruned from their schemas and saved, or declared by
//! local components. `Schema` looks them up, whichever source they come from.

mod built_in;
mod component;
mod input_type;
mod lock;
mod lookup;
mod pin;
mod prune;
mod saved;
mod table;
#[cfg(test)]
mod tests;
mod token;

pub(crate) use built_in::Provider;
pub(crate) use component::component_paths;
pub(crate) use input_type::{Fields, InputType};
pub(crate) use lock::Lock;
pub(crate) use lookup::{Authority, Member, Schema, TypedRecord};
pub(crate) use prune::Package;
pub(crate) use saved::{SAVED_PATH, Saved};
pub(crate) use token::{Token, TokenKind};
