//! The stops of a survey, each once with its stacks, for the rules that report them.

use super::parts::names;
use super::{Context, Rule};
use crate::bind::written_by_us;
use crate::config::{Key, Project};
use crate::diagnostic::Finding;
use crate::eval::{Failure, FailureCause};
use crate::text::{Location, OrderedMap, Span};
use foldhash::{HashMap, HashSet};

impl<'s, 'a> Context<'s, 'a> {
    /// The stops of these causes. One that several stacks have comes once.
    pub(super) fn failures(&self, causes: &[FailureCause]) -> Vec<ReportedFailure<'s>> {
        let mut found: OrderedMap<_, ReportedFailure> = OrderedMap::default();
        for (stack, failure) in
            self.analysis.failures.iter().filter(|(_, failure)| causes.contains(&failure.cause))
        {
            let entry = found.entry((failure.place.order(), &failure.message));
            let new =
                || ReportedFailure { failure, place: failure.place.clone(), stacks: Vec::new() };
            entry.or_insert_with(new).stacks.extend(names([*stack]));
        }
        found.into_values().collect()
    }

    /// The stops for a key with no value. One inside a binding of ours is told at the reference that
    /// reads the binding, unless the key has a stop at a place that the user wrote.
    pub(super) fn missing_key_failures(&self) -> Vec<ReportedFailure<'s>> {
        let failures = self.failures(&[FailureCause::Missing]);
        if failures.is_empty() {
            return failures;
        }
        let generated = written_by_us(self.program);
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
            bound.map(|used| (&used.key_path.key, used.origin.span)).collect();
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

    /// Whether the CLI refuses the key's value on some stack, which is a finding of its own.
    pub(super) fn is_refused(&self, key: &Key) -> bool {
        let mut failures = self.analysis.failures.iter();
        failures.any(|(_, failure)| {
            failure.cause == FailureCause::Value && failure.key.as_ref() == Some(key)
        })
    }
}

/// A stop, with the stacks that it happens on.
pub(super) struct ReportedFailure<'s> {
    pub failure: &'s Failure,
    pub place: Location,
    pub stacks: Vec<String>,
}

impl ReportedFailure<'_> {
    pub fn finding(&self, rule: &Rule, message: String, project: &Project<'_>) -> Finding {
        let finding = rule.finding(self.place.clone(), message).stacks(self.stacks.clone());
        let key = self.failure.key.as_ref().map(|key| key.short(project.name).to_owned());
        Finding { key, help: self.failure.help.clone(), ..finding }
    }
}
