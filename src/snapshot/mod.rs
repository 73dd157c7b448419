//! Builds a stack's snapshot: one document with everything that the files say about its deployment,
//! and no secrets.
//!
//! Each unknown or secret part of a value is written as a *marker* that names its source:
//!
//! ```yaml
//! url: "postgres://app:[secret dbPassword 3f2a]@${db.address}/[ESC dbName]"
//! ```
//!
//! `describe` and `keys` produce these values. `document` assembles them with the stack's provider
//! settings, its ESC environments and the files that it reads.

mod components;
mod describe;
mod description;
mod document;
mod environment;
mod keys;
mod new_secrets;
mod paths;

pub(crate) use components::without_components;
pub(crate) use describe::CallLabels;
pub(crate) use description::SECRET_MARKER_PREFIX;
pub(crate) use document::{build_document, with_schema_constants};
pub(crate) use new_secrets::masks_new_secret;
pub(crate) use paths::{call_number, path_in_scope, value_in_snapshot};
