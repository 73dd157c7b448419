//! Recognises the bindings that pyamlfix generated, by their marker comments and their style.

use super::{File, ResolvedScalar, resolve_scalar};
use crate::text::Span;
use crate::yaml::{Entry, Node, Style};

/// The marker comment that is written above generated bindings.
pub(crate) const BINDINGS_COMMENT: [&str; 2] = [
    "# pyamlfix keeps these bindings, which stop Pulumi from guessing a key's type.",
    "# To read more, run `pyamlfix rule retyped-reference`.",
];

/// The marker above generated variables, in a program that already has `BINDINGS_COMMENT`.
pub(crate) const VARIABLES_COMMENT: [&str; 1] =
    ["# pyamlfix keeps these too. They are the other half of its bindings."];

impl File {
    /// Returns the span of each marker comment line inside a top-level block.
    pub fn marker_comments(&self, block: &Entry) -> Vec<Span> {
        let comments = &self.document.comments;
        let after =
            comments.iter().skip(comments.partition_point(|span| span.start < block.key.span.end));
        let is_marker =
            |text: &str| BINDINGS_COMMENT.contains(&text) || VARIABLES_COMMENT.contains(&text);
        let inside = after.take_while(|span| span.start < block.value.span.end);
        inside.filter(|span| is_marker(span.slice(&self.source.text).trim_end())).copied().collect()
    }
}

/// True if the node is written like a generated binding: flow style, with double-quoted strings.
pub(crate) fn has_generated_style(node: &Node) -> bool {
    let lacks_double_quotes = |node: &Node| {
        node.scalar().is_some_and(|scalar| {
            scalar.style != Style::Double && resolve_scalar(scalar) == ResolvedScalar::Text
        })
    };
    (node.flow || node.scalar().is_some()) && !node.any_node(&lacks_double_quotes)
}
