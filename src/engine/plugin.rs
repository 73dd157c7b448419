//! Checks and fixes a plugin, by treating each of its components as a program.

use super::Outcome;
use crate::config::Files;
use crate::diagnostic::{FatalError, Finding};

/// Runs `check` on the project's program, or on each component if the project is a plugin. A
/// component has no stacks, so it is not given `stack`.
pub(super) fn check_each_program(
    files: &Files,
    stack: Option<&str>,
    check: impl Fn(&Files, Option<&str>) -> Outcome,
) -> Outcome {
    let stack = stack.filter(|_| !files.is_plugin());
    let mut outcome = Outcome::default();
    files.split_by_component().iter().for_each(|part| outcome.merge(check(part, stack)));
    outcome
}

/// Fixes a plugin's components in turn, and returns the fixed files and the fixed findings.
/// Components share a file, so each starts from the previous one's result.
pub(super) fn fix_components(
    original: &Files,
    fix: impl Fn(&Files) -> Result<(Files, Vec<Finding>), FatalError>,
) -> Result<(Files, Vec<Finding>), FatalError> {
    let (mut files, mut applied) = (original.clone(), Vec::new());
    for index in 0..original.components().count() {
        let Some(component) = files.components().nth(index) else { break };
        let (fixed, findings) = fix(&component)?;
        files = files.with_edited(vec![fixed.project]);
        applied.extend(findings);
    }
    Ok((files, applied))
}
