//! The checks for `ProofGoal::StillDeploys`, the goal of edits that change values on purpose.
//!
//! Correcting `imgae:` to `image:` sends a new input, so there are no intended values to compare
//! with. Instead, a stack that deploys today must still deploy, with all of its resources.

use super::ViolationKind;
use super::counterparts::Counterparts;
use super::differ::Differ;
use super::failures::new_failures;
use crate::eval::{DeliveredValue, Evaluation, Failure, FailureCause, Mismatch, Origin};
use crate::grammar::PulumiReaction;
use crate::program::Input;
use crate::text::shorten;
use foldhash::HashSet;

/// Returns the reasons why the stack might stop deploying, or would lose a resource. A stack that
/// is already broken has none.
pub(super) fn deployment_violations(
    before: &Evaluation<'_>,
    after: &Evaluation<'_>,
    counterparts: &Counterparts,
) -> Vec<ViolationKind> {
    if is_broken_already(before, after) {
        return Vec::new();
    }
    let mut violations = new_failures(before, after, counterparts);
    let remaining = after.resource_identities();
    let dropped =
        before.resource_identities().into_keys().filter(|name| !remaining.contains_key(name));
    let dropped = dropped.map(|name| format!("the resource `{}` would be deleted", shorten(name)));

    let known: HashSet<String> = likely_failures(before).collect();
    let failures = likely_failures(after).filter(|reason| !known.contains(reason));
    let failures = failures.map(|reason| format!("Pulumi would fail, because {reason}"));
    violations.extend(
        dropped
            .chain(failures)
            .chain(unverifiable_inputs(before, after, counterparts))
            .map(ViolationKind::Other),
    );
    violations
}

/// Describes the problems that probably make Pulumi fail: schema mismatches, unknown types and
/// missing files. They are not certain, since the plugin may be newer than our built-in types, and
/// a build step may create the file.
fn likely_failures(evaluation: &Evaluation<'_>) -> impl Iterator<Item = String> {
    let program = evaluation.program;
    let refused =
        evaluation.mismatches.iter().filter(|mismatch| mismatch.reaction == PulumiReaction::Fails);
    let refused = refused.map(|mismatch: &Mismatch<'_>| {
        let subject = mismatch.input.as_ref().map(|input| program.describe(input));
        mismatch.message(&subject.unwrap_or_default(), program.secrets())
    });
    let unknown_types = program.tokens.iter().filter_map(|token| {
        Some(program.schema.catalogue_if_missing(token)?.schema_source.missing_token_message(token))
    });
    let missing_files = evaluation.origins.iter().filter_map(|origin| {
        let Origin::Call(function, arguments) = origin else { return None };
        let path = arguments.first().filter(|_| function.reads_file())?;
        let folder = program.project.program.source.path.parent()?;
        let is_missing = !program.project.files.disk.exists(&folder.join(path.text()?));
        is_missing.then(|| format!("there is no file {}", path.to_short_text()))
    });
    refused.chain(unknown_types).chain(missing_files)
}

/// Reports inputs that are new or change type, where the provider's schema is unknown. Without the
/// schema, there is no way to check that Pulumi accepts them.
fn unverifiable_inputs(
    before: &Evaluation<'_>,
    after: &Evaluation<'_>,
    counterparts: &Counterparts,
) -> Vec<String> {
    let (program, mut differ, mut reasons) = (after.program, Differ::default(), Vec::new());
    for (id, old) in counterparts.pairs() {
        let input_group = &program.input_groups[id];
        if !input_group.goes_to_provider() || program.schema_fields(input_group).is_some() {
            continue;
        }
        let differences =
            differ.differences(old.and_then(|old| before.group_value(old)), after.group_value(id));
        let retyped = differences.into_iter().find(|difference| {
            difference.after.is_some_and(|after| {
                !after.is_structure()
                    || !difference.path.is_empty()
                    || after.parts().next().is_some()
            }) && difference.before.map(DeliveredValue::type_name)
                != difference.after.map(DeliveredValue::type_name)
        });
        reasons.extend(retyped.map(|difference| {
            let input = program.describe(&Input { input_group: id, path: difference.path });
            format!("pyamlfix cannot check that Pulumi accepts {input} without the provider's types, which `pyamlfix schema` saves")
        }));
    }
    reasons
}

/// True if the stack could not deploy before the edit. A missing key does not count, since
/// `--config` may supply it, unless the edit itself is what supplies that key.
fn is_broken_already(before: &Evaluation<'_>, after: &Evaluation<'_>) -> bool {
    let missing = |failure: &&Failure| failure.cause == FailureCause::MissingValue;
    let still_missing: HashSet<_> =
        after.failures.iter().filter(missing).map(|failure| &failure.key).collect();
    before.failures.iter().any(|failure| {
        failure.is_fatal() && !(missing(&failure) && still_missing.contains(&failure.key))
    })
}
