//! Names for bindings, which never collide with a name that the project has.

use crate::program::Program;
use crate::text::Text;
use crate::yaml::Node;
use foldhash::{HashMap, HashSet};

pub(crate) struct Names {
    taken: HashSet<Text>,
    /// The last number tried after each wish.
    last_numbers: HashMap<Text, usize>,
}

impl Names {
    /// `freed` are the names of entries that are being removed.
    pub fn of(program: &Program<'_>, freed_names: &HashSet<&str>) -> Self {
        let project = &program.project;
        let sections = ["resources", "variables", "config", "configuration"];
        let entries =
            sections.iter().filter_map(|name| project.section(name)).flat_map(Node::entries);
        let mut taken: HashSet<Text> = entries.map(|(name, _)| name.into()).collect();
        taken.extend(program.references.iter().map(|reference| reference.name.clone()));
        taken.retain(|name| !freed_names.contains(name.as_str()));
        taken.extend(project.keys.iter().map(|key| Text::new(key.short(project.name))));
        Self { taken, last_numbers: HashMap::default() }
    }

    pub fn is_taken(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// The wish, or the wish with a number after it.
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
