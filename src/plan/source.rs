//! Selects the fixes to apply to the user's source files, and classifies each as safe or unsafe.

use super::blame::{Blame, Culprits};
use super::search::{PendingTask, Queue};
use super::{EditTarget, Plan, Priority, Proposal, Rejection, Stage, Trial};
use crate::bind::{Change, Purpose, Rewrite};
use crate::config::{Files, Project};
use crate::diagnostic::Safety;
use crate::infer::{Analysis, Assumptions};
use crate::program::Program;
use crate::proof::{EditProof, EditRejection, FindStackFailures, ProofGoal, Violation};
use std::path::Path;

/// Which proposals `select_fixes` considers, and how it proves them.
#[derive(Clone, Copy)]
pub(crate) struct FixPolicy<'p> {
    /// With `Safety::Unsafe`, proposals that rest on a guess are tried too.
    pub max_safety: Safety,
    /// If set, proposals that edit any other file are skipped.
    pub only_file: Option<&'p Path>,
    pub stage: Stage,
    pub failures: FindStackFailures,
}

/// The outcome of one finding's proposals.
#[derive(Clone, Default)]
pub(crate) struct FixStatus<'p, 'a> {
    /// The proposal that passed the proof, if any.
    pub accepted: Option<(&'p Proposal<'a>, Safety)>,
    /// Why the first rejected proposal was rejected.
    pub rejection_reason: Option<String>,
}

/// The result of `select_fixes`.
pub(crate) struct FixSelection<'p, 'a> {
    /// One for each finding.
    pub statuses: Vec<FixStatus<'p, 'a>>,
    /// The project with all accepted proposals applied. `None` if none was accepted.
    pub edited: Option<Files>,
}

/// Selects at most one proposal for each finding, such that all pass the proof together. Safe
/// proposals are tried first. `fixes` lists each finding's proposals, and `analysis` must cover
/// every stack.
pub(crate) fn select_fixes<'p, 'a>(
    analysis: &Analysis<'a>,
    fixes: &[&'p [Proposal<'a>]],
    policy: FixPolicy<'_>,
) -> FixSelection<'p, 'a> {
    let source =
        SourceFiles { program: analysis.program, stage: policy.stage, failures: policy.failures };
    let mut plan = Plan::new(analysis, &source, Assumptions::default());
    let mut statuses = vec![FixStatus::default(); fixes.len()];
    for safety in
        [Safety::Safe, Safety::Unsafe].into_iter().filter(|safety| *safety <= policy.max_safety)
    {
        // A safe proposal that failed may pass together with a guess, so it is tried again.
        let mut queue = build_queue(
            &analysis.program.project,
            fixes,
            FixPolicy { max_safety: safety, ..policy },
        );
        queue.retain(|task, _| !plan.accepted.contains_key(task));
        if safety == Safety::Safe
            || queue
                .values()
                .flat_map(|pending| &pending.proposals)
                .any(|proposal| proposal.is_guess)
        {
            plan.accept_passing(queue);
        }
        for (task, (status, proposals)) in statuses.iter_mut().zip(fixes).enumerate() {
            let kept = plan
                .accepted
                .get(&task)
                .and_then(|kept| proposals.iter().find(|proposal| std::ptr::eq(*proposal, *kept)));
            status.accepted = status.accepted.or(kept.map(|proposal| (proposal, safety)));
            status.rejection_reason = plan.rejections.get(&task).cloned();
        }
    }
    FixSelection { statuses, edited: plan.output }
}

