//! A key among the choices of a completion: its value on each stack, unless that is secret.

use super::choice::{Choice, ChoiceKind, Completion};
use crate::config::{Address, Files, Key, Lookup, MASK, Project, Shape};
use crate::engine::redact::Redactor;
use crate::program::Program;

pub(super) fn key_choice(
    project: &Project<'_>,
    redactor: &Redactor<'_>,
    key: &Key,
    label: &str,
) -> Choice {
    Choice::new(ChoiceKind::Key, label).detail(values(project, redactor, &Address::whole(key)))
}

fn values(project: &Project<'_>, redactor: &Redactor<'_>, address: &Address) -> String {
    if project.shape == Shape::Component {
        return "an input of the component".to_owned();
    }
    let on_stacks = project.stacks.iter().map(|stack| {
        let value = match project.lookup(stack, address) {
            Lookup::Missing => "(not set)".to_owned(),
            Lookup::Hidden(hidden) => format!("[{}]", hidden.name()),
            Lookup::Written(_) if redactor.is_wrapped(address) => MASK.to_owned(),
            Lookup::Written(written) if written.node.scalar().is_some() => written.show(),
            Lookup::Written(written) if written.node.mapping().is_some() => "a map".to_owned(),
            Lookup::Written(_) => "a list".to_owned(),
        };
        format!("{}: {value}", stack.label())
    });
    Vec::from_iter(on_stacks).join(", ")
}

impl Completion {
    pub fn shows_values(&self) -> bool {
        self.choices.iter().any(|choice| choice.kind == ChoiceKind::Key)
    }

    /// The line that makes a key secret may be the one that is half typed, so the saved files have a say too.
    pub fn hide_secrets_of(&mut self, saved: &Files) {
        let program = Program::of_files(saved);
        let (project, redactor) = (&program.project, Redactor::new(&program));
        for choice in self.choices.iter_mut().filter(|choice| choice.kind == ChoiceKind::Key) {
            if let Some(address) = project.address(&choice.label)
                && (redactor.is_wrapped(&address) || project.is_declared_secret(&address.key))
            {
                choice.detail = Some(values(project, &redactor, &address));
            }
        }
    }
}
