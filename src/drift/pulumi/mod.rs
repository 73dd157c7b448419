//! Finds the changes in what Pulumi prints under `--json`: one preview, or a stream of events.

mod cause;
mod compare;
mod run;
mod step;

use super::change::Change;
use super::json::Refusal;
use run::{Document, Run};

pub(super) fn changes<'a>(
    documents: impl Iterator<Item = Result<Document<'a>, Refusal>>,
) -> Result<Vec<Change>, Refusal> {
    compare::changes(&Run::read(documents)?)
}
