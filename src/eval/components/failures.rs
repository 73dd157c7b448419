//! Turns what goes wrong inside a local component into failures of the resource that uses it.

use crate::eval::{
    Content, DeliveredValue, Evaluation, Failure, FailureCause, Marks, Origin, print_as_text,
};
use crate::program::{Owner, ResourceId};
use crate::text::shorten;
use foldhash::HashSet;

/// The start of the message of each such failure.
pub(crate) const COMPONENT_FAILURE_PREFIX: &str = "the component ";

pub(in crate::eval) fn collect(caller: &Evaluation<'_>) -> Vec<Failure> {
    // The host does not run a component whose inputs it has refused.
    let refused = caller.failures.iter().filter_map(|failure| failure.input.as_ref());
    let refused: HashSet<Owner> =
        refused.map(|input| caller.program.input_groups[input.input_group].owner).collect();
    let instances = caller.instances.iter().filter(|(resource, _)| {
        !refused.contains(&Owner::Resource(*resource))
            && !caller.properties_of(*resource).is_some_and(|it| it.contains_mark(Marks::FAILED))
    });
    instances.flat_map(|(resource, instance)| of_instance(caller, *resource, instance)).collect()
}

fn of_instance(caller: &Evaluation<'_>, id: ResourceId, instance: &Evaluation<'_>) -> Vec<Failure> {
    let garbled = garbled_inputs(instance);
    if instance.failures.is_empty() && garbled.is_empty() {
        return Vec::new();
    }
    let resource = &caller.program.resources[id];
    let token = shorten(resource.token.map_or("", |token| token.text));
    let mut excerpts = instance.program.excerpts();
    let lift = |failure: &Failure| {
        let inner = failure.masked_message(&mut excerpts);
        let (cause, verb) = match failure.cause {
            FailureCause::GarbledInComponent => (failure.cause, "changes a value"),
            _ if failure.is_fatal() => (FailureCause::InComponent, "fails"),
            _ => (FailureCause::GarbledInComponent, "loses a resource"),
        };
        // A nested component's failure names that component already.
        let message = match failure.inner_place {
            Some(_) => inner,
            None => format!("{COMPONENT_FAILURE_PREFIX}`{token}` {verb}: {inner}"),
        };
        let is_in_secret = excerpts.is_in_secret(&failure.place);
        Failure {
            help: failure.help.clone().filter(|help| !(is_in_secret && help.may_quote_source())),
            inner_place: failure.inner_place.clone().or(excerpts.masked_location(&failure.place)),
            ..Failure::new(cause, caller.program.place(resource.name.span), message)
        }
    };
    instance.failures.iter().chain(&garbled).map(lift).collect()
}

/// Finds the caller's values that the component puts inside text, where they do not print as they
/// are written.
fn garbled_inputs(instance: &Evaluation<'_>) -> Vec<Failure> {
    let texts = instance.origins.iter().filter_map(|origin| match origin {
        Origin::Text(pieces) => Some(pieces),
        _ => None,
    });
    let pieces = texts.flatten().filter(|piece| piece.has_mark(Marks::DEFERRED));
    let garbled = pieces.filter_map(|piece| {
        let (reason, help) = describe_garbling(piece)?;
        let place = instance.program.place(instance.reference_at(piece.origin()?)?.span);
        Some(Failure::new(FailureCause::GarbledInComponent, place, reason).with_help(help))
    });
    garbled.collect()
}

/// Returns a message and its help if `piece` is not printed faithfully inside text.
fn describe_garbling(piece: &DeliveredValue) -> Option<(String, &'static str)> {
    if piece.is_structure() {
        let reason = "it prints a list or map inside text, in Go's notation".to_owned();
        return Some((reason, "use `fn::join` or `fn::toJSON` there"));
    }
    let printed = print_as_text(piece);
    let has_exponent =
        matches!(piece.content(), Content::Number(_)) && printed.text()?.contains('e');
    has_exponent.then(|| {
        let reason = format!("it prints {} as {}", piece.describe(), printed.to_short_text());
        (reason, "give that input `type: string`, or read it there through `fn::toJSON`")
    })
}
