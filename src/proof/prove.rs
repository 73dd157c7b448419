//! On every stack and release in use, Pulumi must not newly stop, each input must receive what is
//! meant or what it did before, and nothing may lose its secrecy.

use super::compare::Comparison;
use super::counterparts::Counterparts;
use super::repair::harms_of_repair;
use super::settings::harmed_settings;
use super::stops::{new_ambiguities, new_stops, with_causes};
use super::{Harm, Objection};
use crate::config::{Key, Release, Stack};
use crate::deliver::{Cause, Deliveries, Marks, Received, deliver};
use crate::infer::{Assumptions, Meant, Needs};
use crate::parallel;
use crate::program::{Input, Program, Reference};
use foldhash::HashSet;

/// What the edited program is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standard {
    /// Pulumi must not stop for anything new, other than a key that has no value.
    Runs,
    /// The edit changes values on purpose, as the correction of a typo does. A stack that deploys
    /// must go on deploying, with all of its resources and secrets.
    Repaired,
    /// Nothing that is deployed may change, as after a rename.
    Identical,
    /// Pulumi reads it as it stands, and no input may be worse off.
    Unharmed,
    /// The same, but `render` or `compile` will first give each input what it needs.
    UnharmedOnceRendered,
    /// It is rendered output, so on the judged release every need must be met.
    Exact,
}

impl Standard {
    /// For edits to the files that people keep.
    pub fn for_source(program: &Program<'_>) -> Self {
        if program.project.shape.is_resolved() {
            Self::UnharmedOnceRendered
        } else {
            Self::Unharmed
        }
    }
}

/// A stack as it was before the edits, and as it is after them.
pub(crate) type StackPair<'p, 'a> = (&'a Stack<'a>, &'p Stack<'p>);

/// The side of a proof that no edit changes, for one stack on the judged release.
pub(crate) struct Baseline<'n, 'a> {
    needs: &'n Needs<'a>,
    before: &'n Deliveries<'a>,
    meant: Meant,
}

impl<'n, 'a> Baseline<'n, 'a> {
    pub fn of(before: &'n Deliveries<'a>, needs: &'n Needs<'a>, assumptions: &Assumptions) -> Self {
        Self { needs, before, meant: Meant::of(before, needs, assumptions) }
    }
}

pub(crate) struct Proof<'p, 'a> {
    before: &'a Program<'a>,
    after: &'p Program<'p>,
    assumptions: &'p Assumptions,
    standard: Standard,
    /// Those besides the judged one.
    other_releases: Vec<Release>,
    counterparts: Counterparts,
    edited_needs: Needs<'p>,
}

