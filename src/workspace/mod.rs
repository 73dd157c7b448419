//! Finding, reading and writing a project's files.

mod find;
mod read;
mod select;
mod write;

use find::is_project_name;
pub(crate) use find::{Anchor, discover, locate};
pub(crate) use read::{Buffers, Loaded, MAX_FILE, load, read_all, read_file, read_named};
pub(crate) use select::{bare_name, select_stack};
pub(crate) use write::{Update, write};
