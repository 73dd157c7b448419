//! Evaluates a program before and after an edit, on each stack and release, and collects the
//! violations: new failures, inputs with a wrong value, and lost secrecy.

use super::compare::InputChecker;
use super::components::component_violations;
use super::counterparts::Counterparts;
use super::failures::{attribute_to_first_failure, new_ambiguities, new_failures};
use super::settings::setting_violations;
use super::still_deploys::deployment_violations;
use super::{ProofGoal, Violation, ViolationKind};
use crate::config::{Key, Release, Stack};
use crate::eval::{Config, DeliveredValues, Evaluation, FailureCause, Marks, evaluate};
use crate::infer::{Assumptions, IntendedInputs, TypeResolver};
use crate::parallel;
use crate::program::{Input, Program, Reference};
use foldhash::HashSet;
use std::sync::OnceLock;

/// One stack, before and after the edit.
pub(crate) type StackPair<'p, 'a> = (&'a Stack<'a>, &'p Stack<'p>);

/// The unedited side of a proof, for one stack on the primary release. It does not depend on the
/// edit, so a caller can compute it while the edited file is being written.
pub(crate) struct Baseline<'n, 'a> {
    types: &'n TypeResolver<'a>,
    before: &'n Evaluation<'a>,
    intended: IntendedInputs,
}

impl<'n, 'a> Baseline<'n, 'a> {
    pub fn new(
        before: &'n Evaluation<'a>,
        types: &'n TypeResolver<'a>,
        assumptions: &Assumptions,
    ) -> Self {
        Self { types, before, intended: IntendedInputs::compute(before, types, assumptions) }
    }
}

/// A comparison of a program with an edited version of it, against one goal.
pub(crate) struct Proof<'p, 'a> {
    before: &'a Program<'a>,
    after: &'p Program<'p>,
    assumptions: &'p Assumptions,
    goal: ProofGoal,
    /// The releases to check in addition to the primary one.
    other_releases: Vec<Release>,
    counterparts: Counterparts,
    edited_types: TypeResolver<'p>,
    keys_in_use: OnceLock<HashSet<Key>>,
}

