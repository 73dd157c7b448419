//! Byte ranges, and splicing replacements into text.

/// A half-open range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn shifted(self, by: usize) -> Self {
        Self::new(self.start + by, self.end + by)
    }

    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// Returns the empty span at `offset`, as used for an insertion.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// True if `offset` is inside the span or at either end of it.
    pub fn touches(self, offset: usize) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    /// Returns the text that the span covers, or `""` if the span is not a valid range of `text`.
    pub fn slice(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

/// Replaces the bytes in `span` with `text`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn new(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

/// Applies the edits, or returns `None` if two overlap. Insertions at one offset keep their order.
pub(crate) fn splice(text: &str, mut edits: Vec<Edit>) -> Option<String> {
    edits.sort_by_key(|edit| edit.span);
    let added: usize = edits.iter().map(|edit| edit.text.len()).sum();
    let mut out = String::with_capacity(text.len() + added);
    let mut copied_to = 0;
    for edit in edits {
        out.push_str(text.get(copied_to..edit.span.start)?);
        out.push_str(&edit.text);
        copied_to = edit.span.end;
    }
    out.push_str(text.get(copied_to..)?);
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_apply_in_any_order_and_insertions_keep_theirs() {
        let edits = vec![
            Edit::new(Span::new(3, 4), "2"),
            Edit::new(Span::at(0), "x"),
            Edit::new(Span::at(0), "y"),
        ];
        assert_eq!(splice("a: 1", edits).as_deref(), Some("xya: 2"));
    }

    #[test]
    fn edits_that_overlap_or_split_a_character_are_rejected() {
        let overlapping = vec![Edit::new(Span::new(0, 2), ""), Edit::new(Span::new(1, 3), "")];
        assert_eq!(splice("abc", overlapping), None);
        assert_eq!(splice("é", vec![Edit::new(Span::at(1), "x")]), None);
    }
}
