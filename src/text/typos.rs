//! Decides whether one name is a typo of another, for every rule.
//!
//! A typo is a slip of the keyboard (`regoin`), a change of case or separator (`db_name`), or a
//! singular for a plural (`policy`). A name with a word added (`passwordWo`) or exchanged
//! (`maxSize`, `subnet2`) is not one, because that is how providers and users make new names.

/// A shorter name or word has few letters to tell it apart, so fewer changes count as a slip.
const MIN_LETTERS_FOR_ANY_SLIP: usize = 4;
const MIN_LETTERS_FOR_TWO_SLIPS: usize = 12;
/// The most by which a typo changes a name's length.
const MAX_LENGTH_CHANGE: usize = 2;

/// True if `name` is a typo of `other`. The order of the two does not matter.
pub(crate) fn is_typo_of(name: &str, other: &str) -> bool {
    typo_distance(name, other).is_some()
}

/// Returns the closest of `names` of which `name` is a typo, and the first of equally close ones.
pub(crate) fn closest_name<'n>(
    name: &str,
    names: impl Iterator<Item = &'n str>,
) -> Option<&'n str> {
    names
        .filter_map(|other| Some((typo_distance(name, other)?, other)))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| other)
}

/// Picks a "did you mean" for a name that is certainly wrong, such as an unknown command. It allows
/// about one edit per three letters, which many valid names are within, so it must never decide
/// whether there is a finding or how severe that is.
pub(crate) fn best_guess<'a, T>(
    name: &str,
    choices: impl IntoIterator<Item = (&'a str, T)>,
) -> Option<T> {
    let name = name.to_lowercase();
    // Allow no edit in a one-letter name, or it would match every other one-letter name.
    let max_edits = (name.len() / 3).max(usize::from(name.len() > 1));
    let similar_length =
        choices.into_iter().filter(|(other, _)| other.len().abs_diff(name.len()) <= max_edits);
    let scored = similar_length
        .map(|(other, item)| (strsim::osa_distance(&other.to_lowercase(), &name), item));
    let near = scored.filter(|(distance, _)| *distance <= max_edits);
    near.min_by_key(|(distance, _)| *distance).map(|(_, choice)| choice)
}

/// Returns a name in lower case and without separators, so that it is a single word.
pub(crate) fn letters_of(name: &str) -> String {
    name.replace(['-', '_'], "").to_lowercase()
}

