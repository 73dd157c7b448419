//! Helpers for messages: plurals, lists and quoting.

/// Formats a number with its noun: `1 error`, `2 errors`, `2 fixes`.
pub(crate) fn pluralize(number: usize, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with('x') => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

/// Joins names with commas. A long list ends in `and 2 more`.
pub(crate) fn join_names<T: AsRef<str>>(names: &[T]) -> String {
    const MAX_NAMES: usize = 8;
    let shown: Vec<String> =
        names.iter().take(MAX_NAMES).map(|item| shorten(item.as_ref())).collect();
    match names.len().saturating_sub(MAX_NAMES) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Makes a user's text fit on one line, by truncating it and escaping control characters.
pub(crate) fn shorten(text: &str) -> String {
    const MAX_CHARS: usize = 72;
    let mut out = String::new();
    for (index, character) in text.chars().enumerate() {
        if index == MAX_CHARS {
            out.push('…');
            break;
        } else if character.is_control() {
            out.extend(character.escape_debug());
        } else {
            out.push(character);
        }
    }
    out
}

/// Percent-encodes a path with forward slashes for use in a URI.
pub(crate) fn escape_uri_path(path: &str) -> String {
    use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// Quotes one argument of a suggested command, if a shell would need the quotes.
pub(crate) fn shell_quote(word: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "_-./:@=+,".contains(character);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Returns ` on dev, prod`, or an empty string if there are no stacks.
pub(crate) fn on_stacks<T: AsRef<str>>(stacks: &[T]) -> String {
    if stacks.is_empty() { String::new() } else { format!(" on {}", join_names(stacks)) }
}

/// Returns the first `digits` hex digits of the text's SHA-1.
pub(crate) fn short_sha1(text: &str, digits: usize) -> String {
    sha1_smol::Sha1::from(text).digest().to_string().chars().take(digits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_stays_on_one_short_line() {
        assert_eq!(shorten("a\n\u{1b}[0m"), r"a\n\u{1b}[0m");
        assert_eq!(shorten(&"é".repeat(100)), "é".repeat(72) + "…");
        assert_eq!(join_names(&["a"; 10]), "a, a, a, a, a, a, a, a and 2 more");
    }
}
