//! Finds the changes in what Pulumi prints under `--json`: one preview, or a stream of events.

mod cause;
mod compare;
mod reported;
mod run;
mod step;

use super::change::Drift;
use super::json::InputError;
use run::{Document, Run};

pub(super) fn read_changes<'a>(
    documents: impl Iterator<Item = Result<Document<'a>, InputError>>,
) -> Result<Vec<Drift>, InputError> {
    compare::find_changes(&Run::read(documents)?)
}
