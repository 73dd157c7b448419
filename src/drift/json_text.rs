//! Compares strings that hold JSON, such as policies.

use super::alike;
use super::json::is_too_wide;
use super::likeness::Likeness;
use super::reading::is_same_number;
use crate::config::Step;
use crate::eval::{Comparison, Sides, find_differences};
use serde_json::Value as Json;
use std::borrow::Cow;

/// A difference inside JSON text. `None` stands for a part that is absent.
#[derive(Clone, Debug)]
pub(crate) struct Inner {
    pub path: Vec<Step>,
    pub old: Option<Json>,
    pub new: Option<Json>,
    likeness: Likeness,
}

/// A list or a map, or the one that a string holds. Readers of JSON disagree about a repeated
/// name, so text with one is not taken for JSON.
pub(super) fn structure(value: &Json) -> Option<Cow<'_, Json>> {
    match value {
        Json::Array(_) | Json::Object(_) => Some(Cow::Borrowed(value)),
        Json::String(text) if text.trim_start().starts_with(['{', '[']) && !is_too_wide(text) => {
            let parsed = serde_json::from_str(text).ok()?;
            (names_in_value(&parsed) == names_in_text(text)).then_some(Cow::Owned(parsed))
        }
        _ => None,
    }
}

fn names_in_value(value: &Json) -> usize {
    match value {
        Json::Array(items) => items.iter().map(names_in_value).sum(),
        Json::Object(entries) => {
            entries.len() + entries.values().map(names_in_value).sum::<usize>()
        }
        _ => 0,
    }
}

/// Each name has a colon after it, and no other colon stands outside a string.
fn names_in_text(text: &str) -> usize {
    let unescaped = text.replace("\\\\", "").replace("\\\"", "");
    unescaped.split('"').step_by(2).map(|outside| outside.matches(':').count()).sum()
}

/// Empty when the two are equal as JSON.
pub(super) fn differences(old: &Json, new: &Json) -> Vec<Inner> {
    find_differences([Some(old), Some(new)], compare)
}

fn compare(path: &[Step], [old, new]: Sides<'_, Json>) -> Comparison<Inner> {
    let likeness = match (old, new) {
        _ if old == new => return Comparison::Same,
        (Some(Json::Number(a)), Some(Json::Number(b)))
            if is_same_number(a.as_str(), b.as_str()) =>
        {
            return Comparison::Same;
        }
        (Some(a @ Json::Array(_)), Some(b @ Json::Array(_))) if alike::is_reordered(a, b) => {
            Likeness::Order
        }
        (Some(Json::Array(_)), Some(Json::Array(_)))
        | (Some(Json::Object(_)), Some(Json::Object(_))) => return Comparison::CompareChildren,
        (None, Some(Json::Null)) | (Some(Json::Null), None) => Likeness::Empty,
        _ => {
            let is_added = new.is_none() && matches!(path.last(), Some(Step::Field(_)));
            match alike::likeness(old.unwrap_or(&Json::Null), new.unwrap_or(&Json::Null)) {
                Likeness::None if is_added => Likeness::Added,
                other => other,
            }
        }
    };
    Comparison::Differs(Inner {
        path: path.to_vec(),
        old: old.cloned(),
        new: new.cloned(),
        likeness,
    })
}

/// Two texts are perhaps equal only if each of their differences is.
pub(super) fn likeness(differences: &[Inner]) -> Likeness {
    let are_all_alike = differences.iter().all(|inner| inner.likeness.name().is_some());
    let most_telling = differences.iter().min_by_key(|inner| inner.likeness == Likeness::Empty);
    most_telling.filter(|_| are_all_alike).map_or(Likeness::None, |inner| inner.likeness)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::path_text;

    fn paths(old: &str, new: &str) -> Option<Vec<String>> {
        let (old, new) = (Json::from(old), Json::from(new));
        let found = differences(&*structure(&old)?, &*structure(&new)?);
        Some(found.iter().map(|inner| path_text(&inner.path)).collect())
    }

    #[test]
    fn only_what_differs_as_json_is_a_difference() {
        for (old, new, wanted) in [
            (r#"{"a":1.0,"b":"\u0041:\"\\"}"#, r#"{ "b": "A:\"\\", "a": 1 }"#, Some(vec![])),
            (r#"{"a":[1,{"b":2}]}"#, r#"{"a":[1,{"b":"2"}]}"#, Some(vec!["a[1].b"])),
            (r#"{"a":[1,2]}"#, r#"{"a":[2,1]}"#, Some(vec!["a"])),
            (r#"{"a":null}"#, "{}", Some(vec!["a"])),
            (r#"{"a":1,"a":2}"#, r#"{"a":2}"#, None),
        ] {
            let wanted = wanted.map(|all| all.into_iter().map(str::to_owned).collect());
            assert_eq!(paths(old, new), wanted, "{old} and {new}");
        }
    }
}
