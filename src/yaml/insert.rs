//! Edits that add entries to a mapping, matching the file's indentation and line endings.

use super::emit::key_text;
use super::{Document, EmitStyle, Entry, Node, Style, Value, to_flow_yaml};
use crate::text::{Edit, Source, Span, Text};

/// Returns the file's indent width, measured on its first nested mapping. The default is 2.
pub(crate) fn indent_step(source: &Source, root: &Node) -> usize {
    let nested = root.children().find(|node| node.mapping().is_some() && !node.flow);
    let step = nested
        .map(|node| source.column(node.span.start).saturating_sub(source.column(root.span.start)));
    step.filter(|&step| step > 0).unwrap_or(2)
}

/// An entry to add to a mapping.
#[derive(Clone)]
pub(crate) struct NewEntry {
    pub name: Text,
    pub value: Value,
    /// Comment lines to put above the entry, or at the start of the block that the entry opens.
    /// They are omitted in flow style.
    pub comment: &'static [&'static str],
}

impl NewEntry {
    pub fn new(name: impl Into<Text>, value: Value) -> Self {
        Self { name: name.into(), value, comment: &[] }
    }
}

/// Formats each entry on one line. If `step` is given, an entry whose value is a map becomes a
/// nested block, indented by `step`.
fn entry_lines(entries: &[NewEntry], indent: usize, step: Option<usize>) -> Vec<String> {
    let mut out = Vec::new();
    let comment = |lines: &[&str], indent: usize| {
        lines.iter().map(|line| format!("{}{line}", " ".repeat(indent))).collect::<Vec<_>>()
    };
    for entry in entries {
        let head = format!("{}{}:", " ".repeat(indent), key_text(&entry.name, EmitStyle::Yaml));
        if let (Value::Map(inner), Some(step)) = (&entry.value, step) {
            let inner: Vec<NewEntry> = inner
                .iter()
                .map(|(name, value)| NewEntry::new(name.clone(), value.clone()))
                .collect();
            out.push(head);
            out.extend(comment(entry.comment, indent + step));
            out.extend(entry_lines(&inner, indent + step, None));
        } else {
            out.extend(comment(entry.comment, indent));
            out.push(format!("{head} {}", to_flow_yaml(&entry.value, EmitStyle::Yaml)));
        }
    }
    out
}

fn insert_lines_after(source: &Source, line: usize, lines: &[String]) -> Edit {
    let end = source.line_span(line).end;
    let newline = source.newline_at(end);
    Edit::new(Span::at(end), format!("{newline}{}", lines.join(newline)))
}

/// Adds entries at the end of a mapping.
pub(crate) fn add_entries(
    source: &Source,
    document: &Document,
    mapping: &Node,
    entries: &[NewEntry],
) -> Edit {
    let last = mapping.mapping().and_then(|table| table.iter().next_back());
    if mapping.flow {
        return add_to_flow(source, mapping, last, entries);
    }
    let is_root = mapping.span == document.root.span;
    let step = is_root.then(|| indent_step(source, &document.root));
    let lines = entry_lines(entries, source.column(mapping.span.start), step);
    let mut line = source.line_of(mapping.span.end);
    if is_root {
        line = line.max(source.line_of(document.end.saturating_sub(1)));
    }
    if ends_in_block_scalar(mapping) {
        // Blank lines after a block scalar, and its last line end, can be part of its value.
        let has_line_end = |line: usize| source.line_span(line).end < source.text.len();
        while has_line_end(line + 1)
            && source.line_span(line + 1).slice(&source.text).trim().is_empty()
        {
            line += 1;
        }
        if let (false, Some(last)) = (has_line_end(line), last) {
            line = source.line_of(last.key.span.start).saturating_sub(1);
        }
    }
    insert_lines_after(source, line, &lines)
}

fn ends_in_block_scalar(node: &Node) -> bool {
    match node.scalar() {
        Some(scalar) => scalar.style == Style::Block,
        None => node.children().last().is_some_and(ends_in_block_scalar),
    }
}

fn add_to_flow(
    source: &Source,
    mapping: &Node,
    last: Option<&Entry>,
    entries: &[NewEntry],
) -> Edit {
    let indent_before =
        |at: usize| Some(source.line_prefix(at)).filter(|indent| indent.trim().is_empty());
    let separator = last
        .map(|entry| entry.key.span.start)
        .and_then(|at| Some(format!(",{}{}", source.newline_at(at), indent_before(at)?)))
        .unwrap_or_else(|| ", ".to_owned());
    let entry = |NewEntry { name, value, .. }: &NewEntry| {
        format!("{}: {}", key_text(name, EmitStyle::Json), to_flow_yaml(value, EmitStyle::Json))
    };
    let added = entries.iter().map(entry).collect::<Vec<_>>().join(&separator);
    match last {
        Some(last) => Edit::new(Span::at(last.value.span.end), separator + &added),
        None => Edit::new(Span::at(mapping.span.start + 1), added),
    }
}

/// Adds entries under a key whose value is omitted or null. `step` is the file's indent width.
pub(crate) fn fill_empty(
    source: &Source,
    step: usize,
    empty: &Entry,
    entries: &[NewEntry],
) -> Edit {
    let value = &empty.value;
    if value.flow || value.span.start < value.span.end {
        let map = Value::map(
            entries.iter().map(|addition| (addition.name.clone(), addition.value.clone())),
        );
        return super::replace_scalar(source, value, to_flow_yaml(&map, EmitStyle::Json));
    }
    let lines = entry_lines(entries, source.column(empty.key.span.start) + step, None);
    insert_lines_after(source, source.line_of(value.span.end), &lines)
}
