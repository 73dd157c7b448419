//! A model of the language host's type check, which runs before anything is deployed.
//!
//! `expression_type` infers a `StaticType` for each expression, and `assignability` compares it
//! with the provider's schema. `checker` applies both to every input.

mod assignability;
mod checker;
mod config_view;
mod expression_type;
mod mismatch;
mod static_type;

pub(crate) use checker::run;
pub(crate) use config_view::view_of_config;
pub(crate) use mismatch::{
    Ambiguity, Mismatch, MismatchKind, OutputReader, UnknownOutput, UnknownProperty,
};
