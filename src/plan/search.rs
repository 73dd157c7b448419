//! Searches for a set of proposals that passes the proof.
//!
//! Each task has a list of alternative proposals. The loop applies the first proposal of every task
//! and proves them together. If the proof fails, `blame` finds the tasks responsible, those with
//! the lowest priority move on to their next proposal, and the loop repeats. So a few proofs are
//! enough for any number of tasks.
//!
//! ```text
//! tasks    A: [a1]   B: [b1, b2]   C: [c1]
//! trial 1  a1 b1 c1  fails: an input that b1 edits is no longer secret, so b1 is dropped
//! trial 2  a1 b2 c1  fails: c1 changes another reader of a variable, so C is dropped
//! trial 3  a1 b2     passes
//! ```
//!
//! `run` serves `render` and the hook, and fails if a required task runs out of proposals.
//! `accept_passing` serves `fix`, where every task is optional. If it cannot blame any task, it
//! splits the tasks in half and tries each half.

use super::Proposal;
use super::blame::{Blame, Culprits};
use super::copy::Copies;
use crate::bind::{Change, ChangeTarget};
use crate::diagnostic::FatalError;
use crate::infer::{Analysis, Assumptions, ScalarId};
use crate::proof::Violation;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;

/// How important a task is. When a trial fails, the culprits with the lowest priority go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Priority {
    /// A fix in the source, which is accepted or rejected on its own.
    Independent,
    /// A precaution: this run is correct without it.
    Precaution,
    /// An edit inside a variable, whose readers can get copies of the value instead.
    Replaceable,
    /// The plan fails without it.
    Required,
}

/// One thing to fix, with the alternative ways to fix it.
pub(crate) struct Task<'a> {
    /// In order of preference. At most one is kept.
    pub proposals: Vec<Proposal<'a>>,
    pub priority: Priority,
}

/// A task with the proposals that have not been rejected yet. The first is tried next.
pub(super) struct PendingTask<'p, 'a> {
    pub proposals: Vec<&'p Proposal<'a>>,
    pub priority: Priority,
}

/// The pending tasks, by task number.
pub(super) type Queue<'p, 'a> = BTreeMap<usize, PendingTask<'p, 'a>>;

/// One set of edits that is to be written and proven.
pub(crate) struct Trial<'p, 'a> {
    /// The analysis of the program before the edits.
    pub analysis: &'p Analysis<'a>,
    /// All proposals to apply. If two change the same spot, the first wins.
    pub proposals: Vec<&'p Proposal<'a>>,
    /// The proposals that no earlier trial has accepted, each with its task number.
    pub candidates: Vec<(usize, &'p Proposal<'a>)>,
    pub assumptions: Assumptions,
}

impl<'p, 'a> Trial<'p, 'a> {
    /// Returns all changes in order of precedence.
    pub fn changes(&self) -> impl Iterator<Item = &'p Change<'a>> {
        let upkeep = self.proposals.iter().flat_map(|proposal| &proposal.preserving_changes);
        self.proposals.iter().flat_map(|proposal| &proposal.changes).chain(upkeep)
    }
}

/// Why a trial has failed.
pub(crate) enum Rejection<'a> {
    /// The edits could not be applied to the files.
    Unwritable(FatalError),
    /// The proof found these violations. Never empty.
    Violations(Vec<Violation<'a>>),
    /// The edits would break another project, or cannot be proven at all.
    Refused { reason: String, culprits: Culprits },
}

/// The destination of a plan's edits: the source files, or generated output.
pub(crate) trait EditTarget<'a> {
    type Output;

    /// Applies the trial's edits in memory, proves them, and returns the result.
    fn apply_and_prove(&self, trial: &Trial<'_, 'a>) -> Result<Self::Output, Rejection<'a>>;
}

/// How often a search halves a set of unsafe fixes to find the ones at fault. Each step costs a
/// whole proof. Past the limit those fixes are withheld, and their findings keep their suggestions.
const MAX_SPLITS_OF_GUESSES: usize = 64;

