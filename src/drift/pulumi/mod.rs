//! Finds the changes in what Pulumi prints under `--json`: one preview, or a stream of events.

mod cause;
mod compare;
mod run;
mod step;

use super::change::Drift;
use super::json::Unreadable;
use run::{Document, Run};

pub(super) fn changes<'a>(
    documents: impl Iterator<Item = Result<Document<'a>, Unreadable>>,
) -> Result<Vec<Drift>, Unreadable> {
    compare::changes(&Run::read(documents)?)
}
