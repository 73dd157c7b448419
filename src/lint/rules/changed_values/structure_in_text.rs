//! To be written.

use crate::diagnostic::Severity;
use crate::lint::{Check, Context, Lint, Pass, Rule};

pub(crate) const RULE: Rule = Rule {
    name: "structure-in-text",
    severity: Severity::Error,
    pass: Pass::Output,
    check: Check::Analysis(check),
    summary: "",
    explanation: "",
};

fn check<'a>(_: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    Vec::new()
}
