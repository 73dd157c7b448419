//! Decides which proposals are kept. They are proven together, and those that the proof objects
//! to give way to their alternatives, so that a few proofs settle any number of them.

use super::blame::Blame;
use super::bystanders::{self, OnTrial, Rejection};
use super::{Objection, Proof, Releases, Standard};
use crate::bind::{Change, Purpose, Rewrite, Spot};
use crate::config::{Files, Project};
use crate::diagnostic::Safety;
use crate::infer::{Assumptions, ScalarId, Survey};
use crate::lint::{Lint, Proposal, Stage};
use crate::program::Program;
use foldhash::{HashMap, HashSet};
use std::collections::{BTreeMap, VecDeque};
use std::path::Path;

#[derive(Clone, Copy)]
pub(crate) struct Policy<'p> {
    /// Whether proposals that rest on a guess are judged too.
    pub up_to: Safety,
    /// Leaves out proposals that touch any other file.
    pub only: Option<&'p Path>,
    pub stage: Stage,
}

#[derive(Clone, Default)]
pub(crate) struct Verdict {
    /// The index of the proposal that was proven.
    pub kept: Option<(usize, Safety)>,
    /// The first objection to a proposal.
    pub objection: Option<String>,
}

pub(crate) struct Judgement {
    /// One for each lint.
    pub verdicts: Vec<Verdict>,
    /// The project with every kept proposal applied. `None` when none is kept.
    pub edited: Option<Files>,
}

/// The proposals of each lint that are still to be tried. The first is the one on trial.
type Queue = BTreeMap<usize, VecDeque<usize>>;

/// The survey must be of every stack.
pub(crate) fn judge<'a>(survey: &Survey<'a>, lints: &[Lint<'a>], policy: Policy<'_>) -> Judgement {
    let judgement = Judgement { verdicts: vec![Verdict::default(); lints.len()], edited: None };
    let mut judge = Judge { survey, lints, judgement, stage: policy.stage };
    judge.settle(judge.queue(policy, Safety::Safe), Safety::Safe);
    let queue = judge.queue(policy, Safety::Unsafe);
    let mut open = queue.iter().flat_map(|(lint, all)| all.iter().map(|it| (*lint, *it)));
    if policy.up_to == Safety::Unsafe
        && open.any(|it| judge.proposal(it).is_some_and(|it| it.is_guess))
    {
        judge.settle(queue, Safety::Unsafe);
    }
    judge.judgement
}

struct Judge<'j, 'a> {
    survey: &'j Survey<'a>,
    lints: &'j [Lint<'a>],
    judgement: Judgement,
    stage: Stage,
}

impl<'j, 'a> Judge<'j, 'a> {
    fn proposal(&self, (lint, index): (usize, usize)) -> Option<&'j Proposal<'a>> {
        self.lints.get(lint)?.proposals.get(index)
    }