/// Splits a camelCase, kebab-case or snake_case name into lowercase words. A run of capitals starts
/// only one word, as in `multiAZ`.
pub(crate) fn split_words(name: &str) -> Vec<String> {
    let (mut spaced, mut follows_capital) = (String::new(), false);
    for letter in name.chars() {
        if letter.is_uppercase() && !follows_capital {
            spaced.push('-');
        }
        spaced.push(letter);
        follows_capital = letter.is_uppercase();
    }
    spaced.split(['-', '_']).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Returns the singular of a lowercase plural or the reverse, where they differ by more than `s`.
pub(crate) fn other_number(letters: &str) -> Option<String> {
    let takes_es = |stem: &&str| ["s", "x", "ch", "sh"].iter().any(|end| stem.ends_with(end));
    if let Some(stem) = letters.strip_suffix("ies") {
        Some(format!("{stem}y"))
    } else if let Some(stem) = letters.strip_suffix('y') {
        Some(format!("{stem}ies"))
    } else if let Some(stem) = letters.strip_suffix("es") {
        Some(stem).filter(takes_es).map(str::to_owned)
    } else {
        takes_es(&letters).then(|| format!("{letters}es"))
    }
}

/// Returns how far a typo is from the name, from 0 for a change of case to 2, or `None` for no typo.
fn typo_distance(name: &str, other: &str) -> Option<usize> {
    // Most pairs differ too much in length, which can be seen without allocating.
    let length = |name: &str| name.chars().filter(|letter| !matches!(letter, '-' | '_')).count();
    if length(name).abs_diff(length(other)) > MAX_LENGTH_CHANGE {
        return None;
    }
    let longest = length(name).max(length(other));
    let (letters, other_letters) = (letters_of(name), letters_of(other));
    let is_other_number = |one: &str, other: &str| other_number(one).is_some_and(|it| it == other);
    if letters == other_letters {
        Some(0)
    } else if longest < 3
        || !letters.matches(char::is_numeric).eq(other_letters.matches(char::is_numeric))
        || letters.replace("min", "max") == other_letters.replace("min", "max")
    {
        None
    } else if is_other_number(&letters, &other_letters) && is_other_number(&other_letters, &letters)
    {
        Some(2)
    } else {
        let max_slips = if longest < MIN_LETTERS_FOR_TWO_SLIPS { 1 } else { 2 };
        count_slips(&split_words(name), &split_words(other)).filter(|slips| *slips <= max_slips)
    }
}

/// Counts the slips between two names, or returns `None` if a word was added or exchanged.
fn count_slips(mut words: &[String], mut others: &[String]) -> Option<usize> {
    if let ([word], [other]) = (words, others)
        && word.len().max(other.len()) >= MIN_LETTERS_FOR_TWO_SLIPS
    {
        return Some(strsim::osa_distance(word, other));
    }
    while let ([word, rest @ ..], [other, other_rest @ ..]) = (words, others)
        && word == other
    {
        (words, others) = (rest, other_rest);
    }
    while let ([rest @ .., word], [other_rest @ .., other]) = (words, others)
        && word == other
    {
        (words, others) = (rest, other_rest);
    }
    // A slip at a capital moves the border between two words, so compare the rest as a whole first.
    if is_one_slip(&words.concat(), &others.concat()) {
        return Some(1);
    }
    let changed = words.iter().zip(others).filter(|(word, other)| word != other);
    (words.len() == others.len() && changed.clone().all(|(word, other)| is_one_slip(word, other)))
        .then(|| changed.count())
}

/// True if two lowercase words differ by one wrong, missing or extra letter, or by a swap.
///
/// In a short word, a wrong letter must be on a neighbouring key and a missing one must not be the
/// first, since `ip`, `id` and `uid` are different words.
fn is_one_slip(word: &str, other: &str) -> bool {
    let (word, other) = (Vec::from_iter(word.chars()), Vec::from_iter(other.chars()));
    let (shorter, longer) = if word.len() <= other.len() { (word, other) } else { (other, word) };
    let is_long = longer.len() >= MIN_LETTERS_FOR_ANY_SLIP;
    let same = shorter.iter().zip(&longer).take_while(|(one, other)| one == other).count();
    match (shorter.get(same..).unwrap_or_default(), longer.get(same..).unwrap_or_default()) {
        _ if longer.len() < 2 || shorter.is_empty() => false,
        (rest, [_, other_rest @ ..]) if rest == other_rest => is_long || same > 0,
        ([one, rest @ ..], [other, other_rest @ ..]) if rest == other_rest => {
            is_long || are_neighbouring_keys(*one, *other)
        }
        ([first, second, rest @ ..], [other_first, other_second, other_rest @ ..]) => {
            first == other_second && second == other_first && rest == other_rest
        }
        _ => false,
    }
}

/// True if the keys of two lowercase letters touch on a QWERTY keyboard.
fn are_neighbouring_keys(one: char, other: char) -> bool {
    // Each row starts half a key further to the right, so columns are counted in half keys.
    let position = |letter: char| {
        let mut rows = ["qwertyuiop", "asdfghjkl", "zxcvbnm"].iter().enumerate();
        rows.find_map(|(row, keys)| Some((row, 2 * keys.find(letter)? + row)))
    };
    position(one).zip(position(other)).is_some_and(|((row, column), (other_row, other_column))| {
        row.abs_diff(other_row) <= 1 && column.abs_diff(other_column) <= 2
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_pairs(pairs: &str, is_typo: bool) {
        for (name, other) in pairs.split_whitespace().map(|pair| pair.split_once('/').unwrap()) {
            assert_eq!([is_typo_of(name, other), is_typo_of(other, name)], [is_typo; 2], "{name}");
        }
    }

    #[test]
    fn a_slip_or_another_case_separator_or_number_is_a_typo() {
        assert_pairs("regoin/region regin/region reggion/region regiom/region gröse/größe", true);
        assert_pairs(
            "asw/aws awz/aws aw/aws vpcd/vpcId vpcdI/vpcId vpcIId/vpcId vpcIs/vpcId",
            true,
        );
        assert_pairs("instnaceCuont/instanceCount multiAZ/multiAz db_name/dbName DB/db", true);
        assert_pairs("subnetId/subnetIds policy/policies ipAddress/ipAddresses", true);
    }

    #[test]
    fn a_name_with_a_word_added_or_exchanged_is_no_typo() {
        assert_pairs("passwordWo/password masterPasswordWo/masterPassword zoneA/zone", false);
        assert_pairs(
            "repositoryId/repository domain/main isEnabledByDefault/enabledByDefault",
            false,
        );
        assert_pairs("minClusterSize/maxClusterSize subnet1/subnet2 zoneA/zoneS a/b a/s /a", false);
        assert_pairs("instanceIp/instanceId ownerUid/ownerId ingressRuleSet/egressRuleSet", false);
    }

    #[test]
    fn only_a_typo_is_close_and_a_different_word_is_not() {
        let names =
            ["deletionProtection", "acl", "minSize", "ipv4Address", "subnetIds", "tag", "tags"];
        for (name, near) in [
            ("deletionProtecton", Some("deletionProtection")),
            ("deletion_protection", Some("deletionProtection")),
            ("alc", Some("acl")),
            ("subnetId", Some("subnetIds")),
            ("Tags", Some("tags")),
            ("maxSize", None),
            ("ipv6Address", None),
            ("colour", None),
        ] {
            assert_eq!(closest_name(name, names.into_iter()), near, "{name}");
        }
    }

    #[test]
    fn a_guess_is_only_a_few_edits_away() {
        let near = |name| best_guess(name, ["check", "fix", "values"].map(|text| (text, text)));
        assert_eq!(
            ["chekc", "FIX", "value", "deploy"].map(near),
            [Some("check"), Some("fix"), Some("values"), None]
        );
    }

    /// `scripts/provider_types --ageing DATE` writes the list.
    #[test]
    fn at_most_1_in_200_names_that_providers_added_in_a_year_is_taken_for_a_typo() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/new-provider-names.tsv");
        let list = std::fs::read_to_string(path).unwrap();
        let (mut providers, mut new_names, mut mistaken) = (0, 0, Vec::new());
        for line in list.lines().filter(|line| !line.starts_with('#')) {
            match Vec::from_iter(line.split('\t'))[..] {
                ["provider", .., count] => {
                    providers += 1;
                    new_names += count.parse::<usize>().unwrap();
                }
                [kind, name, siblings] => mistaken.extend(
                    closest_name(name, siblings.split(' '))
                        .map(|near| format!("{kind} {name} for {near}")),
                ),
                _ => unreachable!("{line}"),
            }
        }
        println!("{} of {new_names} new names: {mistaken:#?}", mistaken.len());
        assert!(providers >= 12 && mistaken.len() * 200 <= new_names);
    }
}
