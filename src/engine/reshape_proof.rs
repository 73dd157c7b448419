//! The proofs that `init` runs. Each compares a project before and after a change of shape.

use super::deployed::{failures_by_stack, preprocessed_files};
use crate::bind::{AccessChooser, Purpose};
use crate::config::Files;
use crate::infer::{Analysis, Assumptions};
use crate::parallel;
use crate::program::Program;
use crate::proof::{EditProof, Proof, ProofGoal, Violation, ViolationKind, describe_new_failure};
use crate::text::shorten;
use std::cell::LazyCell;

/// True if `after`, once rendered or compiled, gives every input either the same value as `before`
/// or its intended value.
pub(super) fn preserves_values(before: &Program<'_>, after: &Program<'_>) -> bool {
    let assumptions =
        Assumptions::binding_unseen_values(&Analysis::for_named_or_all_stacks(before, None));
    let stacks = Vec::from_iter(before.project.stacks.iter().zip(&after.project.stacks));
    let passes = parallel::map(&stacks, before.references.len(), |&(old, new)| {
        let Ok(files) = preprocessed_files(after, new) else { return false };
        let after = after.read_natively(&files);
        let proof = Proof::new(before, &after, &assumptions, ProofGoal::NoRegression);
        proof.violations(&[(old, new)]).is_empty()
    });
    !passes.contains(&false)
}

/// True if `plain` would change a value that `before`, a hooked or rendered project, delivers.
/// Those shapes bind hidden values one stack at a time, so they can bind some that `plain` cannot.
pub(super) fn plain_shape_changes_values(before: &Program<'_>, plain: &Program<'_>) -> bool {
    let is_change = |violation: &Violation| matches!(violation.kind, ViolationKind::Changes { .. });
    before.project.stacks.iter().zip(&plain.project.stacks).any(|(old, new)| {
        let Ok(files) = preprocessed_files(before, old) else { return false };
        let (before, no_assumptions) = (before.read_natively(&files), Assumptions::default());
        let proof = Proof::new(&before, plain, &no_assumptions, ProofGoal::NoRegression)
            .on_the_primary_release_only();
        proof.violations(&[(old, new)]).iter().any(is_change)
    })
}

/// Explains how the conversion would break another project that reads an edited file, if it would.
pub(super) fn violation_for_other_readers(
    before: &Program<'_>,
    converted: &Files,
) -> Option<String> {
    let no_assumptions = Assumptions::default();
    let proof = EditProof::new(ProofGoal::NoRegression, &no_assumptions, failures_by_stack);
    let rejection =
        proof.prove_for_other_readers(before.project.files, converted, |_, _, _| ()).err()?;
    Some(rejection.explain(before))
}

/// Explains why a stack that deploys today would fail after the conversion, if one would.
pub(super) fn failure_after_conversion(
    before: &Program<'_>,
    after: &Program<'_>,
) -> Option<String> {
    let old = LazyCell::new(|| failures_by_stack(before));
    describe_new_failure(after, failures_by_stack(after), |index| {
        matches!(old.get(index), Some(None))
    })
}

/// Explains why `render` could change a secret that arrives as text today, if it could. `render`
/// binds every hidden value, and in a few places the only possible binding is an alias, which
/// delivers a value such as `"4815"` with its quotes included.
pub(super) fn secret_changed_by_render(program: &Program<'_>) -> Option<String> {
    let (analysis, chooser) = (
        Analysis::for_named_or_all_stacks(program, None),
        AccessChooser::new(program, Purpose::Source),
    );
    let mut string_sites = analysis
        .sites()
        .filter(|site| site.first.key_path.path.is_empty() && site.first.expects_string());
    string_sites.find_map(|site| {
        let reason = chooser.text_access(site).err()?;
        Some(format!(
            "`{}` cannot be bound: {reason}",
            shorten(&site.first.key_path.text(program.project.name))
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losing_a_secrets_binding_counts_as_a_change() {
        let program = |body: &str| Program::sample(body, "pin: {secure: x}");
        let before = program("outputs: {it: 'pin-$<config:pin>'}");
        let bound =
            "configuration: {text: {name: pin, type: String}}\noutputs: {it: 'pin-${text}'}";
        assert!(plain_shape_changes_values(before, program("outputs: {it: 'pin-${pin}'}")));
        assert!(!plain_shape_changes_values(before, program(bound)));
    }
}
