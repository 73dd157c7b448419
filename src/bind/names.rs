//! Allocates names for bindings that do not collide with any name in the project.

use crate::program::Program;
use crate::text::Text;
use crate::yaml::Node;
use foldhash::{HashMap, HashSet};

pub(crate) struct NameAllocator {
    taken: HashSet<Text>,
    /// The last numeric suffix tried for each preferred name.
    last_numbers: HashMap<Text, usize>,
}

impl NameAllocator {
    /// Collects the names in use. `freed_names` belong to entries being removed, and can be reused.
    pub fn new(program: &Program<'_>, freed_names: &HashSet<&str>) -> Self {
        let project = &program.project;
        let sections = ["resources", "variables", "config", "configuration"];
        let entries =
            sections.iter().filter_map(|name| project.section(name)).flat_map(Node::entries);
        let mut taken: HashSet<Text> = entries.map(|(name, _)| name.into()).collect();
        taken.extend(program.references.iter().map(|reference| reference.name.clone()));
        taken.retain(|name| !freed_names.contains(name.as_str()));
        taken.extend(project.keys.iter().map(|key| Text::new(key.short_name(project.name))));
        Self { taken, last_numbers: HashMap::default() }
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// Reserves and returns `preferred`, or `preferred2`, `preferred3` and so on if it is taken.
    pub fn claim(&mut self, preferred: &str) -> Text {
        let mut name = Text::new(preferred);
        while !self.taken.insert(name.clone()) {
            let number = self.last_numbers.entry(Text::new(preferred)).or_insert(1);
            *number += 1;
            name = format!("{preferred}{number}").into();
        }
        name
    }
}

/// Returns the name for a variable that holds `reference` as text: `dbPortText` for `${db.port}`.
pub(super) fn text_variable_name(reference: &str) -> String {
    let mut name = String::new();
    for word in reference.split(|character: char| !character.is_ascii_alphanumeric()) {
        let (first, rest) = word.split_at(word.len().min(1));
        name += &if name.is_empty() { first.to_owned() } else { first.to_ascii_uppercase() };
        name += rest;
    }
    name + "Text"
}
