//! Bystanders: those who read a config value that a fix edits, outside the project's own program.
//! They are a provider, which reads its settings, and the projects that share a stack file.

use super::blame::{Blame, Culprits};
use super::{Proposal, Setback, Trial};
use crate::bind::{Change, Spot};
use crate::config::{Address, Files, Project};
use crate::deliver::{Config, Delivery};
use crate::infer::{Assumptions, ScalarId, Survey, wanted_setting};
use crate::program::Program;
use crate::proof::{Proof, Standard};
use crate::text::{on_stacks, shorten};
use foldhash::HashMap;

/// A scalar of a provider's setting that would neither stay as it is nor become what it needs.
struct HarmedSetting {
    address: Address,
    before: Delivery,
    after: Delivery,
}

/// A setting that is one scalar reaches its provider as text, which quotes only keep as it is written.
pub(super) fn providers<'a>(
    before: &'a Program<'a>,
    after: &Project<'_>,
    trial: &Trial<'_, 'a>,
) -> Result<(), Setback<'a>> {
    let project = &before.project;
    let changes = trial.new.iter().flat_map(|(task, proposal)| {
        proposal.changes.iter().map(move |change| (change.spot(), *task))
    });
    let tasks: HashMap<Spot, usize> = changes.collect();
    let (mut first_reason, mut culprits) = (None, Culprits::new());
    for key in project.keys.iter().filter(|key| before.is_providers_setting(key)) {
        for (old, new) in project.stacks.iter().zip(&after.stacks) {
            let config = Config::judged(project, old);
            let (sent, now_sent) = (config.stored(key), Config::judged(after, new).stored(key));
            if sent == now_sent || !sent.is_structure() {
                continue;
            }
            let wanted =
                wanted_setting(before, &config, key, &trial.assumptions).unwrap_or(sent.clone());
            for harmed in harmed_scalars(Address::whole(key), &sent, &wanted, &now_sent) {
                let reason = format!(
                    "the provider's setting `{}` would change from {} to {}{}",
                    shorten(&harmed.address.text(project.name)),
                    harmed.before.show(),
                    harmed.after.show(),
                    on_stacks(&Vec::from_iter(old.name.map(str::to_owned)))
                );
                let spot = config
                    .lookup(&harmed.address)
                    .written()
                    .map(|written| Spot::Scalar(ScalarId::of(written)));
                if let Some(task) = spot.and_then(|spot| tasks.get(&spot)) {
                    culprits.insert(*task, reason.clone());
                }
                first_reason.get_or_insert(reason);
            }
        }
    }
    first_reason.map_or(Ok(()), |reason| Err(Setback::Bystander { reason, culprits }))
}

fn harmed_scalars(
    address: Address,
    before: &Delivery,
    wanted: &Delivery,
    after: &Delivery,
) -> Vec<HarmedSetting> {
    if after == before || after == wanted {
        return Vec::new();
    } else if !after.is_structure() {
        return vec![HarmedSetting { address, before: before.clone(), after: after.clone() }];
    }
    let mut harmed = Vec::new();
    // A part that was not there before has a key whose spelling was mended.
    for (step, after) in after.steps() {
        if let (Some(before), Some(wanted)) = (before.part(&step), wanted.part(&step)) {
            harmed.extend(harmed_scalars(address.join(&[step]), before, wanted, after));
        }
    }
    harmed
}

/// `edited` are the project's own files after the edits.
pub(super) fn sharers<'a>(
    original: &Files,
    edited: &Files,
    trial: &Trial<'_, 'a>,
) -> Result<(), Setback<'a>> {
    if original.stacks.iter().zip(&edited.stacks).all(|(old, new)| old.is(new)) {
        return Ok(());
    }
    original.repository.sharers().iter().try_for_each(|sharer| {
        // Earlier rounds have edited the stack files that the sharer was loaded with.
        let [before, after] = [original, edited].map(|own| with_stacks_of(sharer, own));
        prove_for_sharer(&before, &after, trial)
    })
}

fn with_stacks_of(sharer: &Files, own: &Files) -> Files {
    let shared = own.stacks.iter().filter(|file| sharer.find(&file.source.path).is_some());
    sharer.with_edited(shared.cloned().collect())
}

fn prove_for_sharer<'a>(
    before: &Files,
    after: &Files,
    trial: &Trial<'_, 'a>,
) -> Result<(), Setback<'a>> {
    let before = &Program::of_files(before);
    let after = &Program::of(Project::read(after, None), before.schema.clone());
    let nothing = Assumptions::default();
    let proof = Proof::new(before, after, &nothing, Standard::for_source(before));
    let stacks: Vec<_> = before.project.stacks.iter().zip(&after.project.stacks).collect();
    let objections = proof.objections(&stacks);
    if objections.is_empty() {
        return Ok(());
    }
    // Its values may be secret to it and not to us, so they are left out.
    let reason = format!(
        "it would harm the project `{}`, which shares the stack file",
        shorten(before.project.name)
    );
    let survey = Survey::of(before, None);
    let shared: Vec<Proposal> =
        trial.new.iter().map(|(_, proposal)| in_stack_files(proposal)).collect();
    let shared: Vec<(usize, &Proposal)> =
        trial.new.iter().map(|(task, _)| *task).zip(&shared).collect();
    let culprits = Blame::new(&survey, &shared).culprits(&objections, |_| reason.clone());
    Err(Setback::Bystander { reason, culprits })
}

fn in_stack_files<'a>(proposal: &Proposal<'a>) -> Proposal<'a> {
    let is_in_stack_file = |change: &&Change| matches!(change, Change::Respell(file, ..) if file.stack_name().is_some());
    let changes = proposal.changes.iter().filter(is_in_stack_file).cloned().collect();
    Proposal { changes, key: proposal.key.clone(), ..Proposal::default() }
}
