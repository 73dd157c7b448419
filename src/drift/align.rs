//! Pairs the items of a list in the state with those of a shorter list in the program.
//!
//! Providers often sort a list, so an item that they add can be anywhere. Comparing `[ssh, web]`
//! with `[web]` by index would report a changed `ssh` and a removed `web`.

use super::possibly_equal::canonical_text;
use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

/// For each item of the old list, its index in the new list, or `None` if only the old list has it.
pub(super) struct Alignment(Vec<Option<usize>>);

impl Alignment {
    /// Pairs equal items first, and then the remaining ones in order.
    pub fn new(old: &[Json], new: &[Json]) -> Self {
        let fields = new.iter().filter_map(Json::as_object).flat_map(|item| item.keys());
        let fields: HashSet<&str> = fields.map(String::as_str).collect();
        let mut unpaired: HashMap<String, Vec<usize>> = HashMap::default();
        for (index, item) in new.iter().enumerate().rev() {
            unpaired.entry(comparison_key(item, &fields)).or_default().push(index);
        }
        let find_equal = |item| unpaired.get_mut(&comparison_key(item, &fields))?.pop();
        let mut new_indexes: Vec<Option<usize>> = old.iter().map(find_equal).collect();
        let paired: HashSet<usize> = new_indexes.iter().flatten().copied().collect();
        let mut remaining = (0..new.len()).filter(|index| !paired.contains(index));
        for new_index in new_indexes.iter_mut().filter(|new_index| new_index.is_none()) {
            *new_index = remaining.next();
        }
        Self(new_indexes)
    }

    /// Returns each old index with its new index.
    pub fn new_indexes(&self) -> impl Iterator<Item = (usize, Option<usize>)> {
        self.0.iter().copied().enumerate()
    }

    /// True if some item has another index in the new list than in the old one.
    pub fn is_shifted(&self) -> bool {
        self.new_indexes().any(|(old, new)| new.is_some_and(|new| new != old))
    }
}

/// Returns a text that is equal for an item as written and as the provider has it. It leaves out
/// what a provider fills in: zero values, and any field that is not among the written `fields`.
fn comparison_key(item: &Json, fields: &HashSet<&str>) -> String {
    let mut item = without_zero_fields(item);
    if let Json::Object(entries) = &mut item {
        entries.retain(|name, _| fields.contains(name.as_str()));
    }
    canonical_text(&item)
}

fn without_zero_fields(value: &Json) -> Json {
    match value {
        Json::Array(items) => items.iter().map(without_zero_fields).collect(),
        Json::Object(entries) => {
            let entries = entries.iter().map(|(name, value)| (name, without_zero_fields(value)));
            entries.filter(|(_, value)| !is_zero_value(value)).collect()
        }
        _ => value.clone(),
    }
}

/// True for the values that providers store for a field that was not set.
pub(super) fn is_zero_value(value: &Json) -> bool {
    match value {
        Json::Null => true,
        Json::Bool(flag) => !flag,
        Json::Number(number) => number.as_str() == "0",
        Json::String(text) => text.is_empty(),
        Json::Array(items) => items.is_empty(),
        Json::Object(entries) => entries.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn align(old: &Json, new: &Json) -> Vec<Option<usize>> {
        Alignment::new(old.as_array().unwrap(), new.as_array().unwrap()).0
    }

    #[test]
    fn an_item_is_recognised_despite_the_fields_that_the_provider_fills_in() {
        let old = json!([{"port": 22, "id": "a"}, {"port": 443, "id": "b", "self": false}]);
        assert_eq!(align(&old, &json!([{"port": 443, "self": null}])), [None, Some(0)]);
    }

    #[test]
    fn items_with_no_equal_are_paired_in_order() {
        assert_eq!(align(&json!([1, 2, 3]), &json!([9, 3])), [Some(0), None, Some(1)]);
        assert_eq!(align(&json!([1, 1, 1]), &json!([1, 1])), [Some(0), Some(1), None]);
    }
}
