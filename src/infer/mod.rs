//! x

mod analysis;
mod config_names;
mod convert;
mod decimal;
mod expected_type;
mod exports;
mod exposure;
mod intended;
pub(crate) mod loss;
mod names;
mod number;
mod provider_output;
mod resolver;
mod scalar;
mod sites;
mod stack_reference;
mod type_context;
mod unread;
mod uses;
mod walk;

pub(crate) use analysis::Analysis;
pub(crate) use config_names::{ConfigMismatch, config_mismatches};
pub(crate) use decimal::Decimal;
pub(crate) use expected_type::{Evidence, ExpectedType, declared};
pub(crate) use exports::Exports;
pub(crate) use exposure::{Exposed, Exposure, Garbled, exposed, garbled};
pub(crate) use intended::{Assumptions, IntendedInputs};
pub(crate) use loss::{
    has_inner_quotes, holds_respelled, is_damaged, is_everyday, is_respelled, loses_digits,
    loses_its_spelling, respelled_keys, sighting,
};
pub(crate) use names::NumberMeaning;
pub(crate) use number::octal_reading;
pub(crate) use provider_output::OutputUse;
pub(crate) use resolver::TypeResolver;
pub(crate) use stack_reference::{ReferencedStack, StackOutputUse};
pub(crate) use type_context::TypeContext;
pub(crate) use unread::wanted_setting;
pub(crate) use uses::{
    ConfigLeaf, ConversionError, IntendedValue, LiteralUse, NullInText, ScalarId, StackUse,
    Uncertainty, Use, UseId, UseSite, VariableRead,
};
