//! Turns a buffer that is being typed into YAML that parses, and that has a word at the cursor.

use crate::text::{Edit, OrderedSet, Source, Span, splice};
use crate::yaml;

/// Stands for what the user is about to type.
const DUMMY_WORD: &str = "zz0zz";
/// How many other lines may be broken too.
const MAX_BLANKED_LINES: usize = 8;

/// Every offset up to the cursor stays what it was. The cursor's own line is the last to be dropped.
/// `None` if too much is broken.
pub(crate) fn make_parseable(buffer: &Source, offset: usize) -> Option<Source> {
    let rest_of_line = Span::new(offset, buffer.line(buffer.line_of(offset)).end.max(offset));
    let attempts: Vec<Source> =
        candidate_endings(buffer.before(offset), rest_of_line.of(&buffer.text))
            .into_iter()
            .filter_map(|ending| splice(&buffer.text, vec![Edit::new(rest_of_line, ending)]))
            .map(|text| buffer.with_text(text))
            .chain(blank_line(buffer, buffer.line_of(offset)))
            .collect();
    [0, MAX_BLANKED_LINES].into_iter().find_map(|max_blanked| {
        attempts.iter().find_map(|attempt| blank_broken_lines(attempt, offset, max_blanked))
    })
}

/// What may follow the cursor on its line, the likeliest first.
fn candidate_endings(before: &str, after: &str) -> OrderedSet<String> {
    let unchanged = format!("{DUMMY_WORD}{after}");
    let closers = closing_delimiters(before);
    let closed = format!("{DUMMY_WORD}{closers}");
    if before.rsplit_once("${").is_some_and(|(_, typed)| !typed.contains('}')) {
        // A whole reference stays whole, so that a key which it makes secret stays secret.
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

/// The quotes and brackets that close those which a line has opened.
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

/// A parser may notice a broken line only at the next one, so the line before it is tried as well.
fn blank_broken_lines(source: &Source, cursor: usize, max_blanked: usize) -> Option<Source> {
    let mut source = source.with_text(source.text.clone());
    for _ in 0..=max_blanked {
        let Some(broken) = first_error_offset(&source) else { return Some(source) };
        let has_text = |line: &usize| !source.line(*line).of(&source.text).trim().is_empty();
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

fn blank_line(source: &Source, line: usize) -> Option<Source> {
    let span = source.line(line);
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
