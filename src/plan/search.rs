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
pub(super) struct PendingTask<'p, 'a> {
    pub proposals: Vec<&'p Proposal<'a>>,
    pub priority: Priority,
}

/// By the number of each task.
pub(super) type Queue<'p, 'a> = BTreeMap<usize, PendingTask<'p, 'a>>;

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

pub(crate) struct Plan<'p, 'a, T: EditTarget<'a>> {
    analysis: &'p Analysis<'a>,
    target: &'p T,
    /// What holds whichever proposals are kept.
    assumptions: Assumptions,
    /// `None` where no value may be inlined.
    copies: Option<Copies<'p, 'a>>,
    /// The proposal that has passed for each task, and the first objection to any of a task's proposals.
    pub(super) accepted: BTreeMap<usize, &'p Proposal<'a>>,
    pub(super) rejections: Culprits,
    /// The result of the last trial that passed.
    pub(super) output: Option<T::Written>,
}

impl<'p, 'a, T: EditTarget<'a>> Plan<'p, 'a, T> {
    pub fn new(analysis: &'p Analysis<'a>, target: &'p T, assumptions: Assumptions) -> Self {
        Self {
            analysis,
            target,
            assumptions,
            copies: None,
            accepted: BTreeMap::new(),
            rejections: Culprits::new(),
            output: None,
        }
    }

    /// For a survey of one stack.
    pub fn with_copies(self) -> Self {
        Self { copies: Some(Copies::new(self.analysis)), ..self }
    }

    /// The result, once it has passed with every task that is required.
    pub fn carry_out(mut self, tasks: &'p [Task<'a>]) -> Result<T::Written, Rejection<'a>> {
        let pending = tasks.iter().map(|task| PendingTask {
            proposals: task.proposals.iter().collect(),
            priority: task.standing,
        });
        let mut queue: Queue = pending.enumerate().collect();
        loop {
            self.drop_impossible(&mut queue);
            match self.run_trial(&queue) {
                Ok(output) => return Ok(output),
                Err(rejection) => self.drop_culprits(&mut queue, rejection)?,
            }
        }
    }

    /// Keeps as many of these independent tasks as pass, beside those that are kept already.
    pub(super) fn accept_passing(&mut self, mut queue: Queue<'p, 'a>) {
        loop {
            self.drop_impossible(&mut queue);
            if queue.is_empty() {
                return;
            }
            let rejection = match self.run_trial(&queue) {
                Ok(output) => {
                    self.accepted.extend(current_proposals(&queue));
                    self.output = Some(output);
                    return;
                }
                Err(rejection) => rejection,
            };
            if self.drop_culprits(&mut queue, rejection).is_err() {
                return split_in_half(queue).into_iter().for_each(|half| self.accept_passing(half));
            }
        }
    }

    /// Where the proof objects, readers of variables first get copies, if they may.
    fn run_trial(&mut self, queue: &Queue<'p, 'a>) -> Result<T::Written, Rejection<'a>> {
        let new = current_proposals(queue);
        let chosen: Vec<&Proposal> = self
            .accepted
            .values()
            .copied()
            .chain(new.iter().map(|(_, proposal)| *proposal))
            .collect();
        let mut assumptions = self.assumptions.clone();
        assumptions.uses.extend(chosen.iter().flat_map(|proposal| proposal.serves.iter().copied()));
        assumptions.quoted.extend(chosen.iter().filter_map(|proposal| proposal.takes_for_text));
        let mut trial = Trial { analysis: self.analysis, proposals: chosen, new, assumptions };
        let Some(copies) = &mut self.copies else { return self.target.try_out(&trial) };
        copies.clear();
        let mut result = self.target.try_out(&trial);
        while let Err(Rejection::Violations(violations)) = &result
            && let Some(copy) = copies.extend_for(violations, &trial.assumptions)
        {
            let proposals = std::iter::once(&copy).chain(trial.proposals.iter().copied()).collect();
            let with_copy = Trial {
                analysis: self.analysis,
                proposals,
                new: Vec::new(),
                assumptions: trial.assumptions,
            };
            result = self.target.try_out(&with_copy);
            trial.assumptions = with_copy.assumptions;
        }
        result
    }

    /// Takes the proposals that are at fault off the queue. The setback comes back if none can go.
    fn drop_culprits(
        &mut self,
        queue: &mut Queue<'p, 'a>,
        rejection: Rejection<'a>,
    ) -> Result<(), Rejection<'a>> {
        let program = self.analysis.program;
        let (reason, mut culprits) = match &rejection {
            Rejection::Unwritable(error) => (error.message.clone(), Culprits::new()),
            Rejection::Refused { reason, culprits } => (reason.clone(), culprits.clone()),
            Rejection::Violations(violations) => (
                violations.iter().take(1).map(|violation| violation.explain(program)).collect(),
                Blame::new(self.analysis, &current_proposals(queue))
                    .find_culprits(violations, |violation| violation.explain(program)),
            ),
        };
        let effective_priority = |task: &usize| {
            queue.get(task).map_or(Priority::Required, PendingTask::effective_priority)
        };
        culprits.retain(|task, _| effective_priority(task) < Priority::Required);
        if culprits.is_empty() {
            // Uses show only the first input that a variable reaches, so an edit in one is the likeliest cause.
            let has_replaceable =
                queue.values().any(|pending| pending.priority == Priority::Replaceable);
            let suspects = queue.iter().filter(|(_, pending)| {
                !has_replaceable || pending.priority == Priority::Replaceable
            });
            culprits = suspects.map(|(task, _)| (*task, reason.clone())).collect();
            if culprits.len() > 1
                && culprits.keys().all(|task| effective_priority(task) == Priority::Independent)
            {
                return Err(rejection);
            }
        }
        let Some(lowest) = culprits
            .keys()
            .map(effective_priority)
            .min()
            .filter(|priority| *priority < Priority::Required)
        else {
            return Err(rejection);
        };
        culprits.retain(|task, _| effective_priority(task) == lowest);
        culprits.into_iter().for_each(|(task, reason)| self.reject(queue, task, reason));
        Ok(())
    }

    fn reject(&mut self, queue: &mut Queue<'p, 'a>, task: usize, reason: String) {
        self.rejections.entry(task).or_insert(reason);
        if let Some(mut pending) = queue.remove(&task)
            && pending.proposals.len() > 1
        {
            pending.proposals.remove(0);
            queue.insert(task, pending);
        }
    }

    /// Takes off the queue what needs no proof to be refused.
    fn drop_impossible(&mut self, queue: &mut Queue<'p, 'a>) {
        loop {
            self.drop_overlaps(queue);
            let unquoted = self.find_missing_quotes(queue);
            if unquoted.is_empty() {
                return;
            }
            unquoted.into_iter().for_each(|(task, reason)| self.reject(queue, task, reason));
        }
    }

    /// Of two proposals that would edit one spot in different ways, the later one gives way.
    fn drop_overlaps(&mut self, queue: &mut Queue<'p, 'a>) {
        let accepted = self.accepted.values().flat_map(|proposal| &proposal.changes);
        let mut taken: HashMap<Spot, &Change<'a>> =
            accepted.map(|change| (change.spot(), change)).collect();
        for task in queue.keys().copied().collect::<Vec<usize>>() {
            while let Some(&proposal) =
                queue.get(&task).and_then(|pending| pending.proposals.first())
            {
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
    fn find_missing_quotes(&self, queue: &Queue<'p, 'a>) -> Culprits {
        let trial = current_proposals(queue);
        if trial.iter().all(|(_, proposal)| proposal.once_quoted.is_empty()) {
            return Culprits::new();
        }
        let proposals = self.accepted.values().chain(trial.iter().map(|(_, proposal)| proposal));
        let made: HashSet<Spot> =
            proposals.flat_map(|proposal| &proposal.changes).map(Change::spot).collect();
        let missing = trial.iter().filter_map(|(task, proposal)| {
            let written = proposal
                .once_quoted
                .iter()
                .find(|written| !made.contains(&Spot::Scalar(ScalarId::of(written))))?;
            let (value, file) =
                (self.analysis.program.secrets().show(written), written.file.source.name());
            Some((*task, format!("it needs quotes around {value} in {file}, which are withheld")))
        });
        missing.collect()
    }
}

impl PendingTask<'_, '_> {
    /// A task that is required can still move on to its next proposal.
    fn effective_priority(&self) -> Priority {
        if self.proposals.len() > 1 {
            self.priority.min(Priority::Replaceable)
        } else {
            self.priority
        }
    }
}

fn current_proposals<'p, 'a>(queue: &Queue<'p, 'a>) -> Vec<(usize, &'p Proposal<'a>)> {
    queue.iter().filter_map(|(task, pending)| Some((*task, *pending.proposals.first()?))).collect()
}

/// For an objection whose places lead to no proposal. Quotes go first, since a binding may be right
/// only once its values have them.
fn split_in_half<'p, 'a>(queue: Queue<'p, 'a>) -> [Queue<'p, 'a>; 2] {
    let mut first: Vec<(usize, PendingTask)> = queue.into_iter().collect();
    first.sort_by_key(|(_, pending)| {
        let change = pending.proposals.first().and_then(|proposal| proposal.changes.first());
        matches!(change, Some(Change::Replace(..)))
    });
    let second = first.split_off(first.len() / 2);
    [first, second].map(Queue::from_iter)
}
