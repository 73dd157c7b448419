//! Runs another program and captures its standard output.

use crate::text::Source;
use crate::workspace;
use anyhow::{Context, Result};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

/// Runs `command`, and returns its exit status and standard output. The outer error means that the
/// command could not run. The inner error means that the output is not text or exceeds `limit`
/// bytes.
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
