//! `pyamlfix diff`

use super::args::DiffArgs;
use super::projects;
use super::terminal::{Status, Stream, paths};
use crate::engine::{self, Outcome};
use crate::report;
use crate::workspace::{Workspace, bare_name};
use anyhow::Result;

pub(super) fn run(args: &DiffArgs, workspace: &Workspace) -> Result<Status> {
    let stacks = [args.first.as_str(), args.second.as_str()];
    let results = projects::for_each(args.path.as_deref(), &stacks, workspace, |_, files, _| {
        Ok(engine::promotion(files, stacks.map(bare_name)).map_err(Outcome::from))
    })?;
    let paths = paths();
    Stream::Out.write(if args.format.is_json() {
        results.json(|promotion| report::promotion_json(promotion, &paths))
    } else {
        results.text(|promotion| report::promotion_text(promotion, &paths))
    })?;
    let differs = results.by_project.iter().any(|(_, promotion)| !promotion.differences.is_empty());
    Ok(results.status.max(Status::failing_if(differs)))
}
