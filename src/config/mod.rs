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

pub(crate) use binding_marker::{BINDINGS_COMMENT, VARIABLES_COMMENT, is_in_our_style};
pub(crate) use declaration::{Block, Declaration};
pub(crate) use disk::{Disk, ReadDisk};
pub(crate) use file::{File, Role, components};
pub(crate) use files::{
    Files, MAIN_NAMES, OtherProject, PLUGIN_NAME, Repository, SOURCE_NAME, SearchRepository,
};
pub(crate) use inline::{esc_references, inline_config};
pub(crate) use key::{Key, KeyPath, Storage};
pub(crate) use layout::{HOOK, Layout, NO_DEPRECATED, Shape};
pub(crate) use lookup::{Lookup, Placement, WrittenValue};
pub(crate) use merged::JOINED_SECTIONS;
pub(crate) use path::{PropertyPath, Step, parse_path, path_text};
pub(crate) use plugin::{local_providers, package_sources};
pub(crate) use project::{Project, required_minor};
pub(crate) use release::{RELEASES, Release, ReleaseTable, TypeGuessing};
pub(crate) use settings::{SETTINGS_NAME, SettingMistake, Settings, Stated, check_pattern};
pub(crate) use stack::{HiddenReason, HiddenValueHint, Setting, Stack};
pub(crate) use stamp::{Scope, Stamp, same_text, stamped};
pub(crate) use supported_releases::SupportedReleases;
pub(crate) use value::{
    MASK, Primitive, ResolvedScalar, SecretPlace, TYPE_NAMES, Type, go, has_secret_inside,
    is_secret, json_node, literal, parse_json, part_or_secret, read,
};
