//! Between our offsets, paths and findings and the protocol's.

use crate::diagnostic::Finding;
use crate::text::{Location, Source, Span, uri_path};
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};

pub(super) fn path(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://")?;
    let path = percent_encoding::percent_decode_str(path.strip_prefix("localhost").unwrap_or(path))
        .decode_utf8()
        .ok()?;
    Some(PathBuf::from(if cfg!(windows) { path.trim_start_matches('/') } else { &path }))
}

pub(super) fn uri(path: &Path) -> String {
    let path =
        path.to_string_lossy().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", uri_path(path.trim_start_matches('/')))
}

/// Editors keep a byte-order mark out of their buffers. Where one sends it, it is a character.
pub(super) struct Positions<'a> {
    pub source: &'a Source,
    pub is_buffer: bool,
}

impl Positions<'_> {
    fn mark(&self, line: usize) -> usize {
        usize::from(self.is_buffer && line == 0 && self.source.start() > 0)
    }

    fn position(&self, offset: usize) -> Json {
        let line = self.source.line_of(offset);
        json!({"line": line, "character": self.source.before(offset).encode_utf16().count() + self.mark(line)})
    }

    pub fn range(&self, span: Span) -> Json {
        json!({"start": self.position(span.start), "end": self.position(span.end)})
    }

    /// A position past the end of its line is that end.
    pub fn offset(&self, position: &Json) -> usize {
        let number = |name: &str| {
            position[name].as_u64().and_then(|it| usize::try_from(it).ok()).unwrap_or_default()
        };
        let line = self.source.line(number("line"));
        let mut units = self.mark(number("line"));
        let mut letters = line.of(&self.source.text).char_indices();
        let reached = letters
            .find(|(_, letter)| (units >= number("character"), units += letter.len_utf16()).0);
        reached.map_or(line.end, |(at, _)| line.start + at)
    }

    /// Small edits that turn the text into `new`, so that the cursor and marks stay put.
    pub fn edits(&self, new: &Source) -> Json {
        let old = self.source;
        let start = |source: &Source, line: usize| source.line(line).start;
        let changes = similar::TextDiff::from_lines(&old.text, &new.text);
        let changes = changes.ops().iter().filter(|op| op.tag() != similar::DiffTag::Equal).map(|op| {
            let (from, to) = (op.old_range(), op.new_range());
            let span = Span::new(start(old, from.start), start(old, from.end));
            let (before, after) = (span.of(&old.text), Span::new(start(new, to.start), start(new, to.end)).of(&new.text));
            let shared = before.chars().zip(after.chars()).take_while(|(a, b)| a == b && !matches!(a, '\r' | '\n'));
            let shared: usize = shared.map(|(letter, _)| letter.len_utf8()).sum();
            json!({"range": self.range(Span::new(span.start + shared, span.end)), "newText": after.get(shared..)})
        });
        changes.collect()
    }
}

pub(super) fn diagnostic(finding: &Finding, location: &impl Fn(&Location) -> Json) -> Json {
    let related = finding
        .related
        .iter()
        .map(|(place, label)| json!({"location": location(place), "message": label}));
    json!({
        "range": location(&finding.place)["range"],
        "severity": if finding.is_error() { 1 } else { 2 },
        "code": finding.rule,
        "source": "pyamlfix",
        "message": finding.sentence(),
        "relatedInformation": related.collect::<Json>(),
    })
}
