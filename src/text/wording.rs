//! Helpers for messages: plurals, lists, quoting and spelling suggestions.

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

/// Returns the choice whose name is closest to `name`, for a "did you mean". Ignores case, and
/// allows about one typo per three characters.
pub(crate) fn closest_match<'a, T>(
    name: &str,
    choices: impl IntoIterator<Item = (&'a str, T)>,
) -> Option<T> {
    let name = name.to_lowercase();
    // Allow no typo in a one-letter name, or it would match every other one-letter name.
    let max_typos = (name.len() / 3).max(usize::from(name.len() > 1));
    let similar_length =
        choices.into_iter().filter(|(other, _)| other.len().abs_diff(name.len()) <= max_typos);
    let scored = similar_length
        .map(|(other, item)| (strsim::osa_distance(&other.to_lowercase(), &name), item));
    let near = scored.filter(|(distance, _)| *distance <= max_typos);
    near.min_by_key(|(distance, _)| *distance).map(|(_, choice)| choice)
}

/// Returns the closest of `names` that is at most one typo away, or two for a long name. A name
/// that differs by more may be a real one from a newer release of the provider.
pub(crate) fn closest_name<'n>(
    name: &str,
    names: impl Iterator<Item = &'n str>,
) -> Option<&'n str> {
    let distance =
        |other: &str| typos_between(name, other, |[length, _]| if length < 8 { 1 } else { 2 });
    names
        .filter_map(|other| Some((distance(other)?, other)))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| other)
}

/// True if `name` is almost certainly a typo of `other`. This is stricter than the match for a "did
/// you mean", and is for cases where both names could be intentional.
pub(crate) fn is_typo_of(name: &str, other: &str) -> bool {
    let max_typos_for = |lengths: [usize; 2]| match lengths[0].max(lengths[1]) {
        0..4 => 0,
        4..12 => 1,
        _ => 2,
    };
    typos_between(name, other, max_typos_for).is_some()
}

/// Returns the edit distance between two names, ignoring case, `_` and `-`. Returns `None` if it
/// exceeds `max_typos_for(lengths)`, or if the difference looks deliberate, as in `subnet1` and
/// `subnet2`, or `minSize` and `maxSize`.
pub(crate) fn typos_between(
    name: &str,
    other: &str,
    max_typos_for: impl Fn([usize; 2]) -> usize,
) -> Option<usize> {
    // Most pairs differ too much in length, which can be seen without allocating.
    let letters = |name: &str| name.bytes().filter(|byte| !b"-_".contains(byte)).count();
    if name.is_ascii() && other.is_ascii() {
        let lengths = [letters(name), letters(other)];
        if lengths[0].abs_diff(lengths[1]) > max_typos_for(lengths) {
            return None;
        }
    }
    let normalise = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    let (name, other) = (normalise(name), normalise(other));
    let max_typos = max_typos_for([name.len(), other.len()]);
    if name == other {
        return Some(0);
    } else if name.len().abs_diff(other.len()) > max_typos
        || name.replace("min", "max") == other.replace("min", "max")
        || digits(&name) != digits(&other)
    {
        return None;
    }
    Some(strsim::osa_distance(&name, &other)).filter(|typos| *typos <= max_typos)
}

/// Returns the first `digits` hex digits of the text's SHA-1.
pub(crate) fn short_sha1(text: &str, digits: usize) -> String {
    sha1_smol::Sha1::from(text).digest().to_string().chars().take(digits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_of_case_or_one_letter_is_a_typo_but_another_word_is_not() {
        for (name, other, is_typo) in [
            ("multiAZ", "multiAz", true),
            ("db_name", "dbName", true),
            ("regoin", "region", true),
            ("minClusterSize", "maxClusterSize", false),
            ("subnet1", "subnet2", false),
            ("a", "b", false),
            ("domain", "main", false),
        ] {
            assert_eq!(is_typo_of(name, other), is_typo, "{name}");
        }
    }

    #[test]
    fn only_a_typo_is_close_and_a_different_word_is_not() {
        let names = ["deletionProtection", "acl", "minSize", "ipv4Address", "subnetIds"];
        for (name, near) in [
            ("deletionProtecton", Some("deletionProtection")),
            ("deletion_protection", Some("deletionProtection")),
            ("alc", Some("acl")),
            ("subnetId", Some("subnetIds")),
            ("maxSize", None),
            ("ipv6Address", None),
            ("colour", None),
        ] {
            assert_eq!(closest_name(name, names.into_iter()), near, "{name}");
        }
    }

    #[test]
    fn a_message_stays_on_one_short_line() {
        assert_eq!(shorten("a\n\u{1b}[0m"), r"a\n\u{1b}[0m");
        assert_eq!(shorten(&"é".repeat(100)), "é".repeat(72) + "…");
        assert_eq!(join_names(&["a"; 10]), "a, a, a, a, a, a, a, a and 2 more");
    }

    #[test]
    fn a_suggestion_is_only_a_few_typos_away() {
        let near = |name| closest_match(name, ["check", "fix", "values"].map(|text| (text, text)));
        assert_eq!(
            ["chekc", "FIX", "value", "deploy"].map(near),
            [Some("check"), Some("fix"), Some("values"), None]
        );
    }
}
