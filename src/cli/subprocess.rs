//! Runs another program and reads what it prints.

use crate::text::Source;
use crate::workspace;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

/// The exit status, and the output unless it is no text or is past the limit.
pub(super) fn capture_output(
    command: &mut Command,
    limit: u64,
) -> Result<(ExitStatus, Result<Source>)> {
    let name = command.get_program().to_string_lossy().into_owned();
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run `{name}`"))?;
    let path = PathBuf::from(format!("<output of {name}>"));
    let output =
        workspace::read_limited(&path, child.stdout.take().context("no output")?, 0, limit);
    Ok((child.wait()?, output))
}