/// The state of the search.
pub(crate) struct Plan<'p, 'a, T: EditTarget<'a>> {
    analysis: &'p Analysis<'a>,
    target: &'p T,
    /// The assumptions that apply whichever proposals are accepted.
    assumptions: Assumptions,
    /// `None` if values may not be inlined.
    copies: Option<Copies<'p, 'a>>,
    /// The proposal that has passed, by task number.
    pub(super) accepted: BTreeMap<usize, &'p Proposal<'a>>,
    /// The reason for each task's first rejection.
    pub(super) rejections: Culprits,
    /// The result of the last trial that passed.
    pub(super) output: Option<T::Output>,
    splits: usize,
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
            splits: 0,
        }
    }

    /// Allows readers of variables to get copies of values. The analysis must be of one stack.
    pub fn with_copies(self) -> Self {
        Self { copies: Some(Copies::new(self.analysis)), ..self }
    }

    /// Runs trials until one passes, and returns its output. Fails if a trial is rejected and no
    /// proposal can be dropped.
    pub fn run(mut self, tasks: &'p [Task<'a>]) -> Result<T::Output, Rejection<'a>> {
        let pending = tasks.iter().map(|task| PendingTask {
            proposals: task.proposals.iter().collect(),
            priority: task.priority,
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

    /// Accepts as many of these independent tasks as pass the proof, together with the tasks that
    /// are already accepted.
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
                return self.accept_passing_halves(queue);
            }
        }
    }

    /// Searches each half of a queue that failed the proof for a reason that names no proposal.
    fn accept_passing_halves(&mut self, mut queue: Queue<'p, 'a>) {
        self.splits += 1;
        if self.splits > MAX_SPLITS_OF_GUESSES {
            queue.retain(|task, pending| {
                let is_guess = pending.proposals.iter().all(|proposal| proposal.is_guess);
                if is_guess {
                    let reason = "it fails the proof together with many other unsafe fixes";
                    self.rejections.entry(*task).or_insert_with(|| reason.to_owned());
                }
                !is_guess
            });
        }
        split_in_half(queue).into_iter().for_each(|half| self.accept_passing(half));
    }

    /// Proves the accepted proposals together with each pending task's first proposal. If copies
    /// are allowed, answers violations by adding copies and retrying, until no more can be added.
    fn run_trial(&mut self, queue: &Queue<'p, 'a>) -> Result<T::Output, Rejection<'a>> {
        let candidates = current_proposals(queue);
        let chosen: Vec<&Proposal> = self
            .accepted
            .values()
            .copied()
            .chain(candidates.iter().map(|(_, proposal)| *proposal))
            .collect();
        let mut assumptions = self.assumptions.clone();
        assumptions
            .uses
            .extend(chosen.iter().flat_map(|proposal| proposal.fixed_uses.iter().copied()));
        assumptions
            .assumed_strings
            .extend(chosen.iter().filter_map(|proposal| proposal.assumed_string));
        let mut trial =
            Trial { analysis: self.analysis, proposals: chosen, candidates, assumptions };
        let Some(copies) = &mut self.copies else { return self.target.apply_and_prove(&trial) };
        copies.clear();
        let mut result = self.target.apply_and_prove(&trial);
        while let Err(Rejection::Violations(violations)) = &result
            && let Some(copy) = copies.extend_for(violations, &trial.assumptions)
        {
            let proposals = std::iter::once(&copy).chain(trial.proposals.iter().copied()).collect();
            let with_copy = Trial {
                analysis: self.analysis,
                proposals,
                candidates: Vec::new(),
                assumptions: trial.assumptions,
            };
            result = self.target.apply_and_prove(&with_copy);
            trial.assumptions = with_copy.assumptions;
        }
        result
    }

    /// Drops the lowest-priority proposals among those that caused `rejection`. Returns the
    /// rejection as an error if none can be dropped, or if several independent tasks are equally
    /// suspect.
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
            // A use records only the first input that its variable reaches, so an edit inside a
            // variable is the most likely cause of a violation that `Blame` cannot trace.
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

    /// Drops the task's current proposal, and the task itself if that was its last.
    fn reject(&mut self, queue: &mut Queue<'p, 'a>, task: usize, reason: String) {
        self.rejections.entry(task).or_insert(reason);
        if let Some(mut pending) = queue.remove(&task)
            && pending.proposals.len() > 1
        {
            pending.proposals.remove(0);
            queue.insert(task, pending);
        }
    }

    /// Drops the proposals that can be rejected without a proof: those that overlap, and those that
    /// depend on quotes which no proposal adds.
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

    /// Drops each proposal that edits the same spot as an earlier one, in a different way.
    fn drop_overlaps(&mut self, queue: &mut Queue<'p, 'a>) {
        let accepted = self.accepted.values().flat_map(|proposal| &proposal.changes);
        let mut taken: HashMap<ChangeTarget, &Change<'a>> =
            accepted.map(|change| (change.target(), change)).collect();
        for task in queue.keys().copied().collect::<Vec<usize>>() {
            while let Some(&proposal) =
                queue.get(&task).and_then(|pending| pending.proposals.first())
            {
                let is_free = |change: &Change<'a>| {
                    taken.get(&change.target()).is_none_or(|other| other.agrees_with(change))
                };
                if proposal.changes.iter().all(is_free) {
                    taken.extend(proposal.changes.iter().map(|change| (change.target(), change)));
                    break;
                }
                self.reject(queue, task, "another fix changes the same place".to_owned());
            }
        }
    }

    /// Returns the tasks whose binding needs a config value quoted, where no remaining proposal
    /// adds those quotes.
    fn find_missing_quotes(&self, queue: &Queue<'p, 'a>) -> Culprits {
        let trial = current_proposals(queue);
        if trial.iter().all(|(_, proposal)| proposal.required_quotes.is_empty()) {
            return Culprits::new();
        }
        let proposals = self.accepted.values().chain(trial.iter().map(|(_, proposal)| proposal));
        let made: HashSet<ChangeTarget> =
            proposals.flat_map(|proposal| &proposal.changes).map(Change::target).collect();
        let missing = trial.iter().filter_map(|(task, proposal)| {
            let written = proposal.required_quotes.iter().find(|written| {
                !made.contains(&ChangeTarget::Scalar(ScalarId::from_written(written)))
            })?;
            let (value, file) = (
                self.analysis.program.secrets().display_as_written(written),
                written.file.source.file_name(),
            );
            Some((
                *task,
                format!("it needs quotes around {value} in {file}, which cannot be added"),
            ))
        });
        missing.collect()
    }
}

