//! Rules about a value that is missing, and a name that nothing defines or reads.

pub(crate) mod duplicate_key;
pub(crate) mod missing_file;
pub(crate) mod missing_value;
pub(crate) mod reference_in_file;
pub(crate) mod shadowed_variable;
pub(crate) mod stack_output;
pub(crate) mod unknown_key;
pub(crate) mod unknown_name;
pub(crate) mod unknown_stack;
pub(crate) mod unread_key;
pub(crate) mod unused_variable;
