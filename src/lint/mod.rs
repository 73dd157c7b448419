//! The rules. Each is one file, with a name and one function from a survey to findings.
//! A rule may propose edits. Whether they are safe is for `fix` to prove.

mod cannot_run;
mod conflicting_types;
mod consequences;
mod context;
mod duplicate_key;
mod edited_output;
mod empty_value;
mod failing_expression;
mod guessed_type;
mod hidden_program;
mod invalid_choice;
mod invalid_declaration;
mod invalid_file;
mod invalid_package;
mod literal_text;
mod lost_digits;
mod malformed_placeholder;
mod manual;
mod missing_file;
mod missing_property;
mod missing_value;
mod mistyped_input;
mod not_checked;
mod null_in_text;
mod outdated_binding;
mod oversized_config;
mod parts;
mod provider_name;
mod reference_cycle;
mod refused_declaration;
mod refused_value;
mod reported;
mod respelled_literal;
mod retyped_output;
mod retyped_reference;
mod rounded_integer;
mod secret_in_clear;
mod set_command;
mod shadowed_resource;
mod shadowed_variable;
mod silence;
mod stack_output;
mod stale_binding;
pub(crate) mod stale_output;
mod stale_schema;
mod stripped_secret;
mod structure_error;
pub(crate) mod unbindable_value;
mod unbound_value;
mod unconvertible_value;
mod unguarded_number;
mod unknown_key;
mod unknown_name;
mod unknown_output;
mod unknown_path;
mod unknown_property;
mod unknown_setting;
mod unknown_type;
mod unpinned_placeholder;
mod unquoted_key;
mod unquoted_literal;
mod unquoted_scalar;
mod unread_field;
mod unread_key;
mod unreadable_secret;
mod unresolved_placeholder;
mod unused_ignore;
mod unused_variable;

pub(crate) use consequences::leave_out_placeholders_in_lost_text;
pub(crate) use context::{BindingPolicy, Context};
pub(crate) use invalid_declaration::mistakes_in;
pub(crate) use literal_text::is_intended_as_text;
pub(crate) use manual::manual;
pub(crate) use not_checked::{Keys, NotChecked, not_checked};
pub(crate) use silence::{silence, silence_and_report};

use crate::diagnostic::{Assumption, Finding};
use crate::grammar::PulumiReaction;
use crate::plan::{Proposal, Stage};
use crate::program::Reference;
use crate::text::{Help, nearest, shorten};

/// A finding, with the edits that might mend it.
#[derive(Clone)]
pub(crate) struct Lint<'a> {
    /// Its help must hold when no proposal does.
    pub finding: Finding,
    /// In order of preference. At most one is applied.
    pub proposals: Vec<Proposal<'a>>,
    /// The start of the scalar that the finding is in, where an ignore comment may stand too.
    pub scalar: usize,
    /// Set where no comment may silence it, since output would hold an unresolved placeholder.
    pub blocks_output: bool,
    /// What `render` and the hook do about it in their output, beyond binding and inlining keys.
    pub in_output: Option<Proposal<'a>>,
    /// A key whose lack of a value follows from this finding.
    explains: Option<String>,
}

impl From<Finding> for Lint<'_> {
    fn from(finding: Finding) -> Self {
        let scalar = finding.place.span.start;
        Self {
            finding,
            proposals: Vec::new(),
            scalar,
            blocks_output: false,
            in_output: None,
            explains: None,
        }
    }
}

impl<'a> Lint<'a> {
    /// For a finding at a reference, whose scalar may start on an earlier line.
    fn at(reference: &Reference<'_>, finding: Finding) -> Self {
        let scalar = finding
            .place
            .span
            .start
            .saturating_sub(reference.span.start - reference.node.span.start);
        Self { scalar, ..finding.into() }
    }

    /// A mistake in the settings cannot be turned off by them.
    fn is_about_settings(&self) -> bool {
        self.finding.rule == invalid_declaration::RULE.name
    }

    /// The run is then right, wherever `render` or the hook is at work.
    fn fixed_in_output(self, context: &Context<'_, 'a>, in_output: Option<Proposal<'a>>) -> Self {
        let finding =
            self.finding.allowing_deployment_if(context.is_resolved() && in_output.is_some());
        Self { finding, in_output, ..self }
    }

    fn proposing(self, proposals: impl IntoIterator<Item = Proposal<'a>>) -> Self {
        let mut lint = Self { proposals: proposals.into_iter().collect(), ..self };
        if lint.proposals.iter().any(|proposal| proposal.stage == Stage::Typos) {
            lint.finding.assumption = Assumption::AsSuggested;
        }
        lint
    }
}

