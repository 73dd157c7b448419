//! Copies: where readers of one variable need different things, a reader gets a value of its own.

use super::inline::keep_secret_if;
use super::{Inlined, Proposal};
use crate::bind::{Change, Replacement, assemble};
use crate::config::{HiddenReason, Step};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin, OriginId, evaluate};
use crate::infer::{Analysis, Assumptions, IntendedInputs, TypeResolver, Use};
use crate::program::{Input, Reference, ReferenceId};
use crate::proof::{Violation, ViolationKind};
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
    analysis: &'s Analysis<'a>,
    by_reference: OrderedMap<ReferenceId, (Extent, Replacement)>,
}

impl<'s, 'a> Copies<'s, 'a> {
    pub fn new(analysis: &'s Analysis<'a>) -> Self {
        Self { analysis, by_reference: OrderedMap::default() }
    }

    pub fn clear(&mut self) {
        self.by_reference.clear();
    }

    /// All the copies so far, with those that answer these objections. `None` if that adds nothing.
    pub fn extend_for(
        &mut self,
        violations: &[Violation<'_>],
        assumptions: &Assumptions,
    ) -> Option<Proposal<'a>> {
        let (program, stack) = (self.analysis.program, *self.analysis.stacks.first()?);
        let evaluation = evaluate(program, stack, self.analysis.release);
        let intended = IntendedInputs::of(
            &evaluation,
            &TypeResolver::on(&program.project, [stack]),
            assumptions,
        );
        let (mut seen, mut has_grown) = (HashSet::default(), false);
        for violation in violations {
            let extent = match &violation.kind {
                ViolationKind::Changes { before: Some(before), after, .. } if before == after => {
                    Extent::Changes
                }
                _ => Extent::Whole,
            };
            let mut to_visit = Vec::from_iter(
                violation.input().and_then(|input| first_computed_part(&evaluation, input)),
            );
            while let Some(sent) = to_visit.pop() {
                let is_new = |origin: OriginId| seen.insert((origin, extent));
                match evaluation.origin_of(sent) {
                    _ if !sent.origin().is_none_or(is_new) => {}
                    Some(Origin::Variable { reference, .. }) => {
                        let intended = intended.through_variables.get(reference);
                        has_grown |= intended.is_some_and(|intended| {
                            self.add(&program.references[*reference], sent, intended, extent)
                        });
                    }
                    Some(origin) => to_visit.extend(origin.ingredients()),
                    None => to_visit.extend(sent.parts()),
                }
            }
        }
        has_grown.then(|| self.to_proposal())
    }

    /// Says whether the reference has got a copy, or a larger one than it had.
    fn add(
        &mut self,
        reference: &Reference<'_>,
        sent: &DeliveredValue,
        intended: &DeliveredValue,
        extent: Extent,
    ) -> bool {
        let is_copied = self.by_reference.get(&reference.id).is_some_and(|(old, _)| *old >= extent);
        if is_copied || intended.size() > MAX_COPY || extent == Extent::Changes && intended == sent
        {
            return false;
        }
        let value = if extent == Extent::Changes {
            mark_unchanged_parts(intended, sent)
        } else {
            intended.clone()
        };
        let Some(copy) = build_copy(reference, &value) else { return false };
        let was_secret = intended.holds(Marks::SECRET) || sent.holds(Marks::SECRET);
        self.by_reference
            .insert(reference.id, (extent, keep_secret_if(was_secret, reference, copy)));
        true
    }

    /// A copy may hold any key that a variable reads, so the guard watches them all at the first copy.
    fn to_proposal(&self) -> Proposal<'a> {
        let references = &self.analysis.program.references;
        let changes = self
            .by_reference
            .iter()
            .map(|(id, (_, copy))| Change::Replace(&references[*id], copy.clone()))
            .collect();
        let is_visible = |used: &&Use| {
            used.origin.in_variable
                && used
                    .stack_uses
                    .iter()
                    .all(|stack_use| stack_use.lookup.hidden() != Some(HiddenReason::Environment))
        };
        let mut inlined = Vec::new();
        if let Some((&first, _)) = self.by_reference.first() {
            inlined.extend(
                self.analysis
                    .uses
                    .iter()
                    .filter(is_visible)
                    .map(|used| Inlined { is_text: true, ..Inlined::new(used, first) }),
            );
        }
        Proposal { changes, inlined, ..Proposal::default() }
    }
}

/// The way to an input leads through what is written in the program, up to this.
fn first_computed_part<'d>(
    evaluation: &'d Evaluation<'_>,
    input: &Input,
) -> Option<&'d DeliveredValue> {
    let mut delivered = evaluation.of(input.input_group)?;
    for step in &input.path {
        match delivered.part(step) {
            Some(part) if delivered.origin().is_none() => delivered = part,
            _ => break,
        }
    }
    Some(delivered)
}

/// Marks the parts that are right already, so that they are still read from the variable.
fn mark_unchanged_parts(intended: &DeliveredValue, sent: &DeliveredValue) -> DeliveredValue {
    let part = |step: Step, part: &DeliveredValue| {
        sent.part(&step).map_or_else(|| part.clone(), |sent| mark_unchanged_parts(part, sent))
    };
    match intended.content() {
        _ if intended == sent => intended.clone().marked(Marks::TENTATIVE),
        Content::List(_) => {
            DeliveredValue::list(intended.steps().map(|(step, value)| part(step, value)).collect())
        }
        Content::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(name, value)| (name.clone(), part(Step::Field(name.clone()), value)));
            DeliveredValue::map(entries.collect())
        }
        _ => intended.clone(),
    }
}

fn build_copy(reference: &Reference<'_>, value: &DeliveredValue) -> Option<Replacement> {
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
        let [intended, sent] = [r#"{"a": "1", "b": [2, "3"]}"#, r#"{"a": "1", "b": [2, 3]}"#]
            .map(|json| DeliveredValue::from(&parse_json(json).unwrap()));
        let copy = mark_unchanged_parts(&intended, &sent);
        let is_still_read = |whole: &DeliveredValue| {
            whole.parts().map(|value| value.is(Marks::TENTATIVE)).collect::<Vec<_>>()
        };
        assert_eq!(copy, intended);
        assert_eq!(is_still_read(&copy), [true, false]);
        assert_eq!(is_still_read(copy.part(&Step::Field("b".into())).unwrap()), [true, false]);
    }
}
