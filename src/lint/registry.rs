//! The list of all rules.

use super::Rule;
use super::rule::no_such_rule;
use super::rules::{
    bindings, changed_values, failures, ignored, maintenance, missing_values, provider_names,
    secrets,
};
use crate::text::Help;

/// Rules run in this order. It decides which of two findings at one place comes first, and which of
/// two overlapping fixes is tried first.
pub(crate) static RULES: &[Rule] = &[
    ignored::unknown_field::RULE,
    ignored::misplaced_field::RULE,
    ignored::malformed_field::RULE,
    failures::conflicting_fields::RULE,
    ignored::letter_case::RULE,
    ignored::unknown_function::RULE,
    failures::malformed_reference::RULE,
    failures::invalid_type::RULE,
    ignored::dropped_resource::RULE,
    failures::duplicate_name::RULE,
    failures::not_a_resource::RULE,
    changed_values::unconvertible_value::RULE,
    changed_values::lost_digits::RULE,
    changed_values::null_in_text::RULE,
    changed_values::structure_in_text::RULE,
    provider_names::unknown_output::RULE,
    changed_values::retyped_output::RULE,
    missing_values::unread_key::RULE,
    secrets::unreadable_secret::RULE,
    bindings::outdated_binding::RULE,
    bindings::malformed_placeholder::RULE,
    missing_values::unknown_key::RULE,
    missing_values::missing_value::RULE,
    failures::reference_cycle::RULE,
    missing_values::duplicate_key::RULE,
    bindings::invalid_declaration::RULE,
    changed_values::guessed_type::RULE,
    missing_values::shadowed_variable::RULE,
    changed_values::unquoted_scalar::RULE,
    changed_values::unquoted_literal::RULE,
    changed_values::respelled_literal::RULE,
    bindings::unresolved_placeholder::RULE,
    secrets::stripped_secret::RULE,
    ignored::hidden_program::RULE,
    ignored::unsupported_merge::RULE,
    ignored::shadowed_resource::RULE,
    ignored::missed_provider::RULE,
    ignored::mixed_inline_rules::RULE,
    changed_values::project_number::RULE,
    failures::refused_declaration::RULE,
    failures::refused_value::RULE,
    failures::failing_expression::RULE,
    failures::failing_component::RULE,
    secrets::secret_in_clear::RULE,
    missing_values::stack_output::RULE,
    missing_values::unknown_stack::RULE,
    provider_names::unknown_type::RULE,
    provider_names::unknown_property::RULE,
    provider_names::missing_property::RULE,
    provider_names::invalid_choice::RULE,
    provider_names::unknown_path::RULE,
    provider_names::invalid_document::RULE,
    provider_names::dropped_null::RULE,
    failures::invalid_package::RULE,
    missing_values::unknown_name::RULE,
    missing_values::unused_variable::RULE,
    missing_values::missing_file::RULE,
    missing_values::reference_in_file::RULE,
    changed_values::conflicting_types::RULE,
    changed_values::retyped_reference::RULE,
    changed_values::mistyped_input::RULE,
    changed_values::empty_value::RULE,
    bindings::unpinned_placeholder::RULE,
    maintenance::stale_output::RULE,
    bindings::unbindable_value::RULE,
    changed_values::unbound_value::RULE,
    maintenance::edited_output::RULE,
    failures::oversized_config::RULE,
    maintenance::stale_schema::RULE,
    maintenance::unused_ignore::RULE,
    maintenance::invalid_file::RULE,
    maintenance::cannot_run::RULE,
];

pub(super) fn rule_names() -> Vec<&'static str> {
    RULES.iter().map(|rule| rule.name).collect()
}

/// Looks a rule up by its name. The error is a message for the user, with its help.
pub(crate) fn find_rule(name: &str) -> Result<&'static Rule, (String, Help)> {
    RULES.iter().find(|rule| rule.name == name).ok_or_else(|| no_such_rule(name, &rule_names()))
}
