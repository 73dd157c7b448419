//! The `json` output format for findings, and the parts that all JSON output shares.

use super::Paths;
use super::summary::step_command;
use crate::diagnostic::Safety;
use crate::engine::Outcome;
use crate::text::{Command, Help, Location};
use serde::Serialize;

/// The version of the JSON output. Adding a field does not change it.
pub(super) const VERSION: u32 = 1;

/// A location in JSON output. The default has null in every field.
#[derive(Default, Serialize)]
pub(super) struct Place {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
}

impl Place {
    pub fn new(location: &Location, paths: &Paths) -> Self {
        let (line, column) = location.position();
        Self {
            file: Some(paths.display(&location.source.path)),
            line: Some(line),
            column: Some(column),
        }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    version: u32,
    findings: Vec<FindingEntry<'a>>,
    not_checked: Vec<NotCheckedEntry<'a>>,
    not_checked_parts: Vec<PartEntry<'a>>,
}

#[derive(Serialize)]
struct FindingEntry<'a> {
    rule: &'static str,
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: Place,
    key: Option<&'a str>,
    stacks: &'a [String],
    reason: Option<&'a str>,
    withheld: Option<&'a str>,
    help: Option<String>,
    suggestion: Option<&'a str>,
    command: Option<String>,
    fix: Option<&'static str>,
    also: Vec<Place>,
}

#[derive(Serialize)]
struct NotCheckedEntry<'a> {
    key: &'a str,
    stack: Option<&'a str>,
    reason: &'static str,
    #[serde(flatten)]
    place: Place,
    project: String,
    command: Option<String>,
}

#[derive(Serialize)]
struct PartEntry<'a> {
    kind: &'static str,
    provider: Option<&'a str>,
    token: Option<&'a str>,
    reason: &'static str,
    #[serde(flatten)]
    place: Place,
    project: String,
    command: Option<String>,
}

pub(crate) fn json(outcome: &Outcome, paths: &Paths) -> String {
    let findings = outcome.findings.iter().map(|finding| FindingEntry {
        rule: finding.rule,
        severity: finding.severity.name(),
        message: &finding.message,
        place: Place::new(&finding.place, paths),
        key: finding.key.as_deref(),
        stacks: &finding.stacks,
        reason: Some(finding.label.as_str()).filter(|label| !label.is_empty()),
        withheld: finding.withheld.as_deref(),
        help: finding.help.as_ref().map(Help::to_string),
        suggestion: finding.suggestion(),
        command: finding.help.as_ref().and_then(Help::command).map(Command::to_string),
        fix: finding.fix.map(|safety| if safety == Safety::Safe { "safe" } else { "unsafe" }),
        also: finding.duplicates.iter().map(|place| Place::new(place, paths)).collect(),
    });
    let command =
        |step, project| step_command(step, project, paths).command().map(Command::to_string);
    let not_checked = outcome.not_checked.iter().map(|unchecked| NotCheckedEntry {
        key: &unchecked.key,
        stack: unchecked.stack.as_deref(),
        reason: unchecked.hidden.name(),
        place: Place::new(&unchecked.place, paths),
        project: paths.display(&unchecked.project),
        command: command(unchecked.next_step, &unchecked.project),
    });
    let parts = outcome.unchecked_parts.iter().map(|part| PartEntry {
        kind: part.reason.noun(),
        provider: part.provider.as_deref(),
        token: part.token.as_deref(),
        reason: part.reason.name(),
        place: Place::new(&part.place, paths),
        project: paths.display(&part.project),
        command: command(part.next_step, &part.project),
    });
    pretty_json(&Report {
        version: VERSION,
        findings: findings.collect(),
        not_checked: not_checked.collect(),
        not_checked_parts: parts.collect(),
    })
}

/// Combines several projects' JSON documents into one, keyed by project folder.
pub(crate) fn projects_json(
    documents: impl Iterator<Item = (String, serde_json::Value)>,
) -> String {
    pretty_json(
        &serde_json::json!({"version": VERSION, "projects": serde_json::Map::from_iter(documents)}),
    )
}

pub(crate) fn pretty_json(document: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
}
