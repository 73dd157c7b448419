//! Tests against real programs: Pulumi, OpenTofu, Neovim, installers, and the files in `../shared`.
//! `.ci/run` installs them. A missing program fails its test.
#![allow(clippy::unwrap_used, clippy::panic, reason = "this whole crate is a test")]

mod advice;
mod bindings;
mod bridge;
mod cases;
mod changes;
mod components;
mod documents;
mod drift;
mod editor;
mod edits;
mod fixtures;
mod generated;
mod guard;
mod hook;
mod hosts;
mod install;
mod kubernetes;
mod mechanisms;
mod names;
mod output;
mod pre_deploy;
mod providers;
mod pulumi;
mod repository;
mod sarif;
mod secrets;
mod servers;
mod shared;
mod spellings;
#[path = "../support/mod.rs"]
mod support;
mod terminal;
mod typos;
