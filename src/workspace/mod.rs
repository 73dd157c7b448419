//! Finding, reading and writing a project's files.

mod around;
mod discover;
mod disk;
mod exclude;
mod find;
mod load;
mod read;
mod repository;
mod select;
mod settings;
mod snapshots;
mod write;

pub(crate) use discover::{Extent, discover, extent};
pub(crate) use find::{Anchor, checkout_around, locate, locate_for_hook};
pub(crate) use load::{Batch, Loaded, Workspace};
pub(crate) use read::{Buffers, MAX_FILE, read_all, read_file, read_named};
pub(crate) use repository::Indexes;
pub(crate) use select::{bare_name, select_stack};
pub(crate) use write::{Update, write};
