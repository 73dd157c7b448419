//! Turns the steps of a Pulumi run into changes.

use super::cause::History;
use super::run::Run;
use super::step::{Compared, Step, StepValues};
use crate::config::path_text;
use crate::drift::change::{Culprit, Drift};
use crate::drift::json::{Unreadable, unknown_step};
use crate::drift::likeness::Likeness;
use crate::drift::tree::{Tree, diff};
use crate::text::{count, list};
use foldhash::HashSet;

/// They change nothing, or are the second half of a replacement.
const STEPS_THAT_ADD_NOTHING: [&str; 9] = [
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

pub(super) fn changes(run: &Run<'_>) -> Result<Vec<Drift>, Unreadable> {
    let (mut changes, mut compared) = (Vec::new(), HashSet::default());
    for step in run.steps.iter().filter(|step| !step.is_stack()) {
        let is_retained = step.old_state.as_ref().is_some_and(|state| state.retain_on_delete);
        let note = match &*step.op {
            "create" => "will be created",
            "import" => "will be imported",
            "delete" if is_retained => "will leave the state, and stay as it is",
            "delete" => "will be removed",
            "update" | "replace" | "create-replacement" if compared.insert(&step.urn) => {
                changes.extend(of_update(step, run.refreshes.get(&step.urn))?);
                continue;
            }
            "import-replacement" => "will be replaced by a resource that is imported",
            "read-replacement" => "will be replaced by a resource that is only read",
            "discard" => "will no longer be read",
            other if STEPS_THAT_ADD_NOTHING.contains(&other) => continue,
            other => return Err(unknown_step(other, &step.urn)),
        };
        changes.push(Drift::whole(&step.urn, Culprit::Edit, note));
    }
    // Where the program ran, the provider has said which of the refreshed values matter.
    if run.steps.is_empty() {
        for refresh in run.refreshes.values().filter(|step| !step.is_stack()) {
            changes.extend(of_refresh(refresh)?);
        }
        changes.extend(unseen(run)?);
    }
    Ok(changes)
}

fn of_update(step: &Step<'_>, refresh: Option<&Step<'_>>) -> Result<Vec<Drift>, Unreadable> {
    let (old, new) = (step.old()?, step.fresh()?.inputs);
    let unrefreshed = refresh.map(Step::old).transpose()?;
    let before = unrefreshed.as_ref().unwrap_or(&old);
    let replacing = step.replacing_paths();
    let mut changes = Vec::new();
    for change in differences(step, &old, &new) {
        let [old_input, read_back, new_input] =
            [&before.inputs, &old.outputs, &new].map(|tree| tree.at(&change.path));
        let is_respelled = diff(&step.urn, &[], read_back, new_input)
            .first()
            .is_some_and(|drift| !drift.is_real());
        let read_back = (old.outputs != Tree::default()).then_some(read_back);
        let history = History { old_input, read_back, new_input, is_respelled };
        let forces_replacement = change.overlaps(&replacing);
        let change = Drift { cause: history.cause(), forces_replacement, ..change };
        changes.push(change.masked_by(&[&old.inputs, &old.outputs, &before.inputs, &new]));
    }
    if step.op != "update" && !changes.iter().any(|drift| drift.forces_replacement) {
        changes.push(Drift::replaced(&step.urn));
    } else if changes.is_empty() && !new.has_unknown() {
        let note = "will change, in a secret or another way that the preview does not show";
        changes.push(Drift::whole(&step.urn, Culprit::Unknown, note));
    }
    Ok(changes)
}

/// A provider compares the new inputs with the old inputs, or with the state it read back.
fn differences(step: &Step<'_>, old: &StepValues, new: &Tree) -> Vec<Drift> {
    let mut changes = Vec::new();
    for (path, compared) in step.reasons() {
        let wanted = new.at(&path);
        let from_inputs = diff(&step.urn, &path, old.inputs.at(&path), wanted);
        let mut from_state = diff(&step.urn, &path, old.outputs.at(&path), wanted);
        from_state.retain(|change| !change.old.is_null() && !change.new.is_null());
        let by_state =
            from_inputs.is_empty() || compared == Compared::Outputs && !from_state.is_empty();
        let found = if by_state { from_state } else { from_inputs };
        if found.is_empty() && !path.is_empty() && wanted.has_secret() {
            changes.push(Drift::secret(&step.urn, &path));
        }
        changes.extend(found);
    }
    changes
}

/// Not every provider refreshes the inputs, so their counterparts among the outputs count too.
fn of_refresh(step: &Step<'_>) -> Result<Vec<Drift>, Unreadable> {
    if step.op == "delete" || step.new_state.is_none() && step.old_state.is_some() {
        return Ok(vec![Drift::gone(&step.urn)]);
    }
    let (old, read) = (step.old()?, step.fresh()?);
    let mut changes = diff(&step.urn, &[], &read.inputs, &old.inputs);
    if changes.is_empty() {
        changes = diff(&step.urn, &[], &read.outputs, &old.outputs);
        changes.retain(|drift| *old.inputs.at(&drift.path) != Tree::default());
    }
    if changes.is_empty() && step.op == "update" {
        return Ok(vec![Drift::whole(
            &step.urn,
            Culprit::ReadBack,
            "a refresh changes only its outputs, or a secret",
        )]);
    }
    let trees = [&old.inputs, &old.outputs, &read.inputs, &read.outputs];
    Ok(changes.into_iter().map(|drift| drift.found_by_refresh().masked_by(&trees)).collect())
}

/// The resources can be named only if the refresh changes all those that it says nothing of.
fn unseen(run: &Run<'_>) -> Result<Vec<Drift>, Unreadable> {
    let is_silent = |step: &&Step| {
        let is_custom = step.old_state.as_ref().is_some_and(|state| state.custom);
        step.op == "refresh" && is_custom && !step.urn.contains("pulumi:providers:")
    };
    let unseen = |urn: &str, what: String| {
        let note =
            format!("a refresh changes {what}, but this JSON does not show what is read back");
        let mut change = Drift::whole(urn, Culprit::ReadBack, &note);
        change.ruling.likeness = Likeness::Unseen;
        change
    };
    let silent: Vec<&Step> = run.refreshes.values().filter(is_silent).collect();
    if run.unseen != silent.len() {
        let stack = run
            .refreshes
            .values()
            .find(|step| step.is_stack())
            .map_or("the stack", |step| &step.urn);
        return Ok(Vec::from_iter(
            (run.unseen > 0).then(|| unseen(stack, count(run.unseen, "resource"))),
        ));
    }
    let of_step = |step: &Step| {
        let inputs: Vec<String> = step.old()?.inputs.leaf_paths().iter().map(path_text).collect();
        Ok(unseen(&step.urn, format!("its outputs or an input ({})", list(&inputs))))
    };
    silent.into_iter().map(of_step).collect()
}
