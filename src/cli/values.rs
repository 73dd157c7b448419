//! `pyamlfix values`

use super::args::{ValuesArgs, ValuesFormat};
use super::terminal::{Status, Stream, paths};
use crate::workspace::{self, Workspace};
use crate::{engine, report};
use anyhow::Result;

pub(super) fn run(args: &ValuesArgs, workspace: &Workspace) -> Result<Status> {
    let anchor = workspace::locate(args.path.as_deref())?;
    let files = match workspace.load_for_stack(&anchor, args.stack.as_deref()).whole() {
        Ok(files) => files,
        Err(failures) => return Stream::Err.findings(&failures.into()),
    };
    let named = args.stack.as_deref().map(|name| workspace::select_stack(&files, &[], Some(name)));
    let stack = named.transpose()?.flatten();
    let stacks = match engine::values(&files, stack.as_deref(), args.pulumi) {
        Ok(stacks) => stacks,
        Err(failure) => return Stream::Err.findings(&failure.into()),
    };
    Stream::Out.write(match args.output_format {
        ValuesFormat::Yaml => report::values_yaml(&stacks, &paths()),
        ValuesFormat::Json => report::values_json(&stacks, &paths()),
    })?;
    Ok(Status::Clean)
}
