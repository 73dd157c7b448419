//! Turns the steps of a Pulumi run into changes.

use super::cause::InputHistory;
use super::reported::ReportedDiff;
use super::run::Run;
use super::step::Step;
use crate::config::path_text;
use crate::drift::change::{Drift, DriftCause};
use crate::drift::equivalence::Equivalence;
use crate::drift::json::{InputError, unknown_step_error};
use crate::drift::tree::{Tree, diff, mask_marked_secrets};
use crate::text::{join_names, pluralize};
use foldhash::HashSet;

/// Operations that change nothing, or that belong to an update or replacement already reported.
const IGNORED_OPS: [&str; 9] = [
    "same",
    "read",
    "diff",
    "update",
    "replace",
    "create-replacement",
    "delete-replaced",
    "discard-replaced",
    "remove-pending-replace",
];

pub(super) fn find_changes(run: &Run<'_>) -> Result<Vec<Drift>, InputError> {
    let (mut changes, mut compared) = (Vec::new(), HashSet::default());
    for step in run.steps.iter().filter(|step| !step.is_stack()) {
        let is_retained = step.old_state.as_ref().is_some_and(|state| state.retain_on_delete);
        let note = match &*step.op {
            "create" => "will be created",
            "import" => "will be imported",
            "delete" if is_retained => "will leave the state, but will not be deleted",
            "delete" => "will be removed",
            "update" | "replace" | "create-replacement" if compared.insert(&step.urn) => {
                changes.extend(update_changes(step, run.refreshes.get(&step.urn))?);
                continue;
            }
            "import-replacement" => "will be replaced by a resource that is imported",
            "read-replacement" => "will be replaced by a resource that is only read",
            "discard" => "will no longer be read",
            other if IGNORED_OPS.contains(&other) => continue,
            other => return Err(unknown_step_error(other, &step.urn)),
        };
        changes.push(Drift::for_resource(&step.urn, DriftCause::Edit, note));
    }
    // Report refreshes only if the program did not run. If it ran, the provider has already turned
    // the refreshed values that matter into update steps.
    if run.steps.is_empty() {
        for refresh in run.refreshes.values().filter(|step| !step.is_stack()) {
            changes.extend(refresh_changes(refresh)?);
        }
        changes.extend(undetailed_changes(run)?);
    }
    Ok(changes)
}

/// Returns the property changes of an update or replacement, each with its cause. `refresh` is the
/// same resource's refresh step in this run, if there is one.
fn update_changes(step: &Step<'_>, refresh: Option<&Step<'_>>) -> Result<Vec<Drift>, InputError> {
    let (old, new) = (step.old_values()?, step.new_values()?.inputs);
    let unrefreshed = refresh.map(Step::old_values).transpose()?;
    let before = unrefreshed.as_ref().unwrap_or(&old);
    let reported = ReportedDiff::new(step, &old, &new);
    let mut changes = Vec::new();
    for change in reported.changes() {
        let [old_input, read_back, new_input] =
            [&before.inputs, &old.outputs, &new].map(|tree| tree.at(&change.path));
        let differs_only_in_spelling = diff(&step.urn, &[], read_back, new_input)
            .first()
            .is_some_and(|drift| !drift.is_real());
        let read_back = (old.outputs != Tree::default()).then_some(read_back);
        let history = InputHistory { old_input, read_back, new_input, differs_only_in_spelling };
        // If the state differed even before any refresh in this run, the last deployment sent the
        // same input, and the provider did not keep it.
        let was_not_kept = read_back.is_some() && before.outputs.at(&change.path) != new_input;
        let outlasts_deployment = was_not_kept || change.is_typical_of_providers();
        changes.push(Drift { cause: history.cause(), outlasts_deployment, ..change });
    }
    let mut changes =
        mask_marked_secrets(changes, &[&old.inputs, &old.outputs, &before.inputs, &new]);
    if step.op != "update" && !changes.iter().any(|drift| drift.forces_replacement) {
        changes.push(Drift::unexplained_replacement(&step.urn));
    } else if changes.is_empty() && !new.has_unknown() {
        let note = "will change, in a secret or another way that the preview does not show";
        changes.push(Drift::for_resource(&step.urn, DriftCause::Unknown, note));
    }
    Ok(changes)
}

/// Returns the changes that a refresh found. Some providers do not refresh inputs, so if no input
/// changed, the outputs that correspond to inputs are compared instead.
fn refresh_changes(step: &Step<'_>) -> Result<Vec<Drift>, InputError> {
    if step.op == "delete" || step.new_state.is_none() && step.old_state.is_some() {
        return Ok(vec![Drift::missing_after_refresh(&step.urn)]);
    }
    let (old, read) = (step.old_values()?, step.new_values()?);
    let mut changes = diff(&step.urn, &[], &read.inputs, &old.inputs);
    if changes.is_empty() {
        changes = diff(&step.urn, &[], &read.outputs, &old.outputs);
        changes.retain(|drift| {
            let input = match drift.path.split_last() {
                Some((_, parent)) if drift.is_only_in_state() && !parent.is_empty() => parent,
                _ => &drift.path,
            };
            !old.inputs.at(input).is_absent()
        });
    }
    if changes.is_empty() && step.op == "update" {
        return Ok(vec![Drift::for_resource(
            &step.urn,
            DriftCause::ReadBack,
            "a refresh changes only its outputs, or a secret",
        )]);
    }
    let trees = [&old.inputs, &old.outputs, &read.inputs, &read.outputs];
    let changes = changes.into_iter().map(Drift::mark_found_by_refresh).collect();
    Ok(mask_marked_secrets(changes, &trees))
}

/// Reports updates that a refresh's summary counts but its steps do not describe. They can be
/// attributed to resources only if the count equals the number of resources without details.
/// Otherwise one change is reported for the whole stack.
fn undetailed_changes(run: &Run<'_>) -> Result<Vec<Drift>, InputError> {
    let lacks_details = |step: &&Step| {
        let is_custom = step.old_state.as_ref().is_some_and(|state| state.custom);
        step.op == "refresh" && is_custom && !step.urn.contains("pulumi:providers:")
    };
    let not_shown = |urn: &str, what: String| {
        let note =
            format!("a refresh changes {what}, but this JSON does not show what is read back");
        let mut change = Drift::for_resource(urn, DriftCause::ReadBack, &note);
        change.classification.equivalence = Equivalence::NotShown;
        change
    };
    let without_details: Vec<&Step> = run.refreshes.values().filter(lacks_details).collect();
    if run.undetailed_count != without_details.len() {
        let stack = run
            .refreshes
            .values()
            .find(|step| step.is_stack())
            .map_or("the stack", |step| &step.urn);
        return Ok(Vec::from_iter(
            (run.undetailed_count > 0)
                .then(|| not_shown(stack, pluralize(run.undetailed_count, "resource"))),
        ));
    }
    let change_for_step = |step: &Step| {
        let inputs: Vec<String> =
            step.old_values()?.inputs.leaf_paths().iter().map(path_text).collect();
        Ok(not_shown(&step.urn, format!("its outputs or an input ({})", join_names(&inputs))))
    };
    without_details.into_iter().map(change_for_step).collect()
}
