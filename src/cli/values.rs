//! `pyamlfix values`

use super::args::{Values, ValuesFormat};
use super::terminal::{Status, Stream, paths};
use crate::deliver::Release;
use crate::engine;
use crate::report;
use crate::workspace::{self, Workspace};
use anyhow::Result;

pub(super) fn run(args: &Values, workspace: &Workspace) -> Result<Status> {
    let anchor = workspace::locate(args.path.as_deref())?;
    let files = match workspace.load_for_stack(&anchor, args.stack.as_deref()).whole() {
        Ok(files) => files,
        Err(failures) => return Stream::Err.findings(&failures.into()),
    };
    let named = args.stack.as_deref().map(|name| workspace::select_stack(&files, &[], Some(name)));
    let stack = named.transpose()?.flatten();
    let stacks =
        match engine::values(&files, stack.as_deref(), args.pulumi.unwrap_or(Release::CURRENT)) {
            Ok(stacks) => stacks,
            Err(failure) => return Stream::Err.findings(&failure.into()),
        };
    Stream::Out.write(match args.output_format {
        ValuesFormat::Yaml => report::values_yaml(&stacks, &paths()),
        ValuesFormat::Json => report::values_json(&stacks, &paths()),
    })?;
    Ok(Status::Clean)
}
