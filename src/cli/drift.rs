//! `pyamlfix drift`: separates formatting changes from real ones in a preview or a plan.

use super::terminal::{Status, Stream, cwd_paths};
use crate::drift::{self, Tool};
use crate::engine;
use crate::report;
use crate::text::Source;
use crate::workspace::{self, Workspace};
use anyhow::{Context, Result};
use std::io::IsTerminal;
use std::path::Path;

const MAX_PLAN_BYTES: u64 = 1 << 30;

pub(super) fn run(file: Option<&Path>, json: bool, workspace: &Workspace) -> Result<Status> {
    let input = match file.filter(|path| *path != Path::new("-")) {
        Some(path) => {
            workspace::read_user_path(path, MAX_PLAN_BYTES).with_context(|| format!("cannot read {}; it must be the JSON of `pulumi preview --json` or `terraform show -json`", path.display()))?
        }
        None if std::io::stdin().is_terminal() => Source::new("-", ""),
        None => workspace::read_limited(Path::new("-"), std::io::stdin().lock(), 0, MAX_PLAN_BYTES)
            .context("cannot read standard input")?,
    };
    let (tool, changes) = drift::read_changes(&input.text).map_err(anyhow::Error::msg)?;
    let project_path = if tool == Tool::Pulumi { workspace::locate(None).ok() } else { None };
    let files = project_path.and_then(|project_path| workspace.load(&project_path).files);
    let program = files.as_ref().and_then(|files| engine::program(files, None).ok());
    let advised = drift::advise(program.as_ref(), tool, changes);
    let format = if json { report::drift_json } else { report::drift_text };
    Stream::Out.write(format(&advised, &cwd_paths()))?;
    Ok(Status::failing_if(advised.iter().any(|advised| advised.change.needs_attention())))
}
