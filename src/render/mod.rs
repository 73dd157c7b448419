//! Resolves a program for `render` and `compile`: each use of a key is left, inlined or bound,
//! and the output is proven before it is used.

mod audit;
mod checks;
mod copy;
mod findings;
mod gate;
mod guard;
mod hook;
mod plan;

mod resolve;

pub(crate) use findings::findings;
pub(crate) use hook::{Hook, first_call, for_run};

pub(crate) use resolve::{Destination, for_scope, resolve};
