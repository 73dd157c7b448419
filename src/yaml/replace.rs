//! Edits that replace a scalar, or part of one, without moving any other line.

use super::emit::{escape, is_printable};
use super::{Node, Style, quote};
use crate::text::{Edit, Source, Span};

/// A replacement for part of a scalar. The part's span is given both in the decoded text and in the
/// source.
pub(crate) struct Patch {
    pub decoded: Span,
    pub source: Span,
    pub text: String,
}

/// Replaces a scalar with `line`, which is one line of YAML. Keeps the comment on a block scalar's
/// header, and the old scalar's line breaks, so that later line numbers do not change.
pub(crate) fn replace_scalar(source: &Source, node: &Node, mut line: String) -> Edit {
    let old = node.span.slice(&source.text);
    if old.is_empty() {
        line.insert(0, ' ');
    }
    if node.scalar().is_some_and(|scalar| scalar.style == Style::Block) {
        let header = old.split(['\n', '\r']).next().unwrap_or_default();
        line.push_str(header.trim_start_matches(|letter: char| !letter.is_whitespace()));
    }
    line.extend(old.chars().filter(|letter| matches!(letter, '\n' | '\r')));
    // Text that follows inside a flow collection must keep its indentation.
    if node.flow && line.ends_with(['\n', '\r']) {
        line.push_str(&" ".repeat(source.line_prefix(node.span.end).len()));
    }
    Edit::new(node.span, line)
}

/// Applies the patches to a string scalar in place, if its quoting style can contain their text.
/// Otherwise replaces the whole scalar with `text`, the patched string, in double quotes.
pub(crate) fn patch_scalar(
    source: &Source,
    node: &Node,
    pieces: &[Patch],
    text: &str,
) -> Vec<Edit> {
    let style = node.scalar().map_or(Style::Plain, |scalar| scalar.style);
    let one_line = !node.span.slice(&source.text).contains(['\n', '\r']);
    let in_place = |piece: &Patch| {
        let new = piece.text.as_str();
        let is_simple = !new.is_empty()
            && new.trim().len() == new.len()
            && new.chars().all(is_printable)
            && (one_line || style == Style::Block || !new.starts_with(['-', '.']));
        let written = match style {
            Style::Double if is_simple || one_line => {
                let mut escaped = String::new();
                escape(new, &mut escaped);
                escaped
            }
            Style::Plain | Style::Single
                if new.is_empty() && one_line && text.starts_with("${") =>
            {
                String::new()
            }
            Style::Single if is_simple => new.replace('\'', "''"),
            Style::Block if is_simple => new.to_owned(),
            Style::Plain if !node.flow && is_reference(new) => new.to_owned(),
            _ => return None,
        };
        Some(Edit::new(piece.source, written))
    };
    let edits = pieces.iter().map(in_place).collect::<Option<Vec<Edit>>>();
    edits.unwrap_or_else(|| vec![replace_scalar(source, node, quote(text))])
}

/// True for a `${reference}` or `$<placeholder>` that can go in a plain scalar without quotes.
fn is_reference(text: &str) -> bool {
    (text.starts_with("${") || text.starts_with("$<"))
        && text.ends_with(['}', '>'])
        && text.chars().all(|letter| is_printable(letter) && !letter.is_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::splice;
    use crate::yaml::{OffsetMapper, load};

    /// Returns `text` with `OLD`, in the value of `k`, replaced by `new`.
    fn replace_marker(text: &str, new: &str) -> String {
        let (source, document) = (Source::new("f", text), load(text, false).unwrap());
        let node = document.root.get("k").unwrap();
        let (value, at) = (node.text().unwrap(), node.text().unwrap().find("OLD").unwrap());
        let decoded = Span::new(at, at + 3);
        let piece = Patch {
            decoded,
            source: OffsetMapper::new(text, node).locate(decoded),
            text: new.into(),
        };
        splice(text, patch_scalar(&source, node, &[piece], &value.replace("OLD", new))).unwrap()
    }

    #[test]
    fn a_scalar_keeps_its_style_if_the_new_text_fits_it() {
        assert_eq!(replace_marker("k: 'a''s OLD'", "it's"), "k: 'a''s it''s'");
        assert_eq!(replace_marker(r#"k: "\u00e9 OLD""#, "\""), r#"k: "\u00e9 \"""#);
        assert_eq!(replace_marker("k: |\n  a\n  OLD\n", "b"), "k: |\n  a\n  b\n");
        assert_eq!(replace_marker("k: OLD", "${a}"), "k: ${a}");
    }

    #[test]
    fn a_requoted_scalar_keeps_its_comment_and_line_count() {
        assert_eq!(replace_marker("k: OLD # why", "1.10"), "k: \"1.10\" # why");
        assert_eq!(
            replace_marker("k: |- # why\n  OLD\nz: 1", "a\nb"),
            "k: \"a\\nb\" # why\n\nz: 1"
        );
    }
}
