//! Reads the output of `terraform show -json` and `tofu show -json`.

use super::tree::{Tree, diff};
use super::{Change, items, text};
use serde_json::Value as Json;

pub(super) fn changes(plan: &Json) -> Vec<Change> {
    let mut out = Vec::new();
    for resource in items(plan, "resource_changes") {
        let (address, change) = (text(resource, "address"), &resource["change"]);
        let actions: Vec<&str> = items(change, "actions").iter().filter_map(Json::as_str).collect();
        match actions[..] {
            [] | ["no-op" | "read"] => {}
            ["create"] => out.push(Change::whole(address, "will be created")),
            ["delete" | "forget"] => out.push(Change::whole(address, "will be removed")),
            _ => {
                let old = tree(&change["before"], &change["before_sensitive"], &Json::Null);
                let new =
                    tree(&change["after"], &change["after_sensitive"], &change["after_unknown"]);
                let before = out.len();
                diff(address, &mut Vec::new(), &old, &new, &mut out);
                if out.len() == before && actions.len() > 1 {
                    out.push(Change::whole(address, "will be replaced"));
                }
            }
        }
    }
    out
}

/// `sensitive` and `unknown` have the value's shape, with `true` where they apply.
fn tree<'a>(value: &'a Json, sensitive: &Json, unknown: &'a Json) -> Tree<'a> {
    match value {
        _ if *unknown == true => Tree::Unknown,
        _ if *sensitive == true => Tree::Secret(value),
        Json::Array(list) => Tree::List(
            list.iter()
                .enumerate()
                .map(|(at, it)| tree(it, &sensitive[at], &unknown[at]))
                .collect(),
        ),
        Json::Object(entries) => {
            // Unknown attributes are left out of the value.
            let omitted = unknown.as_object().into_iter().flatten().filter(|(_, it)| **it == true);
            let field = |(name, _): (&'a String, _)| {
                (name.as_str(), tree(&value[name], &sensitive[name], &unknown[name]))
            };
            Tree::Map(entries.iter().chain(omitted).map(field).collect())
        }
        _ => Tree::Leaf(value),
    }
}
