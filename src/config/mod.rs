//! A project's files, stacks and declarations: what is written, before Pulumi changes any of it.

mod declaration;
mod files;
pub(crate) mod go;
mod kept;
mod key;
mod layout;
mod lookup;
mod pinned;
mod plugin;
mod project;
mod scalar;
mod secrets;
mod settings;
mod sharers;
mod stack;
mod stamp;
mod timestamp;
mod types;

pub(crate) use declaration::{Block, Declaration};
pub(crate) use files::{File, Files, Role, SOURCE_NAME};
pub(crate) use kept::{BINDINGS_COMMENT, VARIABLES_COMMENT, is_in_our_style};
pub(crate) use key::{Address, Key, PropertyPath, Step, Storage, parse_path, path_text};
pub(crate) use layout::{HOOK, Layout, NO_DEPRECATED, Shape};
pub(crate) use lookup::{Lookup, Origin, Written};
pub(crate) use plugin::{PLUGIN_NAME, components, local_providers};
pub(crate) use project::Project;
pub(crate) use scalar::{Reading, literal, read};
pub(crate) use secrets::{MASK, has_secret_inside, is_secret};
pub(crate) use settings::{SETTINGS_NAME, Settings, Stated, check_pattern};
pub(crate) use sharers::{FindSharers, Sharers};
pub(crate) use stack::{Hidden, Sighting, Stack};
pub(crate) use stamp::{Scope, Stamp, same_text, stamped};
pub(crate) use types::{Primitive, TYPE_NAMES, Type};
