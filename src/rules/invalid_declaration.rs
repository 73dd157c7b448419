//! A mistake in the `pyamlfix:` block.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;

pub(super) const RULE: Rule =
    Rule { name: "invalid-declaration", summary: "The `pyamlfix` block has a mistake.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for (place, why) in &context.analysis.declarations.faults {
        let finding = Finding::error(RULE.name, place.clone(), why);
        flags.push(finding.help("write `KEY: TYPE` lines under `pyamlfix:` and `types:`").into());
    }
}
