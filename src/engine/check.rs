//! The `check` command: runs every rule, and uses the proof to label each fix as safe, unsafe or
//! withheld.

use super::deployed::failures_by_stack;
use super::plugin::Plugin;
use super::{Outcome, read};
use crate::config::Files;
use crate::diagnostic::{Finding, Safety, Severity};
use crate::infer::Analysis;
use crate::lint::{self, BindingPolicy, Context, Lint, ListedKeys};
use crate::plan::{FixPolicy, FixSelection, FixStatus, Proposal, Stage, select_fixes};
use crate::program::Program;
use crate::render;
use crate::schema::Schema;
use foldhash::HashMap;

/// Checks the named stack, or every stack if `stack` is `None`.
pub(crate) fn check(files: &Files, stack: Option<&str>) -> Outcome {
    check_with(files, stack, BindingPolicy::HiddenValues)
}

/// Runs the default command's check before a deployment.
pub(super) fn pre_deploy_check(files: &Files, stack: Option<&str>) -> Outcome {
    let mut outcome = check_with(files, stack, BindingPolicy::ForDeployment);
    downgrade_for_deployment(&mut outcome);
    outcome
}

/// Downgrades each error that does not affect the next deployment to a warning.
pub(super) fn downgrade_for_deployment(outcome: &mut Outcome) {
    for finding in outcome.findings.iter_mut().filter(|finding| finding.allows_deployment) {
        finding.severity = Severity::Warning;
    }
}

/// Checks the project's program, or each component if the project is a plugin.
fn check_with(files: &Files, stack: Option<&str>, binding_policy: BindingPolicy) -> Outcome {
    let Some(plugin) = Plugin::split(files) else {
        return check_program(files, stack.filter(|_| !files.is_plugin()), binding_policy, None);
    };
    plugin.check(
        |files, schema| check_program(files, None, binding_policy, Some(schema)),
        |files, schema, stage| {
            let program = read::component(files, schema);
            let analysis = Analysis::for_named_or_all_stacks(&program, None);
            let lints = run_lints(&analysis, binding_policy);
            select_lint_fixes(&analysis, &lints, all_fixes_policy(stage)).edited
        },
    )
}

fn check_program(
    files: &Files,
    stack: Option<&str>,
    binding_policy: BindingPolicy,
    plugin_schema: Option<&Schema>,
) -> Outcome {
    let program = match read::program_sharing(files, stack, plugin_schema) {
        Ok(program) => program,
        Err(error) => return error.into(),
    };
    let analysis = Analysis::for_named_or_all_stacks(&program, stack);
    let (context, lints) = (Context::new(&analysis), run_lints(&analysis, binding_policy));
    let findings = if lints.iter().all(|lint| lint.proposals.is_empty()) {
        lints.into_iter().map(|lint| lint.finding).collect()
    } else if context.omits_some_stacks() {
        with_fix_status_on_every_stack(&program, lints, binding_policy)
    } else {
        with_fix_status(&analysis, &lints)
    };
    Outcome::new(&program, findings, lint::list_hidden_values(&context, ListedKeys::All))
}

/// Runs every rule, and drops the lints that ignore comments silence.
pub(crate) fn run_lints<'a>(
    analysis: &Analysis<'a>,
    binding_policy: BindingPolicy,
) -> Vec<Lint<'a>> {
    let context = Context::new(analysis).with_min_binding_policy(binding_policy);
    let mut lints = lint::check(&context);
    lints.extend(lint::failures_on_other_releases(&context, &lints));
    lints.extend(render::lint_by_rendering(analysis).into_iter().map(Lint::from));
    // Report unused ignore comments only if all stacks were checked: another stack may need them.
    if context.omits_some_stacks() {
        lint::silence(context.project, lints)
    } else {
        lint::silence_and_report_unused(context.project, lints)
    }
}

/// Runs the proof on the lints' proposals, and keeps those that pass and that `policy` allows.
pub(crate) fn select_lint_fixes<'l, 'a>(
    analysis: &Analysis<'a>,
    lints: &'l [Lint<'a>],
    policy: FixPolicy<'_>,
) -> FixSelection<'l, 'a> {
    let fixes: Vec<&[Proposal]> = lints.iter().map(|lint| &lint.proposals[..]).collect();
    select_fixes(analysis, &fixes, policy)
}

