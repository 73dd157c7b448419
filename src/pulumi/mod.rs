//! What Pulumi reads from a project's files, and a model of what it does to each value.

pub(crate) mod cli;
mod config;
mod files;
mod go;
pub(crate) mod host;
mod key;
mod lookup;
mod program;
mod project;
mod scalar;
#[cfg(test)]
mod tests;
mod timestamp;

pub(crate) use config::{Declaration, Stack, is_secret};
pub(crate) use files::{File, Files, Role, SOURCE_NAME};
pub(crate) use key::{Address, Key, Step, parse_path, path_text};
pub(crate) use lookup::{Found, Lookup, Origin, Veil};
pub(crate) use program::{
    Call, Token, TokenKind, call, function_name, package_of, program_block, tokens,
};
pub(crate) use project::{Layout, Project, Shape};
pub(crate) use scalar::{Reading, literal, read};
