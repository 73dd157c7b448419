//! Types inside documents, which a provider's schema calls free-form or a string.
//!
//! `inputs` lists the inputs that hold a document. From such an input, a `TypeCursor` continues
//! into the document's own types, so every rule and the editor treat its parts like other inputs.

mod chart;
mod enter;
mod fields;
mod inputs;
mod kind;
mod objects;
mod policy;

pub(super) use chart::{ChartId, Charts};
pub(super) use fields::field_type;
pub(super) use inputs::DocumentPath;
pub(crate) use kind::Document;
pub(super) use objects::object;
