//! Resolves a program for `render` and `compile`: each use of a key is left, inlined or bound,
//! and the output is proven before it is used.

mod audit;
mod guard;
mod guard_checks;
mod hook;
mod output;
mod pre_deploy;
mod renderer;
mod resolve;
mod reveal;
mod tasks;

pub(crate) use hook::{Hook, first_call, for_run};
pub(crate) use output::Destination;
pub(crate) use renderer::findings;
pub(crate) use resolve::{for_scope, resolve};
