//! Silences findings: by `# pyamlfix: ignore[rule]`, and by the settings.

use super::ignore_comments::{drop_ignored, read_ignores};
use super::registry::{RULES, rule_names};
use super::rules::bindings::invalid_declaration;
use super::{Check, Lint};
use crate::config::Project;
use crate::diagnostic::Finding;

/// True unless the settings turn off the lint's rule or exclude its file.
fn is_enabled(project: &Project<'_>, lint: &Lint<'_>) -> bool {
    let Finding { rule, place, .. } = &lint.finding;
    // The settings cannot turn off the findings about their own mistakes.
    *rule == invalid_declaration::RULE.name
        || project.settings.enables(rule) && !project.files.excluded.contains(&place.source.path)
}

fn is_only_on_excluded_stacks(project: &Project<'_>, lint: &Lint<'_>) -> bool {
    let stacks = &lint.finding.stacks;
    !stacks.is_empty() && stacks.iter().all(|name| project.files.excludes_stack(name))
}

/// Drops the lints that comments silence, or that the settings turn off.
pub(crate) fn silence<'a>(project: &Project<'a>, mut lints: Vec<Lint<'a>>) -> Vec<Lint<'a>> {
    lints.retain(|lint| is_enabled(project, lint));
    if !lints.is_empty() {
        drop_ignored(&mut read_ignores(project), &mut lints);
    }
    lints
}

/// Like `silence`, and adds a lint for each ignore comment that silences nothing. `lints` must come
/// from all rules and all stacks, or a comment that is needed would be reported. This also
/// drops the lints of excluded stacks, which `render` and the hook must keep.
pub(crate) fn silence_and_report_unused<'a>(
    project: &Project<'a>,
    mut lints: Vec<Lint<'a>>,
) -> Vec<Lint<'a>> {
    let mut ignores = read_ignores(project);
    drop_ignored(&mut ignores, &mut lints);
    for rule in RULES {
        if let Check::IgnoreComments(check) = rule.check {
            lints.extend(check(&ignores, &rule_names()).into_iter().map(Lint::from));
        }
    }
    lints.retain(|lint| is_enabled(project, lint) && !is_only_on_excluded_stacks(project, lint));
    lints
}
