//! Maps offsets in a scalar's decoded text back to offsets in its source.
//!
//! Folding and indentation change only white space, so the n-th visible character of the text is
//! the n-th visible character or escape of the source. Here `${a}` is at 5 in the text, and at 7 in
//! the source:
//!
//! ```text
//! source:  'it''s ${a}'
//! decoded: it's ${a}
//! ```

use super::{Node, Style};
use crate::text::Span;

/// A cursor that walks one scalar's source and decoded text together.
pub(crate) struct OffsetMapper<'a> {
    source: &'a str,
    decoded: &'a str,
    style: Style,
    source_offset: usize,
    decoded_offset: usize,
}

fn is_blank(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\n' | '\r')
}

impl<'a> OffsetMapper<'a> {
    pub fn new(source: &'a str, node: &'a Node) -> Self {
        let style = node.scalar().map_or(Style::Plain, |scalar| scalar.style);
        let opening = match style {
            Style::Plain => 0,
            Style::Single | Style::Double => 1,
            Style::Block => node.span.slice(source).find(['\n', '\r']).unwrap_or_default(),
        };
        let decoded = node.text().unwrap_or_default();
        Self { source, decoded, style, source_offset: node.span.start + opening, decoded_offset: 0 }
    }

    /// Returns the source span for a span of the decoded text. Spans must be requested from left to
    /// right, and must start and end with a visible character.
    pub fn locate(&mut self, decoded: Span) -> Span {
        self.advance(decoded.start);
        let first = self.next_visible();
        self.source_offset = first.start;
        self.advance(decoded.end);
        Span::new(first.start, self.source_offset)
    }

    /// Moves both offsets forward, until the decoded offset is `to`.
    fn advance(&mut self, to: usize) {
        let passed = Span::new(self.decoded_offset, to).slice(self.decoded);
        if self.style != Style::Double
            && self.style != Style::Single
            && self.source_continues_with(passed)
        {
            self.source_offset += passed.len();
        } else {
            passed
                .chars()
                .filter(|letter| !is_blank(*letter))
                .for_each(|_| _ = self.next_visible());
        }
        self.decoded_offset = to;
    }

    fn source_continues_with(&self, text: &str) -> bool {
        self.source.get(self.source_offset..).is_some_and(|rest| rest.starts_with(text))
    }

    /// Consumes the source up to and including its next visible character or escape, and returns
    /// that character's span.
    fn next_visible(&mut self) -> Span {
        loop {
            let start = self.source_offset;
            let rest = self.source.get(start..).unwrap_or_default();
            let Some(letter) = rest.chars().next() else { return Span::at(start) };
            let (length, blank) = match (self.style, letter) {
                (Style::Single, '\'') => (2, false),
                (Style::Double, '\\') => measure_escape(rest),
                _ => (letter.len_utf8(), is_blank(letter)),
            };
            self.source_offset += length;
            if !blank {
                return Span::new(start, self.source_offset);
            }
        }
    }
}

/// Returns the length of the escape at the start of `text`, and whether it decodes to white space
/// or to nothing.
fn measure_escape(text: &str) -> (usize, bool) {
    let code = |from: usize, to: usize| u32::from_str_radix(text.get(from..to)?, 16).ok();
    let length = match text.as_bytes().get(1) {
        Some(b'x') => 4,
        Some(b'u') => 6,
        Some(b'U') => 10,
        other => return (2, other.is_some_and(|byte| b" \t\n\rtnr".contains(byte))),
    };
    (length, code(2, length).and_then(char::from_u32).is_some_and(is_blank))
}
