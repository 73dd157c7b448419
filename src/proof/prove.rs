//! On every stack and release in use, Pulumi must not newly stop, each input must receive what is
//! meant or what it did before, and nothing may lose its secrecy.

use super::compare::Comparison;
use super::counterparts::Counterparts;
use super::failures::{new_ambiguities, new_failures, with_causes};
use super::settings::harmed_settings;
use super::still_deploys::harms_of_repair;
use super::{ProofGoal, Violation, ViolationKind};
use crate::config::{Key, Release, Stack};
use crate::eval::{Evaluation, FailureCause, Marks, Received, evaluate};
use crate::infer::{Assumptions, IntendedInputs, TypeResolver};
use crate::parallel;
use crate::program::{Input, Program, Reference};
use foldhash::HashSet;

/// A stack as it was before the edits, and as it is after them.
pub(crate) type StackPair<'p, 'a> = (&'a Stack<'a>, &'p Stack<'p>);

/// The side of a proof that no edit changes, for one stack on the judged release.
pub(crate) struct Baseline<'n, 'a> {
    needs: &'n TypeResolver<'a>,
    before: &'n Evaluation<'a>,
    intended: IntendedInputs,
}

impl<'n, 'a> Baseline<'n, 'a> {
    pub fn of(
        before: &'n Evaluation<'a>,
        needs: &'n TypeResolver<'a>,
        assumptions: &Assumptions,
    ) -> Self {
        Self { needs, before, intended: IntendedInputs::of(before, needs, assumptions) }
    }
}

pub(crate) struct Proof<'p, 'a> {
    before: &'a Program<'a>,
    after: &'p Program<'p>,
    assumptions: &'p Assumptions,
    standard: ProofGoal,
    /// Those besides the judged one.
    other_releases: Vec<Release>,
    counterparts: Counterparts,
    edited_needs: TypeResolver<'p>,
}

