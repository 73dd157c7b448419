//! Bindings, and the other changes that `fix` and `render` make to a project's files.
//!
//! A binding is a native reference that delivers a key in the needed type without holding its value.

mod binder;
mod blocks;
mod change;
mod choose;
mod draft;
mod expression;
mod form;
mod names;
mod recognise;
mod rewrite;
mod runtime;
mod unbind;

pub(crate) use binder::{Binder, RELEASE_CHECK};
pub(crate) use change::{Change, Replacement, Spot};
pub(crate) use choose::{Chooser, OTHER_SHAPES, apparent_type, type_of};
pub(crate) use expression::{
    assemble, call, escaped, guarded, outline, reference_to, select, unchecked,
};
pub(crate) use form::{Form, Forms, Purpose};
pub(crate) use names::Names;
pub(crate) use recognise::{
    GeneratedEntry, is_secrecy_reference_of, made_text_by, readers, written_by_us,
};
pub(crate) use rewrite::Rewrite;
pub(crate) use runtime::{hook_command, with_hook, without_hook};
pub(crate) use unbind::unbind;
