//! What each input needs, with the evidence for it, and the value that would meet that need.
//!
//! `position` says what a place in a program needs, and `need` adds what is declared of a key.
//! `origins` follows each delivery back to the keys and literals that it is made of, `convert` gives
//! those in the needed type, and `survey` gathers the uses over the stacks. `calls`, `idle` and `found`
//! are parts of that walk.

mod analysis;
mod calls;
mod config_names;
mod convert;
mod decimal;
mod expected_type;
mod exposure;
mod found;
mod idle;
mod intended;
pub(crate) mod loss;
mod names;
mod number;
mod origins;
mod outputs;
mod scalar;
mod sites;
mod stack_outputs;
mod type_context;
mod unread;
mod uses;

pub(crate) use analysis::Analysis;
pub(crate) use config_names::{ConfigMismatch, config_mismatches};
pub(crate) use convert::Problem;
pub(crate) use decimal::Decimal;
pub(crate) use expected_type::{Evidence, ExpectedType, TypeResolver, declared};
pub(crate) use exposure::{Exposed, Exposure, Garbled, exposed, garbled};
pub(crate) use intended::{Assumptions, IntendedInputs};
pub(crate) use names::Meaning;
pub(crate) use number::{loses_digits, octal_reading};
pub(crate) use outputs::OutputUse;
pub(crate) use scalar::{
    has_inner_quotes, is_damaged, is_everyday, is_respelled, loses_its_spelling, respelled_keys,
    sighting,
};
pub(crate) use stack_outputs::{Exports, ReferencedStack, StackOutputUse};
pub(crate) use type_context::TypeContext;
pub(crate) use unread::{holds_respelled, wanted_setting};
pub(crate) use uses::{
    ConfigLeaf, IntendedValue, LiteralUse, NullInText, ScalarId, StackUse, Uncertainty, Use, UseId,
    UseSite, VariableRead,
};
