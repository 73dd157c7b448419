//! Variables that are defined by each other.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;

pub(super) const RULE: Rule =
    Rule { name: "reference-cycle", summary: "Variables are defined by each other.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for mention in &context.analysis.cycles {
        let place = context.project.program.at(mention.span);
        let finding =
            Finding::error(RULE.name, place, "this reference closes a cycle of variables");
        flags.push(finding.help("define one of them without the others").into());
    }
}
