//! Projects that commit 8363cc9 wrote, kept in `tests/data/released`.

use super::{Dir, repo};
use serde_json::{Value as Json, json};

pub const PROJECTS: [&str; 3] = ["mended", "rendered", "portable"];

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
