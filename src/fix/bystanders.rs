//! Bystanders: those who read a config value that a fix edits, outside the project's own program.
//! They are a provider, which reads its settings, and the projects that share a stack file.

use super::blame::Blame;
use super::{Proof, Releases, Standard};
use crate::bind::{Change, Spot};
use crate::config::{Address, Files, Project};
use crate::deliver::{Config, Delivery, Release};
use crate::infer::{Assumptions, ScalarId, Survey, wanted_setting};
use crate::lint::Proposal;
use crate::program::Program;
use crate::schema::Schema;
use crate::text::{on_stacks, shorten};
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The proposals on trial, each with the index of its lint.
pub(super) type OnTrial<'t, 'a> = [(usize, &'t Proposal<'a>)];

/// Why a set of edits must not be made.
pub(super) struct Rejection {
    /// The lints that are at fault, each with its reason. Empty if that cannot be told.
    pub culprits: BTreeMap<usize, String>,
    pub first_reason: String,
}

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
    assumptions: &Assumptions,
    trial: &OnTrial<'_, 'a>,
) -> Option<Rejection> {
    let project = &before.project;
    let changes = trial
        .iter()
        .flat_map(|(lint, it)| it.changes.iter().map(move |change| (change.spot(), *lint)));
    let lints: HashMap<Spot, usize> = changes.collect();
    let mut rejection: Option<Rejection> = None;
    for key in project.keys.iter().filter(|key| before.is_providers_setting(key)) {
        for (old, new) in project.stacks.iter().zip(&after.stacks) {
            let config = Config::new(project, old, Release::CURRENT);
            let (sent, now_sent) =
                (config.stored(key), Config::new(after, new, Release::CURRENT).stored(key));
            if sent == now_sent || !sent.is_structure() {
                continue;
            }
            let wanted = wanted_setting(before, &config, key, assumptions).unwrap_or(sent.clone());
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
                    .map(|it| Spot::Scalar(ScalarId::of(it)));
                let culprit = spot.and_then(|spot| lints.get(&spot));
                let first =
                    || Rejection { culprits: BTreeMap::new(), first_reason: reason.clone() };
                rejection
                    .get_or_insert_with(first)
                    .culprits
                    .extend(culprit.map(|lint| (*lint, reason.clone())));
            }
        }
    }
    rejection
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
pub(super) fn sharers(
    original: &Files,
    edited: &Files,
    trial: &OnTrial<'_, '_>,
) -> Option<Rejection> {
    let is_edited = original.stacks.iter().zip(&edited.stacks).any(|(old, new)| !old.is(new));
    if !is_edited {
        return None;
    }
    original.sharers.all().iter().find_map(|sharer| {
        // Earlier rounds have edited the stack files that the sharer was loaded with.
        let [before, after] = [original, edited].map(|own| with_stacks_of(sharer, own));
        sharer_rejects(&before, &after, trial)
    })
}

fn with_stacks_of(sharer: &Files, own: &Files) -> Files {
    let shared = own.stacks.iter().filter(|file| sharer.find(&file.source.path).is_some());
    sharer.with_edited(shared.cloned().collect())
}

fn sharer_rejects(before: &Files, after: &Files, trial: &OnTrial<'_, '_>) -> Option<Rejection> {
    let untyped = Program::of(Project::read(before, None), Arc::default());
    let schema = Arc::new(Schema::read(before, &untyped.tokens).unwrap_or_default());
    let before = &Program { schema: schema.clone(), ..untyped };
    let after = &Program::of(Project::read(after, None), schema);
    let proof = Proof {
        before,
        after,
        assumptions: &Assumptions::default(),
        standard: Standard::for_source(before.project.shape),
        releases: Releases::Supported,
        certain: None,
    };
    let stacks: Vec<_> = before.project.stacks.iter().zip(&after.project.stacks).collect();
    let objections = proof.objections(&stacks);
    // Its values may be secret to it and not to us, so they are left out.
    let reason = format!(
        "it would harm the project `{}`, which shares the stack file",
        shorten(before.project.name)
    );
    objections.first()?;

    let survey = Survey::new(before, before.project.selected(None), Release::CURRENT);
    let shared: Vec<(usize, Proposal)> =
        trial.iter().map(|(lint, it)| (*lint, in_stack_files(it))).collect();
    let mut blame = Blame::new(&survey, shared.iter().map(|(lint, proposal)| (*lint, proposal)));
    let culprits = objections.iter().flat_map(|objection| blame.culprits(objection));
    let culprits = culprits.map(|lint| (lint, reason.clone())).collect();
    Some(Rejection { culprits, first_reason: reason })
}

fn in_stack_files<'a>(proposal: &Proposal<'a>) -> Proposal<'a> {
    let is_in_stack_file = |change: &&Change| matches!(change, Change::Respell(file, ..) if file.stack_name().is_some());
    let changes = proposal.changes.iter().filter(is_in_stack_file).cloned().collect();
    Proposal { changes, key: proposal.key.clone(), ..Proposal::default() }
}