    /// A proposal that failed as a safe one may pass beside a guess, so it is tried again.
    fn queue(&self, policy: Policy<'_>, safety: Safety) -> Queue {
        let project = &self.survey.program.project;
        let is_allowed = |proposal: &Proposal<'a>| {
            let is_in_reach = |change: &Change<'a>| {
                let file =
                    if let Change::Respell(file, ..) = change { file } else { project.program };
                policy.only.is_none_or(|only| only == file.source.path)
                    && !project.files.excluded.contains(&file.source.path)
            };
            proposal.stage == policy.stage
                && (safety == Safety::Unsafe || !proposal.is_guess)
                && proposal.changes.iter().all(is_in_reach)
        };
        let open = self.lints.iter().zip(&self.judgement.verdicts).enumerate();
        let queue =
            open.filter(|(_, (_, verdict))| verdict.kept.is_none()).map(|(index, (lint, _))| {
                let allowed = lint.proposals.iter().enumerate().filter(|(_, it)| is_allowed(it));
                (index, allowed.map(|(index, _)| index).collect::<VecDeque<usize>>())
            });
        queue.filter(|(_, proposals)| !proposals.is_empty()).collect()
    }

    fn kept(&self) -> impl Iterator<Item = &'j Proposal<'a>> {
        let verdicts = self.judgement.verdicts.iter().enumerate();
        verdicts.filter_map(|(lint, verdict)| self.proposal((lint, verdict.kept?.0)))
    }

    fn on_trial(&self, queue: &Queue) -> Vec<(usize, &'j Proposal<'a>)> {
        queue
            .iter()
            .filter_map(|(lint, open)| Some((*lint, self.proposal((*lint, *open.front()?))?)))
            .collect()
    }

    fn settle(&mut self, mut queue: Queue, safety: Safety) {
        loop {
            self.resolve_overlaps(&mut queue);
            self.reject_unquoted(&mut queue);
            let trial = self.on_trial(&queue);
            let Some(&(first, _)) = trial.first() else { return };
            let Rejection { culprits, first_reason } = match self.try_out(&trial) {
                Ok(files) => return self.keep(&queue, safety, files),
                Err(rejection) => rejection,
            };
            if !culprits.is_empty() {
                for (lint, reason) in culprits {
                    self.reject(&mut queue, lint, reason);
                }
            } else if trial.len() == 1 {
                self.reject(&mut queue, first, first_reason);
            } else {
                return self.settle_in_halves(queue, safety);
            }
        }
    }

    /// For an objection whose places lead to no proposal. Quotes go first, since a binding may
    /// be right only once its values have them.
    fn settle_in_halves(&mut self, queue: Queue, safety: Safety) {
        let mut lints: Vec<_> = queue.into_iter().collect();
        lints.sort_by_key(|(lint, open)| {
            let first =
                open.front().and_then(|index| self.proposal((*lint, *index))?.changes.first());
            matches!(first, Some(Change::Replace(..)))
        });
        let second = lints.split_off(lints.len() / 2);
        self.settle(lints.into_iter().collect(), safety);
        self.settle(second.into_iter().collect(), safety);
    }

    fn keep(&mut self, queue: &Queue, safety: Safety, edited: Files) {
        for (lint, open) in queue {
            if let Some(verdict) = self.judgement.verdicts.get_mut(*lint) {
                verdict.kept = open.front().map(|index| (*index, safety));
            }
        }
        self.judgement.edited = Some(edited);
    }

    fn reject(&mut self, queue: &mut Queue, lint: usize, reason: String) {
        if let Some(verdict) = self.judgement.verdicts.get_mut(lint) {
            verdict.objection.get_or_insert(reason);
        }
        if queue.get_mut(&lint).is_some_and(|open| open.pop_front().is_some() && open.is_empty()) {
            queue.remove(&lint);
        }
    }

    /// Of two proposals that would edit one spot in different ways, the later one gives way.
    fn resolve_overlaps(&mut self, queue: &mut Queue) {
        let mut taken: HashMap<Spot, &Change<'a>> =
            self.kept().flat_map(|it| &it.changes).map(|change| (change.spot(), change)).collect();
        for lint in queue.keys().copied().collect::<Vec<usize>>() {
            while let Some(proposal) =
                queue.get(&lint).and_then(|it| self.proposal((lint, *it.front()?)))
            {
                let is_free = |it: &Change<'a>| {
                    taken.get(&it.spot()).is_none_or(|other| other.agrees_with(it))
                };
                if proposal.changes.iter().all(is_free) {
                    taken.extend(proposal.changes.iter().map(|change| (change.spot(), change)));
                    break;
                }
                self.reject(queue, lint, "another fix changes the same place".to_owned());
            }
        }
    }

    /// A binding that is right only once its values are quoted falls with those quotes.
    fn reject_unquoted(&mut self, queue: &mut Queue) {
        loop {
            let trial = self.on_trial(queue);
            let proposals = self.kept().chain(trial.iter().map(|(_, it)| *it));
            let made: HashSet<Spot> =
                proposals.flat_map(|it| &it.changes).map(Change::spot).collect();
            let lacking = trial.into_iter().filter_map(|(lint, proposal)| {
                let mut scalars = proposal.once_quoted.iter();
                Some((lint, scalars.find(|it| !made.contains(&Spot::Scalar(ScalarId::of(it))))?))
            });
            let lacking: Vec<_> = lacking.collect();
            if lacking.is_empty() {
                return;
            }
            for (lint, written) in lacking {
                let (value, file) = (written.show(), written.file.source.name());
                self.reject(
                    queue,
                    lint,
                    format!("it needs quotes around {value} in {file}, which are withheld"),
                );
            }
            self.resolve_overlaps(queue);
        }
    }

    /// The project with these proposals applied, beside those that are kept already.
    fn try_out(&self, trial: &OnTrial<'j, 'a>) -> Result<Files, Rejection> {
        let before = self.survey.program;
        let proposals: Vec<&Proposal> =
            self.kept().chain(trial.iter().map(|(_, it)| *it)).collect();
        let changes = proposals.iter().flat_map(|it| &it.changes);
        let upkeep = proposals.iter().flat_map(|it| &it.upkeep);
        let mut rewrite = Rewrite::new(before, Purpose::Source);
        rewrite.apply(changes.chain(upkeep));
        let files = match rewrite.finish() {
            Ok(edited) => before.project.files.with_edited(edited),
            Err(failure) => {
                return Err(Rejection { culprits: BTreeMap::new(), first_reason: failure.message });
            }
        };
        let assumptions = Assumptions {
            uses: proposals.iter().flat_map(|it| it.serves.iter().copied()).collect(),
            quoted: proposals.iter().filter_map(|it| it.takes_for_text).collect(),
        };
        let after = Program::of(Project::read(&files, None), before.schema.clone());
        let objections = self.objections(&after, &proposals, &assumptions);
        let rejection = self
            .blame(trial, &objections)
            .or_else(|| bystanders::providers(before, &after.project, &assumptions, trial))
            .or_else(|| bystanders::sharers(before.project.files, &files, trial));
        drop(after);
        rejection.map_or(Ok(files), Err)
    }

    fn objections<'p>(
        &self,
        after: &'p Program<'p>,
        proposals: &[&Proposal<'a>],
        assumptions: &'p Assumptions,
    ) -> Vec<Objection<'a>>
    where
        'a: 'p,
        'j: 'p,
    {
        let before = self.survey.program;
        let mut stacks: Vec<_> = before.project.stacks.iter().zip(&after.project.stacks).collect();
        // A default that every stack overrides still applies to the next one.
        let is_default =
            |it: &Change| matches!(it, Change::Respell(file, ..) if file.stack_name().is_none());
        if proposals.iter().any(|it| it.key.is_some() && it.changes.iter().any(is_default)) {
            stacks.push((&before.project.defaults, &after.project.defaults));
        }
        if self.stage == Stage::Precautions {
            stacks.push((before.project.any_values(), after.project.any_values()));
        }
        let standard = match self.stage {
            Stage::Upkeep => Standard::Runs,
            Stage::Mends | Stage::Precautions => Standard::for_source(before.project.shape),
        };
        let (releases, certain) = (Releases::Supported, self.survey.certain.as_deref());
        Proof { before, after, assumptions, standard, releases, certain }.objections(&stacks)
    }

    /// Each lint that is at fault, with the first objection to it. `None` when there is no objection.
    fn blame(&self, trial: &OnTrial<'j, 'a>, objections: &[Objection<'a>]) -> Option<Rejection> {
        let first_reason = objections.first()?.explain(self.survey.program);
        let mut blame = Blame::new(self.survey, trial.iter().copied());
        let mut culprits = BTreeMap::new();
        for objection in objections {
            for lint in blame.culprits(objection) {
                culprits.entry(lint).or_insert_with(|| objection.explain(self.survey.program));
            }
        }
        Some(Rejection { culprits, first_reason })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proposal_is_kept_when_it_is_proven() {
        for (outputs, config, kept, objection) in [
            ("{tags: {a: '${k}'}}", "k: '1.30'", Some(Safety::Safe), None),
            ("{a: '${k}'}", "k: '1.30'", Some(Safety::Unsafe), None),
            (
                "{tags: {a: '${k.a}'}, b: '${k.a}'}",
                "k: {a: 007}",
                Some(Safety::Unsafe),
                Some("output `b` would change from 7 to \"007\" on dev"),
            ),
        ] {
            let survey = Survey::sample(&format!("outputs: {outputs}"), config);
            let lints = crate::lint::check(&crate::lint::Context::new(
                &survey,
                crate::lint::Coverage::Surveyed,
            ));
            let policy = Policy { up_to: Safety::Unsafe, only: None, stage: Stage::Mends };
            let verdict = judge(&survey, &lints, policy).verdicts.pop().unwrap();
            assert_eq!(
                (verdict.kept.map(|(_, it)| it), verdict.objection.as_deref()),
                (kept, objection)
            );
        }
    }
}
