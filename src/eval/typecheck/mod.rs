//! The language host's type check, which runs before anything is deployed.

mod assignability;
mod checker;
mod expression_type;
mod mismatch;
mod static_type;

pub(crate) use checker::run;
pub(crate) use mismatch::{
    Ambiguity, Mismatch, MismatchKind, OutputReader, UnknownOutput, UnknownProperty,
};
