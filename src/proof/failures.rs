//! The stops, and the doubts of the host's type check, that a set of edits brings.

use super::ViolationKind;
use super::counterparts::Counterparts;
use crate::config::Step;
use crate::eval::{Evaluation, Failure, FailureCause, Fingerprint, Marks};
use crate::program::InputGroupId;
use foldhash::{HashMap, HashSet};

/// A stack that stops already is still compared, so that it works once that is mended.
pub(super) fn new_failures(
    before: &Evaluation<'_>,
    edited: &Evaluation<'_>,
    input_groups: &Counterparts,
) -> Vec<ViolationKind> {
    let (before, after) = (&before.failures, &edited.failures);
    let kind_of = |failure: &Failure| {
        (
            failure.cause,
            failure.key.as_ref().map(|key| edited.program.project.former_key(key).clone()),
        )
    };
    let mut allowed: HashMap<_, isize> = HashMap::default();
    for failure in before {
        // A missing key stays one cause, however many references or aliases read it.
        let times = if failure.cause == FailureCause::Missing { after.len() as isize } else { 1 };
        *allowed.entry((failure.cause, failure.key.clone())).or_default() += times;
    }
    for failure in after {
        *allowed.entry(kind_of(failure)).or_default() -= 1;
    }
    let reasons: HashSet<&str> = before.iter().map(|failure| failure.message.as_str()).collect();
    let more =
        after.iter().filter(|failure| allowed.get(&kind_of(failure)).is_some_and(|left| *left < 0));
    let (old, new): (Vec<&Failure>, Vec<&Failure>) =
        more.partition(|failure| reasons.contains(failure.message.as_str()));
    if old.is_empty() && new.is_empty() {
        return Vec::new();
    }
    let mut excerpts = edited.program.excerpts();
    let harm = |failure: &Failure| {
        let input = failure.input.as_ref().and_then(|input| input_groups.old_input(input));
        ViolationKind::Stops(Failure {
            input,
            message: failure.shown_reason(&mut excerpts),
            ..failure.clone()
        })
    };
    if new.is_empty() { old } else { new }.into_iter().map(harm).collect()
}

/// An input that can no longer be computed is the place of a stop, which says why.
pub(super) fn with_causes(mut harms: Vec<ViolationKind>) -> Vec<ViolationKind> {
    let Some(ViolationKind::Stops(cause)) = harms.first() else { return harms };
    let cause = cause.clone();
    for harm in &mut harms {
        if let ViolationKind::Changes { input, after, .. } = harm
            && after.is(Marks::FAILED)
        {
            *harm = ViolationKind::Stops(Failure { input: Some(input.clone()), ..cause.clone() });
        }
    }
    harms
}

pub(super) fn new_ambiguities(
    before: &Evaluation<'_>,
    after: &Evaluation<'_>,
    input_groups: &Counterparts,
) -> Vec<ViolationKind> {
    let known: HashSet<(InputGroupId, &[Step], Fingerprint)> = before
        .ambiguities
        .iter()
        .map(|ambiguity| (ambiguity.input.input_group, &ambiguity.input.path[..], ambiguity.types))
        .collect();
    let new = after.ambiguities.iter().filter_map(|ambiguity| {
        input_groups
            .old_input(&ambiguity.input)
            .filter(|input| !known.contains(&(input.input_group, &input.path[..], ambiguity.types)))
    });
    new.map(ViolationKind::MayBeRefused).collect()
}
