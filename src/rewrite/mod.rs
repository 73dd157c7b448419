//! Decides how each use is rewritten, makes the edits, and verifies the result.

mod apply;
mod binder;
mod binding;
mod draft;
mod guard;
mod plan;
mod stamp;
mod survey;

pub(crate) use apply::{Action, Change, Finish, apply};
pub(crate) use binding::{Binding, OTHER_SHAPES, choose, looks_like};
pub(crate) use plan::{Plan, plan};
pub(crate) use stamp::{Scope, Stamp, generate, same_text};
pub(crate) use survey::{Case, Survey};
