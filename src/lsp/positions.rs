//! Converts byte offsets to and from the protocol's positions (line and UTF-16 column), and file
//! changes to the protocol's text edits.

use crate::text::{Edit, Source, Span};
use lsp_types::{Position, Range, TextEdit};
use similar::{DiffTag, TextDiff};
use std::rc::Rc;
use unicode_segmentation::UnicodeSegmentation;

/// A run of changed lines that is larger than this is replaced whole, without a word diff.
const MAX_WORD_DIFF_BYTES: usize = 20_000;

/// The end of each non-ASCII character in a text, with the number of bytes by which the text up to
/// there exceeds its UTF-16 units. With it, the cost of a position does not depend on its column.
#[derive(Clone)]
pub(super) struct WideCharacters(Rc<[(usize, usize)]>);

impl WideCharacters {
    pub fn of(text: &str) -> Self {
        let text = if text.is_ascii() { "" } else { text };
        let wide = text.char_indices().filter(|(_, ch)| !ch.is_ascii());
        let ends = wide.scan(0, |excess, (at, ch)| {
            *excess += ch.len_utf8() - ch.len_utf16();
            Some((at + ch.len_utf8(), *excess))
        });
        Self(ends.collect())
    }

    /// Returns the number of UTF-16 units before `offset`.
    fn units_before(&self, offset: usize) -> usize {
        let last = self.0.partition_point(|(end, _)| *end <= offset).checked_sub(1);
        offset - last.and_then(|last| self.0.get(last)).map_or(0, |(_, excess)| *excess)
    }
}

/// Converts positions in one file.
pub(super) struct Positions<'a> {
    pub source: &'a Source,
    /// True if the editor sent this text. Editors normally strip a byte-order mark, so the mark
    /// counts as a column only if it came from the editor, and not if it came from disk.
    pub is_buffer: bool,
    pub wide: WideCharacters,
}

impl Positions<'_> {
    /// Returns the number of UTF-16 units that a byte-order mark occupies on `line`: 0 or 1.
    fn bom_units(&self, line: usize) -> usize {
        usize::from(self.is_buffer && line == 0 && self.source.content_start() > 0)
    }

    fn position(&self, offset: usize) -> Position {
        let line = self.source.line_of(offset);
        let start = self.source.line_span(line).start;
        let end = start + self.source.line_prefix(offset).len();
        let character =
            self.wide.units_before(end) - self.wide.units_before(start) + self.bom_units(line);
        let [line, character] =
            [line, character].map(|index| u32::try_from(index).unwrap_or(u32::MAX));
        Position { line, character }
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start), self.position(span.end))
    }

    /// Returns the byte offset of `position`, clamped to the end of its line.
    pub fn offset(&self, position: Position) -> usize {
        let line = self.source.line_span(position.line as usize);
        let mut units = self.bom_units(position.line as usize);
        for (at, ch) in line.slice(&self.source.text).char_indices() {
            if units >= position.character as usize {
                return line.start + at;
            }
            units += ch.len_utf16();
        }
        line.end
    }

    /// Returns word-level edits that turn this text into `new`. Small edits keep the editor's
    /// cursor and marks in place, and do not repeat a secret that is on an edited line.
    pub fn edits_to(&self, new: &Source) -> Vec<TextEdit> {
        let lines = |source: &Source, lines: std::ops::Range<usize>| {
            Span::new(source.line_span(lines.start).start, source.line_span(lines.end).start)
        };
        let mut edits = Vec::new();
        for op in TextDiff::from_lines(&self.source.text, &new.text)
            .ops()
            .iter()
            .filter(|op| op.tag() != DiffTag::Equal)
        {
            let span = lines(self.source, op.old_range());
            let changes = diff_words(
                span.slice(&self.source.text),
                lines(new, op.new_range()).slice(&new.text),
            );
            edits.extend(changes.into_iter().map(|Edit { span: inner, text }| {
                TextEdit::new(
                    self.range(Span::new(span.start + inner.start, span.start + inner.end)),
                    text,
                )
            }));
        }
        edits
    }
}

/// Splits text into identifiers and single graphemes. CRLF is one grapheme, which matters because
/// the protocol has no position between the two characters.
fn split_words(text: &str) -> Vec<&str> {
    let is_in_a_name =
        |grapheme: &str| grapheme.starts_with(|ch: char| ch.is_alphanumeric() || "_-".contains(ch));
    let graphemes: Vec<(usize, &str)> = text.grapheme_indices(true).collect();
    let words = graphemes.chunk_by(|(_, one), (_, next)| is_in_a_name(one) && is_in_a_name(next));
    let word = |graphemes: &[(usize, &str)]| {
        let ((start, _), (last, grapheme)) = (graphemes.first()?, graphemes.last()?);
        text.get(*start..last + grapheme.len())
    };
    words.filter_map(word).collect()
}

fn diff_words(old: &str, new: &str) -> Vec<Edit> {
    if old.len() + new.len() > MAX_WORD_DIFF_BYTES {
        return vec![Edit::new(Span::new(0, old.len()), new)];
    }
    let (old_words, new_words) = (split_words(old), split_words(new));
    let (mut edits, mut start) = (Vec::new(), 0);
    for op in similar::capture_diff_slices(similar::Algorithm::Myers, &old_words, &new_words) {
        let end = start + old_words.get(op.old_range()).unwrap_or_default().concat().len();
        if op.tag() != DiffTag::Equal {
            edits.push(Edit::new(
                Span::new(start, end),
                new_words.get(op.new_range()).unwrap_or_default().concat(),
            ));
        }
        start = end;
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_a_buffers_byte_order_mark() {
        let source = &Source::new("f", "\u{feff}😀a\nb");
        let offset = source.text.find('a').unwrap();
        for (is_buffer, character) in [(false, 2), (true, 3)] {
            let positions = Positions { source, is_buffer, wide: WideCharacters::of(&source.text) };
            assert_eq!(positions.position(offset), Position::new(0, character));
            assert_eq!(positions.offset(Position::new(0, character)), offset);
            assert_eq!(positions.offset(Position::new(0, 99)), offset + 1);
        }
    }

    #[test]
    fn an_edit_covers_only_the_words_that_change() {
        let edits = diff_words("pin: 0042\r\n", "pin: \"0042\"\r\n");
        assert_eq!(edits, [Edit::new(Span::at(5), "\""), Edit::new(Span::at(9), "\"")]);
        assert_eq!(
            diff_words("${level}", "${verbosity}"),
            [Edit::new(Span::new(2, 7), "verbosity")]
        );
    }
}
