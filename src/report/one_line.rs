//! The `concise` and `github` output formats, which print one line for each finding.

use super::Paths;
use crate::config::literal_value;
use crate::diagnostic::Finding;
use crate::yaml::{EmitStyle, load, to_flow_yaml};

pub(crate) fn concise(findings: &[Finding], paths: &Paths) -> String {
    let line = |finding: &Finding| {
        format!(
            "{}: {}[{}] {}\n",
            paths.place(&finding.place),
            finding.severity.name(),
            finding.rule,
            fold_lines(&finding.to_plain_text())
        )
    };
    findings.iter().map(line).collect()
}

/// Puts `text` on one line. A help may end in lines of YAML to paste, which are rewritten in flow
/// style to keep their nesting: `pyamlfix: {types: {version: "string"}}`.
fn fold_lines(text: &str) -> String {
    let Some((first, rest)) = text.split_once('\n') else { return text.to_owned() };
    let joined = || Vec::from_iter(rest.lines().map(str::trim)).join(" ");
    format!("{first} {}", mapping_on_one_line(rest).unwrap_or_else(joined))
}

/// Rewrites a block mapping in flow style, without the outer braces. `None` for any other text.
fn mapping_on_one_line(block: &str) -> Option<String> {
    let text = to_flow_yaml(&literal_value(&load(block, false).ok()?.root), EmitStyle::Yaml);
    Some(text.strip_prefix('{')?.strip_suffix('}')?.to_owned())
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
            escape_property(&paths.display(&place.source.path)),
            escape_property(&format!("pyamlfix ({})", finding.rule)),
            escape_data(&finding.to_plain_text()),
        )
    };
    findings.iter().map(command).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Location, Source, Span};
    use std::sync::Arc;

    #[test]
    fn yaml_in_a_help_has_its_own_lines_only_in_the_full_format() {
        let source = Arc::new(Source::new("a.yaml", "a: 1"));
        let finding = Finding::error("rule", Location { source, span: Span::at(0) }, "bad");
        let findings = [finding.help("add:\n  types:\n    a: string")];
        let paths = Paths::default();
        assert!(concise(&findings, &paths).ends_with("bad; add: types: {a: \"string\"}\n"));
        assert!(github(&findings, &paths).ends_with("bad; add:%0A  types:%0A    a: string\n"));
        let full = crate::report::full(&findings, &paths, false);
        assert!(full.contains("  = help: add:\n            types:\n              a: string\n"));
    }

    #[test]
    fn a_mapping_is_folded_at_any_indent_and_other_text_is_only_joined() {
        assert_eq!(fold_lines("add:\na:\n  b: ${c}"), r#"add: a: {b: "${c}"}"#);
        assert_eq!(fold_lines(r"no key `a\nb`: set it"), r"no key `a\nb`: set it");
        assert_eq!(fold_lines("one\n  two\nthree"), "one two three");
    }
}
