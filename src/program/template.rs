//! Finds placeholders and `${...}` references in a string.

use crate::config::{PropertyPath, Type, parse_path};
use crate::text::{Span, is_typo_of};
use crate::yaml::Node;

/// The text with which every placeholder starts.
pub(crate) const PLACEHOLDER_PREFIX: &str = "$<config:";

/// A reference or placeholder in a string, or a failed attempt at one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum TemplatePart<'a> {
    Placeholder {
        key: &'a str,
        ty: Option<Type>,
    },
    Reference(PropertyPath),
    /// A `${` that does not start a valid reference.
    Unclosed,
    /// Text that looks like a placeholder but does not parse, with the reason.
    Malformed(String),
}

/// Doubles every `$`, so that the text arrives unchanged after the host turns `$$` into `$`.
pub(crate) fn escape(text: &str) -> String {
    text.replace('$', "$$")
}

/// True if the node is a string that starts with a placeholder.
pub(super) fn starts_with_placeholder(node: &Node) -> bool {
    node.text().is_some_and(|text| text.starts_with(PLACEHOLDER_PREFIX))
}

/// True if the node is one placeholder and nothing else, and so may become a list or a map.
pub(super) fn is_whole_placeholder(node: &Node) -> bool {
    let text = node.text().unwrap_or_default();
    starts_with_placeholder(node)
        && template_parts(text).next().is_some_and(|(span, part)| {
            span.end == text.len() || matches!(part, TemplatePart::Malformed(_))
        })
}

/// Returns each reference and placeholder in `text`, with its span. `$$` escapes a dollar sign.
pub(crate) fn template_parts(text: &str) -> impl Iterator<Item = (Span, TemplatePart<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text.get(at..)?.find('$')?;
            let rest = text.get(start..)?;
            let (length, part) = match rest.as_bytes().get(1) {
                Some(b'$') => (2, None),
                Some(b'{') => parse_reference(rest),
                Some(b'<') => parse_placeholder(rest),
                _ => (1, None),
            };
            at = start + length;
            if let Some(part) = part {
                return Some((Span::new(start, at), part));
            }
        }
    })
}

/// Returns at most the first 1,024 bytes. No key is that long, and the limit avoids scanning the
/// rest of a large string for each unclosed `${`.
fn search_window(text: &str) -> &str {
    let mut ends = (0..=text.len().min(1024)).rev();
    ends.find_map(|end| text.get(..end)).unwrap_or_default()
}

/// Parses the `${...}` at the start of `text`. Returns the number of bytes consumed, and the part.
fn parse_reference(text: &str) -> (usize, Option<TemplatePart<'_>>) {
    let text = search_window(text);
    match text.get(2..).and_then(parse_path) {
        Some((path, rest)) if rest.starts_with('}') => {
            (text.len() - rest.len() + 1, Some(TemplatePart::Reference(path)))
        }
        _ => (2, Some(TemplatePart::Unclosed)),
    }
}

/// Parses the `$<...>` at the start of `text`. Returns the number of bytes consumed, and no part if
/// this is ordinary text.
fn parse_placeholder(text: &str) -> (usize, Option<TemplatePart<'_>>) {
    let text = search_window(text);
    let malformed =
        |length, reason: &str| (length, Some(TemplatePart::Malformed(reason.to_owned())));
    let close = text.get(2..).and_then(|text| text.find(['>', '\n', '$'])).map(|at| at + 2);
    let close = close.filter(|&at| text.as_bytes().get(at) == Some(&b'>'));
    let Some(body) = text.strip_prefix(PLACEHOLDER_PREFIX) else {
        // `$<` is ordinary text in a Makefile; only a near miss is reported.
        let inside = close.and_then(|close| text.get(2..close));
        let word = inside.map(|text| text.split([':', '.', '|']).next().unwrap_or_default().trim());
        return match (close, word) {
            (Some(close), Some(word))
                if !word.starts_with("CONFIG") && is_typo_of(word, "config") =>
            {
                malformed(close + 1, "a placeholder starts with exactly `$<config:`")
            }
            _ => (2, None),
        };
    };
    let Some(close) = close else {
        return malformed(PLACEHOLDER_PREFIX.len(), "it has no closing `>`");
    };
    let inside = body.get(..close - PLACEHOLDER_PREFIX.len()).unwrap_or_default();
    let (key, ty) =
        inside.split_once('|').map_or((inside, None), |(key, ty)| (key, Some(ty.trim())));
    match ty.map(Type::parse).transpose() {
        _ if key.trim().is_empty() => malformed(close + 1, "it names no key"),
        Ok(ty) => (close + 1, Some(TemplatePart::Placeholder { key: key.trim(), ty })),
        Err(reason) => malformed(close + 1, &reason),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        template_parts(text).map(|(span, _)| span.slice(text)).collect()
    }

    #[test]
    fn a_doubled_dollar_and_a_makefiles_variable_are_text() {
        assert_eq!(
            found("$${a} ${b}-$<config:c|string> $$<config:d>"),
            ["${b}", "$<config:c|string>"]
        );
        assert_eq!(found("cc $< -o $@ > log; echo $5"), [""; 0]);
        assert_eq!(found(&escape("${a} $<config:b>")), [""; 0]);
    }

    #[test]
    fn a_near_miss_of_a_placeholder_is_malformed() {
        for text in ["$<Config:a>", "$<confg:a>", "$<config:a", "$<config:>", "$<config:a|text>"] {
            assert!(
                matches!(template_parts(text).next(), Some((_, TemplatePart::Malformed(_)))),
                "{text}"
            );
        }
    }
}