impl<'p, 'a: 'p> Proof<'p, 'a> {
    pub fn new(
        before: &'a Program<'a>,
        after: &'p Program<'p>,
        assumptions: &'p Assumptions,
        standard: ProofGoal,
    ) -> Self {
        let mut other_releases = before.project.releases.proven();
        other_releases.retain(|release| {
            *release != before.project.releases.primary && before.runs_on(*release)
        });
        let counterparts = match standard {
            ProofGoal::Repaired => Counterparts::by_name(before, after),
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
            edited_needs: TypeResolver::new(&after.project),
        }
    }

    pub fn on_the_primary_release_only(self) -> Self {
        Self { other_releases: Vec::new(), ..self }
    }

    /// Those on the judged release come first.
    pub fn violations(&self, stacks: &[StackPair<'p, 'a>]) -> Vec<Violation<'a>> {
        let needs =
            TypeResolver::on(&self.before.project, stacks.iter().map(|(before, _)| *before));
        let by_stack = parallel::map(stacks, self.before.references.len(), |&(stack, edited)| {
            let before = evaluate(self.before, stack, self.before.project.releases.primary);
            self.violations_on(Baseline::of(&before, &needs, self.assumptions), edited)
        });
        self.completed(
            by_stack.into_iter().flatten().collect(),
            stacks.first().map(|(stack, _)| *stack),
        )
    }

    /// The same for one stack whose file is not edited, and whose baseline was computed meanwhile.
    pub fn violations_against(&self, baseline: Baseline<'_, 'a>) -> Vec<Violation<'a>> {
        let stack = baseline.before.config.stack;
        self.completed(self.violations_on(baseline, stack), Some(stack))
    }

    /// Adds the objections that hold on any stack.
    fn completed(
        &self,
        mut violations: Vec<Violation<'a>>,
        first: Option<&'a Stack<'a>>,
    ) -> Vec<Violation<'a>> {
        let judged = self.before.project.releases.primary;
        violations.sort_by_key(|violation| violation.release != judged);
        if let Some(stack) = first {
            let harms = self
                .newly_stripped()
                .into_iter()
                .map(ViolationKind::Strips)
                .chain(self.lost_input_groups());
            violations.extend(harms.map(|harm| Violation { stack, release: judged, kind: harm }));
        }
        violations
    }

    fn violations_on(
        &self,
        Baseline { needs, before, intended }: Baseline<'_, 'a>,
        edited: &'p Stack<'p>,
    ) -> Vec<Violation<'a>> {
        let (stack, judged) = (before.config.stack, self.before.project.releases.primary);
        let (weight, after) = (self.before.references.len(), evaluate(self.after, edited, judged));
        let first = self.harms(before, &intended, &after, needs);
        parallel::discard(weight, after.received);
        let is_alike_everywhere =
            first.is_empty() && !intended.depends_on_release && self.after.is_constant();
        let other_releases = if is_alike_everywhere { &[][..] } else { &self.other_releases };
        let others = parallel::map(other_releases, weight, |&release| {
            let after = evaluate(self.after, edited, release);
            if !intended.depends_on_release
                && self.aims_at_intended_values()
                && self.is_just_as_intended(&after, &intended)
            {
                return Vec::new();
            }
            let before = evaluate(self.before, stack, release);
            self.harms(
                &before,
                &IntendedInputs::of(&before, needs, self.assumptions),
                &after,
                needs,
            )
        });
        parallel::discard(weight, intended);
        let by_release =
            std::iter::once((judged, first)).chain(other_releases.iter().copied().zip(others));
        by_release
            .flat_map(|(release, harms)| {
                harms.into_iter().map(move |harm| Violation { stack, release, kind: harm })
            })
            .collect()
    }

    fn aims_at_intended_values(&self) -> bool {
        !matches!(self.standard, ProofGoal::Repaired | ProofGoal::Identical)
    }

    /// True if every input has its intended value, in which case the old program need not be evaluated.
    fn is_just_as_intended(&self, after: &Evaluation<'_>, intended: &IntendedInputs) -> bool {
        let comparison = Comparison::new(true);
        after.failures.is_empty()
            && after.ambiguities.is_empty()
            && self
                .compare(comparison, &intended.received, &intended.received, &after.received)
                .is_empty()
    }

    fn harms(
        &self,
        before: &Evaluation<'a>,
        intended: &IntendedInputs,
        after: &Evaluation<'p>,
        needs: &TypeResolver<'a>,
    ) -> Vec<ViolationKind> {
        let mut harms = if self.standard == ProofGoal::Repaired {
            harms_of_repair(before, after, &self.counterparts)
        } else {
            new_failures(before, after, &self.counterparts)
        };
        let is_primary = before.config.release == self.before.project.releases.primary;
        let cannot_run =
            || intended.received.iter().flatten().any(|value| value.holds(Marks::FAILED));
        let comparison = Comparison::new(self.standard == ProofGoal::Exact && is_primary)
            .allowing_old_failures(!is_primary);
        match self.standard {
            ProofGoal::Runs => {
                harms.retain(
                    |harm| !matches!(harm, ViolationKind::Stops(failure) if failure.cause == FailureCause::Missing),
                );
                return harms;
            }
            ProofGoal::Repaired => {
                harms.extend(self.lost_secrecy(before, after));
                return harms;
            }
            ProofGoal::Identical => {
                harms.extend(self.compare(
                    comparison,
                    &before.received,
                    &before.received,
                    &after.received,
                ));
                let [old, new] = [before.resource_identities(), after.resource_identities()]
                    .map(|all| Vec::from_iter(all.into_values()));
                harms.extend((old != new).then(|| {
                    ViolationKind::Other("a resource would be replaced or deleted".to_owned())
                }));
                if self.before.project.shape.is_resolved() {
                    let new =
                        IntendedInputs::of(after, &self.edited_needs, self.assumptions).received;
                    harms.extend(self.compare(
                        Comparison::new(false),
                        &intended.received,
                        &intended.received,
                        &new,
                    ));
                }
            }
            ProofGoal::Exact if !is_primary && cannot_run() => return Vec::new(),
            ProofGoal::Exact | ProofGoal::Unharmed => harms.extend(self.compare(
                comparison,
                &before.received,
                &intended.received,
                &after.received,
            )),
            ProofGoal::UnharmedOnceRendered => {
                let nothing = Assumptions::default();
                let old = IntendedInputs::of(before, needs, &nothing).received;
                let new = IntendedInputs::of(after, &self.edited_needs, &nothing).received;
                harms.extend(self.compare(comparison, &old, &intended.received, &new));
            }
        }
        if self.standard != ProofGoal::Exact && is_primary {
            harms.extend(harmed_settings(before, after, self.standard, self.assumptions));
        }
        let mut harms = with_causes(harms);
        // The host's check never saw a program with placeholders, so there is nothing to compare with.
        if self.standard != ProofGoal::Exact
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
        intended: &Received,
        new: &Received,
    ) -> Vec<ViolationKind> {
        for (new_id, counterpart) in self.counterparts.pairs() {
            if let Some(id) = counterpart
                && let (Some(old), Some(intended)) = (&old[id], &intended[id])
            {
                comparison.input_group(id, old, intended, new[new_id].as_ref());
            }
        }
        comparison.harms
    }

    fn lost_secrecy(&self, before: &Evaluation<'_>, after: &Evaluation<'_>) -> Vec<ViolationKind> {
        let mut comparison = Comparison::default();
        for (new_id, counterpart) in self.counterparts.pairs() {
            if let Some(id) = counterpart
                && let (Some(old), Some(new)) = (before.of(id), after.of(new_id))
            {
                comparison.secrecy_of_input_group(id, old, new);
            }
        }
        comparison.harms
    }

    /// Only a repair may take a receiver out of the program, as when it moves a block.
    fn lost_input_groups(&self) -> Vec<ViolationKind> {
        let lost = self
            .counterparts
            .lost(self.before)
            .into_iter()
            .filter(|_| self.standard != ProofGoal::Repaired);
        lost.map(|input_group| ViolationKind::Vanishes(Input { input_group, path: Vec::new() }))
            .collect()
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
        let proof = Proof::new(before, after, assumptions, ProofGoal::Unharmed);
        let violations = proof.violations(&[(&before.project.stacks[0], &after.project.stacks[0])]);
        let current = violations.iter().filter(|violation| violation.release == Release::CURRENT);
        let mut kinds: Vec<_> = current
            .map(|violation| match violation.kind {
                ViolationKind::Stops(_) => "stops",
                ViolationKind::Changes { .. } => "changes",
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
    fn pulumi_must_not_newly_failure() {
        assert_eq!(harms("{free: '${k}'}", "{free: '${gone}'}"), ["stops"]);
        assert_eq!(harms("{free: '${gone}'}", "{free: '${gone}'}"), [""; 0]);
    }
}
