//! Heuristics for values that may be equal, such as `tcp` and `TCP`. Only the provider knows
//! whether they are, so these changes still count as real.

use super::equivalence::Equivalence;
use super::provably_equal;
use crate::infer::Decimal;
use serde_json::Value as Json;

/// Returns the text of a string, number or boolean.
pub(super) fn scalar_text(json: &Json) -> Option<&str> {
    match json {
        Json::String(text) => Some(text),
        Json::Number(number) => Some(number.as_str()),
        Json::Bool(flag) => Some(if *flag { "true" } else { "false" }),
        _ => None,
    }
}

/// Returns the first heuristic by which the two values may be equal, or `Equivalence::None`.
pub(super) fn detect(old: &Json, new: &Json) -> Equivalence {
    if old.is_null() && is_empty(new) || new.is_null() && is_empty(old) {
        return Equivalence::Empty;
    } else if is_only_item_of(old, new) || is_only_item_of(new, old) {
        return Equivalence::SingleItem;
    }
    let (Some(old), Some(new)) = (scalar_text(old), scalar_text(new)) else {
        return Equivalence::None;
    };
    let (lower_old, lower_new) = (old.to_lowercase(), new.to_lowercase());
    if old == new {
        Equivalence::None
    } else if is_same_float(old, new) {
        Equivalence::Float64
    } else if is_rounded(old, new) {
        Equivalence::Rounded
    } else if lower_old == lower_new {
        Equivalence::Case
    } else if without_ending(&lower_old) == without_ending(&lower_new) {
        Equivalence::Ending
    } else if sorted_items(old) == sorted_items(new) {
        Equivalence::Order
    } else if has_display_name(&lower_old, &lower_new) || has_display_name(&lower_new, &lower_old) {
        Equivalence::DisplayName
    } else if is_quoted(old, new) || is_quoted(new, old) {
        Equivalence::Quotes
    } else {
        Equivalence::None
    }
}

fn is_only_item_of(item: &Json, list: &Json) -> bool {
    matches!(list.as_array().map(Vec::as_slice), Some([only]) if canonical_text(only) == canonical_text(item))
}

/// True if `display` is `name` written with spaces, as `north europe` is for `northeurope` or
/// `north-europe`. Both arguments must be in lower case.
fn has_display_name(name: &str, display: &str) -> bool {
    let joined = |text: &str| text.replace([' ', '-', '_'], "");
    name.contains(char::is_alphabetic)
        && !name.contains(' ')
        && display.trim().contains(' ')
        && joined(name) == joined(display)
}

fn is_quoted(text: &str, quoted: &str) -> bool {
    ['"', '\''].iter().any(|quote| {
        quoted.strip_prefix(*quote).and_then(|rest| rest.strip_suffix(*quote)) == Some(text)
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

/// Strips one trailing dot, slash or newline.
fn without_ending(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix(['.', '/', '\n'])).unwrap_or(text)
}

/// Splits a comma-separated list and sorts its items.
fn sorted_items(text: &str) -> Vec<&str> {
    let mut items: Vec<&str> = text.split(',').collect();
    items.sort_unstable();
    items
}

/// True if two different numbers round to the same 64-bit float.
fn is_same_float(old: &str, new: &str) -> bool {
    let float = |text: &str| text.parse::<f64>().ok().filter(|number| number.is_finite());
    Decimal::parse(old) != Decimal::parse(new) && float(old).is_some() && float(old) == float(new)
}

/// True if `old` could be `new` truncated or rounded to fewer decimals, as `0.2` is for `0.25`.
fn is_rounded(old: &str, new: &str) -> bool {
    let gap_and_step = || {
        let (coarse, fine) =
            (provably_equal::parse_quantity(old)?, provably_equal::parse_quantity(new)?);
        let written_places =
            Decimal::parse(old).and(old.split_once('.')).map(|(_, text)| text.len());
        let places =
            written_places.map_or(Some(coarse.places()), |count| i64::try_from(count).ok())?;
        let step = 10f64.powi(-i32::try_from(places).ok().filter(|_| fine.places() > places)?);
        Some(((coarse.to_f64()? - fine.to_f64()?).abs(), step))
    };
    gap_and_step().is_some_and(|(gap, step)| gap > 0.0 && gap < step)
}

/// True if two lists have the same items in a different order. Order inside an item is ignored.
pub(super) fn is_reordered(old: &Json, new: &Json) -> bool {
    let [old, new] =
        [old, new].map(|list| list.as_array().into_iter().flatten().map(canonical_text));
    let (mut old, mut new): (Vec<String>, Vec<String>) = (old.collect(), new.collect());
    let is_moved = old != new;
    old.sort_unstable();
    new.sort_unstable();
    is_moved && old == new
}

/// Returns a comparison key that ignores all ordering, and the spelling of numbers.
pub(super) fn canonical_text(value: &Json) -> String {
    let (bracket, mut parts): (char, Vec<String>) = match value {
        Json::Array(items) => ('[', items.iter().map(canonical_text).collect()),
        Json::Object(entries) => (
            '{',
            entries
                .iter()
                .map(|(name, value)| format!("{name:?}:{}", canonical_text(value)))
                .collect(),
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
    fn each_possible_equivalence_is_detected() {
        for (old, new, expected) in [
            (json!("tcp"), json!("TCP"), Equivalence::Case),
            (json!("example.org."), json!("Example.org"), Equivalence::Ending),
            (json!("key\n"), json!("key"), Equivalence::Ending),
            (json!("a,b"), json!("b,a"), Equivalence::Order),
            (json!(null), json!({}), Equivalence::Empty),
            (json!("9007199254740992"), json!("9007199254740993"), Equivalence::Float64),
            (json!("sts:AssumeRole"), json!(["sts:AssumeRole"]), Equivalence::SingleItem),
            (json!("a"), json!(["a", "b"]), Equivalence::None),
            (json!("North Europe"), json!("northeurope"), Equivalence::DisplayName),
            (json!("1 2"), json!("12"), Equivalence::None),
            (json!("\"v=spf1 -all\""), json!("v=spf1 -all"), Equivalence::Quotes),
            (json!("0.2"), json!("0.25"), Equivalence::Rounded),
            (json!("1m"), json!("100u"), Equivalence::Rounded),
            (json!("0.25"), json!("0.2"), Equivalence::None),
            (json!("0.20"), json!("0.25"), Equivalence::None),
            (json!(null), json!(0), Equivalence::None),
        ] {
            assert_eq!(detect(&old, &new), expected, "{old} and {new}");
        }
    }

    #[test]
    fn a_reordered_list_has_each_item_the_same_number_of_times() {
        assert!(is_reordered(&json!([{"a": [1, 2]}, 3]), &json!([3, {"a": [2, 1]}])));
        assert!(!is_reordered(&json!([1, 1, 2]), &json!([2, 2, 1])));
        assert!(!is_reordered(&json!([[1, 2], 3]), &json!([[2, 1], 3])));
    }
}
