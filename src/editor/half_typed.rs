//! Turns a buffer that is being typed into YAML that parses, and that has a word at the cursor.

use crate::text::{Edit, OrderedSet, Source, Span, splice};
use crate::yaml;

/// Stands for what the user is about to type.
const STAND_IN: &str = "zz0zz";
/// How many other lines may be broken too.
const MOST_LINES_DROPPED: usize = 8;

/// Every offset up to the cursor stays what it was. The cursor's own line is the last to be dropped.
/// `None` if too much is broken.
pub(crate) fn made_to_parse(buffer: &Source, offset: usize) -> Option<Source> {
    let rest_of_line = Span::new(offset, buffer.line(buffer.line_of(offset)).end.max(offset));
    let attempts: Vec<Source> = line_endings(buffer.before(offset), rest_of_line.of(&buffer.text))
        .into_iter()
        .filter_map(|ending| splice(&buffer.text, vec![Edit::new(rest_of_line, ending)]))
        .map(|text| buffer.with_text(text))
        .chain(blanked(buffer, buffer.line_of(offset)))
        .collect();
    [0, MOST_LINES_DROPPED].into_iter().find_map(|most| {
        attempts.iter().find_map(|attempt| without_broken_lines(attempt, offset, most))
    })
}

/// What may follow the cursor on its line, the likeliest first.
fn line_endings(before: &str, after: &str) -> OrderedSet<String> {
    let as_it_stands = format!("{STAND_IN}{after}");
    let closers = closers(before);
    let closed = format!("{STAND_IN}{closers}");
    if before.rsplit_once("${").is_some_and(|(_, typed)| !typed.contains('}')) {
        // A whole reference stays whole, so that a key which it makes secret stays secret.
        let is_closed = after.split("${").next().is_some_and(|rest| rest.contains('}'));
        let whole = if is_closed { "" } else { "}" };
        return OrderedSet::from_iter([
            format!("{whole}{after}"),
            after.to_owned(),
            format!("}}{closers}"),
            closers,
            closed,
        ]);
    }
    let is_in_a_name = closers.is_empty() && !before.contains(": ") && !after.contains(':');
    let as_a_name = is_in_a_name.then(|| format!("{STAND_IN}:"));
    let likeliest =
        if after.trim().is_empty() { [closed, as_it_stands] } else { [as_it_stands, closed] };
    as_a_name.into_iter().chain(likeliest).collect()
}

/// The quotes and brackets that close those which a line has opened.
fn closers(line: &str) -> String {
    let (mut open, mut previous) = (Vec::new(), ' ');
    for letter in line.chars() {
        let starts_a_value = " [{,".contains(previous);
        match (open.last(), letter) {
            (Some('"'), '"') if previous == '\\' => {}
            (Some(closer), _) if *closer == letter => _ = open.pop(),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if starts_a_value => open.push(letter),
            (_, '[') if starts_a_value => open.push(']'),
            (_, '{') if starts_a_value => open.push('}'),
            _ => {}
        }
        previous = letter;
    }
    open.into_iter().rev().collect()
}

/// A parser may notice a broken line only at the next one, so the line before it is tried as well.
fn without_broken_lines(source: &Source, cursor: usize, most: usize) -> Option<Source> {
    let mut source = source.with_text(source.text.clone());
    for _ in 0..=most {
        let Some(broken) = first_error(&source) else { return Some(source) };
        let has_text = |line: &usize| !source.line(*line).of(&source.text).trim().is_empty();
        let suspects = (0..=source.line_of(broken)).rev().filter(has_text).take(2);
        source = suspects
            .filter(|line| most > 0 && *line != source.line_of(cursor))
            .filter_map(|line| blanked(&source, line))
            .max_by_key(|attempt| first_error(attempt).unwrap_or(usize::MAX))?;
    }
    None
}

fn first_error(source: &Source) -> Option<usize> {
    yaml::load(&source.text, false).err().map(|error| error.offset)
}

fn blanked(source: &Source, line: usize) -> Option<Source> {
    let span = source.line(line);
    let spaces = " ".repeat(span.end - span.start);
    Some(source.with_text(splice(&source.text, vec![Edit::new(span, spaces)])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_typed_text_is_finished() {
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
            let parsing = made_to_parse(&buffer, typed.find('|').unwrap()).unwrap();
            assert_eq!(parsing.text.replace(STAND_IN, "_"), finished);
        }
    }
}