/// Creates one task per finding, from the proposals that `policy` allows.
fn build_queue<'p, 'a>(
    project: &Project<'a>,
    fixes: &[&'p [Proposal<'a>]],
    policy: FixPolicy<'_>,
) -> Queue<'p, 'a> {
    let may_edit = |change: &Change<'a>| {
        let path = &change.place(project.program).source.path;
        // The binding for a reference in a merged project file is written to another file.
        let needs_another_file = project.program.is_merged()
            && matches!(change, Change::Replace(..))
            && *path == project.files.project.source.path;
        policy.only_file.is_none_or(|only| only == path && !needs_another_file)
            && !project.files.excluded.contains(path)
    };
    let is_allowed = |proposal: &&Proposal<'a>| {
        proposal.stage == policy.stage
            && (policy.max_safety == Safety::Unsafe || !proposal.is_guess)
            && proposal.changes.iter().all(may_edit)
    };
    let pending = fixes.iter().map(|proposals| PendingTask {
        proposals: proposals.iter().filter(is_allowed).collect(),
        priority: Priority::Independent,
    });
    pending.enumerate().filter(|(_, pending)| !pending.proposals.is_empty()).collect()
}

/// The edit target that rewrites the project's own files.
struct SourceFiles<'a> {
    program: &'a Program<'a>,
    stage: Stage,
    failures: FindStackFailures,
}

impl<'a> EditTarget<'a> for SourceFiles<'a> {
    type Output = Files;

    fn apply_and_prove(&self, trial: &Trial<'_, 'a>) -> Result<Files, Rejection<'a>> {
        let mut rewrite = Rewrite::new(self.program, Purpose::Source);
        rewrite.apply(trial.changes());
        let original = self.program.project.files;
        let files = original.with_edited(rewrite.finish().map_err(Rejection::Unwritable)?);
        let edit = EditProof {
            goal: match self.stage {
                Stage::Typos | Stage::BindingUpdates => ProofGoal::StillDeploys,
                Stage::Fixes | Stage::Precautions => ProofGoal::for_source(self.program),
            },
            assumptions: &trial.assumptions,
            changes_a_default: trial.proposals.iter().any(|proposal| edits_a_default(proposal)),
            must_hold_for_any_values: self.stage == Stage::Precautions,
            stack_failures: self.failures,
        };
        let blame = |other: &Program<'_>, violations: &[Violation<'_>], reason: &str| {
            culprits_for_other_project(original, other, violations, trial, reason)
        };
        match edit.prove(self.program, &files, blame) {
            Ok(()) => Ok(files),
            Err(EditRejection::Violations(violations)) => Err(Rejection::Violations(violations)),
            Err(EditRejection::Refused { reason, details }) => {
                Err(Rejection::Refused { reason, culprits: details })
            }
        }
    }
}

/// Finds the proposals that cause `violations` in `other`, a project that shares files with ours.
/// Only changes to files that it may share count.
fn culprits_for_other_project(
    own: &Files,
    other: &Program<'_>,
    violations: &[Violation<'_>],
    trial: &Trial<'_, '_>,
    reason: &str,
) -> Culprits {
    let own_program = own.main.as_ref().unwrap_or(&own.project);
    let shares_program = own_program.source.real_path() == other.project.program.source.real_path();
    let is_shared = |change: &&Change| {
        shares_program
            || matches!(change, Change::ReplaceNode(file, ..) if file.stack_name().is_some())
    };
    let shared = trial.candidates.iter().map(|(_, proposal)| Proposal {
        changes: proposal.changes.iter().filter(is_shared).cloned().collect(),
        key: proposal.key.clone(),
        ..Proposal::default()
    });
    let shared = Vec::from_iter(shared);
    let numbered = Vec::from_iter(trial.candidates.iter().map(|(task, _)| *task).zip(&shared));
    Blame::new(&Analysis::for_named_or_all_stacks(other, None), &numbered)
        .find_culprits(violations, |_| reason.to_owned())
}

/// True if the proposal respells a key's value outside the stack files, which is its default.
fn edits_a_default(proposal: &Proposal<'_>) -> bool {
    let is_outside_stacks = |change: &Change| matches!(change, Change::ReplaceNode(file, ..) if file.stack_name().is_none());
    proposal.key.is_some() && proposal.changes.iter().any(is_outside_stacks)
}
