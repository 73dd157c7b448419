//! Reads one file from disk or from an editor's buffer, with a size limit.

use crate::config::{File, Role};
use crate::diagnostic::{Excerpt, FatalError, Finding, INVALID_FILE};
use crate::text::{Location, Source, Span};
use anyhow::{Context, Result, bail};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) const MAX_FILE_BYTES: u64 = 64 << 20;

/// Reads and decodes `input`, failing if it exceeds `limit` bytes. `size` is its length, or 0 if
/// that is unknown.
pub(crate) fn read_limited(path: &Path, input: impl Read, size: u64, limit: u64) -> Result<Source> {
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(usize::try_from(size)? + 1);
        input.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit {
        bail!("it is larger than the limit of {} MiB", limit >> 20);
    }
    Source::decode(path, &bytes).with_context(|| {
        let valid =
            bytes.get(..encoding_rs::Encoding::utf8_valid_up_to(&bytes)).unwrap_or_default();
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        format!("line {line} is not valid UTF-8; save the file as UTF-8")
    })
}

/// Reads a path from the command line. Unlike `read_file`, this accepts a pipe.
pub(crate) fn read_user_path(path: &Path, limit: u64) -> Result<Source> {
    read_limited(path, std::fs::File::open(path)?, path.metadata()?.len(), limit)
}

/// Reads a regular file. Returns `None` if it does not exist.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Option<Source>> {
    let metadata = match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        metadata => metadata?,
    };
    if !metadata.is_file() {
        bail!("it is not a regular file");
    }
    read_limited(path, std::fs::File::open(path)?, metadata.len(), limit).map(Some)
}

/// An editor's unsaved files by absolute path. They take precedence over the files on disk.
pub(crate) type Buffers = foldhash::HashMap<PathBuf, Arc<Source>>;

pub(super) fn unreadable_error(path: &Path, reason: &dyn std::fmt::Display) -> FatalError {
    let place = Location { source: Arc::new(Source::new(path, "")), span: Span::at(0) };
    let finding = Finding::error(INVALID_FILE, place, format!("cannot read this file: {reason:#}"));
    Box::new(Finding { excerpt: Excerpt::None, ..finding })
}

/// Returns the unsaved buffer for `path`, or else the file on disk, or else `None`. The folder part
/// of `path` must be canonical.
pub(super) fn read_source(path: &Path, buffers: &Buffers) -> Result<Option<Source>, FatalError> {
    let link_target = link_target(path);
    let buffer = buffers.get(path).or_else(|| buffers.get(link_target.as_ref()?));
    let mut source = match buffer {
        Some(buffer) => Some(buffer.with_text(buffer.text.clone())),
        None => read_file(path, MAX_FILE_BYTES).map_err(|error| unreadable_error(path, &error))?,
    };
    if let Some(source) = &mut source {
        (source.path, source.link_target) = (path.to_owned(), link_target);
    }
    Ok(source)
}

/// Returns the canonical target of `path`, if it is a symbolic link.
pub(super) fn link_target(path: &Path) -> Option<PathBuf> {
    path.is_symlink().then(|| path.canonicalize().ok()).flatten()
}

/// Reads and parses a file that must exist.
pub(super) fn load_yaml(role: Role, path: &Path, buffers: &Buffers) -> Result<File, FatalError> {
    let missing = || unreadable_error(path, &"it does not exist, or is a broken symbolic link");
    File::parse(role, read_source(path, buffers)?.ok_or_else(missing)?)
}
