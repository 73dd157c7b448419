//! Rules about something that makes Pulumi fail.

pub(crate) mod conflicting_fields;
pub(crate) mod duplicate_name;
pub(crate) mod failing_component;
pub(crate) mod failing_expression;
pub(crate) mod invalid_package;
pub(crate) mod invalid_type;
pub(crate) mod malformed_reference;
pub(crate) mod not_a_resource;
pub(crate) mod oversized_config;
pub(crate) mod reference_cycle;
pub(crate) mod refused_declaration;
pub(crate) mod refused_value;
