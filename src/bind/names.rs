//! Names for bindings, which never collide with a name that the project has.

use crate::config::Primitive;
use crate::program::{Alias, Program};
use crate::text::Text;
use crate::yaml::Node;
use foldhash::{HashMap, HashSet};

pub(super) struct Names {
    taken: HashSet<Text>,
    /// The last number tried after each wish.
    numbers: HashMap<Text, usize>,
}

impl Names {
    /// `freed` are the names of entries that are being removed.
    pub fn of(program: &Program<'_>, freed: &HashSet<&str>) -> Self {
        let project = &program.project;
        let sections = ["resources", "variables", "config", "configuration"];
        let entries =
            sections.iter().filter_map(|name| project.section(name)).flat_map(Node::entries);
        let mut taken: HashSet<Text> = entries.map(|(name, _)| name.into()).collect();
        taken.extend(program.references.iter().map(|reference| reference.name.clone()));
        taken.retain(|name| !freed.contains(name.as_str()));
        taken.extend(project.keys.iter().map(|key| Text::new(key.short(project.name))));
        Self { taken, numbers: HashMap::default() }
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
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

/// What a binding's name says after its key.
pub(super) fn suffix(primitive: Primitive) -> &'static str {
    match primitive {
        Primitive::String => "Text",
        Primitive::Number => "Number",
        Primitive::Boolean => "Boolean",
    }
}

/// Whether a name shows the alias's key and type, in the way that ours do.
pub(super) fn is_our_name(name: &str, alias: &Alias<'_>) -> bool {
    let name = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let rest = alias
        .primitive
        .and_then(|it| name.strip_suffix("Raw").unwrap_or(name).strip_suffix(suffix(it)));
    let stems = [alias.key.name(), alias.key.full()].map(stem);
    rest.is_some_and(|rest| {
        stems.iter().any(|stem| stem == rest || Some(stem.as_str()) == rest.strip_suffix("As"))
    })
}

/// A key's name in camel case.
pub(super) fn stem(name: &str) -> String {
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