/// Returns a policy that allows every fix of a stage, safe or unsafe, in any file.
pub(crate) fn all_fixes_policy(stage: Stage) -> FixPolicy<'static> {
    FixPolicy { max_safety: Safety::Unsafe, only_file: None, stage, failures: failures_by_stack }
}

/// Returns the lints' findings, each marked with whether its fix is safe, unsafe or withheld.
pub(super) fn with_fix_status<'a>(analysis: &Analysis<'a>, lints: &[Lint<'a>]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = lints.iter().map(|lint| lint.finding.clone()).collect();
    for stage in Stage::ALL {
        add_fix_statuses(
            &mut findings,
            select_lint_fixes(analysis, lints, all_fixes_policy(stage)).statuses,
        );
    }
    findings
}

/// Records one stage's results. Each fix belongs to one stage, and its status is empty in the rest.
pub(super) fn add_fix_statuses(findings: &mut [Finding], statuses: Vec<FixStatus<'_, '_>>) {
    findings.iter_mut().zip(statuses).for_each(|(finding, status)| add_fix_status(finding, status));
}

/// Like [`with_fix_status`], for lints found on only some stacks. A fix must be harmless on every
/// stack, so this checks them all and copies each fix's status to the matching lint in `partial`.
fn with_fix_status_on_every_stack<'a>(
    program: &'a Program<'a>,
    partial: Vec<Lint<'a>>,
    binding_policy: BindingPolicy,
) -> Vec<Finding> {
    let analysis = Analysis::for_named_or_all_stacks(program, None);
    let all = with_fix_status(&analysis, &run_lints(&analysis, binding_policy));
    let all: HashMap<_, &Finding> =
        all.iter().map(|finding| ((finding.rule, finding.place.sort_key()), finding)).collect();
    let findings = partial.into_iter().map(|Lint { finding, proposals, .. }| {
        match all.get(&(finding.rule, finding.place.sort_key())) {
            Some(full) if !proposals.is_empty() => Finding {
                fix: full.fix,
                withheld: full.withheld.clone(),
                help: full.help.clone(),
                ..finding
            },
            _ => finding,
        }
    });
    findings.collect()
}

/// Records on a finding whether its fix is safe, unsafe or withheld. The proposal's advice becomes
/// the help only if the fix is not withheld, so that users are never advised to make a harmful
/// edit.
pub(crate) fn add_fix_status(
    finding: &mut Finding,
    FixStatus { accepted, rejection_reason }: FixStatus<'_, '_>,
) {
    finding.fix = finding.fix.or(accepted.map(|(_, safety)| safety));
    if let Some(reason) = rejection_reason
        && finding.fix != Some(Safety::Safe)
    {
        finding.withhold_fix(&reason);
    }
    if let Some((Proposal { advice: Some(advice), .. }, _)) = accepted
        && finding.withheld.is_none()
    {
        finding.help = Some(advice.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{RELEASES, Release, TypeGuessing};

    /// Adds `row` to the table of releases, and returns the rules that report on a sample project
    /// which puts `"1.30"` and a secret in labels.
    fn rules_reported_with(row: Release, oldest_version: &str) -> Vec<&'static str> {
        let body = format!(
            "pyamlfix: {{pulumi: '{oldest_version}'}}\noutputs: {{labels: {{a: '${{k}}', b: '${{pin}}'}}}}"
        );
        let releases = [RELEASES, &[row]].concat().leak();
        let files = Files { releases, ..Files::sample(&body, "k: '1.30', pin: {secure: x}") };
        let findings = check(&files, None).findings;
        assert!(findings.iter().all(|finding| finding.fix == Some(Safety::Safe)));
        findings.iter().map(|finding| finding.rule).collect()
    }

    #[test]
    fn releases_before_one_that_stops_guessing_are_still_checked() {
        let made_up =
            Release { minor: 999, type_guessing: TypeGuessing::AsText, ..Release::CURRENT };
        assert_eq!(rules_reported_with(made_up, "3.277"), ["retyped-reference", "unbound-value"]);
        assert_eq!(rules_reported_with(made_up, "3.999"), [""; 0]);
        let before_the_current_one = Release { minor: 250, ..made_up };
        assert_eq!(
            rules_reported_with(before_the_current_one, "3.249"),
            ["retyped-reference", "unbound-value"]
        );
    }
}
