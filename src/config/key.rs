//! Config keys (`aws:region`), and key paths that point inside a key's value (`db.hosts[0]`).

use super::{Step, parse_path, path_text};
use crate::text::{Command, Text, shell_quote};

/// A config key, stored under its full name `namespace:name`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(Text);

impl Key {
    /// Parses `name`, `namespace:name` or the legacy `namespace:config:name`.
    pub fn parse(spelling: &str, project: &str) -> Option<Self> {
        let (namespace, name) = spelling.split_once(':').unwrap_or((project, spelling));
        let name = name.strip_prefix("config:").unwrap_or(name);
        let full = Text::from_iter([namespace, ":", name]);
        (!name.is_empty() && !name.contains(':')).then_some(Self(full))
    }

    /// Parses `name` only if it is the key's short name, by which the language host knows the key.
    /// In project `app`, `size` is accepted and `app:size` is not.
    pub fn from_short_name(name: &str, project: &str) -> Option<Self> {
        Self::parse(name, project).filter(|key| key.short_name(project) == name)
    }

    pub fn full_name(&self) -> &str {
        &self.0
    }

    pub fn namespace(&self) -> &str {
        self.0.split(':').next().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        self.0.rsplit(':').next().unwrap_or_default()
    }

    /// True if the key is in the project's own namespace.
    pub fn is_in_project(&self, project: &str) -> bool {
        self.strip_project(project).is_some()
    }

    /// Returns the name that a program uses: the key without the project's own namespace.
    pub fn short_name(&self, project: &str) -> &str {
        self.strip_project(project).unwrap_or(self.full_name())
    }

    fn strip_project(&self, project: &str) -> Option<&str> {
        self.0.strip_prefix(project)?.strip_prefix(':')
    }
}

/// A config key with an optional path into its value, such as `db.hosts[0]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct KeyPath {
    pub key: Key,
    pub path: Vec<Step>,
}

impl KeyPath {
    /// Returns the key path of a key's whole value.
    pub fn whole(key: &Key) -> Self {
        Self { key: key.clone(), path: Vec::new() }
    }

    pub fn parse(spelling: &str, project: &str) -> Option<Self> {
        let (path, rest) = parse_path(spelling)?;
        rest.is_empty().then_some(Self { key: Key::parse(&path.root, project)?, path: path.steps })
    }

    /// Returns this key path extended by `steps`.
    pub fn join(&self, steps: &[Step]) -> Self {
        Self { key: self.key.clone(), path: [&self.path, steps].concat() }
    }

    /// Formats the key path as it is written inside `${...}`.
    pub fn text(&self, project: &str) -> String {
        path_text(
            std::iter::once(&Step::Field(self.key.short_name(project).into())).chain(&self.path),
        )
    }
}

/// Whether `pulumi config set` should encrypt a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Storage {
    Plain,
    Encrypted,
}

impl KeyPath {
    /// Returns the `pulumi config set` command for this key path, with `VALUE` for the user to fill
    /// in.
    pub fn set_command(&self, project: &str, stack: Option<&str>, storage: Storage) -> Command {
        let mut arguments = if self.path.is_empty() {
            format!("config set {} VALUE", shell_quote(self.key.short_name(project)))
        } else {
            format!("config set {} VALUE --path", shell_quote(&self.text(project)))
        };
        if storage == Storage::Encrypted {
            arguments += " --secret";
        }
        if let Some(stack) = stack {
            arguments += &format!(" --stack {}", shell_quote(stack));
        }
        Command::pulumi(arguments)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_key_parses_to_its_full_name() {
        let full = |spelling| Key::parse(spelling, "app").map(|key| key.full_name().to_owned());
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
            assert_eq!(Key::parse(spelling, "app").unwrap().short_name("app"), short);
        }
    }

    #[test]
    fn a_key_path_round_trips_through_its_text() {
        for text in ["db.hosts[0].port", r#"tags["a.b"]"#, r#"aws:tags["say \"hi\"."]"#] {
            assert_eq!(KeyPath::parse(text, "app").unwrap().text("app"), text);
        }
        for text in ["[0]", "a[", "a[x]", r#"a["b]"#, "a}"] {
            assert_eq!(KeyPath::parse(text, "app"), None, "{text}");
        }
    }
}
