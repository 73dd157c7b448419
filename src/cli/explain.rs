//! `pyamlfix explain`: shows each config key's written and delivered value on each stack.

use super::args::ExplainArgs;
use super::projects::{self, ProjectResults};
use super::terminal::{Status, Stream, cwd_paths};
use crate::engine::{self, KeyExplanation, Outcome};
use crate::report;
use crate::text::{OrderedSet, join_names, shorten};
use crate::workspace::Workspace;
use anyhow::{Result, bail};
use std::path::Path;

pub(super) fn run(args: &ExplainArgs, workspace: &Workspace) -> Result<Status> {
    let (mut key, mut path) = (args.key.as_deref(), args.path.as_deref());
    // In `pyamlfix explain ./app` the argument is a path: no key starts with a dot or contains a
    // slash.
    if let Some(word) = key.filter(|word| {
        path.is_none() && (word.contains('/') || word.starts_with('.')) && Path::new(word).exists()
    }) {
        (key, path) = (None, Some(Path::new(word)));
    }
    let mut results = explain_projects(key, path, args, workspace)?;
    if let Some(key) = key {
        results.by_project.retain(|(_, keys)| !keys.is_empty());
        if results.by_project.is_empty() && results.status == Status::Clean {
            let all = explain_projects(None, path, args, workspace)?.by_project;
            let known: OrderedSet<&String> =
                all.iter().flat_map(|(_, keys)| keys).map(|explained| &explained.key).collect();
            bail!(
                "there is no key `{}`; the keys are: {}",
                shorten(key),
                join_names(&Vec::from_iter(known))
            );
        }
    }
    Stream::Out.write(if args.format.is_json() {
        results.format_json(|keys| report::explain_json(keys, &cwd_paths()))
    } else {
        results.format_text(|keys| {
            if keys.is_empty() {
                "This project has no config.\n".to_owned()
            } else {
                report::explain_table(keys)
            }
        })
    })?;
    Ok(results.status)
}

fn explain_projects(
    key: Option<&str>,
    path: Option<&Path>,
    args: &ExplainArgs,
    workspace: &Workspace,
) -> Result<ProjectResults<Vec<KeyExplanation>>> {
    projects::for_each(
        path,
        &Vec::from_iter(args.stack.as_deref()),
        workspace,
        |_, files, stack| {
            Ok(engine::explain(files, key, stack.first().copied()).map_err(Outcome::from))
        },
    )
}
