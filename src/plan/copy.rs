//! Gives a reader of a variable its own copy of the value, when readers expect different types.
//!
//! If `${v}` must be `"3"` at one input and `3` at another, no edit inside `v` suits both. So in
//! generated output, the `${v}` that would be wrong is replaced with its intended value.

use super::inline::keep_secret_if;
use super::{Inlined, Proposal};
use crate::bind::{Change, Replacement, expression_for_value};
use crate::config::{HiddenReason, Step};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin, OriginId, evaluate};
use crate::infer::{Analysis, Assumptions, IntendedInputs, TypeResolver, Use};
use crate::program::{Input, Reference, ReferenceId};
use crate::proof::{Violation, ViolationKind};
use crate::text::OrderedMap;
use crate::yaml::Value;
use foldhash::HashSet;

/// The size above which a value is not copied.
const MAX_COPY: u64 = 1 << 20;

/// How much of a value is copied.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Extent {
    /// Only the parts that the unedited variable would deliver wrongly.
    Changes,
    /// The whole value, because an edit has changed the variable.
    Whole,
}

/// The copies made so far for one trial.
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

    /// Adds copies for the variable reads behind `violations`, and returns a proposal with all
    /// copies so far. Returns `None` if nothing was added.
    pub fn extend_for(
        &mut self,
        violations: &[Violation<'_>],
        assumptions: &Assumptions,
    ) -> Option<Proposal<'a>> {
        let (program, stack) = (self.analysis.program, *self.analysis.stacks.first()?);
        let evaluation = evaluate(program, stack, self.analysis.release);
        let intended = IntendedInputs::compute(
            &evaluation,
            &TypeResolver::for_stacks(&program.project, [stack]),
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
                    Some(origin) => to_visit.extend(origin.operands()),
                    None => to_visit.extend(sent.parts()),
                }
            }
        }
        has_grown.then(|| self.to_proposal())
    }

    /// Adds a copy of `intended` for `reference`. Returns true if the copy is new, or has a larger
    /// extent than before.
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
        let was_secret = intended.contains_mark(Marks::SECRET) || sent.contains_mark(Marks::SECRET);
        self.by_reference
            .insert(reference.id, (extent, keep_secret_if(was_secret, reference, copy)));
        true
    }

    /// Returns a proposal that applies all copies. A copy may contain any key that a variable
    /// reads, so all those keys are listed for the guard, attached to the first copy.
    fn to_proposal(&self) -> Proposal<'a> {
        let references = &self.analysis.program.references;
        let changes = self
            .by_reference
            .iter()
            .map(|(id, (_, copy))| Change::Replace(&references[*id], copy.clone()))
            .collect();
        let is_visible = |used: &&Use| {
            used.key_reference.in_variable
                && used.stack_uses.iter().all(|stack_use| {
                    stack_use.lookup.hidden_reason() != Some(HiddenReason::Environment)
                })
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

/// Follows the input's path through list and map literals, and returns the first value that has an
/// origin, or else the last value reached.
fn first_computed_part<'d>(
    evaluation: &'d Evaluation<'_>,
    input: &Input,
) -> Option<&'d DeliveredValue> {
    let mut delivered = evaluation.group_value(input.input_group)?;
    for step in &input.path {
        match delivered.part(step) {
            Some(part) if delivered.origin().is_none() => delivered = part,
            _ => break,
        }
    }
    Some(delivered)
}

/// Returns `intended` with the parts that equal `sent` marked as tentative, so that the copy still
/// reads those from the variable.
fn mark_unchanged_parts(intended: &DeliveredValue, sent: &DeliveredValue) -> DeliveredValue {
    let part = |step: Step, part: &DeliveredValue| {
        sent.part(&step).map_or_else(|| part.clone(), |sent| mark_unchanged_parts(part, sent))
    };
    match intended.content() {
        _ if intended == sent => intended.clone().with_marks(Marks::OVERRIDABLE),
        Content::List(_) => DeliveredValue::list(
            intended.parts_with_steps().map(|(step, value)| part(step, value)).collect(),
        ),
        Content::Map(entries) => {
            let entries = entries
                .iter()
                .map(|(name, value)| (name.clone(), part(Step::Field(name.clone()), value)));
            DeliveredValue::map(entries.collect())
        }
        _ => intended.clone(),
    }
}

/// Returns the replacement that writes `value` in place of `reference`. An interpolated reference
/// can only be replaced by a non-empty string that is certain and not masked.
fn build_copy(reference: &Reference<'_>, value: &DeliveredValue) -> Option<Replacement> {
    if reference.is_whole_scalar {
        let root = Step::Field(reference.name.clone());
        let mut path = std::iter::once(root).chain(reference.path.iter().cloned()).collect();
        return expression_for_value(value, &mut path).map(Replacement::Expression);
    }
    let text = value
        .text()
        .filter(|text| !text.is_empty() && !value.has_mark(Marks::OVERRIDABLE | Marks::MASKED))?;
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
            whole.parts().map(|value| value.has_mark(Marks::OVERRIDABLE)).collect::<Vec<_>>()
        };
        assert_eq!(copy, intended);
        assert_eq!(is_still_read(&copy), [true, false]);
        assert_eq!(is_still_read(copy.part(&Step::Field("b".into())).unwrap()), [true, false]);
    }
}
