//! The summary that `check` and `fix` print after their findings.

use super::Paths;
use crate::diagnostic::Safety;
use crate::engine::Outcome;
use crate::lint::{NextStep, NotChecked};
use crate::text::{Help, join_names, pluralize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// By default, findings after this many are printed on one line each, and the summary counts the
/// findings by rule.
pub(crate) const MAX_FULL_FINDINGS: usize = 10;

/// Returns the summary, whose last line counts the findings and says what to do next. `fix` is the
/// command line that fixes the same projects.
pub(crate) fn summary(outcome: &Outcome, projects: usize, fix: &str, paths: &Paths) -> String {
    let findings = &outcome.findings;
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let totals = match (errors, findings.len() - errors) {
        (0, 0) => "No errors".to_owned(),
        (0, warnings) => format!("No errors, {}", pluralize(warnings, "warning")),
        (errors, 0) => pluralize(errors, "error"),
        (errors, warnings) => {
            format!("{}, {}", pluralize(errors, "error"), pluralize(warnings, "warning"))
        }
    };
    let mut out = format!("{totals} in {}.", pluralize(projects, "project"));
    let count_fixes = |safety| {
        Some(findings.iter().filter(|finding| finding.fix == Some(safety)).count())
            .filter(|&number| number > 0)
    };
    if let Some(safe) = count_fixes(Safety::Safe) {
        out.push_str(&format!(" `{fix}` can fix {safe}."));
    }
    if let Some(unsafe_fixes) = count_fixes(Safety::Unsafe) {
        out.push_str(&format!(
            " {} {} unsafe; `--unsafe-fixes` applies {}.",
            pluralize(unsafe_fixes, "fix"),
            if unsafe_fixes == 1 { "is" } else { "are" },
            if unsafe_fixes == 1 { "it" } else { "them" }
        ));
    }
    if let Some(first) =
        findings.first().filter(|_| findings.iter().all(|finding| finding.fix.is_none()))
    {
        out.push_str(&format!(
            " Start with the first finding; `pyamlfix rule {}` explains it.",
            first.rule
        ));
    }
    let unchecked = not_checked_summary(outcome, projects, paths);
    format!("{}{unchecked}{out}\n", counts_by_rule(outcome))
}

/// Returns one line that counts the projects that were skipped because they lack `stack`. Empty if
/// there are none.
pub(crate) fn skipped_summary(projects: usize, stack: &str) -> String {
    if projects == 0 {
        return String::new();
    }
    format!("Skipped {} without the stack `{stack}`.\n", pluralize(projects, "project"))
}

/// Lists how many findings each rule has, errors first. Empty if there are only a few findings.
fn counts_by_rule(outcome: &Outcome) -> String {
    if outcome.findings.len() <= MAX_FULL_FINDINGS {
        return String::new();
    }
    let mut counts: BTreeMap<(bool, &str, &str), usize> = BTreeMap::new();
    for finding in &outcome.findings {
        *counts.entry((!finding.is_error(), finding.severity.name(), finding.rule)).or_default() +=
            1;
    }
    let mut counts = Vec::from_iter(counts);
    counts.sort_by_key(|((is_warning, ..), number)| (*is_warning, std::cmp::Reverse(*number)));
    let lines = counts
        .iter()
        .map(|((_, severity, rule), number)| format!("{number:5}  {severity}[{rule}]\n"));
    format!("\n{}\n", lines.collect::<String>())
}

/// Returns one line that says what was not checked in a run over this many projects, and the most
/// useful next step. Empty if everything was checked.
pub(crate) fn not_checked_summary(outcome: &Outcome, projects: usize, paths: &Paths) -> String {
    let (parts, values) = (&outcome.unchecked_parts, &outcome.not_checked);
    let steps: BTreeSet<(NextStep, &Path)> = (parts.iter())
        .map(|part| (part.next_step, &*part.project))
        .chain(values.iter().map(|value| (value.next_step, &*value.project)))
        .collect();
    let Some(&(step, project)) = steps.first() else { return String::new() };
    let providers = parts.iter().filter(|part| !part.reason.is_about_program());
    let providers: BTreeSet<_> = providers.map(|part| (part.reason, &part.provider)).collect();
    let provider_names = providers.iter().map(|(reason, name)| {
        format!("{} ({})", name.as_deref().unwrap_or("a provider"), reason.name())
    });
    let programs = parts.iter().filter(|part| part.reason.is_about_program());
    let what = if projects > 1 {
        let affected = BTreeSet::from_iter(steps.iter().map(|(_, project)| project));
        let mut groups = count_by_reason(programs.map(|part| part.reason.name()), "program");
        groups.extend((!providers.is_empty()).then(|| join_names(&Vec::from_iter(provider_names))));
        groups.extend(count_by_reason(values.iter().map(|value| value.hidden.name()), "value"));
        format!("In {}, not checked: {}", pluralize(affected.len(), "project"), groups.join(", "))
    } else {
        let counts = [
            (programs.clone().count(), "program"),
            (providers.len(), "provider"),
            (values.len(), "value"),
        ];
        let counts = counts.into_iter().filter(|(number, _)| *number > 0);
        let counts = Vec::from_iter(counts.map(|(number, noun)| pluralize(number, noun)));
        let names = programs
            .map(|part| format!("{} ({})", paths.display(&part.project), part.reason.name()))
            .chain(provider_names)
            .chain(values.iter().map(describe_value));
        format!("{} not checked: {}", counts.join(" and "), join_names(&Vec::from_iter(names)))
    };
    let others = match steps.iter().filter(|(other, _)| *other == step).count() - 1 {
        0 => String::new(),
        more => format!(", and likewise in {}", pluralize(more, "other project")),
    };
    format!("{what}. Run {} {}{others}.\n", step_command(step, project, paths), step.purpose())
}

/// Returns the step's command for the project with this project file, to run in the folder of
/// `paths`.
pub(super) fn step_command(step: NextStep, project: &Path, paths: &Paths) -> Help {
    paths.adjust_commands(step.command().into(), project.parent().unwrap_or(project))
}

pub(super) fn describe_value(value: &NotChecked) -> String {
    match &value.stack {
        Some(stack) => format!("{} on {stack} ({})", value.key, value.hidden.name()),
        None => format!("{} ({})", value.key, value.hidden.name()),
    }
}

/// Returns a phrase such as `3 values (secret)` for each distinct reason.
fn count_by_reason(reasons: impl Iterator<Item = &'static str>, noun: &str) -> Vec<String> {
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    reasons.for_each(|reason| *counts.entry(reason).or_default() += 1);
    counts
        .iter()
        .map(|(reason, number)| format!("{} ({reason})", pluralize(*number, noun)))
        .collect()
}
