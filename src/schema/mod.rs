//! The input types of providers: pruned from their schemas, saved, and looked up.

mod lock;
mod prune;
mod saved;
mod token;

pub(crate) use lock::Lock;
pub(crate) use prune::Package;
pub(crate) use saved::{Fields, SAVED_PATH, Schema, Shape};
pub(crate) use token::{Token, TokenKind};
