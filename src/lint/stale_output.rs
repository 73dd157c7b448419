//! A generated `Pulumi.yaml` that `render` would now write differently.

use super::Rule;
use crate::config::Scope;
use crate::diagnostic::{Excerpt, Finding};
use crate::text::{Command, Location, Source, help};
use std::sync::Arc;

pub(super) const RULE: Rule = Rule {
    name: "stale-output",
    summary: "The generated Pulumi.yaml is out of date.",
    check: None,
};

pub(crate) fn out_of_date(generated: &Arc<Source>, scope: &Scope) -> Finding {
    finding(generated, scope, format!("Pulumi.yaml is out of date for {scope}"), &scope.flag())
}

pub(crate) fn for_another_stack(generated: &Arc<Source>, scope: &Scope) -> Finding {
    let message =
        format!("Pulumi.yaml was rendered for {scope}, which is not among the stacks checked");
    finding(generated, scope, message, " -s STACK")
}

fn finding(generated: &Arc<Source>, scope: &Scope, message: String, flag: &str) -> Finding {
    let place = Location { source: generated.clone(), span: generated.line(0) };
    let finding = Finding::error(RULE.name, place, message)
        .help(help!["run ", Command::pyamlfix(format!("render{flag}"))]);
    // The line is our own stamp.
    Finding { excerpt: Excerpt::Whole, ..finding }
        .stacks(scope.stack().into_iter().map(str::to_owned).collect())
}
