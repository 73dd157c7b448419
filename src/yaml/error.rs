//! YAML syntax errors, each with advice on how to fix it.

use crate::text::Span;
use granit_parser::ScanError;

#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    pub offset: usize,
    pub message: String,
    pub help: &'static str,
}

pub(super) const TAB_HELP: &str = "use spaces instead of the tab";
pub(super) const QUOTE_HELP: &str = "put the value in double quotes";
pub(super) const DEPTH_HELP: &str = "flatten the structure, or store it as JSON text";

impl SyntaxError {
    pub(super) fn new(offset: usize, cause: impl Into<String>, help: &'static str) -> Self {
        Self { offset, message: cause.into(), help }
    }

    pub(super) fn too_deep(offset: usize) -> Self {
        let cause = format!("nesting is deeper than the limit of {}", super::MAX_DEPTH);
        Self::new(offset, cause, DEPTH_HELP)
    }

    /// Returns an error at the first line that Git wrote to mark a merge conflict, if there is one.
    pub(crate) fn conflict_marker(text: &str) -> Option<Self> {
        let offset = find_marker(text, &["<<<<<<<", "|||||||", "=======", ">>>>>>>"])?;
        let help =
            "keep the lines that you want, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines";
        Some(Self::new(offset, "the file has an unresolved merge conflict", help))
    }

    /// Like `conflict_marker`, but only for a conflict that has both its first and its last line.
    pub(super) fn whole_conflict(text: &str) -> Option<Self> {
        let has = |marker| text.contains(marker) && find_marker(text, &[marker]).is_some();
        (has("<<<<<<<") && has(">>>>>>>")).then(|| Self::conflict_marker(text))?
    }

    /// Converts a parser error, choosing the help from its message and the surrounding text.
    pub(super) fn from_parser(error: &ScanError, text: &str) -> Self {
        let offset = error.marker().byte_offset().unwrap_or_default().min(text.len());
        let cause = error.info();
        let mentions = |word: &str| cause.contains(word);
        if mentions("recursion limit") {
            return Self::too_deep(offset);
        }
        let before = Span::new(0, offset).slice(text).rsplit('\n').next().unwrap_or_default();
        let word = before.rsplit([' ', ',']).next().unwrap_or_default();
        let help = if word.ends_with('$') || word.contains("$<config:") {
            "inside [ ] or { }, put quotes around a `${...}`, or a placeholder with an index"
        } else if mentions("tab") || before.starts_with('\t') {
            TAB_HELP
        } else if mentions("comment")
            || text.get(offset..).is_some_and(|text| text.starts_with('#'))
        {
            "put a space before the `#`"
        } else if mentions("escape") {
            "write a backslash as `\\\\`, and a single quote without one"
        } else if mentions("anchor") || mentions("alias") {
            "define the anchor first, or quote a value that starts with `*` or `&`"
        } else if mentions("BOM") {
            "delete the invisible byte-order mark"
        } else if mentions("unclosed") {
            "close it, or quote the value"
        } else {
            "check the indentation, and quote a value that contains `: `, `-`, brackets or quotes"
        };
        Self::new(offset, cause, help)
    }
}

/// Returns the offset of the first line whose first word, with no indent, is one of `markers`.
fn find_marker(text: &str, markers: &[&str]) -> Option<usize> {
    let mut end = 0;
    text.split_inclusive('\n').find_map(|line| {
        end += line.len();
        let line = line.trim_start_matches('\u{feff}');
        markers.contains(&line.split([' ', '\r', '\n']).next()?).then(|| end - line.len())
    })
}
