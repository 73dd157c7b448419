//! Reads a project's files, stacks and config declarations as they are written, before Pulumi
//! converts any value.
//!
//! `Files` contains the parsed files, `Project` interprets them, and `Project::lookup` finds the
//! value of a config key on a stack.

mod binding_marker;
mod declaration;
mod disk;
mod file;
mod files;
mod inline;
mod key;
mod layout;
mod lookup;
mod merged;
mod namespaces;
mod path;
mod pinned;
mod plugin;
mod project;
mod release;
mod settings;
mod stack;
mod stamp;
mod supported_releases;
mod value;

pub(crate) use binding_marker::{BINDINGS_COMMENT, VARIABLES_COMMENT, has_generated_style};
pub(crate) use declaration::{Block, Declaration};
pub(crate) use disk::{Disk, ReadDisk};
pub(crate) use file::{File, Role, components};
pub(crate) use files::{
    Files, LocalPlugin, MAIN_NAMES, OtherProject, PLUGIN_NAME, RENDER_SOURCE_NAME, Repository,
    SearchRepository, component_name,
};
pub(crate) use inline::{esc_references, inline_config};
pub(crate) use key::{Key, KeyPath, Storage};
pub(crate) use layout::{HOOK_COMMAND, Layout, NO_DEPRECATED_FLAG, Shape};
pub(crate) use lookup::{Lookup, Placement, WrittenValue};
pub(crate) use merged::MERGED_SECTIONS;
pub(crate) use namespaces::Namespaces;
pub(crate) use path::{PropertyPath, Step, parse_path, path_text};
pub(crate) use plugin::{local_providers, package_sources};
pub(crate) use project::{Project, required_minor};
pub(crate) use release::{Host, RELEASES, Release, ReleaseTable, TypeGuessing};
pub(crate) use settings::{SETTINGS_NAME, SettingError, SettingValue, Settings, check_pattern};
pub(crate) use stack::{ConfigEntry, HiddenReason, HiddenValueHint, Stack};
pub(crate) use stamp::{Scope, Stamp, add_stamp, has_same_lines};
pub(crate) use supported_releases::SupportedReleases;
pub(crate) use value::{
    MASK, Primitive, ResolvedScalar, SecretPlace, TYPE_NAMES, Type, descend_until_secret, go,
    has_secret_inside, is_secret, json_node, json_syntax_error, literal_value, parse_json,
    resolve_scalar,
};
