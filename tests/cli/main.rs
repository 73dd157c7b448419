//! Drives the real binary, and the public library, on scratch folders. Needs nothing but Rust.
#![allow(clippy::unwrap_used, clippy::panic, reason = "this whole crate is a test")]

/// An `insta` snapshot under `snapshots/`.
macro_rules! snapshot {
    ($name:expr, $text:expr) => {
        insta::with_settings!({snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!($name, $text);
        })
    };
}

mod bindings;
mod changes;
mod check;
mod compile;
mod completion;
mod components;
mod config;
mod conversions;
mod docs;
mod drift;
mod editor_state;
mod expected_types;
mod faults;
mod fix;
mod fixtures;
mod forms;
mod generated;
mod init;
mod layers;
mod lsp;
mod merged;
mod navigation;
mod plugins;
mod pre_deploy;
mod proof;
mod properties;
mod released;
mod rename;
mod render;
mod repository;
mod respelling;
mod safe_edits;
mod schema;
mod secret_routes;
mod secrets;
mod shared_files;
mod snapshot_contents;
mod snapshots;
#[path = "../support/mod.rs"]
mod support;
mod team;
mod types;
mod values;