impl<'p, 'a: 'p> Proof<'p, 'a> {
    pub fn new(
        before: &'a Program<'a>,
        after: &'p Program<'p>,
        assumptions: &'p Assumptions,
        standard: Standard,
    ) -> Self {
        let mut other_releases = before.project.releases.proven();
        other_releases.retain(|release| {
            *release != before.project.releases.judged && before.runs_on(*release)
        });
        let counterparts = match standard {
            Standard::Repaired => Counterparts::by_name(before, after),
            _ => Counterparts::by_position(before, after),
        };
        // The threads of `objections` would each work these out.
        parallel::join(before.references.len(), || before.secrets(), || after.secrets());
        Self {
            before,
            after,
            assumptions,
            standard,
            other_releases,
            counterparts,
            edited_needs: Needs::new(&after.project),
        }
    }

    pub fn on_the_judged_release_only(self) -> Self {
        Self { other_releases: Vec::new(), ..self }
    }

    /// Those on the judged release come first.
    pub fn objections(&self, stacks: &[StackPair<'p, 'a>]) -> Vec<Objection<'a>> {
        let needs = Needs::on(&self.before.project, stacks.iter().map(|(before, _)| *before));
        let by_stack = parallel::map(stacks, self.before.references.len(), |&(stack, edited)| {
            let before = deliver(self.before, stack, self.before.project.releases.judged);
            self.objections_on(Baseline::of(&before, &needs, self.assumptions), edited)
        });
        self.completed(
            by_stack.into_iter().flatten().collect(),
            stacks.first().map(|(stack, _)| *stack),
        )
    }

    /// The same for one stack whose file is not edited, and whose baseline was computed meanwhile.
    pub fn objections_against(&self, baseline: Baseline<'_, 'a>) -> Vec<Objection<'a>> {
        let stack = baseline.before.config.stack;
        self.completed(self.objections_on(baseline, stack), Some(stack))
    }

    /// Adds the objections that hold on any stack.
    fn completed(
        &self,
        mut objections: Vec<Objection<'a>>,
        first: Option<&'a Stack<'a>>,
    ) -> Vec<Objection<'a>> {
        let judged = self.before.project.releases.judged;
        objections.sort_by_key(|objection| objection.release != judged);
        if let Some(stack) = first {
            let harms =
                self.newly_stripped().into_iter().map(Harm::Strips).chain(self.lost_receivers());
            objections.extend(harms.map(|harm| Objection { stack, release: judged, harm }));
        }
        objections
    }

    fn objections_on(
        &self,
        Baseline { needs, before, meant }: Baseline<'_, 'a>,
        edited: &'p Stack<'p>,
    ) -> Vec<Objection<'a>> {
        let (stack, judged) = (before.config.stack, self.before.project.releases.judged);
        let (weight, after) = (self.before.references.len(), deliver(self.after, edited, judged));
        let first = self.harms(before, &meant, &after, needs);
        parallel::discard(weight, after.received);
        let is_alike_everywhere =
            first.is_empty() && !meant.depends_on_release && self.after.is_constant();
        let other_releases = if is_alike_everywhere { &[][..] } else { &self.other_releases };
        let others = parallel::map(other_releases, weight, |&release| {
            let after = deliver(self.after, edited, release);
            if !meant.depends_on_release
                && self.aims_at_intended_values()
                && self.is_just_as_meant(&after, &meant)
            {
                return Vec::new();
            }
            let before = deliver(self.before, stack, release);
            self.harms(&before, &Meant::of(&before, needs, self.assumptions), &after, needs)
        });
        parallel::discard(weight, meant);
        let by_release =
            std::iter::once((judged, first)).chain(other_releases.iter().copied().zip(others));
        by_release
            .flat_map(|(release, harms)| {
                harms.into_iter().map(move |harm| Objection { stack, release, harm })
            })
            .collect()
    }

    fn aims_at_intended_values(&self) -> bool {
        !matches!(self.standard, Standard::Repaired | Standard::Identical)
    }

    /// True if every input has its intended value, in which case the old program need not be evaluated.
    fn is_just_as_meant(&self, after: &Deliveries<'_>, meant: &Meant) -> bool {
        let comparison = Comparison::new(true);
        after.stops.is_empty()
            && after.ambiguities.is_empty()
            && self
                .compare(comparison, &meant.received, &meant.received, &after.received)
                .is_empty()
    }

    fn harms(
        &self,
        before: &Deliveries<'a>,
        meant: &Meant,
        after: &Deliveries<'p>,
        needs: &Needs<'a>,
    ) -> Vec<Harm> {
        let mut harms = if self.standard == Standard::Repaired {
            harms_of_repair(before, after, &self.counterparts)
        } else {
            new_stops(before, after, &self.counterparts)
        };
        let is_judged = before.config.release == self.before.project.releases.judged;
        let cannot_run = || meant.received.iter().flatten().any(|value| value.holds(Marks::FAILED));
        let comparison = Comparison::new(self.standard == Standard::Exact && is_judged)
            .allowing_old_failures(!is_judged);
        match self.standard {
            Standard::Runs => {
                harms.retain(
                    |harm| !matches!(harm, Harm::Stops(stop) if stop.cause == Cause::Missing),
                );
                return harms;
            }
            Standard::Repaired => {
                harms.extend(self.lost_secrecy(before, after));
                return harms;
            }
            Standard::Identical => {
                harms.extend(self.compare(
                    comparison,
                    &before.received,
                    &before.received,
                    &after.received,
                ));
                let [old, new] = [before.resource_identities(), after.resource_identities()]
                    .map(|all| Vec::from_iter(all.into_values()));
                harms
                    .extend((old != new).then(|| {
                        Harm::Other("a resource would be replaced or deleted".to_owned())
                    }));
                if self.before.project.shape.is_resolved() {
                    let new = Meant::of(after, &self.edited_needs, self.assumptions).received;
                    harms.extend(self.compare(
                        Comparison::new(false),
                        &meant.received,
                        &meant.received,
                        &new,
                    ));
                }
            }
            Standard::Exact if !is_judged && cannot_run() => return Vec::new(),
            Standard::Exact | Standard::Unharmed => harms.extend(self.compare(
                comparison,
                &before.received,
                &meant.received,
                &after.received,
            )),
            Standard::UnharmedOnceRendered => {
                let nothing = Assumptions::default();
                let old = Meant::of(before, needs, &nothing).received;
                let new = Meant::of(after, &self.edited_needs, &nothing).received;
                harms.extend(self.compare(comparison, &old, &meant.received, &new));
            }
        }
        if self.standard != Standard::Exact && is_judged {
            harms.extend(harmed_settings(before, after, self.standard, self.assumptions));
        }
        let mut harms = with_causes(harms);
        // The host's check never saw a program with placeholders, so there is nothing to compare with.
        if self.standard != Standard::Exact
            || !self.before.references.iter().any(Reference::is_placeholder)
        {
            harms.extend(new_ambiguities(before, after, &self.counterparts));
        }
        harms
    }

    fn compare(
        &self,
        mut comparison: Comparison,
        old: &Received,
        meant: &Received,
        new: &Received,
    ) -> Vec<Harm> {
        for (new_id, counterpart) in self.counterparts.pairs() {
            if let Some(id) = counterpart
                && let (Some(old), Some(meant)) = (&old[id], &meant[id])
            {
                comparison.receiver(id, old, meant, new[new_id].as_ref());
            }
        }
        comparison.harms
    }

    fn lost_secrecy(&self, before: &Deliveries<'_>, after: &Deliveries<'_>) -> Vec<Harm> {
        let mut comparison = Comparison::default();
        for (new_id, counterpart) in self.counterparts.pairs() {
            if let Some(id) = counterpart
                && let (Some(old), Some(new)) = (before.of(id), after.of(new_id))
            {
                comparison.secrecy_of_receiver(id, old, new);
            }
        }
        comparison.harms
    }

    /// Only a repair may take a receiver out of the program, as when it moves a block.
    fn lost_receivers(&self) -> Vec<Harm> {
        let lost = self
            .counterparts
            .lost(self.before)
            .into_iter()
            .filter(|_| self.standard != Standard::Repaired);
        lost.map(|receiver| Harm::Vanishes(Input { receiver, path: Vec::new() })).collect()
    }

    fn newly_stripped(&self) -> Vec<Key> {
        let keys = |program: &Program<'_>| -> HashSet<Key> {
            let references = program.stripping_references();
            references
                .into_iter()
                .filter_map(|reference| {
                    Some(program.project.former_key(&program.alias(reference)?.key).clone())
                })
                .collect()
        };
        keys(self.after).difference(&keys(self.before)).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The kinds of harm in changing the outputs of a program whose `k` is `"1.10"`.
    fn harms(before: &str, after: &str) -> Vec<&'static str> {
        let head = "configuration: {text: {name: k, type: String}}";
        let [before, after] = [before, after]
            .map(|outputs| Program::sample(&format!("{head}\noutputs: {outputs}"), "k: '1.10'"));
        let assumptions = &Assumptions::default();
        let proof = Proof::new(before, after, assumptions, Standard::Unharmed);
        let objections = proof.objections(&[(&before.project.stacks[0], &after.project.stacks[0])]);
        let current = objections.iter().filter(|objection| objection.release == Release::CURRENT);
        let mut kinds: Vec<_> = current
            .map(|objection| match objection.harm {
                Harm::Stops(_) => "stops",
                Harm::Changes { .. } => "changes",
                _ => "other",
            })
            .collect();
        kinds.dedup();
        kinds
    }

    #[test]
    fn an_input_may_change_only_to_what_it_needs() {
        assert_eq!(harms("{tags: {a: '${k}'}}", "{tags: {a: '${text}'}}"), [""; 0]);
        assert_eq!(harms("{tags: {a: '${k}'}}", "{tags: {a: '1.1'}}"), ["changes"]);
        assert_eq!(harms("{free: '${k}'}", "{free: '${text}'}"), ["changes"]);
    }

    #[test]
    fn an_input_may_not_be_lost() {
        assert_eq!(harms("{a: 1, b: 2}", "{a: 1}"), ["other"]);
    }

    #[test]
    fn pulumi_must_not_newly_stop() {
        assert_eq!(harms("{free: '${k}'}", "{free: '${gone}'}"), ["stops"]);
        assert_eq!(harms("{free: '${gone}'}", "{free: '${gone}'}"), [""; 0]);
    }
}
