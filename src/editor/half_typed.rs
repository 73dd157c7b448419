//! Repairs half-typed YAML so that it parses and has a scalar at the cursor, as completion needs.
//!
//! ```text
//! ty|           becomes    tyzz0zz:         (`|` is the cursor)
//! a: ["x|       becomes    a: ["xzz0zz"]
//! a: ${pin|     becomes    a: ${pin}
//! ```

use crate::text::{Edit, OrderedSet, Source, Span, splice};
use crate::yaml;

/// Inserted at the cursor in place of the text that the user is about to type.
const DUMMY_WORD: &str = "zz0zz";
/// How many broken lines, apart from the cursor's, may be blanked out.
const MAX_BLANKED_LINES: usize = 8;

/// Returns a copy of `buffer` that parses, or `None` if too much is broken. Offsets up to the
/// cursor do not move. It tries to finish the cursor's line first, and blanks that line only if
/// that fails.
pub(crate) fn make_parseable(buffer: &Source, offset: usize) -> Option<Source> {
    let rest_of_line = Span::new(offset, buffer.line_span(buffer.line_of(offset)).end.max(offset));
    let attempts: Vec<Source> =
        candidate_endings(buffer.line_prefix(offset), rest_of_line.slice(&buffer.text))
            .into_iter()
            .filter_map(|ending| splice(&buffer.text, vec![Edit::new(rest_of_line, ending)]))
            .map(|text| buffer.with_text(text))
            .chain(blank_line(buffer, buffer.line_of(offset)))
            .collect();
    [0, MAX_BLANKED_LINES].into_iter().find_map(|max_blanked| {
        attempts.iter().find_map(|attempt| blank_broken_lines(attempt, offset, max_blanked))
    })
}

/// Returns possible replacements for `after`, the rest of the cursor's line, most likely first.
fn candidate_endings(before: &str, after: &str) -> OrderedSet<String> {
    let unchanged = format!("{DUMMY_WORD}{after}");
    let closers = closing_delimiters(before);
    let closed = format!("{DUMMY_WORD}{closers}");
    if before.rsplit_once("${").is_some_and(|(_, typed)| !typed.contains('}')) {
        // Leave a closed reference intact: it may be the use that marks a key as secret.
        let is_closed = after.split("${").next().is_some_and(|rest| rest.contains('}'));
        let brace = if is_closed { "" } else { "}" };
        return OrderedSet::from_iter([
            format!("{brace}{after}"),
            after.to_owned(),
            format!("}}{closers}"),
            closers,
            closed,
        ]);
    }
    let is_in_map_key = closers.is_empty() && !before.contains(": ") && !after.contains(':');
    let as_map_key = is_in_map_key.then(|| format!("{DUMMY_WORD}:"));
    let likeliest = if after.trim().is_empty() { [closed, unchanged] } else { [unchanged, closed] };
    as_map_key.into_iter().chain(likeliest).collect()
}

/// Returns the quotes and brackets needed to close everything that `line` leaves open.
fn closing_delimiters(line: &str) -> String {
    let (mut open, mut previous) = (Vec::new(), ' ');
    for ch in line.chars() {
        let starts_a_value = " [{,".contains(previous);
        match (open.last(), ch) {
            (Some('"'), '"') if previous == '\\' => {}
            (Some(closer), _) if *closer == ch => _ = open.pop(),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if starts_a_value => open.push(ch),
            (_, '[') if starts_a_value => open.push(']'),
            (_, '{') if starts_a_value => open.push('}'),
            _ => {}
        }
        previous = ch;
    }
    open.into_iter().rev().collect()
}

/// Blanks up to `max_blanked` lines, never the cursor's, until the text parses. The parser may
/// report an error one line late, so the previous line is tried too.
fn blank_broken_lines(source: &Source, cursor: usize, max_blanked: usize) -> Option<Source> {
    let mut source = source.with_text(source.text.clone());
    for _ in 0..=max_blanked {
        let Some(broken) = first_error_offset(&source) else { return Some(source) };
        let has_text =
            |line: &usize| !source.line_span(*line).slice(&source.text).trim().is_empty();
        let suspects = (0..=source.line_of(broken)).rev().filter(has_text).take(2);
        source = suspects
            .filter(|line| max_blanked > 0 && *line != source.line_of(cursor))
            .filter_map(|line| blank_line(&source, line))
            .max_by_key(|attempt| first_error_offset(attempt).unwrap_or(usize::MAX))?;
    }
    None
}

fn first_error_offset(source: &Source) -> Option<usize> {
    yaml::load(&source.text, false).err().map(|error| error.offset)
}

/// Overwrites a line with spaces, which keeps all offsets.
fn blank_line(source: &Source, line: usize) -> Option<Source> {
    let span = source.line_span(line);
    let spaces = " ".repeat(span.end - span.start);
    Some(source.with_text(splice(&source.text, vec![Edit::new(span, spaces)])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_typed_text_becomes_parseable() {
        for (typed, finished) in [
            ("a:\n  ty|\n  b: 1", "a:\n  ty_:\n  b: 1"),
            ("a:\n  ty|pe: 1", "a:\n  ty_pe: 1"),
            ("a: {b: [\"x|\nc: 1", "a: {b: [\"x_\"]}\nc: 1"),
            ("a: {b: 1, |}", "a: {b: 1, _}"),
            ("a: it's |", "a: it's _"),
            ("a: \"${pi|n}\"", "a: \"${pin}\""),
            ("a: \"${db.|", "a: \"${db.}\""),
            ("a: ${pin|", "a: ${pin}"),
            ("a: 1\nb\nc: |", "a: 1\n \nc: _"),
        ] {
            let buffer = Source::new("f", typed.replace('|', ""));
            let parseable = make_parseable(&buffer, typed.find('|').unwrap()).unwrap();
            assert_eq!(parseable.text.replace(DUMMY_WORD, "_"), finished);
        }
    }
}
