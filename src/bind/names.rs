//! Names for bindings, which never collide with a name that the project has.

use crate::config::Key;
use crate::program::Program;
use crate::text::Text;
use crate::yaml::Node;
use foldhash::{HashMap, HashSet};

pub(super) struct Names {
    taken: HashSet<Text>,
    /// The last number tried after each wish.
    numbers: HashMap<Text, usize>,
}

impl Names {
    pub fn of(program: &Program<'_>) -> Self {
        let project = &program.project;
        let sections = ["resources", "variables", "config", "configuration"];
        let entries =
            sections.iter().filter_map(|name| project.section(name)).flat_map(Node::entries);
        let mut taken: HashSet<Text> = entries.map(|(name, _)| name.into()).collect();
        taken.extend(project.keys.iter().map(|key| Text::new(key.short(project.name))));
        taken.extend(program.references.iter().map(|reference| reference.name.clone()));
        Self { taken, numbers: HashMap::default() }
    }

    /// The wish, or the wish with a number after it.
    pub fn claim(&mut self, wish: &str) -> Text {
        let mut name = Text::new(wish);
        while !self.taken.insert(name.clone()) {
            let number = self.numbers.entry(Text::new(wish)).or_insert(1);
            *number += 1;
            name = format!("{wish}{number}").into();
        }
        name
    }
}

/// A key's name in camel case.
pub(super) fn stem(key: &Key) -> String {
    let mut stem = String::new();
    for word in key.name().split(|it: char| !it.is_alphanumeric()) {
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
    fn stems_are_names_that_a_reference_can_spell() {
        for (key, expected) in [
            ("run:APP_USE_PPROF", "appUsePprof"),
            ("db.port", "dbPort"),
            ("2fa", "key2fa"),
            ("maxConn", "maxConn"),
        ] {
            assert_eq!(stem(&Key::parse(key, "app").unwrap()), expected);
        }
    }
}
