//! The rules. Each is one file, with a name and one function from a survey to findings.
//! A rule may propose edits. Whether they are safe is for `fix` to prove.

mod conflicting_types;
mod context;
mod duplicate_key;
mod edited_output;
mod empty_value;
mod failing_expression;
mod guessed_type;
mod hidden_program;
mod invalid_declaration;
mod invalid_file;
mod malformed_placeholder;
mod manual;
mod missing_value;
mod mistyped_input;
mod not_checked;
mod outdated_binding;
mod oversized_config;
mod proposal;
mod reference_cycle;
mod refused_declaration;
mod refused_value;
mod respelled_literal;
mod retyped_reference;
mod shadowed_resource;
mod shadowed_variable;
pub(crate) mod stale_output;
mod stale_schema;
mod stripped_secret;
pub(crate) mod unbindable_value;
mod unbound_value;
mod unconvertible_value;
mod unknown_key;
mod unpinned_placeholder;
mod unquoted_literal;
mod unquoted_scalar;
mod unresolved_placeholder;
mod unused_ignore;

pub(crate) use context::{Context, Coverage};
pub(crate) use invalid_declaration::mistakes_in;
pub(crate) use manual::manual;
pub(crate) use not_checked::{Keys, NotChecked, not_checked};
pub(crate) use outdated_binding::renew_all;
pub(crate) use proposal::{Effect, Proposal};
pub(crate) use unbound_value::{Precaution, precautions};
pub(crate) use unused_ignore::{silence, silence_and_report};

use crate::config::Shape;
use crate::diagnostic::Finding;
use crate::text::{nearest, shorten};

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
}

impl From<Finding> for Lint<'_> {
    fn from(finding: Finding) -> Self {
        let scalar = finding.place.span.start;
        Self { finding, proposals: Vec::new(), scalar, blocks_output: false }
    }
}

impl<'a> Lint<'a> {
    /// A mistake in the settings cannot be turned off by them.
    fn is_about_settings(&self) -> bool {
        self.finding.rule == invalid_declaration::RULE.name
    }

    fn proposing(self, proposals: impl IntoIterator<Item = Proposal<'a>>) -> Self {
        Self { proposals: proposals.into_iter().collect(), ..self }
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

/// The rules that `render` and `compile` run too.
const RESOLVING: [Rule; 9] = [
    malformed_placeholder::RULE,
    unknown_key::RULE,
    missing_value::RULE,
    unconvertible_value::RULE,
    reference_cycle::RULE,
    duplicate_key::RULE,
    invalid_declaration::RULE,
    guessed_type::RULE,
    shadowed_variable::RULE,
];

const CHECKING: [Rule; 24] = [
    conflicting_types::RULE,
    retyped_reference::RULE,
    unquoted_scalar::RULE,
    unquoted_literal::RULE,
    respelled_literal::RULE,
    mistyped_input::RULE,
    empty_value::RULE,
    unpinned_placeholder::RULE,
    unresolved_placeholder::RULE,
    unbindable_value::RULE,
    unbound_value::RULE,
    outdated_binding::RULE,
    stripped_secret::RULE,
    stale_output::RULE,
    edited_output::RULE,
    hidden_program::RULE,
    shadowed_resource::RULE,
    refused_declaration::RULE,
    refused_value::RULE,
    failing_expression::RULE,
    oversized_config::RULE,
    stale_schema::RULE,
    unused_ignore::RULE,
    invalid_file::RULE,
];

pub(crate) fn all() -> impl Iterator<Item = &'static Rule> {
    RESOLVING.iter().chain(&CHECKING)
}

/// The error is a sentence for the user.
pub(crate) fn named(name: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.name == name).ok_or_else(|| {
        let near = nearest(name, all().map(|rule| (rule.name, rule.name)));
        let hint = near.map_or("`pyamlfix rule` lists them".to_owned(), |near| {
            format!("did you mean `{near}`?")
        });
        format!("there is no rule `{}`; {hint}", shorten(name))
    })
}

fn run<'a>(rules: impl Iterator<Item = &'static Rule>, context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    rules.filter_map(|rule| rule.check).flat_map(|check| check(context)).collect()
}

pub(crate) fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    run(all(), context)
}

pub(crate) fn check_for_output<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let is_rendered = context.project.shape == Shape::Rendered;
    run(RESOLVING.iter().chain(is_rendered.then_some(&hidden_program::RULE)), context)
}

#[cfg(test)]
impl Rule {
    /// `severity: message` for each of its findings in `Survey::sample`.
    fn sample(&'static self, body: &str, config: &str) -> Vec<String> {
        let survey = crate::infer::Survey::sample(body, config);
        let lints = run([self].into_iter(), &Context::new(&survey, Coverage::Surveyed));
        let line = |finding: &Finding| format!("{}: {}", finding.severity.name(), finding.message);
        lints.iter().map(|lint| line(&lint.finding)).collect()
    }
}
