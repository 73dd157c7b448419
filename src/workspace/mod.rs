//! Finding, reading and writing a project's files.

mod find;
mod load;
mod read;
mod select;
mod settings;
mod write;

use find::is_project_name;
pub(crate) use find::{Anchor, discover, locate, locate_for_hook};
pub(crate) use load::{Buffers, Loaded, load, load_for_stack};
pub(crate) use read::{MAX_FILE, read_all, read_file, read_named};
pub(crate) use select::{bare_name, select_stack};
pub(crate) use write::{Update, write};
