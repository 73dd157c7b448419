//! x

mod calls;
mod found;
mod keys;
mod origins;
mod outputs;
mod unused;

pub(super) use found::Found;
pub(super) use origins::find_uses;
