//! What an edit is held to if it changes values on purpose, as the correction of a typo does.
//!
//! Such an edit has no intended values to compare with. But a stack that deploys today must go on
//! deploying, with all of its resources.

use super::Harm;
use super::changes::Differ;
use super::counterparts::Counterparts;
use super::stops::new_stops;
use crate::deliver::{Cause, Deliveries, Delivery, Mismatch, Origin, Stop};
use crate::grammar::Reaction;
use crate::program::Input;
use crate::text::shorten;
use foldhash::HashSet;

pub(super) fn harms_of_repair(
    before: &Deliveries<'_>,
    after: &Deliveries<'_>,
    counterparts: &Counterparts,
) -> Vec<Harm> {
    if is_broken_already(before, after) {
        return Vec::new();
    }
    let mut harms = new_stops(before, after, counterparts);
    let kept = after.resource_identities();
    let dropped = before.resource_identities().into_keys().filter(|name| !kept.contains_key(name));
    let dropped = dropped.map(|name| format!("the resource `{}` would be deleted", shorten(name)));

    let known: HashSet<String> = likely_failures(before).collect();
    let failures = likely_failures(after).filter(|reason| !known.contains(reason));
    let failures = failures.map(|reason| format!("Pulumi would stop, as {reason}"));
    harms.extend(
        dropped.chain(failures).chain(untyped_inputs(before, after, counterparts)).map(Harm::Other),
    );
    harms
}

/// What stops Pulumi unless the plugin is newer than its built-in types, or a build step makes a file.
fn likely_failures(deliveries: &Deliveries<'_>) -> impl Iterator<Item = String> {
    let program = deliveries.program;
    let refused =
        deliveries.mismatches.iter().filter(|mismatch| mismatch.reaction == Reaction::Stops);
    let refused = refused.map(|mismatch: &Mismatch<'_>| {
        let subject = mismatch.input.as_ref().map(|input| program.describe(input));
        mismatch.message(&subject.unwrap_or_default(), program.secrets())
    });
    let unknown_types = program
        .tokens
        .iter()
        .filter_map(|token| Some(program.schema.catalogue_without(token)?.lack_of(token)));
    let missing_files = deliveries.origins.iter().filter_map(|origin| {
        let Origin::Call(function, arguments) = origin else { return None };
        let path = arguments.first().filter(|_| function.reads_a_file())?;
        let folder = program.project.program.source.path.parent()?;
        let is_missing = !program.project.files.disk.has(&folder.join(path.text()?));
        is_missing.then(|| format!("there is no file {}", path.show()))
    });
    refused.chain(unknown_types).chain(missing_files)
}

/// Without a provider's types, nothing shows that Pulumi accepts a new input, or an old one in a new type.
fn untyped_inputs(
    before: &Deliveries<'_>,
    after: &Deliveries<'_>,
    counterparts: &Counterparts,
) -> Vec<String> {
    let (program, mut differ, mut reasons) = (after.program, Differ::default(), Vec::new());
    for (id, old) in counterparts.pairs() {
        let receiver = &program.receivers[id];
        if !receiver.goes_to_provider() || program.fields(receiver).is_some() {
            continue;
        }
        let differences = differ.differences(old.and_then(|old| before.of(old)), after.of(id));
        let retyped = differences.into_iter().find(|difference| {
            difference.after.is_some_and(|after| {
                !after.is_structure()
                    || !difference.path.is_empty()
                    || after.parts().next().is_some()
            }) && difference.before.map(Delivery::type_name)
                != difference.after.map(Delivery::type_name)
        });
        reasons.extend(retyped.map(|difference| {
            let input = program.describe(&Input { receiver: id, path: difference.path });
            format!("without the types that `pyamlfix schema` saves, nothing shows that Pulumi accepts {input}")
        }));
    }
    reasons
}

/// A stack that only lacks keys may get them from `--config`. So it counts as one that deploys,
/// unless the edit is what supplies a missing key.
fn is_broken_already(before: &Deliveries<'_>, after: &Deliveries<'_>) -> bool {
    let missing = |stop: &&Stop| stop.cause == Cause::Missing;
    let still_missing: HashSet<_> =
        after.stops.iter().filter(missing).map(|stop| &stop.key).collect();
    before
        .stops
        .iter()
        .any(|stop| stop.is_fatal() && !(missing(&stop) && still_missing.contains(&stop.key)))
}
