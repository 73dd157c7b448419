//! Type inference: works out which type each input expects, and which value it should receive.
//!
//! - `type_context` derives the expected type of a place in the program from schemas and field
//!   names, and `resolver` combines it with the type declared for a key.
//! - `walk` traces each evaluated input back to its config keys and literals, and records a `Use`
//!   for each one.
//! - `convert` converts a config value to the expected type, which gives the *intended value*.
//! - `analysis` collects the uses from all stacks for the lint rules and the planner.
//!
//! A *native reference* is a plain `${key}`, whose type Pulumi guesses. *Interpolated* means
//! printed into a longer string, as in `v${version}`. The *host* is Pulumi's YAML language host.

mod analysis;
mod config_mismatches;
mod convert;
mod decimal;
mod documents;
mod expected_type;
mod exporters;
mod exports;
mod exposure;
mod intended;
mod names;
mod number;
mod provider_output;
mod resolver;
mod scalar;
mod schema_check;
mod sites;
pub(crate) mod spelling;
mod stack_reference;
mod structure;
mod type_context;
mod unread;
mod uses;
mod walk;

pub(crate) use analysis::Analysis;
pub(crate) use config_mismatches::{ConfigMismatch, find_config_mismatches};
pub(crate) use decimal::Decimal;
pub(crate) use expected_type::{Evidence, ExpectedType, find_declared_type};
pub(crate) use exporters::{Exponent, Exporters, ImportedValue};
pub(crate) use exports::Exports;
pub(crate) use exposure::{
    ExposedSecret, Exposure, LostSecret, find_exposed_secrets, find_lost_secrets,
};
pub(crate) use intended::{Assumptions, IntendedInputs};
pub(crate) use names::NumberMeaning;
pub(crate) use number::octal_value;
pub(crate) use provider_output::OutputUse;
pub(crate) use resolver::TypeResolver;
pub(crate) use spelling::{
    classify_hidden_value, contains_respelled_by_cli, has_inner_quotes, is_common_bool_or_ratio,
    is_integer_too_long, is_respelled_by_cli, is_respelled_by_reference, is_respelled_literal,
    keys_respelled_by_cli,
};
pub(crate) use stack_reference::{Exporter, ReferencedStack, StackOutputUse};
pub(crate) use structure::{Structure, StructureInText, TextPlace};
pub(crate) use type_context::TypeContext;
pub(crate) use unread::intended_setting;
pub(crate) use uses::{
    ConfigLeaf, ConversionError, IntendedValue, LiteralUse, NullInText, ScalarId, StackUse,
    Uncertainty, Use, UseId, UseSite, VariableRead,
};
