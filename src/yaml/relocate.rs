//! Edits that move entries to another mapping, keeping their spelling and comments.
//!
//! ```text
//! a:                  a:
//! b: 1.10 # why   ->    b: 1.10 # why
//! ```

use super::{Entry, Node, remove_entries};
use crate::text::{Edit, Source, Span};
use foldhash::HashSet;

/// The destination of moved entries.
#[derive(Clone, Copy)]
pub(crate) enum MoveTarget<'a> {
    /// At the end of an existing mapping.
    In(&'a Node),
    /// Under a key that has no value yet.
    UnderEmpty(&'a Entry),
    /// Under a new key, added to the mapping that the entries come from.
    UnderNew(&'static str),
}

impl<'a> MoveTarget<'a> {
    /// Returns the destination under the key `name` of `mapping`, whether or not that key exists.
    pub fn under(mapping: &'a Node, name: &'static str) -> Self {
        match mapping.field_entry(name) {
            Some(entry) if entry.value.is_null() => Self::UnderEmpty(entry),
            Some(entry) => Self::In(&entry.value),
            None => Self::UnderNew(name),
        }
    }
}

/// Returns the edits that move `entries` out of the mapping `from`. `step` is the file's indent
/// width. Returns `None` if the move would lose a comment, leave `from` empty, or mix block and
/// flow style.
pub(crate) fn relocate(
    source: &Source,
    step: usize,
    from: &Node,
    entries: &[&Entry],
    to: MoveTarget<'_>,
) -> Option<Vec<Edit>> {
    let first = entries.first()?;
    let moved_keys: HashSet<Span> = entries.iter().map(|entry| entry.key.span).collect();
    let is_moved = |entry: &Entry| moved_keys.contains(&entry.key.span);
    let is_emptied = from.entries().all(|(_, entry)| is_moved(entry));
    let newline = source.newline_at(first.key.span.start);
    let as_lines = |indent: usize| {
        entries
            .iter()
            .flat_map(|entry| reindented_lines(source, entry, indent))
            .map(|line| format!("{newline}{line}"))
            .collect::<String>()
    };
    let insert_after = |span: Span, text: String| {
        Edit::new(Span::at(source.line_span(last_line(source, span)).end), text)
    };
    let (insertion, overwritten) = match to {
        MoveTarget::UnderNew(name) if from.flow => (
            Edit::new(entry_span(first), format!("{name}: {{{}}}", flow_text(source, entries)?)),
            Some(first),
        ),
        MoveTarget::UnderNew(name) => {
            let whole = Span::new(
                first.key.span.start,
                source.line_span(last_line(source, entry_span(first))).end,
            );
            (
                Edit::new(
                    whole,
                    format!("{name}:{}", as_lines(source.column(first.key.span.start) + step)),
                ),
                Some(first),
            )
        }
        _ if is_emptied => return None,
        MoveTarget::In(mapping) if mapping.flow => match mapping.mapping()?.iter().next_back() {
            Some(last) => (
                Edit::new(
                    Span::at(last.value.span.end),
                    format!(", {}", flow_text(source, entries)?),
                ),
                None,
            ),
            None => {
                (Edit::new(Span::at(mapping.span.start + 1), flow_text(source, entries)?), None)
            }
        },
        _ if from.flow => return None,
        MoveTarget::In(mapping) => (
            insert_after(
                mapping.span,
                as_lines(source.column(mapping.mapping()?.iter().next()?.key.span.start)),
            ),
            None,
        ),
        MoveTarget::UnderEmpty(entry) => (
            insert_after(entry.key.span, as_lines(source.column(entry.key.span.start) + step)),
            None,
        ),
    };
    let is_removed = |entry: &Entry| {
        is_moved(entry)
            && overwritten.is_none_or(|overwritten| overwritten.key.span != entry.key.span)
    };
    let mut edits = vec![insertion];
    if from.flow {
        edits.extend(remove_entries(source, from, is_removed));
    } else {
        edits.extend(
            entries
                .iter()
                .filter(|entry| is_removed(entry))
                .map(|entry| super::remove_lines(source, span_to_line_end(source, entry))),
        );
    }
    Some(edits)
}

fn entry_span(entry: &Entry) -> Span {
    Span::new(entry.key.span.start, entry.value.span.end.max(entry.key.span.end))
}

/// Returns the last line of `span` that has text. A block scalar's span can end past a line break.
fn last_line(source: &Source, span: Span) -> usize {
    source.line_of(span.start + span.slice(&source.text).trim_end().len())
}

fn span_to_line_end(source: &Source, entry: &Entry) -> Span {
    Span::new(entry.key.span.start, source.line_span(last_line(source, entry_span(entry))).end)
}

/// Returns an entry's lines, shifted so that its key is at column `indent`.
fn reindented_lines(source: &Source, entry: &Entry, indent: usize) -> Vec<String> {
    let old = " ".repeat(source.column(entry.key.span.start));
    let lines = (source.line_of(entry.key.span.start)..=last_line(source, entry_span(entry)))
        .map(|line| source.line_span(line).slice(&source.text));
    lines
        .map(|line| match line.strip_prefix(&old) {
            Some(rest) if !line.is_empty() => format!("{}{rest}", " ".repeat(indent)),
            _ => line.to_owned(),
        })
        .collect()
}

/// Joins the entries with commas. `None` if a block-style entry has a comment or several lines.
fn flow_text(source: &Source, entries: &[&Entry]) -> Option<String> {
    let texts = entries.iter().map(|entry| {
        let text = entry_span(entry).slice(&source.text);
        let fits = entry.key.flow
            || span_to_line_end(source, entry).slice(&source.text).trim_end() == text
                && !text.contains('\n');
        fits.then_some(text)
    });
    Some(texts.collect::<Option<Vec<_>>>()?.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::splice;

    fn move_b_under_a(text: &str) -> Option<String> {
        let root = crate::yaml::load(text, false).unwrap().root;
        let entries = [root.field_entry("b").unwrap()];
        splice(
            text,
            relocate(&Source::new("", text), 2, &root, &entries, MoveTarget::under(&root, "a"))?,
        )
    }

    #[test]
    fn an_entry_moves_with_its_spelling_and_its_comments() {
        for (text, expected) in [
            ("b: 1.10 # why\nc: 1\n", Some("a:\n  b: 1.10 # why\nc: 1\n")),
            (
                "a:\nb: |\n  text\n\n  more\nc: 1\n",
                Some("a:\n  b: |\n    text\n\n    more\nc: 1\n"),
            ),
            (
                "a:\r\n    x: 1\r\nc: 1\r\nb:\r\n- 1\r\n",
                Some("a:\r\n    x: 1\r\n    b:\r\n    - 1\r\nc: 1\r\n"),
            ),
            ("{c: 1, b: [1.10]}", Some("{c: 1, a: {b: [1.10]}}")),
            ("a: {x: 1}\nb: 2\n", Some("a: {x: 1, b: 2}\n")),
            ("a: {x: 1}\nb: 2 # why\n", None),
        ] {
            assert_eq!(move_b_under_a(text).as_deref(), expected, "{text}");
        }
    }
}
