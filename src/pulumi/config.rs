//! The config of a stack file, and the declarations of a project or program.

use super::{File, Key, Reading, call, read};
use crate::text::OrderedMap;
use crate::yaml::{Entry, Node};

/// `{secure: ciphertext}`, at any depth.
pub(crate) fn is_secret(node: &Node) -> bool {
    node.only_entry().is_some_and(|(key, entry)| key == "secure" && entry.value.scalar().is_some())
}

pub(super) fn is_expression(node: &Node) -> bool {
    call(node).is_some() || node.text().is_some_and(|it| it.contains("${") || it.contains("$$"))
}

#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub file: &'a File,
    pub entry: &'a Entry,
}

#[derive(Default)]
pub(crate) struct Stack<'a> {
    /// `None` stands for a project with no stack file, where only defaults apply.
    pub name: Option<&'a str>,
    pub settings: OrderedMap<Key, Setting<'a>>,
    /// Second spellings of keys that are in `settings`.
    pub repeats: Vec<(Key, Setting<'a>)>,
    /// Whether it imports an ESC environment.
    pub environment: bool,
}

impl<'a> Stack<'a> {
    pub fn read(file: &'a File, project: &str) -> Self {
        let root = file.root();
        let environment = root.get("environment").is_some_and(|node| match node.scalar() {
            Some(scalar) => read(scalar) != Reading::Null,
            None => node.children().next().is_some(),
        });
        let mut stack = Self { name: file.stack_name(), environment, ..Self::default() };
        for (spelling, entry) in root.get("config").into_iter().flat_map(Node::entries) {
            let Some(key) = Key::parse(spelling, project) else { continue };
            match stack.settings.entry(key) {
                indexmap::map::Entry::Vacant(slot) => _ = slot.insert(Setting { file, entry }),
                taken => stack.repeats.push((taken.key().clone(), Setting { file, entry })),
            }
        }
        stack
    }

    /// `on dev`, for messages.
    pub fn label(&self) -> &str {
        self.name.unwrap_or("defaults")
    }
}

/// An entry under `config:` or `configuration:` in a project file or program.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'a> {
    pub file: &'a File,
    pub spelling: &'a str,
    pub entry: &'a Entry,
    /// Only the language host reads it; the CLI does not.
    pub host_only: bool,
    /// Its default holds an expression, which the host evaluates.
    pub(super) computed: bool,
}

impl<'a> Declaration<'a> {
    pub fn read(file: &'a File, spelling: &'a str, entry: &'a Entry, host_only: bool) -> Self {
        let plain = Self { file, spelling, entry, host_only, computed: false };
        let computed = host_only && plain.default().is_some_and(|it| it.holds(&is_expression));
        Self { computed, ..plain }
    }

    pub fn attribute(&self, name: &str) -> Option<&'a Node> {
        self.entry.value.field(name)
    }

    pub fn default(&self) -> Option<&'a Node> {
        let value = &self.entry.value;
        if value.mapping().is_none() {
            return Some(value)
                .filter(|_| !self.host_only && super::literal(value) != crate::yaml::Value::Null);
        }
        let set = |name: &str| {
            self.attribute(name).filter(|it| it.scalar().map(read) != Some(Reading::Null))
        };
        set("default").or_else(|| set("value").filter(|_| !self.host_only))
    }

    pub fn is_secret(&self) -> bool {
        self.attribute("secret").and_then(Node::scalar).map(read) == Some(Reading::Bool(true))
    }

    /// The other key that it reads, when it is an alias.
    pub fn alias_of(&self) -> Option<&'a str> {
        let name = self.attribute("name").and_then(Node::text);
        name.filter(|name| self.host_only && *name != self.spelling)
    }
}
