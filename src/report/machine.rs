//! Findings one to a line, as GitHub workflow commands, and as JSON.

use super::{Paths, pretty};
use crate::diagnostic::{Finding, Safety};
use crate::engine::Outcome;
use serde_json::json;

pub(crate) fn concise(findings: &[Finding], paths: &Paths) -> String {
    let line = |it: &Finding| {
        format!(
            "{}: {}[{}] {}\n",
            paths.place(&it.place),
            it.severity.name(),
            it.rule,
            it.sentence()
        )
    };
    findings.iter().map(line).collect()
}

pub(crate) fn github(findings: &[Finding], paths: &Paths) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &Finding| {
        let place = &finding.place;
        let ((line, column), (end_line, end_column)) =
            (place.position(), place.source.position(place.span.end));
        // GitHub takes columns only for an annotation on one line.
        let columns = if line == end_line {
            format!(",col={column},endColumn={end_column}")
        } else {
            String::new()
        };
        format!(
            "::{} file={},line={line}{columns},endLine={end_line},title={}::{}\n",
            finding.severity.name(),
            property(&paths.show(&place.source.path)),
            property(&format!("pyamlfix ({})", finding.rule)),
            data(&finding.sentence()),
        )
    };
    findings.iter().map(command).collect()
}

pub(crate) fn json(outcome: &Outcome, paths: &Paths) -> String {
    let finding = |finding: &Finding| {
        let (line, column) = finding.place.position();
        json!({
            "rule": finding.rule,
            "severity": finding.severity.name(),
            "message": finding.message,
            "file": paths.show(&finding.place.source.path),
            "line": line,
            "column": column,
            "key": finding.key,
            "stacks": finding.stacks,
            "reason": Some(&finding.label).filter(|label| !label.is_empty()),
            "withheld": finding.withheld,
            "help": finding.help,
            "fix": finding.fix.map(|safety| if safety == Safety::Safe { "safe" } else { "unsafe" }),
        })
    };
    let not_checked = outcome
        .not_checked
        .iter()
        .map(|it| json!({"key": it.key, "stack": it.stack, "reason": it.hidden.name()}));
    pretty(&json!({
        "version": 1,
        "findings": outcome.findings.iter().map(finding).collect::<Vec<_>>(),
        "not_checked": not_checked.collect::<Vec<_>>(),
    }))
}
