//! A placeholder that does not parse.

use super::{Context, Lint, Rule};
use crate::diagnostic::Finding;
use crate::text::Span;

pub(super) const RULE: Rule = Rule {
    name: "malformed-placeholder",
    summary: "A placeholder does not parse.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let lints = context.program.malformed.iter().map(|mistake| {
        let place = context.program.place(mistake.span);
        let finding = Finding::error(
            RULE.name,
            place,
            format!("malformed placeholder: {}", mistake.why),
        )
        .help("write `$<config:KEY>` or `$<config:KEY|TYPE>`, or start with `$$` for literal text");
        Lint {
            scalar: context.program.place(Span::at(mistake.scalar)).span.start,
            ..finding.into()
        }
    });
    lints.collect()
}