impl PendingTask<'_, '_> {
    /// Returns the priority of the current proposal. Even a required task can drop its proposal
    /// while it has another to try.
    fn effective_priority(&self) -> Priority {
        if self.proposals.len() > 1 {
            self.priority.min(Priority::Replaceable)
        } else {
            self.priority
        }
    }
}

/// Returns the first proposal of each pending task, with the task number.
fn current_proposals<'p, 'a>(queue: &Queue<'p, 'a>) -> Vec<(usize, &'p Proposal<'a>)> {
    queue.iter().filter_map(|(task, pending)| Some((*task, *pending.proposals.first()?))).collect()
}

/// Splits the queue, to bisect a rejection that cannot be traced to a proposal. Edits that add
/// quotes sort first, because a binding may be correct only once its values are quoted.
fn split_in_half<'p, 'a>(queue: Queue<'p, 'a>) -> [Queue<'p, 'a>; 2] {
    let mut first: Vec<(usize, PendingTask)> = queue.into_iter().collect();
    first.sort_by_key(|(_, pending)| {
        let change = pending.proposals.first().and_then(|proposal| proposal.changes.first());
        matches!(change, Some(Change::Replace(..)))
    });
    let second = first.split_off(first.len() / 2);
    [first, second].map(Queue::from_iter)
}
