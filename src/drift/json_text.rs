//! Compares strings that contain JSON, such as policies, by their parsed content.

use super::equivalence::Equivalence;
use super::json::exceeds_size_limit;
use super::possibly_equal;
use super::provably_equal::is_same_number;
use crate::config::Step;
use crate::eval::{Comparison, Sides, find_differences};
use serde_json::Value as Json;
use std::borrow::Cow;

/// One difference between two JSON strings. `old` or `new` is `None` if that side lacks the path.
#[derive(Clone, Debug)]
pub(crate) struct JsonDifference {
    pub path: Vec<Step>,
    pub old: Option<Json>,
    pub new: Option<Json>,
    equivalence: Equivalence,
}

/// Returns `value` if it is a list or map, or the parsed list or map if it is a JSON string.
/// Rejects a string with a duplicate key, because JSON parsers disagree about what it means.
pub(super) fn as_collection(value: &Json) -> Option<Cow<'_, Json>> {
    match value {
        Json::Array(_) | Json::Object(_) => Some(Cow::Borrowed(value)),
        Json::String(text)
            if text.trim_start().starts_with(['{', '[']) && !exceeds_size_limit(text) =>
        {
            let parsed = serde_json::from_str(text).ok()?;
            (count_keys_in_value(&parsed) == count_keys_in_text(text)).then_some(Cow::Owned(parsed))
        }
        _ => None,
    }
}

fn count_keys_in_value(value: &Json) -> usize {
    match value {
        Json::Array(items) => items.iter().map(count_keys_in_value).sum(),
        Json::Object(entries) => {
            entries.len() + entries.values().map(count_keys_in_value).sum::<usize>()
        }
        _ => 0,
    }
}

/// Counts the keys in valid JSON text, duplicates included, by counting the colons outside strings.
fn count_keys_in_text(text: &str) -> usize {
    let unescaped = text.replace("\\\\", "").replace("\\\"", "");
    unescaped.split('"').step_by(2).map(|outside| outside.matches(':').count()).sum()
}

/// Returns the differences between two values, ignoring key order and the spelling of numbers.
pub(super) fn diff(old: &Json, new: &Json) -> Vec<JsonDifference> {
    find_differences([Some(old), Some(new)], compare)
}

fn compare(path: &[Step], [old, new]: Sides<'_, Json>) -> Comparison<JsonDifference> {
    let equivalence = match (old, new) {
        _ if old == new => return Comparison::Same,
        (Some(Json::Number(a)), Some(Json::Number(b)))
            if is_same_number(a.as_str(), b.as_str()) =>
        {
            return Comparison::Same;
        }
        (Some(a @ Json::Array(_)), Some(b @ Json::Array(_)))
            if possibly_equal::is_reordered(a, b) =>
        {
            Equivalence::Order
        }
        (Some(Json::Array(_)), Some(Json::Array(_)))
        | (Some(Json::Object(_)), Some(Json::Object(_))) => return Comparison::CompareChildren,
        (None, Some(Json::Null)) | (Some(Json::Null), None) => Equivalence::Empty,
        _ => {
            let is_added = new.is_none() && matches!(path.last(), Some(Step::Field(_)));
            match possibly_equal::detect(old.unwrap_or(&Json::Null), new.unwrap_or(&Json::Null)) {
                Equivalence::None if is_added => Equivalence::AddedByProvider,
                other => other,
            }
        }
    };
    Comparison::Differs(JsonDifference {
        path: path.to_vec(),
        old: old.cloned(),
        new: new.cloned(),
        equivalence,
    })
}

/// Returns how two JSON strings may be equal overall, which requires every difference to be
/// possibly equal. `Empty` says the least, so any other equivalence is preferred.
pub(super) fn overall_equivalence(differences: &[JsonDifference]) -> Equivalence {
    let are_all_possibly_equal =
        differences.iter().all(|difference| difference.equivalence.name().is_some());
    let most_informative =
        differences.iter().min_by_key(|difference| difference.equivalence == Equivalence::Empty);
    most_informative
        .filter(|_| are_all_possibly_equal)
        .map_or(Equivalence::None, |difference| difference.equivalence)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::path_text;

    fn paths(old: &str, new: &str) -> Option<Vec<String>> {
        let (old, new) = (Json::from(old), Json::from(new));
        let found = diff(&*as_collection(&old)?, &*as_collection(&new)?);
        Some(found.iter().map(|difference| path_text(&difference.path)).collect())
    }

    #[test]
    fn formatting_and_key_order_are_ignored() {
        for (old, new, expected) in [
            (r#"{"a":1.0,"b":"\u0041:\"\\"}"#, r#"{ "b": "A:\"\\", "a": 1 }"#, Some(vec![])),
            (r#"{"a":[1,{"b":2}]}"#, r#"{"a":[1,{"b":"2"}]}"#, Some(vec!["a[1].b"])),
            (r#"{"a":[1,2]}"#, r#"{"a":[2,1]}"#, Some(vec!["a"])),
            (r#"{"a":null}"#, "{}", Some(vec!["a"])),
            (r#"{"a":1,"a":2}"#, r#"{"a":2}"#, None),
        ] {
            let expected = expected.map(|all| all.into_iter().map(str::to_owned).collect());
            assert_eq!(paths(old, new), expected, "{old} and {new}");
        }
    }
}
