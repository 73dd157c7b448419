//! Compares strings that hold JSON, such as policies.

use super::alike;
use super::json::is_too_wide;
use super::likeness::Likeness;
use super::reading::is_same_number;
use crate::config::Step;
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
    let mut found = Vec::new();
    compare(Some(old), Some(new), &mut Vec::new(), &mut found);
    found
}

fn compare(old: Option<&Json>, new: Option<&Json>, path: &mut Vec<Step>, found: &mut Vec<Inner>) {
    let mut differ = |likeness| {
        found.push(Inner { path: path.clone(), old: old.cloned(), new: new.cloned(), likeness });
    };
    let steps: Vec<Step> = match (old, new) {
        _ if old == new => return,
        (Some(Json::Number(a)), Some(Json::Number(b)))
            if is_same_number(a.as_str(), b.as_str()) =>
        {
            return;
        }
        (Some(a @ Json::Array(_)), Some(b @ Json::Array(_))) if alike::is_reordered(a, b) => {
            return differ(Likeness::Order);
        }
        (Some(Json::Array(a)), Some(Json::Array(b))) => {
            (0..a.len().max(b.len())).map(Step::Index).collect()
        }
        (Some(Json::Object(a)), Some(Json::Object(b))) => {
            let added = b.keys().filter(|name| !a.contains_key(*name));
            a.keys().chain(added).map(|name| Step::Field(name.into())).collect()
        }
        (None, Some(Json::Null)) | (Some(Json::Null), None) => return differ(Likeness::Empty),
        _ => {
            let is_added = new.is_none() && matches!(path.last(), Some(Step::Field(_)));
            return differ(
                match alike::likeness(old.unwrap_or(&Json::Null), new.unwrap_or(&Json::Null)) {
                    Likeness::None if is_added => Likeness::Added,
                    other => other,
                },
            );
        }
    };
    for step in steps {
        let [old, new] = [old, new].map(|value| match &step {
            Step::Index(index) => value?.get(index),
            Step::Field(name) => value?.get(name.as_str()),
        });
        path.push(step);
        compare(old, new, path, found);
        path.pop();
    }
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
