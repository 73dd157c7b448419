//! The ways in which two values are perhaps equal. Only the provider knows whether they are.

use super::likeness::Likeness;
use super::reading;
use crate::infer::Decimal;
use serde_json::Value as Json;

pub(super) fn spelling(json: &Json) -> Option<&str> {
    match json {
        Json::String(text) => Some(text),
        Json::Number(number) => Some(number.as_str()),
        Json::Bool(flag) => Some(if *flag { "true" } else { "false" }),
        _ => None,
    }
}

pub(super) fn likeness(old: &Json, new: &Json) -> Likeness {
    if old.is_null() && is_empty(new) || new.is_null() && is_empty(old) {
        return Likeness::Empty;
    } else if is_only_item_of(old, new) || is_only_item_of(new, old) {
        return Likeness::SingleItem;
    }
    let (Some(old), Some(new)) = (spelling(old), spelling(new)) else { return Likeness::None };
    let (lower_old, lower_new) = (old.to_lowercase(), new.to_lowercase());
    if old == new {
        Likeness::None
    } else if is_same_float(old, new) {
        Likeness::Float64
    } else if is_rounded(old, new) {
        Likeness::Rounded
    } else if lower_old == lower_new {
        Likeness::Case
    } else if without_ending(&lower_old) == without_ending(&lower_new) {
        Likeness::Ending
    } else if sorted_items(old) == sorted_items(new) {
        Likeness::Order
    } else if is_displayed_as(&lower_old, &lower_new) || is_displayed_as(&lower_new, &lower_old) {
        Likeness::DisplayName
    } else if is_quoted(old, new) || is_quoted(new, old) {
        Likeness::Quotes
    } else {
        Likeness::None
    }
}

fn is_only_item_of(item: &Json, list: &Json) -> bool {
    matches!(list.as_array().map(Vec::as_slice), Some([only]) if unordered(only) == unordered(item))
}

/// Both are in lower case. A name has no space, and may join its words with `-` or `_`.
fn is_displayed_as(name: &str, display: &str) -> bool {
    let joined = |text: &str| text.replace([' ', '-', '_'], "");
    name.contains(char::is_alphabetic)
        && !name.contains(' ')
        && display.trim().contains(' ')
        && joined(name) == joined(display)
}

fn is_quoted(text: &str, quoted: &str) -> bool {
    ['"', '\''].iter().any(|mark| {
        quoted.strip_prefix(*mark).and_then(|rest| rest.strip_suffix(*mark)) == Some(text)
    })
}

fn is_empty(value: &Json) -> bool {
    match value {
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(entries) => entries.is_empty(),
        _ => false,
    }
}

fn without_ending(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix(['.', '/', '\n'])).unwrap_or(text)
}

/// Of a list that is written with commas.
fn sorted_items(text: &str) -> Vec<&str> {
    let mut items: Vec<&str> = text.split(',').collect();
    items.sort_unstable();
    items
}

fn is_same_float(old: &str, new: &str) -> bool {
    let float = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    Decimal::parse(old) != Decimal::parse(new) && float(old).is_some() && float(old) == float(new)
}

/// Whether `old` could be `new`, cut or rounded to fewer decimals.
fn is_rounded(old: &str, new: &str) -> bool {
    let gap_and_step = || {
        let (coarse, fine) = (reading::quantity(old)?, reading::quantity(new)?);
        let written = Decimal::parse(old).and(old.split_once('.')).map(|(_, text)| text.len());
        let places = written.map_or(Some(coarse.places()), |index| i64::try_from(index).ok())?;
        let step = 10f64.powi(-i32::try_from(places).ok().filter(|_| fine.places() > places)?);
        Some(((coarse.float()? - fine.float()?).abs(), step))
    };
    gap_and_step().is_some_and(|(gap, step)| gap > 0.0 && gap < step)
}

/// Whether two lists have the same items in another order, whatever the order inside those is.
pub(super) fn is_reordered(old: &Json, new: &Json) -> bool {
    let [old, new] = [old, new].map(|list| list.as_array().into_iter().flatten().map(unordered));
    let (mut old, mut new): (Vec<String>, Vec<String>) = (old.collect(), new.collect());
    let is_moved = old != new;
    old.sort_unstable();
    new.sort_unstable();
    is_moved && old == new
}

/// A text that is the same for values that differ only in order, or in the spelling of numbers.
fn unordered(value: &Json) -> String {
    let (bracket, mut parts): (char, Vec<String>) = match value {
        Json::Array(items) => ('[', items.iter().map(unordered).collect()),
        Json::Object(entries) => (
            '{',
            entries.iter().map(|(name, value)| format!("{name:?}:{}", unordered(value))).collect(),
        ),
        Json::Number(number) => {
            return Decimal::parse(number.as_str())
                .map_or(number.to_string(), |number| format!("{number:?}"));
        }
        _ => return value.to_string(),
    };
    parts.sort_unstable();
    format!("{bracket}{})", parts.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn each_way_of_being_alike_has_its_name() {
        for (old, new, wanted) in [
            (json!("tcp"), json!("TCP"), Likeness::Case),
            (json!("example.org."), json!("Example.org"), Likeness::Ending),
            (json!("key\n"), json!("key"), Likeness::Ending),
            (json!("a,b"), json!("b,a"), Likeness::Order),
            (json!(null), json!({}), Likeness::Empty),
            (json!("9007199254740992"), json!("9007199254740993"), Likeness::Float64),
            (json!("sts:AssumeRole"), json!(["sts:AssumeRole"]), Likeness::SingleItem),
            (json!("a"), json!(["a", "b"]), Likeness::None),
            (json!("North Europe"), json!("northeurope"), Likeness::DisplayName),
            (json!("1 2"), json!("12"), Likeness::None),
            (json!("\"v=spf1 -all\""), json!("v=spf1 -all"), Likeness::Quotes),
            (json!("0.2"), json!("0.25"), Likeness::Rounded),
            (json!("1m"), json!("100u"), Likeness::Rounded),
            (json!("0.25"), json!("0.2"), Likeness::None),
            (json!("0.20"), json!("0.25"), Likeness::None),
            (json!(null), json!(0), Likeness::None),
        ] {
            assert_eq!(likeness(&old, &new), wanted, "{old} and {new}");
        }
    }

    #[test]
    fn a_list_is_reordered_only_with_the_same_items_as_often() {
        assert!(is_reordered(&json!([{"a": [1, 2]}, 3]), &json!([3, {"a": [2, 1]}])));
        assert!(!is_reordered(&json!([1, 1, 2]), &json!([2, 2, 1])));
        assert!(!is_reordered(&json!([[1, 2], 3]), &json!([[2, 1], 3])));
    }
}
