//! The summary that `check` and `fix` print after their findings.

use super::Paths;
use crate::diagnostic::Safety;
use crate::engine::Outcome;
use crate::lint::NotChecked;
use crate::text::{join_names, pluralize};
use std::collections::BTreeMap;

/// By default, findings after this many are printed on one line each, and the summary counts the
/// findings by rule.
pub(crate) const MAX_FULL_FINDINGS: usize = 10;
/// If more projects than this have unchecked values, the summary gives only the total.
const MAX_PROJECTS_LISTED: usize = 5;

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
    let unchecked = if projects > 1 {
        not_checked_by_project(outcome, paths)
    } else {
        not_checked_summary(outcome)
    };
    format!("{}{unchecked}{out}\n", counts_by_rule(outcome))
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

/// Lists the hidden values that could not be checked, such as secrets. Empty if there are none.
pub(crate) fn not_checked_summary(outcome: &Outcome) -> String {
    let describe = |unchecked: &NotChecked| match &unchecked.stack {
        Some(stack) => format!("{} on {stack} ({})", unchecked.key, unchecked.hidden.name()),
        None => format!("{} ({})", unchecked.key, unchecked.hidden.name()),
    };
    let values: Vec<String> = outcome.not_checked.iter().map(describe).collect();
    if values.is_empty() {
        String::new()
    } else {
        format!("{} not checked: {}.\n", pluralize(values.len(), "value"), join_names(&values))
    }
}

/// Counts the unchecked values, on one line for each project.
fn not_checked_by_project(outcome: &Outcome, paths: &Paths) -> String {
    let line = |values: &[NotChecked]| {
        let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
        values
            .iter()
            .for_each(|unchecked| *reasons.entry(unchecked.hidden.name()).or_default() += 1);
        let reasons: Vec<String> =
            reasons.iter().map(|(name, number)| format!("{name}: {number}")).collect();
        let project = paths.display(&values.first()?.project);
        Some(format!(
            "{project}: {} not checked ({}).\n",
            pluralize(values.len(), "value"),
            join_names(&reasons)
        ))
    };
    let by_project: Vec<&[NotChecked]> =
        outcome.not_checked.chunk_by(|a, b| a.project == b.project).collect();
    if by_project.len() > MAX_PROJECTS_LISTED {
        let (values, projects) =
            (pluralize(outcome.not_checked.len(), "value"), pluralize(by_project.len(), "project"));
        return format!(
            "{values} in {projects} not checked, since no file shows them. JSON output lists each.\n"
        );
    }
    by_project.into_iter().filter_map(line).collect()
}
