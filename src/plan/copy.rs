//! Copies: where readers of one variable need different things, a reader gets a value of its own.

use super::inline::secret_if;
use super::{Inlined, Proposal};
use crate::bind::{Change, Replacement, assemble};
use crate::config::{Hidden, Step};
use crate::deliver::{Content, Deliveries, Delivery, Marks, Origin, OriginId, deliver};
use crate::infer::{Assumptions, Meant, Needs, Survey, Use};
use crate::program::{Input, Reference, ReferenceId};
use crate::proof::{Harm, Objection};
use crate::text::OrderedMap;
use crate::yaml::Value;
use foldhash::HashSet;

/// A value that is longer than this is not copied to a reader.
const MAX_COPY: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Extent {
    /// The parts that the variable, left as it is, would give wrongly.
    Changes,
    /// All of the value, since an edit has changed the variable.
    Whole,
}

pub(super) struct Copies<'s, 'a> {
    survey: &'s Survey<'a>,
    made: OrderedMap<ReferenceId, (Extent, Replacement)>,
}

impl<'s, 'a> Copies<'s, 'a> {
    pub fn new(survey: &'s Survey<'a>) -> Self {
        Self { survey, made: OrderedMap::default() }
    }

    pub fn clear(&mut self) {
        self.made.clear();
    }

    /// All the copies so far, with those that answer these objections. `None` if that adds nothing.
    pub fn extended_for(
        &mut self,
        objections: &[Objection<'_>],
        assumptions: &Assumptions,
    ) -> Option<Proposal<'a>> {
        let (program, stack) = (self.survey.program, *self.survey.stacks.first()?);
        let deliveries = deliver(program, stack, self.survey.release);
        let meant = Meant::of(&deliveries, &Needs::on(&program.project, [stack]), assumptions);
        let (mut seen, mut has_grown) = (HashSet::default(), false);
        for objection in objections {
            let extent = match &objection.harm {
                Harm::Changes { before: Some(before), after, .. } if before == after => {
                    Extent::Changes
                }
                _ => Extent::Whole,
            };
            let mut waiting = Vec::from_iter(
                objection.input().and_then(|input| computed_part(&deliveries, input)),
            );
            while let Some(sent) = waiting.pop() {
                let is_new = |origin: OriginId| seen.insert((origin, extent));
                match deliveries.origin_of(sent) {
                    _ if !sent.origin().is_none_or(is_new) => {}
                    Some(Origin::Variable { reference, .. }) => {
                        let meant = meant.through_variables.get(reference);
                        has_grown |= meant.is_some_and(|meant| {
                            self.add(&program.references[*reference], sent, meant, extent)
                        });
                    }
                    Some(origin) => waiting.extend(origin.ingredients()),
                    None => waiting.extend(sent.parts()),
                }
            }
        }
        has_grown.then(|| self.proposal())
    }

    /// Says whether the reference has got a copy, or a larger one than it had.
    fn add(
        &mut self,
        reference: &Reference<'_>,
        sent: &Delivery,
        meant: &Delivery,
        extent: Extent,
    ) -> bool {
        let is_made = self.made.get(&reference.id).is_some_and(|(made, _)| *made >= extent);
        if is_made || meant.size() > MAX_COPY || extent == Extent::Changes && meant == sent {
            return false;
        }
        let value =
            if extent == Extent::Changes { only_changes(meant, sent) } else { meant.clone() };
        let Some(copy) = copy(reference, &value) else { return false };
        let was_secret = meant.holds(Marks::SECRET) || sent.holds(Marks::SECRET);
        self.made.insert(reference.id, (extent, secret_if(was_secret, reference, copy)));
        true
    }

    /// A copy may hold any key that a variable reads, so the guard watches them all at the first copy.
    fn proposal(&self) -> Proposal<'a> {
        let references = &self.survey.program.references;
        let changes = self
            .made
            .iter()
            .map(|(id, (_, copy))| Change::Replace(&references[*id], copy.clone()))
            .collect();
        let is_visible = |used: &&Use| {
            used.origin.in_variable
                && used
                    .arrivals
                    .iter()
                    .all(|arrival| arrival.lookup.hidden() != Some(Hidden::Environment))
        };
        let mut inlined = Vec::new();
        if let Some((&first, _)) = self.made.first() {
            inlined.extend(
                self.survey
                    .uses
                    .iter()
                    .filter(is_visible)
                    .map(|used| Inlined { is_text: true, ..Inlined::of(used, first) }),
            );
        }
        Proposal { changes, inlined, ..Proposal::default() }
    }
}

/// The way to an input leads through what is written in the program, up to this.
fn computed_part<'d>(deliveries: &'d Deliveries<'_>, input: &Input) -> Option<&'d Delivery> {
    let mut delivery = deliveries.of(input.receiver)?;
    for step in &input.path {
        match delivery.part(step) {
            Some(part) if delivery.origin().is_none() => delivery = part,
            _ => break,
        }
    }
    Some(delivery)
}

/// Marks the parts that are right already, so that they are still read from the variable.
fn only_changes(wanted: &Delivery, sent: &Delivery) -> Delivery {
    let part = |step: Step, part: &Delivery| {
        sent.part(&step).map_or_else(|| part.clone(), |sent| only_changes(part, sent))
    };
    match wanted.content() {
        _ if wanted == sent => wanted.clone().marked(Marks::TENTATIVE),
        Content::List(_) => {
            Delivery::list(wanted.steps().map(|(step, value)| part(step, value)).collect())
        }
        Content::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(name, value)| (name.clone(), part(Step::Field(name.clone()), value)));
            Delivery::map(entries.collect())
        }
        _ => wanted.clone(),
    }
}

fn copy(reference: &Reference<'_>, value: &Delivery) -> Option<Replacement> {
    if reference.whole {
        let root = Step::Field(reference.name.clone());
        let mut path = std::iter::once(root).chain(reference.path.iter().cloned()).collect();
        return assemble(value, &mut path).map(Replacement::Expression);
    }
    let text = value
        .text()
        .filter(|text| !text.is_empty() && !value.is(Marks::TENTATIVE | Marks::MASKED))?;
    Some(Replacement::Inline(Value::string(text)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse_json;

    #[test]
    fn only_the_parts_that_differ_are_copied() {
        let [wanted, sent] = [r#"{"a": "1", "b": [2, "3"]}"#, r#"{"a": "1", "b": [2, 3]}"#]
            .map(|json| Delivery::from(&parse_json(json).unwrap()));
        let copy = only_changes(&wanted, &sent);
        let is_still_read = |whole: &Delivery| {
            whole.parts().map(|value| value.is(Marks::TENTATIVE)).collect::<Vec<_>>()
        };
        assert_eq!(copy, wanted);
        assert_eq!(is_still_read(&copy), [true, false]);
        assert_eq!(is_still_read(copy.part(&Step::Field("b".into())).unwrap()), [true, false]);
    }
}
