//! Guesses which name a misspelt or outdated reference was intended for.

use crate::config::Step;
use crate::program::Reference;
use crate::text::closest_match;

/// The most findings that get a suggestion, since each search compares every known name.
pub(super) const MAX_SUGGESTIONS: usize = 20;

/// Prefixes that other languages put before a name, as in `${var.size}`.
const PREFIXES: [&str; 8] =
    ["config", "configuration", "variables", "resources", "var", "vars", "local", "inputs"];

/// Returns `size` for `${config.size}` or `${ size }`, and `None` if there is nothing to strip.
pub(super) fn name_without_prefix<'r>(reference: &'r Reference<'_>) -> Option<&'r str> {
    match reference.path.first() {
        Some(Step::Field(name)) if PREFIXES.contains(&reference.name.as_str()) => {
            Some(name.trim_end())
        }
        _ => Some(reference.name.trim()).filter(|name| *name != reference.name),
    }
}

/// True if two names differ by a typo or by one word, as `siteUrl` and `siteBaseUrl` do.
pub(super) fn is_similar_name(one: &str, other: &str) -> bool {
    let (mut shorter, mut longer) = (split_words(one), split_words(other));
    if shorter.len() > longer.len() {
        std::mem::swap(&mut shorter, &mut longer);
    }
    let mut rest = longer.iter();
    let has_one_word_more = shorter.len() >= 2
        && longer.len() == shorter.len() + 1
        && shorter.iter().all(|word| rest.any(|other| other == word));
    has_one_word_more || one.len() > 3 && closest_match(one, [(other, ())]).is_some()
}

/// Splits a camelCase, kebab-case or snake_case name into lowercase words.
fn split_words(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|letter| {
            letter.is_uppercase().then_some('-').into_iter().chain(letter.to_lowercase())
        })
        .collect();
    spaced.split(['-', '_']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_similar_name_differs_by_a_typo_or_one_word() {
        for (one, other, is_similar) in [
            ("digest-shop-web", "digest-web", true),
            ("siteUrl", "siteBaseUrl", true),
            ("regoin", "region", true),
            ("url", "siteUrl", false),
            ("a", "b", false),
        ] {
            assert_eq!(is_similar_name(one, other), is_similar, "{one}");
        }
    }
}
