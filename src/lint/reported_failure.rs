//! Groups the failures that the evaluator found on each stack, for the rules that report them.

use super::finding_parts::stack_names;
use super::{Context, Rule};
use crate::bind::generated_entries;
use crate::config::{Key, Project, Stack};
use crate::diagnostic::Finding;
use crate::eval::{Failure, FailureCause};
use crate::program::StructureErrorKind;
use crate::text::{Location, OrderedMap, Span};
use foldhash::{HashMap, HashSet};

impl<'s, 'a> Context<'s, 'a> {
    /// Returns the failures that `is_wanted` accepts, without those that are deferred. Rules must
    /// read failures through this function, or `check_for_failing_output` would not rerun them.
    fn failures_where(
        &self,
        is_wanted: impl Fn(&Failure) -> bool,
    ) -> impl Iterator<Item = &'s (&'a Stack<'a>, Failure)> {
        const NEVER_DEFERRED: [FailureCause; 3] = [
            FailureCause::GarbledInComponent,
            FailureCause::Cycle,
            FailureCause::StructureError(StructureErrorKind::DroppedResource),
        ];
        let failures = self.analysis.failures.iter();
        failures
            .filter(|(_, failure)| !self.defers_failures || NEVER_DEFERRED.contains(&failure.cause))
            .filter(move |(_, failure)| is_wanted(failure))
            .inspect(|_| self.has_shown_failure.set(true))
    }

    /// Returns the failures with one of these causes. A failure on several stacks is returned once.
    pub(super) fn failures(&self, causes: &[FailureCause]) -> Vec<ReportedFailure<'s>> {
        let mut found: OrderedMap<_, ReportedFailure> = OrderedMap::default();
        for (stack, failure) in self.failures_where(|failure| causes.contains(&failure.cause)) {
            let entry = found.entry((failure.place.sort_key(), &failure.message));
            let new =
                || ReportedFailure { failure, place: failure.place.clone(), stacks: Vec::new() };
            entry.or_insert_with(new).stacks.extend(stack_names([*stack]));
        }
        found.into_values().collect()
    }

    /// Returns the failures for keys that have no value, at places that the user wrote.
    ///
    /// A failure inside a generated binding is moved to the first reference that reads the binding.
    /// It is dropped if the same key has another failure already.
    pub(super) fn missing_key_failures(&self) -> Vec<ReportedFailure<'s>> {
        let failures = self.failures(&[FailureCause::MissingValue]);
        if failures.is_empty() {
            return failures;
        }
        let generated = generated_entries(self.program);
        let references =
            generated.iter().flat_map(|entry| &self.program.references[entry.references]);
        let spans = references
            .map(|reference| reference.span)
            .chain(generated.iter().map(|generated| generated.entry.key.span));
        let generated_places: HashSet<Location> =
            spans.map(|span| self.program.place(span)).collect();
        let (in_bindings, mut to_report): (Vec<ReportedFailure>, Vec<ReportedFailure>) =
            failures.into_iter().partition(|reported| generated_places.contains(&reported.place));
        let mut keys: HashSet<_> =
            to_report.iter().map(|reported| reported.failure.key.as_ref()).collect();
        let bound = self.analysis.uses.iter().rev().filter(|used| used.alias.is_some());
        let first_references: HashMap<&Key, Span> =
            bound.map(|used| (&used.key_path.key, used.key_reference.span)).collect();
        for mut reported in
            in_bindings.into_iter().filter(|reported| keys.insert(reported.failure.key.as_ref()))
        {
            if let Some(span) =
                reported.failure.key.as_ref().and_then(|key| first_references.get(key))
            {
                reported.place = self.program.place(*span);
            }
            to_report.push(reported);
        }
        to_report
    }

    /// True if the Pulumi CLI refuses the key's value on some stack, which `refused-value` reports.
    pub(super) fn has_refused_value(&self, key: &Key) -> bool {
        let is_refusal = |failure: &Failure| {
            failure.cause == FailureCause::RejectedValue && failure.key.as_ref() == Some(key)
        };
        self.failures_where(is_refusal).next().is_some()
    }
}

/// A failure, with the stacks that it happens on.
pub(super) struct ReportedFailure<'s> {
    pub failure: &'s Failure,
    pub place: Location,
    pub stacks: Vec<String>,
}

impl ReportedFailure<'_> {
    /// Starts a finding of `rule` with this failure's place, stacks, key and help.
    pub fn finding(&self, rule: &Rule, project: &Project<'_>) -> Finding {
        let finding =
            rule.finding(self.place.clone(), &self.failure.message).stacks(self.stacks.clone());
        let key = self.failure.key.as_ref().map(|key| key.short_name(project.name).to_owned());
        Finding { key, help: self.failure.help.clone(), ..finding }
    }
}
