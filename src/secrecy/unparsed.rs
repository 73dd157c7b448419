//! Masks text that could not be parsed, where any value may be a secret.

use crate::text::{Source, Span};

/// Returns a copy of `line` with everything but keys, references and punctuation replaced by `*`.
pub(crate) fn mask_values(line: &str) -> String {
    Source::new("", line).masked(&value_spans(line)).text
}

/// Returns the span of each character in `text` that may belong to a value.
pub(super) fn value_spans(text: &str) -> Vec<Span> {
    let (mut spans, mut offset) = (Vec::new(), 0);
    // A name may start a line, or follow the bracket or comma of a flow collection.
    let (mut may_be_name, mut open_brackets) = (true, 0_usize);
    while let Some(character) = text.get(offset..).and_then(|rest| rest.chars().next()) {
        let rest = text.get(offset..).unwrap_or_default();
        let visible = reference_length(rest).or_else(|| name_length(rest).filter(|_| may_be_name));
        let length = visible.unwrap_or(character.len_utf8());
        match character {
            _ if visible.is_some() => may_be_name = false,
            '\n' | '\r' => (may_be_name, open_brackets) = (true, 0),
            '{' | '[' => (may_be_name, open_brackets) = (true, open_brackets + 1),
            '}' | ']' => open_brackets = open_brackets.saturating_sub(1),
            ',' if open_brackets > 0 => may_be_name = true,
            '-' if may_be_name => {}
            ' ' | '\t' | '"' | '\'' => {}
            _ => {
                may_be_name = false;
                spans.push(Span::new(offset, offset + length));
            }
        }
        offset += length;
    }
    spans
}

/// Returns the length of the word at the start of `text`.
fn word_length(text: &str) -> usize {
    let is_in_word = |character: char| character.is_alphanumeric() || "_-.:/".contains(character);
    text.find(|character| !is_in_word(character)).unwrap_or(text.len())
}

/// Returns the length of a leading `name:`, if whitespace or the end of the text follows it.
fn name_length(text: &str) -> Option<usize> {
    let (word, after) = text.split_at(word_length(text));
    (word.ends_with(':') && after.chars().next().is_none_or(char::is_whitespace))
        .then_some(word.len())
}

/// Returns the length of a leading `${name}`.
fn reference_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix("${")?;
    let (word, after) = inside.split_at(word_length(inside));
    after.starts_with('}').then_some(word.len() + "${}".len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_references_and_punctuation_are_left() {
        assert_eq!(mask_values("  - password: ab: c#d"), "  - password: *** ***");
        assert_eq!(mask_values("a: {b: ${c}, d: \"é1\""), "a: {b: ${c}, d: \"***\"");
        assert_eq!(mask_values("\tpassword:abc"), "\t************");
    }
}
