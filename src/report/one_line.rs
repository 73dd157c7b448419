//! The `concise` and `github` output formats, which print one line for each finding.

use super::Paths;
use crate::diagnostic::Finding;

pub(crate) fn concise(findings: &[Finding], paths: &Paths) -> String {
    let line = |finding: &Finding| {
        format!(
            "{}: {}[{}] {}\n",
            paths.place(&finding.place),
            finding.severity.name(),
            finding.rule,
            finding.sentence()
        )
    };
    findings.iter().map(line).collect()
}

/// Formats findings as GitHub Actions workflow commands, which appear as annotations. Line breaks
/// are sent as `%0A`, so an annotation shows a help's YAML on separate lines.
pub(crate) fn github(findings: &[Finding], paths: &Paths) -> String {
    let escape_data =
        |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let escape_property = |text: &str| escape_data(text).replace(':', "%3A").replace(',', "%2C");
    let command = |finding: &Finding| {
        let place = &finding.place;
        let ((line, column), (end_line, end_column)) =
            (place.position(), place.source.position(place.span.end));
        // GitHub accepts columns only for a single-line annotation.
        let columns = if line == end_line {
            format!(",col={column},endColumn={end_column}")
        } else {
            String::new()
        };
        format!(
            "::{} file={},line={line}{columns},endLine={end_line},title={}::{}\n",
            finding.severity.name(),
            escape_property(&paths.show(&place.source.path)),
            escape_property(&format!("pyamlfix ({})", finding.rule)),
            escape_data(&finding.sentence()),
        )
    };
    findings.iter().map(command).collect()
}
