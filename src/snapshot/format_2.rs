//! Reduces a snapshot to what format 2 holds, so that a stored one can be compared until it is
//! updated.

use super::document::{COMPONENT_OUTPUTS, CONFIG, COVERS, INSIDE_COMPONENT};
use super::{SECRET_MARKER_PREFIX, environment, setup};
use crate::eval::COMPONENT_FAILURE_PREFIX;
use crate::yaml::Value;

/// The sections that format 2 lacks.
const NEWER_SECTIONS: [&str; 8] = [
    COVERS,
    CONFIG,
    setup::BACKEND,
    setup::SECRETS_PROVIDER,
    setup::PLUGINS,
    setup::CLI_FIELDS[0],
    setup::CLI_FIELDS[1],
    environment::VALUES_IN_CONFIG,
];
/// The sections that describe the program.
const PROGRAM_SECTIONS: [&str; 5] = ["files", "functions", "resources", "outputs", "stops"];

/// Returns `snapshot` as format 2 would have it, for comparing it with the stored one, `older`.
///
/// A call, file or provider that `older` lacks is taken to be one that format 2 left out, such as a
/// component's. If the program has gained it, the input that reads it differs too.
pub(crate) fn as_format_2(snapshot: &Value, older: &Value) -> Value {
    let Value::Map(sections) = snapshot else { return snapshot.clone() };
    let held = sections.iter().filter(|(name, _)| !NEWER_SECTIONS.contains(&name.as_str()));
    let reduced = held.filter_map(|(name, section)| {
        let (mut section, old_section) = (section.clone(), older.get(name));
        match (name.as_str(), &mut section) {
            ("resources", Value::Map(resources)) => {
                resources.retain(|_, resource| resource.get(INSIDE_COMPONENT).is_none());
                for resource in resources.values_mut() {
                    if let Value::Map(fields) = resource {
                        fields.shift_remove(COMPONENT_OUTPUTS);
                    }
                }
            }
            ("functions" | "files" | "providers", Value::Map(entries)) => {
                let old_section = old_section?;
                entries.retain(|key, _| old_section.get(key).is_some());
            }
            ("stops", Value::List(reasons)) => {
                reasons.retain(|reason| {
                    !matches!(reason, Value::String(text) if text.starts_with(COMPONENT_FAILURE_PREFIX))
                });
                // The reasons are worded and counted differently, so only their presence compares.
                if let Some(Value::List(old)) = old_section
                    && !old.is_empty()
                    && !reasons.is_empty()
                {
                    reasons.clone_from(old);
                }
            }
            _ => {}
        }
        old_section.inspect(|old| adopt_masks(&mut section, old));
        Some((name.clone(), section))
    });
    // Format 2 described a program that another compiler generates as if there were no compiler.
    let unseen = PROGRAM_SECTIONS.iter().filter(|_| snapshot.get(COVERS).is_some());
    Value::map(
        reduced.chain(unseen.filter_map(|&name| Some((name.into(), older.get(name)?.clone())))),
    )
}

/// Replaces each scalar in `value` with its counterpart in `old`, where they differ only in that
/// one masks what the other shows. Format 2 chose other plain-text values to mask.
fn adopt_masks(value: &mut Value, old: &Value) {
    match (value, old) {
        (Value::Map(entries), Value::Map(old)) => {
            for (name, entry) in entries.iter_mut() {
                old.get(name).inspect(|old| adopt_masks(entry, old));
            }
        }
        (Value::List(items), Value::List(old)) => {
            items.iter_mut().zip(old).for_each(|(item, old)| adopt_masks(item, old));
        }
        (scalar, _) if masks(scalar, old) || masks(old, scalar) => scalar.clone_from(old),
        _ => {}
    }
}

/// True if `masked` is `shown` with markers in place of some plain text. A marker with a digest
/// stands for a ciphertext, and one with `${` for an output, so neither is such a marker.
fn masks(masked: &Value, shown: &Value) -> bool {
    let Value::String(masked) = masked else { return false };
    let mut literals = vec![String::new()];
    for (index, piece) in masked.split(SECRET_MARKER_PREFIX).enumerate() {
        match piece.split_once(']').filter(|_| index > 0) {
            Some((name, rest)) if !name.trim_start().contains([' ', '$']) => {
                literals.push(rest.to_owned())
            }
            _ => {
                let prefix = if index > 0 { SECRET_MARKER_PREFIX } else { "" };
                literals.last_mut().into_iter().for_each(|last| last.extend([prefix, piece]));
            }
        }
    }
    let [first, middle @ .., last] = &literals[..] else { return false };
    let Value::String(shown) = shown else {
        return !shown.is_structure() && literals.iter().all(String::is_empty);
    };
    let count_markers = |text: &str| text.matches(SECRET_MARKER_PREFIX).count();
    let inner = shown.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    let after = |rest: &str, literal: &String| Some(rest.split_once(literal)?.1.to_owned());
    count_markers(shown) < count_markers(masked)
        && inner.is_some_and(|inner| {
            middle
                .iter()
                .try_fold(inner.to_owned(), |rest, literal| after(&rest, literal))
                .is_some()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marker_for_plain_text_stands_for_what_the_other_side_shows() {
        for (masked, shown, is_same) in [
            ("[secret]", "eu-west-1", true),
            ("db://[secret user]:[secret pin 3f2a]@a", "db://app:[secret pin 3f2a]@a", true),
            ("db://[secret user]@a", "db://app@b", false),
            ("[secret pin 3f2a]", "1234", false),
            ("[secret pin]", "[secret pin 3f2a]", false),
            ("[secret ${db.password}]", "${db.password}", false),
            ("plain", "plain", false),
        ] {
            assert_eq!(masks(&Value::string(masked), &Value::string(shown)), is_same, "{masked}");
        }
    }
}
