//! `pyamlfix explain`

use super::terminal::{Status, Stream, paths};
use crate::engine;
use crate::report;
use crate::text::{list, shorten};
use crate::workspace::{self, Workspace};
use anyhow::{Result, bail};

pub(super) fn run(
    key: Option<&str>,
    stack: Option<&str>,
    json: bool,
    workspace: &Workspace,
) -> Result<Status> {
    let files = match workspace.load(&workspace::locate(None)?).whole() {
        Ok(files) => files,
        Err(failures) => return Stream::Err.findings(&failures.into()),
    };
    let stack =
        stack.map(|name| workspace::select_stack(&files, &[], Some(name))).transpose()?.flatten();
    let keys = match engine::explain(&files, key, stack.as_deref()) {
        Ok(keys) => keys,
        Err(failure) => return Stream::Err.findings(&failure.into()),
    };
    if let Some(key) = key
        && keys.is_empty()
    {
        let mut known: Vec<String> = engine::explain(&files, None, None)
            .into_iter()
            .flatten()
            .map(|explained| explained.key)
            .collect();
        known.dedup();
        bail!("there is no key `{}`; the keys are: {}", shorten(key), list(&known));
    }
    Stream::Out.write(match json {
        true => report::explain_json(&keys, &paths()),
        false if keys.is_empty() => "This project has no config.\n".to_owned(),
        false => report::explain_table(&keys),
    })?;
    Ok(Status::Clean)
}
