//! Decides which proposals are kept. They are proven together, and those that the proof objects
//! to give way to their alternatives, so that a few proofs settle any number of them.

use super::Proposal;
use super::blame::{Blame, Culprits};
use super::copy::Copies;
use crate::bind::{Change, Spot};
use crate::diagnostic::FatalError;
use crate::infer::{Analysis, Assumptions, ScalarId};
use crate::proof::Violation;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// How readily a task is given up, from the readiest down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    /// A fix, which stands or falls by itself.
    Independent,
    /// The run is right without it.
    BindingPolicy,
    /// An edit in a variable, whose readers can get copies instead.
    Replaceable,
    Required,
}

/// One thing to mend.
pub(crate) struct Task<'a> {
    /// In order of preference. At most one is kept.
    pub proposals: Vec<Proposal<'a>>,
    pub standing: Priority,
}

/// What is still to be tried for a task. The first proposal is the one on trial.
pub(super) struct Open<'p, 'a> {
    pub proposals: Vec<&'p Proposal<'a>>,
    pub standing: Priority,
}

/// By the number of each task.
pub(super) type Queue<'p, 'a> = BTreeMap<usize, Open<'p, 'a>>;

/// One set of edits that is to be written and proven.
pub(crate) struct Trial<'p, 'a> {
    /// Of the program before the edits.
    pub analysis: &'p Analysis<'a>,
    /// All of them. Where two change one spot, the first wins.
    pub proposals: Vec<&'p Proposal<'a>>,
    /// Those that are new in this trial, each with the number of its task.
    pub new: Vec<(usize, &'p Proposal<'a>)>,
    pub assumptions: Assumptions,
}

impl<'p, 'a> Trial<'p, 'a> {
    pub fn changes(&self) -> impl Iterator<Item = &'p Change<'a>> {
        let upkeep = self.proposals.iter().flat_map(|proposal| &proposal.upkeep);
        self.proposals.iter().flat_map(|proposal| &proposal.changes).chain(upkeep)
    }
}

/// Why a trial has failed.
pub(crate) enum Rejection<'a> {
    Unwritable(FatalError),
    /// Never empty.
    Violations(Vec<Violation<'a>>),
    /// It would harm another project, or cannot be proven at all.
    Refused {
        reason: String,
        culprits: Culprits,
    },
}

/// Where the result goes. It writes the edits of a trial, and has them proven.
pub(crate) trait EditTarget<'a> {
    type Written;

    fn try_out(&self, trial: &Trial<'_, 'a>) -> Result<Self::Written, Rejection<'a>>;
}

pub(crate) struct Plan<'p, 'a, O: EditTarget<'a>> {
    analysis: &'p Analysis<'a>,
    outlet: &'p O,
    /// What holds whichever proposals are kept.
    demands: Assumptions,
    /// `None` where no value may be inlined.
    copies: Option<Copies<'p, 'a>>,
    /// The proposal that has passed for each task, and the first objection to any of a task's proposals.
    pub(super) kept: BTreeMap<usize, &'p Proposal<'a>>,
    pub(super) violations: Culprits,
    /// The result of the last trial that passed.
    pub(super) written: Option<O::Written>,
}

