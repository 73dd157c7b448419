//! The origin walk, which traces each input back to its keys and literals. Start at `origins`,
//! which defines `OriginWalk`. `calls`, `keys`, `outputs`, `structures` and `unused` add methods
//! to it.

mod calls;
mod found;
mod keys;
mod origins;
mod outputs;
mod structures;
mod unused;

pub(super) use found::Found;
pub(super) use origins::find_uses;
