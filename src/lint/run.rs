//! Runs the rules: all of them for `check`, or those of one pass.

use super::registry::{RULES, rule_names};
use super::rules::bindings::invalid_declaration;
use super::{
    Check, Context, Lint, Pass, Renderer, Rule, component_errors, consequences, structure_error,
};
use crate::config::{SettingError, Settings};
use crate::diagnostic::Finding;
use crate::infer::Analysis;

/// Runs every rule that needs only an analysis, on the program and its local components.
pub(crate) fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    component_errors::add_to(check_program(context), &errors_in_components(context))
}

fn errors_in_components(context: &Context<'_, '_>) -> Vec<Finding> {
    component_errors::find(context.program, check_program)
}

fn check_program<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    consequences::drop_all(context, RULES.iter().flat_map(|rule| rule.run(context)).collect())
}

/// Runs the rules of `check` for `render` or the hook. Returns every error, and the warnings that
/// are about this deployment.
pub(crate) fn check_for_output<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = RULES.iter().flat_map(|rule| rule.run_for_output(context));
    let lints = consequences::drop_all(context, lints.collect());
    component_errors::add_to(lints, &errors_in_components(context))
}

/// Returns `check_for_output` for two contexts that differ only in that the second defers failures.
/// A rule runs on the second only if it was given a failure on the first.
pub(crate) fn check_for_failing_output<'a>(
    complete: &Context<'_, 'a>,
    deferring: &Context<'_, 'a>,
) -> (Vec<Lint<'a>>, Vec<Lint<'a>>) {
    let (mut all, mut immediate) = (Vec::new(), Vec::new());
    for rule in RULES {
        let lints = rule.run_for_output(complete);
        let may_differ = complete.has_shown_failure.take();
        immediate.extend(if may_differ { rule.run_for_output(deferring) } else { lints.clone() });
        all.extend(lints);
    }
    let errors = errors_in_components(complete);
    (
        component_errors::add_to(consequences::drop_all(complete, all), &errors),
        component_errors::add_to(consequences::drop_all(deferring, immediate), &errors),
    )
}

/// Finds the config values that would not reach their inputs intact.
pub(crate) fn check_values<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    run_pass(Pass::Values, context)
}

/// Finds the reasons why Pulumi itself would fail.
pub(super) fn check_failures<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    run_pass(Pass::Failures, context)
}

/// Runs the rules that need to know what `render` or the hook would produce.
pub(crate) fn check_by_rendering(analysis: &Analysis<'_>, renderer: &dyn Renderer) -> Vec<Finding> {
    let run = |rule: &Rule| match rule.check {
        Check::ByRendering(check) => check(analysis, renderer),
        _ => Vec::new(),
    };
    RULES.iter().flat_map(run).collect()
}

/// Checks settings that come from `.pyamlfix.yaml` or the command line, outside any project.
pub(crate) fn check_settings(settings: &Settings) -> Vec<SettingError> {
    invalid_declaration::mistakes_in(settings, &rule_names())
}

/// Runs the rules of one pass. A structure error is kept only if Pulumi fails on it.
fn run_pass<'a>(pass: Pass, context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = RULES
        .iter()
        .filter(|rule| rule.pass == pass)
        .flat_map(|rule| rule.run(context))
        .filter(|lint| lint.structure_error.is_none() || lint.is_fatal_structure_error());
    consequences::drop_all(context, lints.collect())
}

impl Rule {
    fn run_for_output<'a>(&self, context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
        match self.pass {
            Pass::FixedByRendering => Vec::new(),
            Pass::Values | Pass::Output => self.run(context),
            Pass::FullRunOnly | Pass::Failures => {
                self.run(context).into_iter().filter(|lint| lint.finding.is_error()).collect()
            }
        }
    }

    fn run<'a>(&self, context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
        match self.check {
            Check::Analysis(check) => check(context),
            Check::StructureErrors(kind) => structure_error::lints(context, self, kind),
            Check::WithRuleNames(check) => check(context, &rule_names()),
            Check::ByRendering(_) | Check::IgnoreComments(_) | Check::FatalError => Vec::new(),
        }
    }
}

#[cfg(test)]
impl Rule {
    /// Runs the rule on `Analysis::sample`, and returns `severity: message` for each finding.
    pub(super) fn sample(&self, body: &str, config: &str) -> Vec<String> {
        let analysis = Analysis::sample(body, config);
        let context = Context::new(&analysis);
        let lints = consequences::drop_all(&context, self.run(&context));
        let line = |finding: &Finding| format!("{}: {}", finding.severity.name(), finding.message);
        lints.iter().map(|lint| line(&lint.finding)).collect()
    }
}
