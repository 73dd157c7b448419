//! The linter: the rules, and the code that runs them and silences their findings.
//!
//! Each rule is one file under `rules`, with its name, default severity, check and explanation, and
//! `registry` lists them all. A rule may propose edits, but never decides that they are safe:
//! `plan` keeps only those that pass the proof.

mod component_errors;
mod consequences;
mod context;
mod finding;
mod finding_parts;
mod ignore_comments;
mod literal_text;
mod not_checked;
mod other_releases;
mod provider_name;
mod registry;
mod reported_failure;
mod rule;
mod rules;
mod run;
mod set_command;
mod silence;
mod similar_names;
mod structure_error;
#[cfg(test)]
mod tests;

pub(crate) use consequences::drop_placeholders_in_misread_text;
pub(crate) use context::{BindingPolicy, Context};
pub(crate) use finding::Lint;
pub(crate) use literal_text::is_intended_as_text;
pub(crate) use not_checked::{
    ListedKeys, NextStep, NotChecked, UncheckedPart, list_hidden_values, list_unchecked_parts,
};
pub(crate) use other_releases::failures_on_other_releases;
pub(crate) use registry::{RULES, find_rule};
pub(crate) use rule::{Check, Pass, Renderer, Rule};
pub(crate) use rules::bindings::unbindable_value;
pub(crate) use rules::changed_values::{unbound_value, unconvertible_value};
pub(crate) use run::{
    check, check_by_rendering, check_for_failing_output, check_for_output, check_settings,
    check_values,
};
pub(crate) use silence::{silence, silence_and_report_unused};
