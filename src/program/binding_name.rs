//! What the name of a binding says: its key, its type, and who chose that type.

use crate::config::{Key, Primitive};

/// Who chose the type of a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Choice {
    /// pyamlfix, for a need. It chooses again when the need changes.
    ByNeed,
    /// A placeholder, against the need of its input.
    Asked,
}

/// The name of an alias that a variable reads ends in this.
pub(crate) const RAW: &str = "Raw";

/// What follows the key in a name, such as `Text` or `AsNumber`.
pub(crate) fn ending(primitive: Primitive, choice: Choice) -> String {
    let ty = match primitive {
        Primitive::String => "Text",
        Primitive::Number => "Number",
        Primitive::Boolean => "Boolean",
    };
    match choice {
        Choice::ByNeed => ty.to_owned(),
        Choice::Asked => format!("As{ty}"),
    }
}

/// `None` for a name that pyamlfix would not give a binding of this key and type.
pub(crate) fn choice_in(name: &str, key: &Key, primitive: Primitive) -> Option<Choice> {
    let name = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let name = name.strip_suffix(RAW).unwrap_or(name);
    let stems = [key.name(), key.full()].map(stem);
    [Choice::ByNeed, Choice::Asked].into_iter().find(|choice| {
        let rest = name.strip_suffix(&ending(primitive, *choice));
        stems.iter().any(|stem| Some(stem.as_str()) == rest)
    })
}

/// A key's name in camel case.
pub(crate) fn stem(name: &str) -> String {
    let mut stem = String::new();
    for word in name.split(|it: char| !it.is_alphanumeric()) {
        let word =
            if word.contains(char::is_lowercase) { word.to_owned() } else { word.to_lowercase() };
        let mut letters = word.chars();
        match letters.next() {
            Some(first) if stem.is_empty() => stem.extend(first.to_lowercase()),
            first => stem.extend(first.into_iter().flat_map(char::to_uppercase)),
        }
        stem.extend(letters);
    }
    if stem.starts_with(char::is_alphabetic) { stem } else { format!("key{stem}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_follows_the_key_says_who_chose_the_type() {
        for (name, key, choice) in [
            ("portNumber", "port", Some(Choice::ByNeed)),
            ("portAsNumberRaw2", "port", Some(Choice::Asked)),
            ("peerAsNumberNumber", "peerAsNumber", Some(Choice::ByNeed)),
            ("peerAsNumber", "peerAs", Some(Choice::ByNeed)),
            ("myPortAsNumber", "port", None),
        ] {
            let key = Key::parse(key, "app").unwrap();
            assert_eq!(choice_in(name, &key, Primitive::Number), choice, "{name}");
        }
    }

    #[test]
    fn stems_are_names_that_a_reference_can_spell() {
        for (key, expected) in [
            ("run:APP_USE_PPROF", "runAppUsePprof"),
            ("db.port", "dbPort"),
            ("2fa", "key2fa"),
            ("maxConn", "maxConn"),
        ] {
            assert_eq!(stem(key), expected);
        }
    }
}
