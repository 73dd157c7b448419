//! A value that `render` or `compile` may not inline and cannot bind.

use super::context::{names, stacks_of};
use super::{Context, Lint, Rule};
use crate::bind::OTHER_SHAPES;
use crate::config::Stack;
use crate::diagnostic::Finding;
use crate::infer::Site;
use crate::text::{Location, on_stacks};

pub(crate) const RULE: Rule = Rule {
    name: "unbindable-value",
    summary: "A value can be neither inlined nor bound.",
    check: None,
};

pub(crate) fn at_site<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>, why: &str) -> Lint<'a> {
    let label = match site.arrivals().find_map(|arrival| arrival.lookup.hidden()) {
        Some(hidden) => {
            format!("a value that is not in plain sight ({}) is never inlined", hidden.name())
        }
        None => "this value is not inlined".to_owned(),
    };
    let stacks = stacks_of(&site.arrivals_where(|_| true));
    let message =
        format!("`{}`{} cannot be bound, since {why}", context.key(site), on_stacks(&stacks));
    let mend = format!(
        "store the value as it must arrive, in quotes if it is text, and give it a plain type; {OTHER_SHAPES}"
    );
    context
        .lint(site, context.error(RULE.name, site, message).label(label).help(mend).stacks(stacks))
}

/// For output that the proof objects to. `objection` says what would happen.
pub(crate) fn unproven(place: Location, stack: &Stack<'_>, objection: &str) -> Finding {
    Finding::error(RULE.name, place, format!("the program cannot be resolved, since {objection}"))
        .help("read the key directly at this input, in the type that the input takes")
        .stacks(names([stack]))
}
