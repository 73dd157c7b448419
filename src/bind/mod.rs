//! Bindings, and the code that applies all changes to a project's files.
//!
//! Pulumi guesses the type of a config value from its text. If a stack sets `version: "1.30"`, this
//! program outputs the number 1.3:
//!
//! ```yaml
//! outputs:
//!   labels: {version: "${version}"}
//! ```
//!
//! A *binding* is plain Pulumi YAML that reads the key in a fixed type. It contains no config
//! value, so it works on every stack. After `fix`, the program outputs the string `1.30`:
//!
//! ```yaml
//! outputs:
//!   labels: {version: "${versionText}"}
//! configuration:
//!   versionText: {name: "version", type: "String"}
//! ```
//!
//! The new declaration is an *alias*. If an alias names its key with a namespace, Pulumi forgets
//! that the key is secret. The binding then includes a variable that puts the alias in one list
//! with a *secrecy reference* to the key, so that the result is secret whenever the key is:
//!
//! ```yaml
//! configuration:
//!   pinTextRaw: {name: "db:pin", type: "String"}
//! variables:
//!   pinText: {fn::select: [0, ["${pinTextRaw}", "secret if ${db:pin} is"]]}
//! ```
//!
//! An alias cannot read part of a map, so `${db.port}` is bound as `${emptyText}${db.port}`. A key
//! with a hidden value gets the *text-preserving* binding of `program::preserving_expression`.
//! A secret at an input of unknown type gets the *checked* binding of `program::checked_expression`.
//!
//! `choose` decides how a key should be read. Callers describe their edits as [`Change`]s, and
//! [`Rewrite`] applies them, using [`Binder`] to create or reuse bindings.

mod binder;
mod blocks;
mod change;
mod choose;
mod draft;
mod exempt;
mod expression;
mod form;
mod names;
mod recognise;
mod rewrite;
mod runtime;
mod unbind;

pub(crate) use binder::{Binder, RELEASE_CHECK};
pub(crate) use change::{Change, ChangeTarget, Replacement};
pub(crate) use choose::{AccessChooser, INLINING_HELP, apparent_type, type_of};
pub(crate) use exempt::stacks_to_exempt;
pub(crate) use expression::{
    escape_value, expand_around_secrets, expression_for_value, hide_from_type_check,
    keeps_all_digits, reference_to, with_guard,
};
pub(crate) use form::{AliasForm, FormSelector, Purpose};
pub(crate) use names::NameAllocator;
pub(crate) use recognise::{
    GeneratedEntry, generated_entries, is_secrecy_reference, reference_beside_empty_text,
    references_by_name,
};
pub(crate) use rewrite::Rewrite;
pub(crate) use runtime::{hook_command, with_hook, without_hook};
pub(crate) use unbind::unbind;
