//! Plans for the files that people keep: which fixes are safe, and the project with them applied.

use super::settle::{Open, Queue};
use super::{Outlet, Plan, Proposal, Setback, Stage, Standing, Trial, bystanders};
use crate::bind::{Change, Purpose, Rewrite};
use crate::config::{Files, Project};
use crate::diagnostic::Safety;
use crate::infer::{Assumptions, Survey};
use crate::program::Program;
use crate::proof::{Proof, Standard};
use std::path::Path;

#[derive(Clone, Copy)]
pub(crate) struct Policy<'p> {
    /// Whether proposals that rest on a guess are judged too.
    pub up_to: Safety,
    /// Leaves out proposals that touch any other file.
    pub only: Option<&'p Path>,
    pub stage: Stage,
}

/// What has become of the proposals for one finding.
#[derive(Clone, Default)]
pub(crate) struct Verdict<'p, 'a> {
    pub kept: Option<(&'p Proposal<'a>, Safety)>,
    /// The first objection to a proposal.
    pub objection: Option<String>,
}

pub(crate) struct Judgement<'p, 'a> {
    /// One for each finding.
    pub verdicts: Vec<Verdict<'p, 'a>>,
    /// The project with every kept proposal applied. `None` when none is kept.
    pub edited: Option<Files>,
}

/// `fixes` has the proposals for each finding. The survey must be of every stack.
pub(crate) fn judge<'p, 'a>(
    survey: &Survey<'a>,
    fixes: &[&'p [Proposal<'a>]],
    policy: Policy<'_>,
) -> Judgement<'p, 'a> {
    let source = SourceFiles { program: survey.program, stage: policy.stage };
    let mut plan = Plan::new(survey, &source, Assumptions::default());
    let mut verdicts = vec![Verdict::default(); fixes.len()];
    for safety in
        [Safety::Safe, Safety::Unsafe].into_iter().filter(|safety| *safety <= policy.up_to)
    {
        // A proposal that failed as a safe one may pass beside a guess, so it is tried again.
        let mut queue = queue(&survey.program.project, fixes, Policy { up_to: safety, ..policy });
        queue.retain(|task, _| !plan.kept.contains_key(task));
        if safety == Safety::Safe
            || queue.values().flat_map(|open| &open.proposals).any(|proposal| proposal.is_guess)
        {
            plan.keep_what_passes(queue);
        }
        for (task, (verdict, proposals)) in verdicts.iter_mut().zip(fixes).enumerate() {
            let kept = plan
                .kept
                .get(&task)
                .and_then(|kept| proposals.iter().find(|proposal| std::ptr::eq(*proposal, *kept)));
            verdict.kept = verdict.kept.or(kept.map(|proposal| (proposal, safety)));
            verdict.objection = plan.objections.get(&task).cloned();
        }
    }
    Judgement { verdicts, edited: plan.written }
}

fn queue<'p, 'a>(
    project: &Project<'a>,
    fixes: &[&'p [Proposal<'a>]],
    policy: Policy<'_>,
) -> Queue<'p, 'a> {
    let is_in_reach = |change: &Change<'a>| {
        let path = &change.place(project.program).source.path;
        // The binding for a reference in a merged project file stands in another file.
        let needs_another_file = project.program.is_merged()
            && matches!(change, Change::Replace(..))
            && *path == project.files.project.source.path;
        policy.only.is_none_or(|only| only == path && !needs_another_file)
            && !project.files.excluded.contains(path)
    };
    let is_allowed = |proposal: &&Proposal<'a>| {
        proposal.stage == policy.stage
            && (policy.up_to == Safety::Unsafe || !proposal.is_guess)
            && proposal.changes.iter().all(is_in_reach)
    };
    let open = fixes.iter().map(|proposals| Open {
        proposals: proposals.iter().filter(is_allowed).collect(),
        standing: Standing::Independent,
    });
    open.enumerate().filter(|(_, open)| !open.proposals.is_empty()).collect()
}

struct SourceFiles<'a> {
    program: &'a Program<'a>,
    stage: Stage,
}

impl<'a> Outlet<'a> for SourceFiles<'a> {
    type Written = Files;

    fn try_out(&self, trial: &Trial<'_, 'a>) -> Result<Files, Setback<'a>> {
        let mut rewrite = Rewrite::new(self.program, Purpose::Source);
        rewrite.apply(trial.changes());
        let original = self.program.project.files;
        let files = original.with_edited(rewrite.finish().map_err(Setback::Unwritable)?);
        if self.stage != Stage::Slips {
            self.prove(&files, trial)?;
            bystanders::sharers(original, &files, trial)?;
        }
        Ok(files)
    }
}

impl<'a> SourceFiles<'a> {
    fn prove(&self, files: &Files, trial: &Trial<'_, 'a>) -> Result<(), Setback<'a>> {
        let before = self.program;
        let after = &Program::of(Project::read(files, None), before.schema.clone());
        let mut stacks: Vec<_> = before.project.stacks.iter().zip(&after.project.stacks).collect();
        // A default that every stack overrides still applies to the next one.
        if trial.proposals.iter().any(|proposal| edits_a_default(proposal)) {
            stacks.push((&before.project.defaults, &after.project.defaults));
        }
        // A binding for a value that is right today must hold for any later value.
        if self.stage == Stage::Precautions {
            stacks.push((before.project.any_values(), after.project.any_values()));
        }
        let standard = match self.stage {
            Stage::Slips | Stage::Upkeep => Standard::Runs,
            Stage::Mends | Stage::Precautions => Standard::for_source(before),
        };
        let objections =
            Proof::new(before, after, &trial.assumptions, standard).objections(&stacks);
        if !objections.is_empty() {
            return Err(Setback::Objections(objections));
        }
        bystanders::providers(before, &after.project, trial)
    }
}

fn edits_a_default(proposal: &Proposal<'_>) -> bool {
    let is_outside_stacks = |change: &Change| matches!(change, Change::Respell(file, ..) if file.stack_name().is_none());
    proposal.key.is_some() && proposal.changes.iter().any(is_outside_stacks)
}
