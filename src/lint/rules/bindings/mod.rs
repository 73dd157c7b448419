//! Rules about a wrong placeholder, binding or type declaration.

pub(crate) mod invalid_declaration;
pub(crate) mod malformed_placeholder;
pub(crate) mod outdated_binding;
pub(crate) mod unbindable_value;
pub(crate) mod unpinned_placeholder;
pub(crate) mod unresolved_placeholder;
