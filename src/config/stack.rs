//! The config of one stack.

use super::{File, Key, inline, is_secret};
use crate::text::{Location, OrderedMap, OrderedSet};
use crate::yaml::{Entry, Node};

/// Why the files do not show all of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HiddenReason {
    Secret,
    /// An ESC environment may supply or change the value.
    Environment,
    /// Pulumi computes the value from an expression, dotted defaults or another config file.
    Computed,
    /// The project has no stack file yet.
    NoStack,
}

impl HiddenReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Secret => "secret",
            Self::Environment => "ESC",
            Self::Computed => "computed",
            Self::NoStack => "no stack file",
        }
    }
}

/// The hook's classification of a hidden value in `PULUMI_CONFIG`. Fixes can be planned from it
/// without seeing the value's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HiddenValueHint {
    /// A scalar whose spelling survives Pulumi's type guessing.
    Intact,
    /// A scalar whose spelling type guessing would lose, such as `1.30`.
    Damaged,
    /// Text that is itself wrapped in double quotes, which type guessing strips.
    InnerQuotes,
    /// A list or a map, or JSON text of one.
    Structure,
}

/// An entry under a stack file's `config:`, or a literal entry of its inline ESC environment.
#[derive(Clone, Copy)]
pub(crate) struct ConfigEntry<'a> {
    pub file: &'a File,
    pub entry: &'a Entry,
}

impl ConfigEntry<'_> {
    pub fn place_of_key(&self) -> Location {
        self.file.locate(self.entry.key.span)
    }
}

/// The config values that one stack sets, and what is known about those that no file shows.
#[derive(Clone, Default)]
pub(crate) struct Stack<'a> {
    /// `None` for a project with no stack file, where only defaults are known.
    pub name: Option<&'a str>,
    pub file: Option<&'a File>,
    pub entries: OrderedMap<Key, ConfigEntry<'a>>,
    /// Entries that set a key again under another spelling, such as `app:size` after `size`.
    pub duplicates: Vec<(Key, ConfigEntry<'a>)>,
    /// True if ESC may supply values that the stack file does not show.
    pub may_have_esc_values: bool,
    /// True if the hook identified the stack from its config values, so the name may be wrong.
    pub is_inferred: bool,
    /// Keys that are known to be set, but whose values no file is known to show.
    pub hidden: OrderedMap<Key, HiddenReason>,
    /// The hook's classification of each hidden value.
    pub hidden_hints: OrderedMap<Key, HiddenValueHint>,
    /// Keys whose values come from `PULUMI_CONFIG`, including decrypted secrets. Nothing computed
    /// from a stack with revealed keys may be printed or written.
    pub revealed: OrderedSet<Key>,
}

impl<'a> Stack<'a> {
    pub fn read(file: &'a File, project: &str) -> Self {
        Self::read_except(file, project, |_| false)
    }

    /// Like `read`, but leaves out the entries under `config:` whose namespace is `is_left_out`.
    pub fn read_except(file: &'a File, project: &str, is_left_out: impl Fn(&str) -> bool) -> Self {
        let root = file.root();
        let (name, entries) = (file.stack_name(), root.get("config"));
        let mut stack = Self { name, file: Some(file), ..Self::default() };
        stack.entries.reserve(entries.and_then(Node::mapping).map_or(0, |table| table.len()));
        for (spelling, entry) in entries.into_iter().flat_map(Node::entries) {
            if spelling.split_once(':').is_some_and(|(namespace, _)| is_left_out(namespace)) {
                continue;
            }
            let Some(key) = Key::parse(spelling, project) else { continue };
            match stack.entries.entry(key) {
                indexmap::map::Entry::Vacant(slot) => _ = slot.insert(ConfigEntry { file, entry }),
                taken => stack.duplicates.push((taken.key().clone(), ConfigEntry { file, entry })),
            }
        }
        root.get("environment").inspect(|environment| stack.add_inline(file, environment, project));
        stack
    }

    /// Adds the keys of an inline ESC environment. A key under `config:` takes precedence, except
    /// that Pulumi merges two maps.
    fn add_inline(&mut self, file: &'a File, environment: &'a Node, project: &str) {
        self.may_have_esc_values = inline::may_set_other_keys(environment);
        for (spelling, entry) in inline::inline_config(environment) {
            let Some(key) = Key::parse(spelling, project) else { continue };
            match (self.entries.get(&key), inline::literal_entry(environment, entry)) {
                (Some(explicit), _) => {
                    self.may_have_esc_values |= explicit.entry.value.mapping().is_some()
                        && !is_secret(&explicit.entry.value)
                }
                (None, Some(entry)) => _ = self.entries.insert(key, ConfigEntry { file, entry }),
                (None, None) => self.may_have_esc_values = true,
            }
        }
    }

    /// Returns why a key that no file sets may still have a value, or `None` if it cannot.
    pub fn hidden_reason_for_unset_keys(&self) -> Option<HiddenReason> {
        match self.name {
            None => Some(HiddenReason::NoStack),
            Some(_) => self.may_have_esc_values.then_some(HiddenReason::Environment),
        }
    }

    /// Returns the stack's name for use in messages.
    pub fn label(&self) -> &'a str {
        self.name.unwrap_or("defaults")
    }
}
