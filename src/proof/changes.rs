//! Lists the deployed values that an edit changes, with their old and new values, for the user to
//! review. Unlike the proof, this does not decide whether a change is acceptable.

use super::counterparts::Counterparts;
use super::differ::{Differ, Difference};
use super::settings::provider_settings;
use crate::config::{KeyPath, Type};
use crate::eval::{DeliveredValue, Evaluation, Marks};
use crate::program::{InputGroupPart, ResourceId};
use crate::text::{OrderedSet, shorten};
use foldhash::{HashMap, HashSet};

/// One changed value, as display text that contains no secret.
pub(crate) struct ValueChange {
    /// What changes, such as `` `labels.version` of resource `web` ``.
    pub subject: String,
    pub before: String,
    pub after: String,
}

/// Returns the changes on one stack: to the names and types of resources, to inputs, and to
/// provider settings.
pub(crate) fn value_changes(before: &Evaluation<'_>, after: &Evaluation<'_>) -> Vec<ValueChange> {
    let (mut changes, mut differ) = (resource_changes(before, after), Differ::default());
    changes.extend(input_changes(before, after, &mut differ));
    let (old, new) = (provider_settings(before), provider_settings(after));
    for key in OrderedSet::from_iter(old.keys().chain(new.keys())) {
        for difference in differ.differences(old.get(key), new.get(key)) {
            let name = KeyPath::whole(key).join(&difference.path).text(after.program.project.name);
            changes.push(describe_change(
                format!("the provider's setting `{}`", shorten(&name)),
                &difference,
            ));
        }
    }
    changes
}

/// Returns the changes to inputs. A change inside a component is listed only if what the caller
/// passes to it is unchanged, as when an omitted input reads the caller's key of the same name.
fn input_changes(
    before: &Evaluation<'_>,
    after: &Evaluation<'_>,
    differ: &mut Differ,
) -> Vec<ValueChange> {
    let (mut changes, mut changed_owners) = (Vec::new(), HashSet::default());
    let counterparts = Counterparts::by_name(before.program, after.program);
    let current = counterparts.pairs().map(|(new, old)| {
        (
            &after.program.input_groups[new],
            old.and_then(|old| before.group_value(old)),
            after.group_value(new),
        )
    });
    let lost = counterparts
        .lost(before.program)
        .into_iter()
        .map(|old| (&before.program.input_groups[old], before.group_value(old), None));
    for (input_group, old, new) in current
        .chain(lost)
        .filter(|(input_group, ..)| !matches!(input_group.part, InputGroupPart::Label(_)))
    {
        for difference in differ.differences(old, new) {
            changed_owners.insert(input_group.name);
            changes.push(describe_change(input_group.describe(&difference.path), &difference));
        }
    }
    let old_instances: HashMap<_, _> = named_instances(before).collect();
    for (name, new) in named_instances(after).filter(|(name, _)| !changed_owners.contains(name)) {
        let Some(old) = old_instances.get(name) else { continue };
        changes.extend(input_changes(old, new, differ).into_iter().map(|change| ValueChange {
            subject: format!("{} in `{}`", change.subject, shorten(name)),
            ..change
        }));
    }
    changes
}

/// Returns each use of a local component, with the key of the resource that uses it.
fn named_instances<'e, 'a>(
    evaluation: &'e Evaluation<'a>,
) -> impl Iterator<Item = (&'a str, &'e Evaluation<'a>)> {
    let name = |id: ResourceId| evaluation.program.resources[id].name.text().unwrap_or_default();
    evaluation.instances.iter().map(move |(id, instance)| (name(*id), instance))
}

/// Returns the resources that are added or removed, or whose type or name changes.
fn resource_changes(before: &Evaluation<'_>, after: &Evaluation<'_>) -> Vec<ValueChange> {
    let (old, new) = (before.resource_identities(), after.resource_identities());
    let show = |identity: Option<&(&str, &str)>| {
        identity.map_or("nothing".to_owned(), |(token, name)| {
            format!("a `{}` named `{}`", shorten(token), shorten(name))
        })
    };
    let names = OrderedSet::from_iter(old.keys().chain(new.keys()));
    let changed = names.into_iter().filter(|name| old.get(*name) != new.get(*name));
    let changes = changed.map(|name| ValueChange {
        subject: format!("resource `{}`", shorten(name)),
        before: show(old.get(name)),
        after: show(new.get(name)),
    });
    changes.collect()
}

/// Formats both sides of a difference, with secrets masked.
fn describe_change(subject: String, difference: &Difference<'_>) -> ValueChange {
    let sides = [difference.before, difference.after];
    // If the edit makes a value secret, its old plain text is the same secret, so mask both sides.
    let is_secret = sides.iter().flatten().any(|value| value.contains_mark(Marks::MASKED));
    let [before, after] = sides.map(|value| match value {
        None => "nothing".to_owned(),
        Some(value)
            if value.has_mark(Marks::FAILED)
                && value.primitive().is_none()
                && !value.has_mark(Marks::SECRET) =>
        {
            "an error".to_owned()
        }
        Some(value) => value
            .clone()
            .masked_if(is_secret && !value.contains_mark(Marks::MASKED))
            .to_short_text(),
    });
    if before != after {
        return ValueChange { subject, before, after };
    }
    // Both sides print the same, as two masked values do, so try to distinguish them by type.
    let [old_type, new_type] = sides.map(|value| match value.and_then(DeliveredValue::primitive) {
        Some(primitive) => Type::from(primitive).with_article(),
        None if value.is_some_and(DeliveredValue::is_structure) => "a structure".to_owned(),
        None => "the type that Pulumi guesses".to_owned(),
    });
    if old_type == new_type {
        let is_certain = sides.iter().flatten().all(|value| !value.contains_mark(Marks::UNKNOWN));
        let after = if is_certain {
            format!("another {after}")
        } else {
            format!("{after}, which may differ")
        };
        return ValueChange { subject, before, after };
    }
    ValueChange {
        subject,
        before: format!("{before} as {old_type}"),
        after: format!("{after} as {new_type}"),
    }
}
