//! Rules about something that Pulumi silently ignores or deletes.

pub(crate) mod dropped_resource;
pub(crate) mod hidden_program;
pub(crate) mod letter_case;
pub(crate) mod malformed_field;
pub(crate) mod misplaced_field;
pub(crate) mod missed_provider;
pub(crate) mod mixed_inline_rules;
pub(crate) mod shadowed_resource;
pub(crate) mod unknown_field;
pub(crate) mod unknown_function;
pub(crate) mod unsupported_merge;
