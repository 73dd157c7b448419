//! The stops of a survey, each once with its stacks, for the rules that report them.

use super::Context;
use super::parts::names;
use crate::bind::written_by_us;
use crate::config::{Key, Project};
use crate::deliver::{Cause, Stop};
use crate::diagnostic::Finding;
use crate::text::{Location, OrderedMap, Span};
use foldhash::{HashMap, HashSet};

impl<'s, 'a> Context<'s, 'a> {
    /// The stops of these causes. One that several stacks have comes once.
    pub(super) fn stops(&self, causes: &[Cause]) -> Vec<Stopped<'s>> {
        let mut found: OrderedMap<_, Stopped> = OrderedMap::default();
        for (stack, stop) in
            self.survey.stops.iter().filter(|(_, stop)| causes.contains(&stop.cause))
        {
            let entry = found.entry((stop.place.order(), &stop.reason));
            let new = || Stopped { stop, place: stop.place.clone(), stacks: Vec::new() };
            entry.or_insert_with(new).stacks.extend(names([*stack]));
        }
        found.into_values().collect()
    }

    /// The stops for a key with no value. One inside a binding of ours is told at the reference that
    /// reads the binding, unless the key has a stop at a place that the user wrote.
    pub(super) fn missing_keys(&self) -> Vec<Stopped<'s>> {
        let stops = self.stops(&[Cause::Missing]);
        if stops.is_empty() {
            return stops;
        }
        let kept = written_by_us(self.program);
        let references = kept.iter().flat_map(|kept| &self.program.references[kept.references]);
        let spans = references
            .map(|reference| reference.span)
            .chain(kept.iter().map(|kept| kept.entry.key.span));
        let ours: HashSet<Location> = spans.map(|span| self.program.place(span)).collect();
        let (in_bindings, mut told): (Vec<Stopped>, Vec<Stopped>) =
            stops.into_iter().partition(|stopped| ours.contains(&stopped.place));
        let mut keys: HashSet<_> = told.iter().map(|stopped| stopped.stop.key.as_ref()).collect();
        let bound = self.survey.uses.iter().rev().filter(|used| used.alias.is_some());
        let readers: HashMap<&Key, Span> =
            bound.map(|used| (&used.address.key, used.origin.span)).collect();
        for mut stopped in
            in_bindings.into_iter().filter(|stopped| keys.insert(stopped.stop.key.as_ref()))
        {
            if let Some(span) = stopped.stop.key.as_ref().and_then(|key| readers.get(key)) {
                stopped.place = self.program.place(*span);
            }
            told.push(stopped);
        }
        told
    }

    /// Whether the CLI refuses the key's value on some stack, which is a finding of its own.
    pub(super) fn is_refused(&self, key: &Key) -> bool {
        let mut stops = self.survey.stops.iter();
        stops.any(|(_, stop)| stop.cause == Cause::Value && stop.key.as_ref() == Some(key))
    }
}

/// A stop, with the stacks that it happens on.
pub(super) struct Stopped<'s> {
    pub stop: &'s Stop,
    pub place: Location,
    pub stacks: Vec<String>,
}

impl Stopped<'_> {
    pub fn finding(&self, rule: &'static str, message: String, project: &Project<'_>) -> Finding {
        let finding = Finding::error(rule, self.place.clone(), message).stacks(self.stacks.clone());
        let key = self.stop.key.as_ref().map(|key| key.short(project.name).to_owned());
        Finding { key, help: self.stop.mend.clone(), ..finding }
    }
}
