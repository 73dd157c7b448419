//! The `sarif` output format: SARIF 2.1.0, with every field that GitHub's code scanning requires.

use super::summary::{describe_value, step_command};
use super::{Paths, pretty_json};
use crate::diagnostic::{Excerpt, Finding};
use crate::engine::Outcome;
use crate::lint::{self, NextStep, Rule};
use crate::text::{self, escape_uri_path};
use foldhash::HashMap;
use serde::Serialize;
use std::path::Path;
use std::sync::Arc;

#[derive(Serialize)]
struct Log<'a> {
    #[serde(rename = "$schema")]
    schema: &'static str,
    version: &'static str,
    runs: [SarifRun<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifRun<'a> {
    tool: SarifTool,
    column_kind: &'static str,
    results: Vec<SarifEntry<'a>>,
    invocations: [Invocation; 1],
    properties: RunProperties,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Invocation {
    execution_successful: bool,
    tool_execution_notifications: Vec<Notification>,
}

/// Something that was not checked. It is not a result, so that it raises no alert.
#[derive(Serialize)]
struct Notification {
    level: &'static str,
    message: Message,
    locations: [SarifPlace; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RunProperties {
    /// The number of hidden values.
    not_checked: usize,
    not_checked_parts: usize,
}

#[derive(Serialize)]
struct SarifTool {
    driver: Driver,
}

#[derive(Serialize)]
struct Driver {
    name: &'static str,
    version: &'static str,
    rules: Vec<Descriptor>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Descriptor {
    id: &'static str,
    name: String,
    short_description: Message,
    full_description: Message,
    help: Help,
}

#[derive(Serialize)]
struct Message {
    text: String,
}

impl Message {
    fn new(text: &str) -> Self {
        Self { text: with_braces_doubled(text) }
    }
}

/// Escapes braces, since section 3.11.5 of the specification reserves single ones for placeholders.
fn with_braces_doubled(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

#[derive(Serialize)]
struct Help {
    text: String,
    markdown: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifEntry<'a> {
    rule_id: &'static str,
    level: &'static str,
    message: Message,
    locations: [SarifPlace; 1],
    related_locations: Vec<SarifPlace>,
    partial_fingerprints: Fingerprints,
    properties: SarifProperties<'a>,
}

#[derive(Serialize)]
struct Fingerprints {
    /// Not named `primaryLocationLineHash`, because GitHub's `upload-sarif` computes that itself
    /// and warns if ours differs.
    #[serde(rename = "pyamlfixFinding/v1")]
    finding: String,
}

#[derive(Serialize)]
struct SarifProperties<'a> {
    key: Option<&'a str>,
    stacks: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SarifPlace {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<usize>,
    physical_location: PhysicalLocation,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PhysicalLocation {
    artifact_location: Artifact,
    region: Region,
}

#[derive(Serialize)]
struct Artifact {
    uri: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Region {
    start_line: usize,
    start_column: usize,
    end_line: usize,
    end_column: usize,
}

/// Formats the findings as a SARIF log. `paths` must be relative to the repository's root.
pub(crate) fn sarif(outcome: &Outcome, paths: &Paths) -> String {
    let mut fingerprints = Fingerprinter::default();
    let results = outcome
        .findings
        .iter()
        .map(|finding| entry(finding, fingerprints.next(finding, paths), paths));
    let results = results.collect();
    let driver = Driver {
        name: "pyamlfix",
        version: env!("CARGO_PKG_VERSION"),
        rules: lint::RULES.iter().map(descriptor).collect(),
    };
    let properties = RunProperties {
        not_checked: outcome.not_checked.len(),
        not_checked_parts: outcome.unchecked_parts.len(),
    };
    let invocation = Invocation {
        execution_successful: !outcome.could_not_run(),
        tool_execution_notifications: notifications(outcome, paths),
    };
    pretty_json(&Log {
        schema: "https://json.schemastore.org/sarif-2.1.0.json",
        version: "2.1.0",
        runs: [SarifRun {
            tool: SarifTool { driver },
            column_kind: "unicodeCodePoints",
            results,
            invocations: [invocation],
            properties,
        }],
    })
}

fn notifications(outcome: &Outcome, paths: &Paths) -> Vec<Notification> {
    let note = |what: String, location: &text::Location, step: NextStep, project: &Path| {
        let (command, purpose) = (step_command(step, project, paths), step.purpose());
        Notification {
            level: "note",
            message: Message::new(&format!("Not checked: {what}. Run {command} {purpose}.")),
            locations: [place(location, paths)],
        }
    };
    let parts = outcome.unchecked_parts.iter().map(|part| {
        let name = part.token.clone().unwrap_or_else(|| format!("the {}", part.reason.noun()));
        note(format!("{name} ({})", part.reason.name()), &part.place, part.next_step, &part.project)
    });
    let values = (outcome.not_checked.iter())
        .map(|value| note(describe_value(value), &value.place, value.next_step, &value.project));
    parts.chain(values).collect()
}

fn descriptor(rule: &Rule) -> Descriptor {
    let manual = &rule.manual();
    let first_paragraph = manual.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>();
    Descriptor {
        id: rule.name,
        name: readable_name(rule.name),
        short_description: Message::new(rule.summary),
        full_description: Message::new(&first_paragraph.join(" ")),
        help: Help { text: with_braces_doubled(manual), markdown: with_braces_doubled(manual) },
    }
}

/// Converts `retyped-reference` to `RetypedReference`. Section 3.49.7 requires a rule's name to
/// differ from its id.
fn readable_name(id: &str) -> String {
    let words = id.split('-').filter_map(|word| word.split_at_checked(1));
    words.map(|(first, rest)| first.to_uppercase() + rest).collect()
}

fn entry<'a>(finding: &'a Finding, fingerprint: String, paths: &Paths) -> SarifEntry<'a> {
    let related = finding.related.iter().enumerate().map(|(id, (location, label))| SarifPlace {
        id: Some(id),
        message: Some(Message::new(label)),
        ..place(location, paths)
    });
    SarifEntry {
        rule_id: finding.rule,
        level: finding.severity.name(),
        message: Message::new(&finding.to_plain_text()),
        locations: [place(&finding.place, paths)],
        related_locations: related.collect(),
        partial_fingerprints: Fingerprints { finding: fingerprint },
        properties: SarifProperties { key: finding.key.as_deref(), stacks: &finding.stacks },
    }
}

/// Gives each finding a fingerprint of its own.
#[derive(Default)]
struct Fingerprinter {
    /// Each `line_hash` by what it depends on, since one long line may have thousands of findings.
    hashes: HashMap<(&'static str, *const text::Source, usize, bool), String>,
    /// Numbers the findings that share a hash.
    counts: HashMap<String, usize>,
}

impl Fingerprinter {
    fn next(&mut self, finding: &Finding, paths: &Paths) -> String {
        let text::Location { source, span } = &finding.place;
        let (line, is_shown) = (source.line_of(span.start), finding.excerpt == Excerpt::Whole);
        let key = (finding.rule, Arc::as_ptr(source), line, is_shown);
        let hash = self.hashes.entry(key).or_insert_with(|| line_hash(finding, paths));
        let count = self.counts.entry(hash.clone()).and_modify(|count| *count += 1).or_insert(1);
        format!("{hash}:{count}")
    }
}

/// Hashes a finding's rule, file and line text, so that the fingerprint survives when the line
/// moves. The text is included only if its secrets are already masked.
fn line_hash(finding: &Finding, paths: &Paths) -> String {
    let text::Location { source, span } = &finding.place;
    let line = source.line_span(source.line_of(span.start)).slice(&source.text).trim();
    let line = if finding.excerpt == Excerpt::Whole { line } else { "" };
    text::short_sha1(&[finding.rule, &paths.display(&source.path), line].join("\n"), 16)
}

fn place(location: &text::Location, paths: &Paths) -> SarifPlace {
    let (start_line, start_column) = location.position();
    let (end_line, end_column) = location.source.position(location.span.end);
    let path = escape_uri_path(&paths.display(&location.source.path));
    let uri = if path.starts_with('/') { format!("file://{path}") } else { path };
    let region = Region { start_line, start_column, end_line, end_column };
    SarifPlace {
        id: None,
        physical_location: PhysicalLocation { artifact_location: Artifact { uri }, region },
        message: None,
    }
}
