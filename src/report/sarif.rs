//! Findings as SARIF 2.1.0.

use super::{Paths, pretty};
use crate::diagnostic::{Finding, INVALID_FILE};
use crate::engine::Outcome;
use crate::lint;
use crate::text::{Location, uri_path};
use serde_json::{Value as Json, json};

pub(crate) fn sarif(outcome: &Outcome, paths: &Paths) -> String {
    let location = |place: &Location| {
        let ((line, column), (end_line, end_column)) =
            (place.position(), place.source.position(place.span.end));
        let path = uri_path(&paths.show(&place.source.path));
        json!({"physicalLocation": {
            "artifactLocation": {"uri": if path.starts_with('/') { format!("file://{path}") } else { path }},
            "region": {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column},
        }})
    };
    let related = |(id, (place, label)): (usize, &(Location, String))| json!({"id": id, "physicalLocation": location(place)["physicalLocation"], "message": {"text": label}});
    let result = |finding: &Finding| {
        json!({
            "ruleId": finding.rule,
            "level": finding.severity.name(),
            "message": {"text": finding.sentence()},
            "locations": [location(&finding.place)],
            "relatedLocations": finding.related.iter().enumerate().map(related).collect::<Json>(),
            "properties": {"key": finding.key, "stacks": finding.stacks},
        })
    };
    let rules = lint::all()
        .map(|rule| (rule.name, rule.summary))
        .chain([(INVALID_FILE, "A file cannot be read.")]);
    pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "pyamlfix",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.map(|(id, text)| json!({"id": id, "shortDescription": {"text": text}})).collect::<Json>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": outcome.findings.iter().map(result).collect::<Json>(),
            "properties": {"notChecked": outcome.not_checked.len()},
        }],
    }))
}
