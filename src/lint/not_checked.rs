//! Lists the hidden values, such as secrets and values from ESC, which no rule can check.
//!
//! They are not findings, but reports list them so that nobody assumes they were checked.

use super::Context;
use crate::config::{HiddenReason, Key, KeyPath, Project, Shape, Stack};
use crate::text::{Location, OrderedMap, Span};
use std::path::PathBuf;

/// A key whose value on one stack is hidden.
#[derive(Clone, Debug)]
pub(crate) struct NotChecked {
    pub key: String,
    pub stack: Option<String>,
    pub hidden: HiddenReason,
    /// Where the stack sets the key, or else where the program reads it.
    pub place: Location,
    /// The project file.
    pub project: PathBuf,
}

/// Which keys are listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListedKeys {
    /// Only the keys that reach an input.
    Used,
    /// Also the other keys that a stack sets, and its ESC environment.
    All,
}

/// Returns one entry for each key and stack where all or part of the value is hidden.
pub(crate) fn list_hidden_values(context: &Context<'_, '_>, keys: ListedKeys) -> Vec<NotChecked> {
    // A component's values are checked in the programs that use it.
    if context.project.shape == Shape::Component {
        return Vec::new();
    }
    let mut collector = Collector { project: context.project, entries: OrderedMap::default() };
    for used in &context.analysis.uses {
        for stack_use in used.stack_uses.iter().filter(|stack_use| {
            !used.key_reference.is_placeholder() || !context.has_no_value(stack_use)
        }) {
            if let Some(hidden) = stack_use.lookup.hidden_reason() {
                collector.add(
                    Some(&used.key_path.key),
                    stack_use.stack,
                    hidden,
                    context.program.place(used.key_reference.span),
                );
            }
        }
    }
    if keys == ListedKeys::All {
        context.analysis.stacks.iter().for_each(|stack| collector.add_unread_keys(stack));
    }
    collector.entries.into_values().collect()
}

struct Collector<'l, 'a> {
    project: &'a Project<'a>,
    /// By key and stack. An entry without a key represents everything that ESC may supply.
    entries: OrderedMap<(Option<&'l Key>, Option<&'a str>), NotChecked>,
}

impl<'l, 'a: 'l> Collector<'l, 'a> {
    /// Lists a key, unless it is listed for this stack already.
    fn add(
        &mut self,
        key: Option<&'l Key>,
        stack: &Stack<'a>,
        hidden: HiddenReason,
        read_at: Location,
    ) {
        let setting = key.and_then(|key| stack.entries.get(key));
        self.entries.entry((key, stack.name)).or_insert_with(|| NotChecked {
            key: key.map_or("environment", |key| key.short_name(self.project.name)).to_owned(),
            stack: stack.name.map(str::to_owned),
            hidden,
            place: setting.map_or(read_at, |setting| setting.place_of_key()),
            project: self.project.files.project.source.path.clone(),
        });
    }

    /// Lists the stack's remaining hidden keys, and its ESC environment if no entry mentions that
    /// yet.
    fn add_unread_keys(&mut self, stack: &'a Stack<'a>) {
        let (project, file) = (self.project, stack.file.unwrap_or(&self.project.files.project));
        for (key, setting) in &stack.entries {
            let is_plain =
                setting.entry.value.scalar().is_some() && !project.is_declared_secret(key);
            if !is_plain
                && let Some(hidden) = project.lookup(stack, &KeyPath::whole(key)).hidden_reason()
            {
                self.add(Some(key), stack, hidden, file.locate(setting.entry.key.span));
            }
        }
        let is_listed = |unchecked: &NotChecked| {
            unchecked.hidden == HiddenReason::Environment
                && unchecked.stack.as_deref() == stack.name
        };
        if stack.may_have_esc_values && !self.entries.values().any(is_listed) {
            let span =
                file.root().field_entry("environment").map_or(Span::at(0), |entry| entry.key.span);
            self.add(None, stack, HiddenReason::Environment, file.locate(span));
        }
    }
}
