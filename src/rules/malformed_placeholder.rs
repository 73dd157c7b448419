//! A placeholder that does not parse.

use super::{Context, Flag, Rule};
use crate::diagnostic::Finding;

pub(super) const RULE: Rule =
    Rule { name: "malformed-placeholder", summary: "A placeholder does not parse.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    for (mention, why) in &context.analysis.malformed {
        let place = context.project.program.at(mention.span);
        let finding = Finding::error(RULE.name, place, format!("malformed placeholder: {why}"))
            .help("write `$<config:KEY>` or `$<config:KEY|TYPE>`, or start with `$$` for literal text");
        flags.push(Flag { scalar: mention.node.span.start, ..finding.into() });
    }
}
