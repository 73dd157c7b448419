//! Edits that remove entries from a mapping, and leave all other lines unchanged.

use super::{Entry, Node};
use crate::text::{Edit, Source, Span};

/// Removes every line that `span` touches, with the line break before them (or after them, at the
/// start of the file).
pub(crate) fn remove_lines(source: &Source, span: Span) -> Edit {
    let (first, last) = (source.line_of(span.start), source.line_of(span.end));
    let span = match first.checked_sub(1) {
        Some(previous) => Span::new(source.line_span(previous).end, source.line_span(last).end),
        None => Span::new(source.content_start(), source.line_span(last + 1).start),
    };
    Edit::new(span, "")
}

/// Removes the entries that `is_removed` selects. In block style whole lines are removed, so an
/// entry must not share a line with anything else.
pub(crate) fn remove_entries(
    source: &Source,
    mapping: &Node,
    is_removed: impl Fn(&Entry) -> bool,
) -> Vec<Edit> {
    let entries: Vec<&Entry> = mapping.entries().map(|(_, entry)| entry).collect();
    let first_kept = entries.iter().position(|entry| !is_removed(entry)).unwrap_or(entries.len());
    let removed = entries.iter().enumerate().filter(|(_, entry)| is_removed(entry));
    let edits = removed.map(|(index, entry)| {
        let whole = Span::new(entry.key.span.start, entry.value.span.end);
        // In flow style, also remove one comma: the one before the entry, or else the one after.
        match (index.checked_sub(1).and_then(|index| entries.get(index)), entries.get(index + 1)) {
            _ if !mapping.flow => remove_lines(source, whole),
            (Some(previous), _) if index > first_kept => {
                Edit::new(Span::new(previous.value.span.end, whole.end), "")
            }
            (_, Some(next)) => Edit::new(Span::new(whole.start, next.key.span.start), ""),
            (_, None) => Edit::new(whole, ""),
        }
    });
    edits.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_removed_with_their_lines_or_commas() {
        for (text, expected) in [
            ("x: 1\r\n# note\r\na: 2\r\n", "# note\r\na: 2\r\n"),
            ("a: 1\nx:\n  b: 2\nc: 3", "a: 1\nc: 3"),
            ("{x: 1, y: 2, a: 3, z: 4}", "{a: 3}"),
            ("{x: 1, y: 2}", "{}"),
        ] {
            let (source, root) =
                (Source::new("", text), crate::yaml::load(text, false).unwrap().root);
            let edits = remove_entries(&source, &root, |entry| entry.key.text() >= Some("x"));
            assert_eq!(crate::text::splice(text, edits).unwrap(), expected);
        }
    }
}
