//! Resolves a program for `render` and `compile`: each use of a key is left, inlined or bound,
//! and the output is proven before it is used.

mod audit;
mod checks;
mod demands;
mod findings;
mod guard;
mod hook;
mod output;
mod pre_deploy;
mod resolve;

pub(crate) use findings::findings;
pub(crate) use hook::{Hook, first_call, for_run};
pub(crate) use output::Destination;
pub(crate) use resolve::{for_scope, resolve};
