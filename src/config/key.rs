//! Config keys, their spellings, and paths into their values.

use crate::text::{Text, shell_word};
use crate::yaml::Node;
use std::fmt::Write;

/// A key in its full spelling, `namespace:name`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(Text);

impl Key {
    /// Reads `name`, `namespace:name` or the old `namespace:config:name`.
    pub fn parse(spelling: &str, project: &str) -> Option<Self> {
        let (namespace, name) = spelling.split_once(':').unwrap_or((project, spelling));
        let name = name.strip_prefix("config:").unwrap_or(name);
        let full = Text::from_iter([namespace, ":", name]);
        (!name.is_empty() && !name.contains(':')).then_some(Self(full))
    }

    /// The key that the host knows by exactly this name.
    pub fn with_short_name(name: &str, project: &str) -> Option<Self> {
        Self::parse(name, project).filter(|key| key.short(project) == name)
    }

    pub fn full(&self) -> &str {
        &self.0
    }

    pub fn namespace(&self) -> &str {
        self.0.split(':').next().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.0.rsplit(':').next().unwrap_or_default()
    }

    pub fn is_of(&self, project: &str) -> bool {
        self.name_in(project).is_some()
    }

    /// The spelling that a program uses: the project's own prefix is dropped.
    pub fn short(&self, project: &str) -> &str {
        self.name_in(project).unwrap_or(self.full())
    }

    fn name_in(&self, project: &str) -> Option<&str> {
        self.0.strip_prefix(project)?.strip_prefix(':')
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Step {
    Field(Text),
    Index(usize),
}

impl Step {
    pub fn child<'a>(&self, node: &'a Node) -> Option<&'a Node> {
        match self {
            Self::Field(name) => node.get(name),
            Self::Index(index) => node.items().get(*index),
        }
    }
}

/// A key, or a place inside its value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    pub key: Key,
    pub path: Vec<Step>,
}

impl Address {
    pub fn whole(key: &Key) -> Self {
        Self { key: key.clone(), path: Vec::new() }
    }

    pub fn parse(spelling: &str, project: &str) -> Option<Self> {
        let (path, rest) = parse_path(spelling)?;
        rest.is_empty().then_some(Self { key: Key::parse(&path.root, project)?, path: path.steps })
    }

    /// A place further inside.
    pub fn join(&self, steps: &[Step]) -> Self {
        Self { key: self.key.clone(), path: [&self.path, steps].concat() }
    }

    /// As it is written inside `${...}`.
    pub fn text(&self, project: &str) -> String {
        path_text(std::iter::once(&Step::Field(self.key.short(project).into())).chain(&self.path))
    }
}

/// How `pulumi config set` is to store a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Plain,
    Encrypted,
}

impl Address {
    /// The command that gives it a value, with `VALUE` for the user to fill in.
    pub fn set_command(&self, project: &str, stack: Option<&str>, storage: Storage) -> String {
        let mut command = if self.path.is_empty() {
            format!("pulumi config set {} VALUE", shell_word(self.key.short(project)))
        } else {
            format!("pulumi config set {} VALUE --path", shell_word(&self.text(project)))
        };
        if storage == Storage::Encrypted {
            command += " --secret";
        }
        if let Some(stack) = stack {
            command += &format!(" --stack {}", shell_word(stack));
        }
        command
    }
}

/// `a.b[0]["c.d"]`
pub(crate) fn path_text<'a>(steps: impl IntoIterator<Item = &'a Step>) -> String {
    let mut out = String::new();
    for step in steps {
        _ = match step {
            Step::Index(index) => write!(out, "[{index}]"),
            Step::Field(name) if name.is_empty() || name.contains(['.', '[', '}']) => {
                write!(out, "[\"{}\"]", name.replace('"', "\\\""))
            }
            Step::Field(name) if out.is_empty() => write!(out, "{name}"),
            Step::Field(name) => write!(out, ".{name}"),
        };
    }
    out
}

/// What stands inside `${...}`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PropertyPath {
    pub root: Text,
    pub steps: Vec<Step>,
    /// The names that are written `["name"]`. The root is 0, and the first step 1.
    pub bracketed: Vec<usize>,
}

/// Reads a property path as the host does, up to a `}` or the end. Also gives the rest of the text.
pub(crate) fn parse_path(mut text: &str) -> Option<(PropertyPath, &str)> {
    let (mut root, mut steps, mut bracketed) = (None, Vec::new(), Vec::new());
    loop {
        text = text.trim_start_matches('.');
        if text.is_empty() || text.starts_with('}') {
            return Some((PropertyPath { root: root?, steps, bracketed }, text));
        }
        let step;
        (step, text) = if let Some(quoted) = text.strip_prefix("[\"") {
            bracketed.push(usize::from(root.is_some()) + steps.len());
            let closes = |&(at, _): &(usize, &str)| {
                quoted.get(..at).is_some_and(|text| !text.ends_with('\\'))
            };
            let (name, rest) = quoted.split_at(quoted.match_indices('"').find(closes)?.0);
            (Step::Field(name.replace("\\\"", "\"").into()), rest.strip_prefix("\"]")?)
        } else if let Some(index) = text.strip_prefix('[') {
            let (digits, rest) = index.split_once(']')?;
            (Step::Index(digits.parse().ok()?), rest)
        } else {
            let (name, rest) = text.split_at(text.find(['.', '[', '}']).unwrap_or(text.len()));
            (Step::Field(name.into()), rest)
        };
        match (step, &root) {
            (Step::Field(name), None) => root = Some(name),
            (Step::Index(_), None) => return None,
            (step, Some(_)) => steps.push(step),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_key_gives_its_full_name() {
        let full = |spelling| Key::parse(spelling, "app").map(|key| key.full().to_owned());
        for spelling in ["size", "app:size", "app:config:size"] {
            assert_eq!(full(spelling).as_deref(), Some("app:size"));
        }
        assert_eq!(["", "app:", "a:b:c"].map(full), [None, None, None]);
    }

    #[test]
    fn only_the_projects_own_namespace_is_dropped() {
        for (spelling, short) in
            [("app:size", "size"), ("aws:region", "aws:region"), ("apple:size", "apple:size")]
        {
            assert_eq!(Key::parse(spelling, "app").unwrap().short("app"), short);
        }
    }

    #[test]
    fn an_address_is_written_as_it_is_read() {
        for text in ["db.hosts[0].port", r#"tags["a.b"]"#, r#"aws:tags["say \"hi\"."]"#] {
            assert_eq!(Address::parse(text, "app").unwrap().text("app"), text);
        }
        for text in ["[0]", "a[", "a[x]", r#"a["b]"#, "a}"] {
            assert_eq!(Address::parse(text, "app"), None, "{text}");
        }
    }
}
