//! Lists what has changed in one stack since its snapshot was saved.

use super::calls::{Readers, with_stable_labels};
use super::change::{Change, Effect};
use super::identity::{Fate, StackContext, fates};
use super::references::{entries_of, rename_references, set_entries};
use super::values::{differences_over_time, shows_a_credential};
use crate::config::{MASK, Step};
use crate::grammar::OPTIONS;
use crate::snapshot::masks_new_secret;
use crate::text::Text;
use crate::yaml::Value;
use foldhash::HashMap;

const RESOURCES: &str = "resources";

/// True if the snapshot describes no program, but only the stack's config.
pub(crate) fn is_config_only(snapshot: &Value) -> bool {
    snapshot.get("covers").is_some()
}

/// Returns the changes from `old` to `new`. They contain no old value that may be a secret now.
pub(crate) fn changes_since(old: &Value, new: &Value, context: StackContext<'_>) -> Vec<Change> {
    let mut old = old.clone();
    // The resources of a program that can no longer be seen are not known to be deleted.
    if let (true, Value::Map(sections)) = (is_config_only(new), &mut old) {
        sections.retain(|name, _| !["files", "functions", RESOURCES, "outputs"].contains(&&**name));
    }
    let (was_seen, fates) = (!is_config_only(&old), fates(&old, new, context));
    let [old, new] = with_stable_labels(&with_new_keys(&old, &fates), new);
    let has_new_secret = masks_new_secret(&new, Some(&old));
    let readers = Readers::new(&new);
    let mut changes = Vec::new();
    for mut change in differences_over_time([&old, &new]).into_iter().map(|it| it.change) {
        match (&change.path[..], &change.values) {
            ([Step::Field(name)], _) if name == "project" => {
                change.effect = Some(Effect::ProjectRenamed)
            }
            ([Step::Field(name), _], [None, _]) if name == RESOURCES && was_seen => {
                change.effect = Some(Effect::Created)
            }
            _ => {}
        }
        change.readers = readers.of(&change.path);
        changes.extend(one_for_each_hunk(without_secrets(change, has_new_secret)));
    }
    with_effects(changes, fates)
}

/// Returns the old snapshot with each resource under the key of its counterpart, and without the
/// resources that have none. References follow a resource only if Pulumi keeps it, since the readers
/// of a resource that is created anew do get other values.
fn with_new_keys(old: &Value, fates: &[Fate]) -> Value {
    let renamed = fates.iter().filter(|it| it.is_kept && it.new_key.as_ref() != Some(&it.old_key));
    let renames: HashMap<Text, Text> =
        renamed.filter_map(|it| Some((it.old_key.clone(), it.new_key.clone()?))).collect();
    let new_keys: HashMap<&Text, &Text> =
        fates.iter().filter_map(|it| Some((&it.old_key, it.new_key.as_ref()?))).collect();
    let mut old = rename_references(old, &renames);
    let resources = entries_of(&old, RESOURCES).filter_map(|(key, body)| {
        let mut body = body.clone();
        if let Value::Map(fields) = &mut body
            && let Some(Value::String(component)) = fields.get_mut("component")
            && let Some(new_key) = new_keys.get(component)
        {
            *component = Text::clone(new_key);
        }
        Some((Text::clone(new_keys.get(key)?), body))
    });
    let resources = resources.collect();
    set_entries(&mut old, RESOURCES, resources);
    old
}

/// Adds what Pulumi will do with each resource. A loss of protection is attached to the change of
/// the option, if there is one.
fn with_effects(mut changes: Vec<Change>, fates: Vec<Fate>) -> Vec<Change> {
    let mut protect_changes = HashMap::default();
    for (index, change) in changes.iter().enumerate() {
        if let [Step::Field(section), Step::Field(key), Step::Field(group), Step::Field(name)] =
            &change.path[..]
            && (section.as_str(), group.as_str()) == (RESOURCES, "options")
            && name.eq_ignore_ascii_case("protect")
        {
            protect_changes.insert(key.clone(), index);
        }
    }
    for Fate { old_key, new_key, is_kept, effects } in fates {
        let key = new_key.filter(|_| is_kept).unwrap_or(old_key);
        for effect in effects {
            let is_unprotected = matches!(effect, Effect::Unprotected { .. });
            match protect_changes.get(&key).and_then(|index| changes.get_mut(*index)) {
                Some(change) if is_unprotected => change.effect = Some(effect),
                _ => {
                    let path = vec![Step::Field(RESOURCES.into()), Step::Field(key.clone())];
                    changes.push(Change::with_effect(path, effect));
                }
            }
        }
    }
    changes
}

