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

mod describe;
mod description;
mod document;
mod environment;
mod format_2;
mod keys;
mod new_secrets;
mod paths;
mod setup;

pub(crate) use describe::CallLabels;
pub(crate) use description::SECRET_MARKER_PREFIX;
pub(crate) use document::{Coverage, build_document, with_schema_constants};
pub(crate) use format_2::as_format_2;
pub(crate) use new_secrets::masks_new_secret;
pub(crate) use paths::{call_number, path_in_scope, value_in_snapshot};
