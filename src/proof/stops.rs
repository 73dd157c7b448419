//! The stops, and the doubts of the host's type check, that a set of edits brings.

use super::Harm;
use super::counterparts::Counterparts;
use crate::config::Step;
use crate::deliver::{Cause, Deliveries, Fingerprint, Marks, Stop};
use crate::program::ReceiverId;
use foldhash::{HashMap, HashSet};

/// A stack that stops already is still compared, so that it works once that is mended.
pub(super) fn new_stops(
    before: &Deliveries<'_>,
    edited: &Deliveries<'_>,
    receivers: &Counterparts,
) -> Vec<Harm> {
    let (before, after) = (&before.stops, &edited.stops);
    let kind_of = |stop: &Stop| {
        (stop.cause, stop.key.as_ref().map(|key| edited.program.project.former_key(key).clone()))
    };
    let mut allowed: HashMap<_, isize> = HashMap::default();
    for stop in before {
        // A missing key stays one cause, however many references or aliases read it.
        let times = if stop.cause == Cause::Missing { after.len() as isize } else { 1 };
        *allowed.entry((stop.cause, stop.key.clone())).or_default() += times;
    }
    for stop in after {
        *allowed.entry(kind_of(stop)).or_default() -= 1;
    }
    let reasons: HashSet<&str> = before.iter().map(|stop| stop.reason.as_str()).collect();
    let more =
        after.iter().filter(|stop| allowed.get(&kind_of(stop)).is_some_and(|left| *left < 0));
    let (old, new): (Vec<&Stop>, Vec<&Stop>) =
        more.partition(|stop| reasons.contains(stop.reason.as_str()));
    if old.is_empty() && new.is_empty() {
        return Vec::new();
    }
    let mut excerpts = edited.program.excerpts();
    let harm = |stop: &Stop| {
        let input = stop.input.as_ref().and_then(|input| receivers.old_input(input));
        Harm::Stops(Stop { input, reason: stop.shown_reason(&mut excerpts), ..stop.clone() })
    };
    if new.is_empty() { old } else { new }.into_iter().map(harm).collect()
}

/// An input that can no longer be computed is the place of a stop, which says why.
pub(super) fn with_causes(mut harms: Vec<Harm>) -> Vec<Harm> {
    let Some(Harm::Stops(cause)) = harms.first() else { return harms };
    let cause = cause.clone();
    for harm in &mut harms {
        if let Harm::Changes { input, after, .. } = harm
            && after.is(Marks::FAILED)
        {
            *harm = Harm::Stops(Stop { input: Some(input.clone()), ..cause.clone() });
        }
    }
    harms
}

pub(super) fn new_ambiguities(
    before: &Deliveries<'_>,
    after: &Deliveries<'_>,
    receivers: &Counterparts,
) -> Vec<Harm> {
    let known: HashSet<(ReceiverId, &[Step], Fingerprint)> = before
        .ambiguities
        .iter()
        .map(|ambiguity| (ambiguity.input.receiver, &ambiguity.input.path[..], ambiguity.types))
        .collect();
    let new = after.ambiguities.iter().filter_map(|ambiguity| {
        receivers
            .old_input(&ambiguity.input)
            .filter(|input| !known.contains(&(input.receiver, &input.path[..], ambiguity.types)))
    });
    new.map(Harm::MayBeRefused).collect()
}
