//! A type-preserving preprocessor for Pulumi YAML: the provider receives the value you wrote,
//! in the type it needs.
//!
//! The library renders from text, so that you can snapshot-test your own conversions.
//!
//! ```
//! let program = "\
//! name: shop
//! runtime: yaml
//! outputs:
//!   version: $<config:version|string>
//! ";
//! let project = pyamlfix::Project::new(program).stack("dev", "config:\n  version: 1.10\n");
//! assert!(project.render("dev")?.ends_with("version: \"1.10\"\n"));
//! # Ok::<(), pyamlfix::Error>(())
//! ```

mod api;
mod bind;
mod changes;
mod cli;
mod config;
mod diagnostic;
mod drift;
mod editor;
mod engine;
mod eval;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
mod grammar;
mod ids;
mod infer;
mod lint;
mod lsp;
mod memo;
mod parallel;
mod plan;
mod program;
mod proof;
mod render;
mod report;
mod schema;
mod secrecy;
mod snapshot;
mod text;
mod workspace;
mod yaml;

#[cfg(doctest)]
#[doc = include_str!("../docs/commands.md")]
struct Manual;

pub use api::{Error, Project};
#[doc(hidden)]
pub use cli::run as run_command_line;
