//! Bindings, and the other changes that `fix` and `render` make to a project's files.
//!
//! A binding is a native reference that delivers a key in the needed type without holding its value.

mod binder;
mod change;
mod choose;
mod draft;
mod expression;
mod names;
mod rewrite;

pub(crate) use binder::Binder;
pub(crate) use change::{Change, Replacement, Spot};
pub(crate) use choose::{OTHER_SHAPES, Quoting, apparent_type, choose, type_of};
pub(crate) use expression::{assemble, call, escaped, guarded, outline, reference_to, select};
pub(crate) use rewrite::{Lines, Rewrite};
