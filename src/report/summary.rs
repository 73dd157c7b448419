//! The closing lines of `check` and `fix`.

use super::Paths;
use crate::diagnostic::Safety;
use crate::engine::Outcome;
use crate::lint::NotChecked;
use crate::text::{count, list};
use std::collections::BTreeMap;

/// `fix` is the command that mends the same projects.
pub(crate) fn summary(outcome: &Outcome, projects: usize, fix: &str, paths: &Paths) -> String {
    let findings = &outcome.findings;
    let errors = findings.iter().filter(|finding| finding.is_error()).count();
    let found = match (errors, findings.len() - errors) {
        (0, 0) => "No errors".to_owned(),
        (0, warnings) => format!("No errors, {}", count(warnings, "warning")),
        (errors, 0) => count(errors, "error"),
        (errors, warnings) => format!("{}, {}", count(errors, "error"), count(warnings, "warning")),
    };
    let mut out = format!("{found} in {}.", count(projects, "project"));
    let fixes = |safety| {
        Some(findings.iter().filter(|finding| finding.fix == Some(safety)).count())
            .filter(|&index| index > 0)
    };
    if let Some(safe) = fixes(Safety::Safe) {
        out.push_str(&format!(" `{fix}` mends {safe}."));
    }
    if let Some(withheld) = fixes(Safety::Unsafe) {
        out.push_str(&format!(
            " {} withheld; `--unsafe-fixes` releases {}.",
            count(withheld, "fix"),
            if withheld == 1 { "it" } else { "them" }
        ));
    }
    out + "\n"
        + &if projects > 1 { not_checked_by_project(outcome, paths) } else { not_checked(outcome) }
}

/// Nothing when every value could be seen.
pub(crate) fn not_checked(outcome: &Outcome) -> String {
    let describe = |unchecked: &NotChecked| match &unchecked.stack {
        Some(stack) => format!("{} on {stack} ({})", unchecked.key, unchecked.hidden.name()),
        None => format!("{} ({})", unchecked.key, unchecked.hidden.name()),
    };
    let values: Vec<String> = outcome.not_checked.iter().map(describe).collect();
    if values.is_empty() {
        String::new()
    } else {
        format!("{} not checked: {}.\n", count(values.len(), "value"), list(&values))
    }
}

/// One line for each project. JSON output has the place of each value.
fn not_checked_by_project(outcome: &Outcome, paths: &Paths) -> String {
    let line = |values: &[NotChecked]| {
        let mut reasons: BTreeMap<&str, usize> = BTreeMap::new();
        values
            .iter()
            .for_each(|unchecked| *reasons.entry(unchecked.hidden.name()).or_default() += 1);
        let reasons: Vec<String> =
            reasons.iter().map(|(name, number)| format!("{name}: {number}")).collect();
        let project = paths.show(&values.first()?.project);
        Some(format!(
            "{project}: {} not checked ({}).\n",
            count(values.len(), "value"),
            list(&reasons)
        ))
    };
    outcome.not_checked.chunk_by(|a, b| a.project == b.project).filter_map(line).collect()
}
