//! Completion items for config keys. Each shows the key's value on every stack, with secrets
//! masked.

use super::choice::{Choice, ChoiceKind, Completion};
use crate::config::{Files, Key, KeyPath, Lookup, Shape};
use crate::program::Program;

pub(super) fn key_choice(program: &Program<'_>, key: &Key, label: &str) -> Choice {
    Choice::new(ChoiceKind::Key, label).with_detail(describe_values(program, &KeyPath::whole(key)))
}

/// Returns a summary such as `dev: 8080, prod: (not set)`.
fn describe_values(program: &Program<'_>, key_path: &KeyPath) -> String {
    let (project, secrets) = (&program.project, program.secrets());
    if project.shape == Shape::Component {
        return "an input of the component".to_owned();
    }
    let per_stack = project.stacks.iter().map(|stack| {
        let value = match project.lookup(stack, key_path) {
            Lookup::Missing => "(not set)".to_owned(),
            Lookup::Hidden(hidden) => format!("[{}]", hidden.name()),
            Lookup::Written(written) if written.node.scalar().is_some() => {
                secrets.display_as_written(&written)
            }
            Lookup::Written(written) if written.node.mapping().is_some() => "a map".to_owned(),
            Lookup::Written(_) => "a list".to_owned(),
        };
        format!("{}: {value}", stack.label())
    });
    Vec::from_iter(per_stack).join(", ")
}

impl Completion {
    /// True if any choice is a config key, whose detail shows its values.
    pub fn shows_values(&self) -> bool {
        self.choices.iter().any(|choice| choice.kind == ChoiceKind::Key)
    }

    pub fn hide_values(&mut self) {
        let keys = self.choices.iter_mut().filter(|choice| choice.kind == ChoiceKind::Key);
        keys.for_each(|choice| choice.detail = None);
    }

    /// Masks the values of keys that are secret in the saved files. The buffer alone is not enough,
    /// since the half-typed line may be the one that marks a key as secret.
    pub fn hide_saved_secrets(&mut self, saved: &Files) {
        let program = Program::from_files(saved);
        let project = &program.project;
        let is_secret = |key_path: &KeyPath| {
            project.is_declared_secret(&key_path.key) || project.stacks.iter().any(|stack| matches!(project.lookup(stack, key_path), Lookup::Written(written) if program.secrets().contains_secret(&written)))
        };
        for choice in self.choices.iter_mut().filter(|choice| choice.kind == ChoiceKind::Key) {
            if let Some(key_path) = project.parse_key_path(&choice.label)
                && is_secret(&key_path)
            {
                choice.detail = Some(describe_values(&program, &key_path));
            }
        }
    }
}
