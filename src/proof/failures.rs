//! Finds the failures, and the possible type check errors, that an edit introduces.

use super::ViolationKind;
use super::counterparts::Counterparts;
use crate::config::Step;
use crate::eval::{Evaluation, Failure, FailureCause, Fingerprint, Marks};
use crate::program::InputGroupId;
use foldhash::{HashMap, HashSet};

/// Returns the failures that the edit adds, by counting those of each cause and key. A stack that
/// already fails is checked too, so that it will deploy once its existing failure is fixed.
pub(super) fn new_failures(
    before: &Evaluation<'_>,
    edited: &Evaluation<'_>,
    counterparts: &Counterparts,
) -> Vec<ViolationKind> {
    let (before, after) = (&before.failures, &edited.failures);
    let kind_of = |failure: &Failure| {
        (
            failure.cause,
            failure.key.as_ref().map(|key| edited.program.project.key_before_rename(key).clone()),
        )
    };
    let mut allowed: HashMap<_, isize> = HashMap::default();
    for failure in before {
        // A key that was already missing is not a new failure, however many references now read it.
        let times =
            if failure.cause == FailureCause::MissingValue { after.len() as isize } else { 1 };
        *allowed.entry((failure.cause, failure.key.clone())).or_default() += times;
    }
    for failure in after {
        *allowed.entry(kind_of(failure)).or_default() -= 1;
    }
    let old_messages: HashSet<&str> =
        before.iter().map(|failure| failure.message.as_str()).collect();
    let excess =
        after.iter().filter(|failure| allowed.get(&kind_of(failure)).is_some_and(|left| *left < 0));
    let (old, new): (Vec<&Failure>, Vec<&Failure>) =
        excess.partition(|failure| old_messages.contains(failure.message.as_str()));
    if old.is_empty() && new.is_empty() {
        return Vec::new();
    }
    let mut excerpts = edited.program.excerpts();
    let to_violation = |failure: &Failure| {
        let input = failure.input.as_ref().and_then(|input| counterparts.old_input(input));
        ViolationKind::Fails(Failure {
            input,
            message: failure.masked_message(&mut excerpts),
            ..failure.clone()
        })
    };
    if new.is_empty() { old } else { new }.into_iter().map(to_violation).collect()
}

/// If the first violation is a failure, reports that failure at each input that can no longer be
/// computed. This says more than reporting that the input's value changed.
pub(super) fn attribute_to_first_failure(mut violations: Vec<ViolationKind>) -> Vec<ViolationKind> {
    let Some(ViolationKind::Fails(cause)) = violations.first() else { return violations };
    let cause = cause.clone();
    for violation in &mut violations {
        if let ViolationKind::Changes { input, after, .. } = violation
            && after.has_mark(Marks::FAILED)
        {
            *violation =
                ViolationKind::Fails(Failure { input: Some(input.clone()), ..cause.clone() });
        }
    }
    violations
}

/// Reports the inputs without a schema at which the language host's type check sees a mix of types
/// that it did not see before the edit.
pub(super) fn new_ambiguities(
    before: &Evaluation<'_>,
    after: &Evaluation<'_>,
    counterparts: &Counterparts,
) -> Vec<ViolationKind> {
    let known: HashSet<(InputGroupId, &[Step], Fingerprint)> = before
        .ambiguities
        .iter()
        .map(|ambiguity| (ambiguity.input.input_group, &ambiguity.input.path[..], ambiguity.types))
        .collect();
    let new = after.ambiguities.iter().filter_map(|ambiguity| {
        counterparts
            .old_input(&ambiguity.input)
            .filter(|input| !known.contains(&(input.input_group, &input.path[..], ambiguity.types)))
    });
    new.map(ViolationKind::MayFailTypeCheck).collect()
}
