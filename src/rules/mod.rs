//! The rules. Each is one file, with a name and one function from a survey to findings.

mod conflicting_types;
mod duplicate_key;
mod edited_output;
mod flag;
mod guessed_type;
mod hidden_program;
mod invalid_declaration;
mod malformed_placeholder;
mod missing_value;
mod reference_cycle;
mod refused_declaration;
mod retyped_reference;
mod shadowed_variable;
mod stale_output;
mod stale_schema;
mod stripped_secret;
mod unbindable_value;
mod unconvertible_value;
mod unknown_key;
mod unpinned_placeholder;
mod unquoted_literal;
mod unquoted_scalar;
mod unresolved_placeholder;
mod unseen;
mod unused_ignore;

pub(crate) use flag::{Context, Effect, Flag, Repair};
pub(crate) use unbindable_value::of_plan;
pub(crate) use unseen::{Unchecked, bind_unseen, unchecked};
pub(crate) use unused_ignore::silence;

type Check = for<'a> fn(&Context<'a>, &mut Vec<Flag<'a>>);

pub(crate) struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    check: Check,
}

/// The rules that `render` and `compile` run too.
const RESOLVING: [Rule; 10] = [
    malformed_placeholder::RULE,
    unknown_key::RULE,
    missing_value::RULE,
    unconvertible_value::RULE,
    conflicting_types::RULE,
    reference_cycle::RULE,
    duplicate_key::RULE,
    invalid_declaration::RULE,
    guessed_type::RULE,
    shadowed_variable::RULE,
];

const CHECKING: [Rule; 13] = [
    retyped_reference::RULE,
    unquoted_scalar::RULE,
    unquoted_literal::RULE,
    unpinned_placeholder::RULE,
    unresolved_placeholder::RULE,
    unbindable_value::RULE,
    stripped_secret::RULE,
    stale_output::RULE,
    edited_output::RULE,
    hidden_program::RULE,
    refused_declaration::RULE,
    stale_schema::RULE,
    unused_ignore::RULE,
];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    RESOLVING.iter().chain(&CHECKING)
}

fn run<'a>(rules: impl Iterator<Item = &'static Rule>, context: &Context<'a>) -> Vec<Flag<'a>> {
    let mut flags = Vec::new();
    rules.for_each(|rule| (rule.check)(context, &mut flags));
    flags
}

pub(crate) fn check<'a>(context: &Context<'a>) -> Vec<Flag<'a>> {
    silence(context, run(all(), context), !context.is_partial())
}

pub(crate) fn check_for_output<'a>(context: &Context<'a>) -> Vec<Flag<'a>> {
    let rendered = context.project.shape == crate::pulumi::Shape::Rendered;
    run(RESOLVING.iter().chain(rendered.then_some(&hidden_program::RULE)), context)
}