impl<'p, 'a, O: EditTarget<'a>> Plan<'p, 'a, O> {
    pub fn new(analysis: &'p Analysis<'a>, outlet: &'p O, demands: Assumptions) -> Self {
        Self {
            analysis,
            outlet,
            demands,
            copies: None,
            kept: BTreeMap::new(),
            violations: Culprits::new(),
            written: None,
        }
    }

    /// For a survey of one stack.
    pub fn with_copies(self) -> Self {
        Self { copies: Some(Copies::new(self.analysis)), ..self }
    }

    /// The result, once it has passed with every task that is required.
    pub fn carry_out(mut self, tasks: &'p [Task<'a>]) -> Result<O::Written, Rejection<'a>> {
        let open = tasks.iter().map(|task| Open {
            proposals: task.proposals.iter().collect(),
            standing: task.standing,
        });
        let mut queue: Queue = open.enumerate().collect();
        loop {
            self.drop_impossible(&mut queue);
            match self.try_out(&queue) {
                Ok(written) => return Ok(written),
                Err(setback) => self.give_way(&mut queue, setback)?,
            }
        }
    }

    /// Keeps as many of these independent tasks as pass, beside those that are kept already.
    pub(super) fn keep_what_passes(&mut self, mut queue: Queue<'p, 'a>) {
        loop {
            self.drop_impossible(&mut queue);
            if queue.is_empty() {
                return;
            }
            let setback = match self.try_out(&queue) {
                Ok(written) => {
                    self.kept.extend(on_trial(&queue));
                    self.written = Some(written);
                    return;
                }
                Err(setback) => setback,
            };
            if self.give_way(&mut queue, setback).is_err() {
                return halves(queue).into_iter().for_each(|half| self.keep_what_passes(half));
            }
        }
    }

    /// Where the proof objects, readers of variables first get copies, if they may.
    fn try_out(&mut self, queue: &Queue<'p, 'a>) -> Result<O::Written, Rejection<'a>> {
        let new = on_trial(queue);
        let chosen: Vec<&Proposal> =
            self.kept.values().copied().chain(new.iter().map(|(_, proposal)| *proposal)).collect();
        let mut assumptions = self.demands.clone();
        assumptions.uses.extend(chosen.iter().flat_map(|proposal| proposal.serves.iter().copied()));
        assumptions.quoted.extend(chosen.iter().filter_map(|proposal| proposal.takes_for_text));
        let mut trial = Trial { analysis: self.analysis, proposals: chosen, new, assumptions };
        let Some(copies) = &mut self.copies else { return self.outlet.try_out(&trial) };
        copies.clear();
        let mut result = self.outlet.try_out(&trial);
        while let Err(Rejection::Violations(violations)) = &result
            && let Some(copy) = copies.extended_for(violations, &trial.assumptions)
        {
            let proposals = std::iter::once(&copy).chain(trial.proposals.iter().copied()).collect();
            let with_copy = Trial {
                analysis: self.analysis,
                proposals,
                new: Vec::new(),
                assumptions: trial.assumptions,
            };
            result = self.outlet.try_out(&with_copy);
            trial.assumptions = with_copy.assumptions;
        }
        result
    }

    /// Takes the proposals that are at fault off the queue. The setback comes back if none can go.
    fn give_way(
        &mut self,
        queue: &mut Queue<'p, 'a>,
        setback: Rejection<'a>,
    ) -> Result<(), Rejection<'a>> {
        let program = self.analysis.program;
        let (reason, mut culprits) = match &setback {
            Rejection::Unwritable(finding) => (finding.message.clone(), Culprits::new()),
            Rejection::Refused { reason, culprits } => (reason.clone(), culprits.clone()),
            Rejection::Violations(violations) => (
                violations.iter().take(1).map(|violation| violation.explain(program)).collect(),
                Blame::new(self.analysis, &on_trial(queue))
                    .culprits(violations, |violation| violation.explain(program)),
            ),
        };
        let readiness = |task: &usize| queue.get(task).map_or(Priority::Required, Open::readiness);
        culprits.retain(|task, _| readiness(task) < Priority::Required);
        if culprits.is_empty() {
            // Uses show only the first input that a variable reaches, so an edit in one is the likeliest cause.
            let has_replaceable = queue.values().any(|open| open.standing == Priority::Replaceable);
            let suspects = queue
                .iter()
                .filter(|(_, open)| !has_replaceable || open.standing == Priority::Replaceable);
            culprits = suspects.map(|(task, _)| (*task, reason.clone())).collect();
            if culprits.len() > 1
                && culprits.keys().all(|task| readiness(task) == Priority::Independent)
            {
                return Err(setback);
            }
        }
        let Some(readiest) =
            culprits.keys().map(readiness).min().filter(|standing| *standing < Priority::Required)
        else {
            return Err(setback);
        };
        culprits.retain(|task, _| readiness(task) == readiest);
        culprits.into_iter().for_each(|(task, reason)| self.reject(queue, task, reason));
        Ok(())
    }

    fn reject(&mut self, queue: &mut Queue<'p, 'a>, task: usize, reason: String) {
        self.violations.entry(task).or_insert(reason);
        if let Some(mut open) = queue.remove(&task)
            && open.proposals.len() > 1
        {
            open.proposals.remove(0);
            queue.insert(task, open);
        }
    }

    /// Takes off the queue what needs no proof to be refused.
    fn drop_impossible(&mut self, queue: &mut Queue<'p, 'a>) {
        loop {
            self.drop_overlaps(queue);
            let unquoted = self.with_withheld_quotes(queue);
            if unquoted.is_empty() {
                return;
            }
            unquoted.into_iter().for_each(|(task, reason)| self.reject(queue, task, reason));
        }
    }

    /// Of two proposals that would edit one spot in different ways, the later one gives way.
    fn drop_overlaps(&mut self, queue: &mut Queue<'p, 'a>) {
        let kept = self.kept.values().flat_map(|proposal| &proposal.changes);
        let mut taken: HashMap<Spot, &Change<'a>> =
            kept.map(|change| (change.spot(), change)).collect();
        for task in queue.keys().copied().collect::<Vec<usize>>() {
            while let Some(&proposal) = queue.get(&task).and_then(|open| open.proposals.first()) {
                let is_free = |change: &Change<'a>| {
                    taken.get(&change.spot()).is_none_or(|other| other.agrees_with(change))
                };
                if proposal.changes.iter().all(is_free) {
                    taken.extend(proposal.changes.iter().map(|change| (change.spot(), change)));
                    break;
                }
                self.reject(queue, task, "another fix changes the same place".to_owned());
            }
        }
    }

    /// A binding that is right only once its values are quoted falls with those quotes.
    fn with_withheld_quotes(&self, queue: &Queue<'p, 'a>) -> Culprits {
        let trial = on_trial(queue);
        if trial.iter().all(|(_, proposal)| proposal.once_quoted.is_empty()) {
            return Culprits::new();
        }
        let proposals = self.kept.values().chain(trial.iter().map(|(_, proposal)| proposal));
        let made: HashSet<Spot> =
            proposals.flat_map(|proposal| &proposal.changes).map(Change::spot).collect();
        let lacking = trial.iter().filter_map(|(task, proposal)| {
            let written = proposal
                .once_quoted
                .iter()
                .find(|written| !made.contains(&Spot::Scalar(ScalarId::of(written))))?;
            let (value, file) =
                (self.analysis.program.secrets().show(written), written.file.source.name());
            Some((*task, format!("it needs quotes around {value} in {file}, which are withheld")))
        });
        lacking.collect()
    }
}

impl Open<'_, '_> {
    /// A task that is required can still move on to its next proposal.
    fn readiness(&self) -> Priority {
        if self.proposals.len() > 1 {
            self.standing.min(Priority::Replaceable)
        } else {
            self.standing
        }
    }
}

fn on_trial<'p, 'a>(queue: &Queue<'p, 'a>) -> Vec<(usize, &'p Proposal<'a>)> {
    queue.iter().filter_map(|(task, open)| Some((*task, *open.proposals.first()?))).collect()
}

/// For an objection whose places lead to no proposal. Quotes go first, since a binding may be right
/// only once its values have them.
fn halves<'p, 'a>(queue: Queue<'p, 'a>) -> [Queue<'p, 'a>; 2] {
    let mut first: Vec<(usize, Open)> = queue.into_iter().collect();
    first.sort_by_key(|(_, open)| {
        let change = open.proposals.first().and_then(|proposal| proposal.changes.first());
        matches!(change, Some(Change::Replace(..)))
    });
    let second = first.split_off(first.len() / 2);
    [first, second].map(Queue::from_iter)
}
