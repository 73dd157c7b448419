//! Reads one file as text, within a limit of size.

use crate::text::Source;
use anyhow::{Context, Result, bail};
use std::io::{ErrorKind, Read};
use std::path::Path;

pub(crate) const MAX_FILE: u64 = 64 << 20;

/// Reads at most `limit` bytes of text. `size` is the length, where it is known.
pub(crate) fn read_all(path: &Path, input: impl Read, size: u64, limit: u64) -> Result<Source> {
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

/// Reads a path that the user named, which may be a pipe.
pub(crate) fn read_named(path: &Path, limit: u64) -> Result<Source> {
    read_all(path, std::fs::File::open(path)?, path.metadata()?.len(), limit)
}

/// `None` when there is no such file.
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
    read_all(path, std::fs::File::open(path)?, metadata.len(), limit).map(Some)
}
