//! The config of one stack.

use super::{File, Key, inline, is_secret};
use crate::text::{Location, OrderedMap, OrderedSet};
use crate::yaml::{Entry, Node};

/// Why the files do not show all of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HiddenReason {
    Secret,
    /// An ESC environment may supply or change it.
    Environment,
    /// Pulumi puts it together: from an expression, dotted defaults or another config file.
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

/// What the hook has seen of a hidden value in `PULUMI_CONFIG`. It says nothing of the text itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HiddenValueHint {
    /// A scalar whose spelling survives Pulumi's guess.
    Intact,
    /// A scalar whose spelling the guess would lose.
    Damaged,
    /// Text inside double quotes, which the guess takes off.
    InnerQuotes,
    /// A list or a map, or JSON text of one.
    Structure,
}

/// An entry under a stack file's `config:`, or one that its `environment:` writes out.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub file: &'a File,
    pub entry: &'a Entry,
}

impl Setting<'_> {
    pub fn place_of_key(&self) -> Location {
        self.file.at(self.entry.key.span)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Stack<'a> {
    /// `None` stands for a project with no stack file, where only defaults are known.
    pub name: Option<&'a str>,
    pub file: Option<&'a File>,
    pub settings: OrderedMap<Key, Setting<'a>>,
    /// Second spellings of keys that are in `settings`.
    pub repeats: Vec<(Key, Setting<'a>)>,
    /// Whether ESC may give it values that its file does not show.
    pub environment: bool,
    /// Whether it was told by its config alone, so that its name may be another's.
    pub is_inferred: bool,
    /// Keys that are set, to values that no file is known to show.
    pub hidden: OrderedMap<Key, HiddenReason>,
    pub sightings: OrderedMap<Key, HiddenValueHint>,
    /// Keys whose settings are taken from `PULUMI_CONFIG`, secrets among them. Nothing that is
    /// computed from such a stack may be shown or written.
    pub revealed: OrderedSet<Key>,
}

impl<'a> Stack<'a> {
    pub fn read(file: &'a File, project: &str) -> Self {
        let root = file.root();
        let (name, entries) = (file.stack_name(), root.get("config"));
        let mut stack = Self { name, file: Some(file), ..Self::default() };
        stack.settings.reserve(entries.and_then(Node::mapping).map_or(0, |table| table.len()));
        for (spelling, entry) in entries.into_iter().flat_map(Node::entries) {
            let Some(key) = Key::parse(spelling, project) else { continue };
            match stack.settings.entry(key) {
                indexmap::map::Entry::Vacant(slot) => _ = slot.insert(Setting { file, entry }),
                taken => stack.repeats.push((taken.key().clone(), Setting { file, entry })),
            }
        }
        root.get("environment").inspect(|environment| stack.add_inline(file, environment, project));
        stack
    }

    /// A key under `config:` wins over one that is written inline, but two maps are merged.
    fn add_inline(&mut self, file: &'a File, environment: &'a Node, project: &str) {
        self.environment = inline::may_set_other_keys(environment);
        for (spelling, entry) in inline::inline_config(environment) {
            let Some(key) = Key::parse(spelling, project) else { continue };
            match (self.settings.get(&key), inline::literal_entry(environment, entry)) {
                (Some(explicit), _) => {
                    self.environment |= explicit.entry.value.mapping().is_some()
                        && !is_secret(&explicit.entry.value)
                }
                (None, Some(entry)) => _ = self.settings.insert(key, Setting { file, entry }),
                (None, None) => self.environment = true,
            }
        }
    }

    /// Why a key that no file sets may have a value all the same.
    pub fn may_set_more(&self) -> Option<HiddenReason> {
        match self.name {
            None => Some(HiddenReason::NoStack),
            Some(_) => self.environment.then_some(HiddenReason::Environment),
        }
    }

    /// Its name, for messages.
    pub fn label(&self) -> &'a str {
        self.name.unwrap_or("defaults")
    }
}
