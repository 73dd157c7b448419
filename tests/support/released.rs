//! Projects that earlier releases wrote, kept in `tests/data/released` under the commit of each.

use super::{Dir, repo};
use serde_json::{Value as Json, json};

pub const PROJECTS: [&str; 8] = [
    "8363cc9/mended",
    "8363cc9/rendered",
    "8363cc9/portable",
    "f19e183/mended",
    "f19e183/bound-for-3.198",
    "f19e183/hooked",
    "f19e183/rendered",
    "f19e183/portable",
];

pub fn open(name: &str) -> Dir {
    Dir::copy_of(&repo("tests/data/released").join(name))
}

/// What the resource `it` of each of them was sent on `dev`.
pub fn sent() -> Json {
    json!({
        "text": "1.30",
        "count": 8000,
        "flag": true,
        "labels": {"port": "8000", "rate": "0.10", "nested": "5432", "image": "app:8812e47"},
    })
}
