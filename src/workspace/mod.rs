//! Finds, reads and writes the files of Pulumi projects.

mod discover;
mod disk;
mod exclude;
mod load;
mod plugins;
mod project_path;
mod project_reader;
mod read;
mod repository;
mod settings;
mod snapshots;
mod stack_selection;
mod write;

pub(crate) use discover::{Discovered, Target, discover, resolve_target};
pub(crate) use disk::is_ignored_by_git;
pub(crate) use load::{Batch, LoadedProject, Workspace};
pub(crate) use project_path::{ProjectPath, git_root, locate, locate_for_hook};
pub(crate) use read::{Buffers, MAX_FILE_BYTES, read_file, read_limited, read_user_path};
pub(crate) use repository::RepositoryIndexes;
pub(crate) use stack_selection::{select_stack, short_stack_name};
pub(crate) use write::{Update, write};
