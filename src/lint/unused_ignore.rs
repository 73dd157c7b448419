//! An ignore comment that silences nothing.

use super::Rule;
use crate::diagnostic::Finding;
use crate::text::{Location, shorten};

/// It needs the findings of every other rule, so `silence_and_report` does its work.
pub(super) const RULE: Rule =
    Rule { name: "unused-ignore", summary: "An ignore comment silences nothing.", check: None };

pub(super) fn finding(rule: &str, comment: Location) -> Finding {
    let (message, help) = if super::all().any(|known| known.name == rule) {
        (format!("no `{rule}` finding is here to ignore"), "delete the comment")
    } else if rule.is_empty() {
        ("this comment names no rule".to_owned(), "write `# pyamlfix: ignore[rule]`")
    } else {
        (format!("there is no rule `{}`", shorten(rule)), "use the name in the finding's brackets")
    };
    Finding::warning(RULE.name, comment, message).help(help)
}