/// Removes the old value if it may be a secret now. The key of a removed entry goes too, since it
/// can be computed from config just as a value can.
fn without_secrets(mut change: Change, has_new_secret: bool) -> Change {
    let Some(old) = change.values[0].take() else { return change };
    if !has_new_secret && !shows_a_credential(&change.path, &old) {
        change.values[0] = Some(mask_credentials(old));
        return change;
    }
    change.hides_old = true;
    if has_new_secret && change.values[1].is_none() {
        change.path.truncate(public_length(&change.path));
    }
    change
}

/// Returns how many steps of a removed entry's path cannot have come from a value.
fn public_length(path: &[Step]) -> usize {
    let has_written_keys = [RESOURCES, "functions", "outputs", "providers", "config"];
    match path {
        [] | [_] | [.., Step::Index(_)] => path.len(),
        [Step::Field(section), _] if has_written_keys.contains(&section.as_str()) => 2,
        [Step::Field(section), _, _] if section == RESOURCES || section == "providers" => 3,
        [_, _, Step::Field(group), Step::Field(name)]
            if group == "options" && OPTIONS.field(name).is_some() =>
        {
            4
        }
        _ => path.len() - 1,
    }
}

/// Masks the credentials inside a list or map that is shown whole.
fn mask_credentials(value: Value) -> Value {
    match value {
        Value::List(items) => Value::List(items.into_iter().map(mask_credentials).collect()),
        Value::Map(entries) => Value::map(entries.into_iter().map(|(name, value)| {
            let is_credential = shows_a_credential(&[Step::Field(name.clone())], &value);
            (name, if is_credential { Value::string(MASK) } else { mask_credentials(value) })
        })),
        scalar => scalar,
    }
}

/// Splits a change of a multi-line string, so that stacks can share an edit of one line although
/// other lines differ between them. If the old value is hidden, so are the removed lines.
fn one_for_each_hunk(mut change: Change) -> Vec<Change> {
    let hunks = std::mem::take(&mut change.hunks);
    if hunks.is_empty() {
        return vec![change];
    }
    change.values = [None, None];
    let changes = hunks.into_iter().map(|mut hunk| {
        let hides_old = change.hides_old && !std::mem::take(&mut hunk.lines[0]).is_empty();
        Change { hunks: vec![hunk], hides_old, ..change.clone() }
    });
    changes.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::changes::parse;

    #[test]
    fn an_old_value_that_may_be_a_secret_is_in_no_part_of_a_change() {
        for (old, new) in [
            ("juniper", "'[secret pin]'"),
            ("{juniper: 1}", "{'[secret pin]': 1}"),
            (r#"'{"juniper": 1}'"#, "{fn::toJSON: {a: '[secret pin]'}}"),
            (r#""a\njuniper\nb""#, r#""a\n[secret pin]\nb""#),
            ("{a: [juniper], b: x}", "{a: [], b: '[secret pin]'}"),
            ("{password: juniper}", "{}"),
            (r#"{password: '{"juniper": 1}'}"#, "{password: '{}'}"),
            ("[{user: a, password: juniper}]", "[]"),
        ] {
            let [old, new] = [old, new].map(|it| parse(&format!("outputs: {{it: {it}}}")));
            let context = StackContext { stack: "dev", full_type: &|_| None };
            let changes = format!("{:?}", changes_since(&old, &new, context));
            assert!(changes.contains("outputs") && !changes.contains("juniper"), "{changes}");
        }
    }
}
