//! A value that `render` or `compile` may not inline and cannot bind.

use super::parts::{names, stacks_of};
use super::{Context, Lint, Rule};
use crate::bind::OTHER_SHAPES;
use crate::diagnostic::Finding;
use crate::infer::UseSite;
use crate::program::Program;
use crate::proof::Violation;
use crate::text::{Command, Span, help, on_stacks};
use foldhash::HashSet;

pub(crate) const RULE: Rule = Rule {
    name: "unbindable-value",
    summary: "A value can be neither inlined nor bound.",
    check: None,
};

pub(crate) fn at_site<'a>(context: &Context<'_, 'a>, site: UseSite<'_, 'a>, why: &str) -> Lint<'a> {
    let label = match site.stack_uses().find_map(|stack_use| stack_use.lookup.hidden()) {
        Some(hidden) => {
            format!("a value that is not in plain sight ({}) is never inlined", hidden.name())
        }
        None => "this value is not inlined".to_owned(),
    };
    let stacks = stacks_of(&site.stack_uses_where(|_| true));
    let message =
        format!("`{}`{} cannot be bound, since {why}", context.key(site), on_stacks(&stacks));
    let is_secret = site.has_masked_value();
    let help = if is_secret {
        help!["put it in quotes if it is text, as ", Command::FIX, " does"]
    } else {
        format!("store the value as it must arrive, in quotes if it is text, and give it a plain type; {OTHER_SHAPES}").into()
    };
    context
        .lint(site, context.error(RULE.name, site, message).label(label).help(help).stacks(stacks))
}

/// For output that the proof objects to: one finding for each place. `why` says what would happen there.
pub(crate) fn for_violations<'a>(
    program: &Program<'_>,
    violations: &[Violation<'a>],
    why: impl Fn(&Violation<'a>) -> String,
) -> Vec<Finding> {
    let (mut findings, mut places) = (Vec::new(), HashSet::default());
    for violation in violations {
        let place = place_of(program, violation);
        if places.insert(place) {
            let message = format!("the program cannot be resolved, since {}", why(violation));
            findings.push(
                Finding::error(RULE.name, program.place(place), message)
                    .help("read the key directly at this input, in the type that the input takes")
                    .stacks(names([violation.stack])),
            );
        }
    }
    findings
}

/// The deepest part of the program on the way to the input that would suffer.
fn place_of(program: &Program<'_>, violation: &Violation<'_>) -> Span {
    let Some(input) = violation.input() else {
        return Span::at(program.project.program.root().span.start);
    };
    let mut node = program.input_groups[input.input_group].expr.node;
    for step in &input.path {
        let Some(child) = step.child(node) else { break };
        node = child;
    }
    node.span
}