pub(crate) const UNBOUND_VALUE: &str = unbound_value::RULE.name;

type Check = for<'a> fn(&Context<'_, 'a>) -> Vec<Lint<'a>>;

pub(crate) struct Rule {
    pub name: &'static str,
    pub summary: &'static str,
    /// `None` for a rule whose findings need more than a survey, and are made elsewhere.
    check: Option<Check>,
}

/// The rules about a key's value on its way to an input.
const OF_VALUES: [Rule; 3] = [unconvertible_value::RULE, lost_digits::RULE, null_in_text::RULE];

/// The other rules that `render` and the hook answer for.
const OF_THE_RUN: [Rule; 20] = [
    unknown_output::RULE,
    retyped_output::RULE,
    unread_key::RULE,
    unreadable_secret::RULE,
    outdated_binding::RULE,
    malformed_placeholder::RULE,
    unknown_key::RULE,
    missing_value::RULE,
    reference_cycle::RULE,
    duplicate_key::RULE,
    invalid_declaration::RULE,
    guessed_type::RULE,
    shadowed_variable::RULE,
    unquoted_scalar::RULE,
    unquoted_literal::RULE,
    respelled_literal::RULE,
    unresolved_placeholder::RULE,
    stripped_secret::RULE,
    hidden_program::RULE,
    shadowed_resource::RULE,
];

/// What Pulumi refuses by itself.
const OF_FAILURES: [Rule; 3] =
    [refused_declaration::RULE, refused_value::RULE, failing_expression::RULE];

const ONLY_IN_CHECK: [Rule; 25] = [
    secret_in_clear::RULE,
    stack_output::RULE,
    unknown_type::RULE,
    unknown_property::RULE,
    missing_property::RULE,
    invalid_choice::RULE,
    unknown_path::RULE,
    invalid_package::RULE,
    unknown_name::RULE,
    unused_variable::RULE,
    missing_file::RULE,
    conflicting_types::RULE,
    retyped_reference::RULE,
    mistyped_input::RULE,
    empty_value::RULE,
    unpinned_placeholder::RULE,
    unbindable_value::RULE,
    unbound_value::RULE,
    stale_output::RULE,
    edited_output::RULE,
    oversized_config::RULE,
    stale_schema::RULE,
    unused_ignore::RULE,
    invalid_file::RULE,
    cannot_run::RULE,
];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    OF_VALUES
        .iter()
        .chain(&OF_THE_RUN)
        .chain(&OF_FAILURES)
        .chain(&ONLY_IN_CHECK)
        .chain(structure_error::KINDS.map(structure_error::rule))
}

/// Looks a rule up. The error is a message for the user, with its help.
pub(crate) fn named(name: &str) -> Result<&'static Rule, (String, Help)> {
    all().find(|rule| rule.name == name).ok_or_else(|| {
        let near = nearest(name, all().map(|rule| (rule.name, rule.name)));
        let hint = near.map_or("`pyamlfix rule` lists them".into(), Help::did_you_mean);
        (format!("there is no rule `{}`", shorten(name)), hint)
    })
}

/// `reactions` chooses among the slips, by what Pulumi does about them.
fn run<'a>(
    rules: impl Iterator<Item = &'static Rule>,
    reactions: &[PulumiReaction],
    context: &Context<'_, 'a>,
) -> Vec<Lint<'a>> {
    let mut lints = structure_error::lints(context, reactions);
    lints.extend(rules.filter_map(|rule| rule.check).flat_map(|check| check(context)));
    consequences::left_out(context, lints)
}

pub(crate) fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    run(
        all(),
        &[
            PulumiReaction::Fails,
            PulumiReaction::Ignores,
            PulumiReaction::Deletes,
            PulumiReaction::Accepts,
        ],
        context,
    )
}

/// What Pulumi would let through.
pub(crate) fn check_for_output<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    run(
        OF_VALUES.iter().chain(&OF_THE_RUN),
        &[PulumiReaction::Ignores, PulumiReaction::Deletes],
        context,
    )
}

pub(crate) fn check_values<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    run(OF_VALUES.iter(), &[], context)
}

pub(crate) fn check_failures<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    run(OF_FAILURES.iter(), &[PulumiReaction::Fails], context)
}

#[cfg(test)]
impl Rule {
    /// `severity: message` for each of its findings in `Analysis::sample`.
    fn sample(&'static self, body: &str, config: &str) -> Vec<String> {
        let analysis = crate::infer::Analysis::sample(body, config);
        let lints = run([self].into_iter(), &[], &Context::new(&analysis));
        let line = |finding: &Finding| format!("{}: {}", finding.severity.name(), finding.message);
        lints.iter().map(|lint| line(&lint.finding)).collect()
    }
}