impl<'p, 'a: 'p> Proof<'p, 'a> {
    pub fn new(
        before: &'a Program<'a>,
        after: &'p Program<'p>,
        assumptions: &'p Assumptions,
        goal: ProofGoal,
    ) -> Self {
        let mut other_releases = before.project.releases.proof_releases();
        other_releases.retain(|release| {
            *release != before.project.releases.primary && before.runs_on(*release)
        });
        let counterparts = match goal {
            ProofGoal::StillDeploys => Counterparts::by_name(before, after),
            _ => Counterparts::by_position(before, after),
        };
        // Fill both caches now, or each thread of `violations` would compute them.
        parallel::join(before.references.len(), || before.secrets(), || after.secrets());
        Self {
            before,
            after,
            assumptions,
            goal,
            other_releases,
            counterparts,
            edited_types: TypeResolver::new(&after.project),
            keys_in_use: OnceLock::new(),
        }
    }

    /// Returns the keys that either program reads or declares.
    fn keys_in_use(&self) -> &HashSet<Key> {
        fn keys_of(program: &Program<'_>) -> impl Iterator<Item = Key> {
            let project = &program.project;
            let declared = project.declarations.iter().filter_map(|it| project.key_path_of(it));
            declared.map(|key_path| key_path.key).chain(program.keys_read())
        }
        self.keys_in_use.get_or_init(|| keys_of(self.before).chain(keys_of(self.after)).collect())
    }

    pub fn on_the_primary_release_only(self) -> Self {
        Self { other_releases: Vec::new(), ..self }
    }

    /// Runs the proof on `stacks`. An empty result means that it passed. Among the violations found
    /// on stacks, those on the primary release come first.
    pub fn violations(&self, stacks: &[StackPair<'p, 'a>]) -> Vec<Violation<'a>> {
        let types = TypeResolver::for_stacks(
            &self.before.project,
            stacks.iter().map(|(before, _)| *before),
        );
        let by_stack = parallel::map(stacks, self.before.references.len(), |&(stack, edited)| {
            let primary = self.before.project.releases.primary;
            let before = evaluate(self.before, stack, primary);
            let after = evaluate(self.after, edited, primary);
            self.violations_on_stack(Baseline::new(&before, &types, self.assumptions), &after)
        });
        self.with_program_violations(
            by_stack.into_iter().flatten().collect(),
            stacks.first().map(|(stack, _)| *stack),
        )
    }

    /// Like `violations`, for one unedited stack whose baseline is already computed. `after` is the
    /// edited program's evaluation on that stack and the primary release.
    pub fn violations_against(
        &self,
        baseline: Baseline<'_, 'a>,
        after: &Evaluation<'p>,
    ) -> Vec<Violation<'a>> {
        let stack = baseline.before.config.stack;
        self.with_program_violations(self.violations_on_stack(baseline, after), Some(stack))
    }

    /// Sorts `violations` by release, and appends those that do not depend on a stack. The latter
    /// are attributed to `first_stack`.
    fn with_program_violations(
        &self,
        mut violations: Vec<Violation<'a>>,
        first_stack: Option<&'a Stack<'a>>,
    ) -> Vec<Violation<'a>> {
        let primary = self.before.project.releases.primary;
        violations.sort_by_key(|violation| violation.release != primary);
        if let Some(stack) = first_stack {
            let kinds = self
                .newly_stripped_keys()
                .into_iter()
                .map(ViolationKind::StripsSecrecy)
                .chain(self.lost_input_groups());
            violations.extend(kinds.map(|kind| Violation { stack, release: primary, kind }));
        }
        violations
    }

    /// Checks one stack on the primary release, and then on the other releases if they could give a
    /// different result.
    fn violations_on_stack(
        &self,
        Baseline { types, before, intended }: Baseline<'_, 'a>,
        after: &Evaluation<'p>,
    ) -> Vec<Violation<'a>> {
        let (stack, primary) = (before.config.stack, self.before.project.releases.primary);
        let (weight, edited) = (self.before.references.len(), after.config.stack);
        let on_primary = self.compare_evaluations(before, &intended, after, types);
        let holds_on_every_release =
            on_primary.is_empty() && !intended.depends_on_release && self.after.is_constant();
        let other_releases = if holds_on_every_release { &[][..] } else { &self.other_releases };
        let to_violations = |release, kinds: Vec<ViolationKind>| {
            kinds.into_iter().map(move |kind| Violation { stack, release, kind })
        };
        let mut violations = Vec::from_iter(to_violations(primary, on_primary));
        let mut passed: Option<(Config<'a>, Config<'p>)> = None;
        for &release in other_releases {
            if let Some((old, new)) = &passed
                && old.guesses_like(release, self.keys_in_use())
                && new.guesses_like(release, self.keys_in_use())
            {
                continue;
            }
            let (after, old) = parallel::join(
                weight,
                || evaluate(self.after, edited, release),
                || intended.depends_on_release.then(|| evaluate(self.before, stack, release)),
            );
            if old.is_none()
                && self.aims_at_intended_values()
                && self.is_all_as_intended(&after, &intended)
            {
                continue;
            }
            let old = old.unwrap_or_else(|| evaluate(self.before, stack, release));
            let known = self.reusable_intended_values(&old, &after, before, &intended);
            let intended = IntendedInputs::compute_rest(&old, types, self.assumptions, known);
            let kinds = self.compare_evaluations(&old, &intended, &after, types);
            // The other releases are chosen for their ways of guessing types. So one that guesses
            // the same values adds nothing, unless an old failure may have hidden a violation.
            if kinds.is_empty() && old.failures.is_empty() && after.failures.is_empty() {
                passed = Some((old.config, after.config));
            }
            violations.extend(to_violations(release, kinds));
        }
        parallel::drop_in_background(weight, intended);
        violations
    }

    /// Returns the intended values on another release that need not be computed. An input group
    /// that the edit leaves as it was passes whatever is intended, and one that had the same value
    /// as on the primary release has the same intended value.
    fn reusable_intended_values(
        &self,
        before: &Evaluation<'a>,
        after: &Evaluation<'p>,
        before_on_primary: &Evaluation<'a>,
        intended_on_primary: &IntendedInputs,
    ) -> DeliveredValues {
        let mut known = before.delivered.map(|_| None);
        if !matches!(self.goal, ProofGoal::AllIntended | ProofGoal::NoRegression) {
            return known;
        }
        for (new_id, id) in self.counterparts.pairs() {
            let Some((id, old)) = id.and_then(|id| Some((id, before.group_value(id)?))) else {
                continue;
            };
            if old.contains_mark(Marks::FAILED | Marks::LOST_SECRET) {
                continue;
            } else if after.group_value(new_id) == Some(old) {
                known[id] = Some(old.clone());
            } else if let Some(on_primary) = before_on_primary.group_value(id)
                && on_primary == old
                // Releases differ in how far a secret's secrecy spreads, which `==` ignores.
                && !on_primary.contains_mark(Marks::SECRET)
                && !old.contains_mark(Marks::SECRET)
            {
                known[id].clone_from(&intended_on_primary.received[id]);
            }
        }
        known
    }

    fn aims_at_intended_values(&self) -> bool {
        !matches!(self.goal, ProofGoal::StillDeploys | ProofGoal::Identical)
    }

    /// True if every input has its intended value, in which case the old program need not be
    /// evaluated.
    fn is_all_as_intended(&self, after: &Evaluation<'_>, intended: &IntendedInputs) -> bool {
        let checker = InputChecker::new(true);
        after.failures.is_empty()
            && after.ambiguities.is_empty()
            && self
                .check_inputs(checker, &intended.received, &intended.received, &after.delivered)
                .is_empty()
    }

    /// Returns the violations of the goal on one stack and one release.
    fn compare_evaluations(
        &self,
        before: &Evaluation<'a>,
        intended: &IntendedInputs,
        after: &Evaluation<'p>,
        types: &TypeResolver<'a>,
    ) -> Vec<ViolationKind> {
        let mut kinds = if self.goal == ProofGoal::StillDeploys {
            deployment_violations(before, after, &self.counterparts)
        } else {
            new_failures(before, after, &self.counterparts)
        };
        kinds.extend(component_violations(before, after, self.goal));
        let is_primary = before.config.release == self.before.project.releases.primary;
        let cannot_run =
            || intended.received.iter().flatten().any(|value| value.contains_mark(Marks::FAILED));
        let checker = InputChecker::new(self.goal == ProofGoal::AllIntended && is_primary)
            .allowing_old_failures(!is_primary);
        match self.goal {
            ProofGoal::NoNewFailure => {
                kinds.retain(
                    |kind| !matches!(kind, ViolationKind::Fails(failure) if failure.cause == FailureCause::MissingValue),
                );
                return kinds;
            }
            ProofGoal::StillDeploys => {
                kinds.extend(self.lost_secrecy(before, after));
                return kinds;
            }
            ProofGoal::Identical => {
                kinds.extend(self.check_inputs(
                    checker,
                    &before.delivered,
                    &before.delivered,
                    &after.delivered,
                ));
                let [old, new] = [before.resource_identities(), after.resource_identities()]
                    .map(|all| Vec::from_iter(all.into_values()));
                kinds.extend((old != new).then(|| {
                    ViolationKind::Other("a resource would be replaced or deleted".to_owned())
                }));
                if self.before.project.shape.is_preprocessed() {
                    let new = IntendedInputs::compute(after, &self.edited_types, self.assumptions)
                        .received;
                    kinds.extend(self.check_inputs(
                        InputChecker::new(false),
                        &intended.received,
                        &intended.received,
                        &new,
                    ));
                }
            }
            ProofGoal::AllIntended if !is_primary && cannot_run() => return Vec::new(),
            ProofGoal::AllIntended | ProofGoal::NoRegression => kinds.extend(self.check_inputs(
                checker,
                &before.delivered,
                &intended.received,
                &after.delivered,
            )),
            ProofGoal::NoRegressionOnceRendered => {
                let no_assumptions = Assumptions::default();
                let old = IntendedInputs::compute(before, types, &no_assumptions).received;
                let new =
                    IntendedInputs::compute(after, &self.edited_types, &no_assumptions).received;
                kinds.extend(self.check_inputs(checker, &old, &intended.received, &new));
            }
        }
        if self.goal != ProofGoal::AllIntended && is_primary {
            kinds.extend(setting_violations(before, after, self.goal, self.assumptions));
        }
        let mut kinds = attribute_to_first_failure(kinds);
        // Pulumi never type checks a source with placeholders, so it is no baseline for its output.
        if self.goal != ProofGoal::AllIntended
            || !self.before.references.iter().any(Reference::is_placeholder)
        {
            kinds.extend(new_ambiguities(before, after, &self.counterparts));
        }
        kinds
    }

    /// Runs `checker` on each input group that exists both before and after the edit.
    fn check_inputs(
        &self,
        mut checker: InputChecker,
        old: &DeliveredValues,
        intended: &DeliveredValues,
        new: &DeliveredValues,
    ) -> Vec<ViolationKind> {
        for (new_id, counterpart) in self.counterparts.pairs() {
            if let Some(id) = counterpart
                && let (Some(old), Some(intended)) = (&old[id], &intended[id])
            {
                checker.check_group(id, old, intended, new[new_id].as_ref());
            }
        }
        checker.violations
    }

    /// Reports the inputs that were secret before the edit and are not secret after it.
    fn lost_secrecy(&self, before: &Evaluation<'_>, after: &Evaluation<'_>) -> Vec<ViolationKind> {
        let mut checker = InputChecker::default();
        for (new_id, counterpart) in self.counterparts.pairs() {
            if let Some(id) = counterpart
                && let (Some(old), Some(new)) = (before.group_value(id), after.group_value(new_id))
            {
                checker.check_group_secrecy(id, old, new);
            }
        }
        checker.violations
    }

    /// Reports the input groups that the edit removes. Only a `StillDeploys` edit may remove one,
    /// as it does when it moves a misplaced block.
    fn lost_input_groups(&self) -> Vec<ViolationKind> {
        let lost = self
            .counterparts
            .lost(self.before)
            .into_iter()
            .filter(|_| self.goal != ProofGoal::StillDeploys);
        lost.map(|input_group| ViolationKind::InputLost(Input { input_group, path: Vec::new() }))
            .collect()
    }

    /// Returns the keys that the edit starts to read through an alias which drops their secrecy.
    fn newly_stripped_keys(&self) -> Vec<Key> {
        let keys = |program: &Program<'_>| -> HashSet<Key> {
            let references = program.secrecy_stripping_references();
            references
                .into_iter()
                .filter_map(|reference| {
                    Some(program.project.key_before_rename(&program.alias(reference)?.key).clone())
                })
                .collect()
        };
        keys(self.after).difference(&keys(self.before)).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the kinds of violation caused by changing the outputs from `before` to `after`, on a
    /// stack where `k` is `"1.10"`.
    fn violation_kinds(before: &str, after: &str) -> Vec<&'static str> {
        let head = "configuration: {text: {name: k, type: String}}";
        let [before, after] = [before, after]
            .map(|outputs| Program::sample(&format!("{head}\noutputs: {outputs}"), "k: '1.10'"));
        let assumptions = &Assumptions::default();
        let proof = Proof::new(before, after, assumptions, ProofGoal::NoRegression);
        let violations = proof.violations(&[(&before.project.stacks[0], &after.project.stacks[0])]);
        let current = violations.iter().filter(|violation| violation.release == Release::CURRENT);
        let mut kinds: Vec<_> = current
            .map(|violation| match violation.kind {
                ViolationKind::Fails(_) => "fails",
                ViolationKind::Changes { .. } => "changes",
                _ => "other",
            })
            .collect();
        kinds.dedup();
        kinds
    }

    #[test]
    fn an_input_may_change_only_to_its_intended_value() {
        assert_eq!(violation_kinds("{tags: {a: '${k}'}}", "{tags: {a: '${text}'}}"), [""; 0]);
        assert_eq!(violation_kinds("{tags: {a: '${k}'}}", "{tags: {a: '1.1'}}"), ["changes"]);
        assert_eq!(violation_kinds("{free: '${k}'}", "{free: '${text}'}"), ["changes"]);
    }

    #[test]
    fn an_input_may_not_be_lost() {
        assert_eq!(violation_kinds("{a: 1, b: 2}", "{a: 1}"), ["other"]);
    }

    #[test]
    fn a_new_failure_is_a_violation() {
        assert_eq!(violation_kinds("{free: '${k}'}", "{free: '${gone}'}"), ["fails"]);
        assert_eq!(violation_kinds("{free: '${gone}'}", "{free: '${gone}'}"), [""; 0]);
    }
}
