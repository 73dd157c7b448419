//! Rules about a name or a value that the provider does not have.

pub(crate) mod dropped_null;
pub(crate) mod invalid_choice;
pub(crate) mod invalid_document;
pub(crate) mod missing_property;
pub(crate) mod unknown_output;
pub(crate) mod unknown_path;
pub(crate) mod unknown_property;
pub(crate) mod unknown_type;
