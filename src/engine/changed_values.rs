//! Finds the deployed values that an edit changes. `fix`, `init` and the default command list them.

use super::deployed::with_deployment;
use super::plugin::Plugin;
use super::{FixResult, read};
use crate::config::{Files, Shape, Stack};
use crate::eval::{Evaluation, evaluate};
use crate::infer::{Assumptions, IntendedInputs, TypeResolver};
use crate::parallel;
use crate::program::Program;
use crate::proof::{ValueChange, affected_readers, value_changes};
use crate::text::{OrderedMap, shorten};

/// A group of inputs that change in the same way, typically because they read the same key.
pub(crate) struct ChangedValues {
    /// A description of each input, such as `` `labels.version` of resource `web` ``.
    pub subjects: Vec<String>,
    pub transitions: Vec<ValueTransition>,
}

/// An input's old and new value on the listed stacks. Secrets are masked in both.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct ValueTransition {
    /// For a component, which has no stacks, says which of its uses the values are true for.
    pub stacks: Vec<String>,
    pub before: String,
    pub after: String,
}

impl FixResult {
    /// Lists the inputs whose deployed value the fixes change, in this project and in the projects
    /// that share its files.
    pub fn changed_values(&self, original: &Files) -> Vec<ChangedValues> {
        if original.changed_files(&self.files).next().is_none()
            && original.is_rendered() == self.files.is_rendered()
        {
            return Vec::new();
        }
        let mut changes = Vec::new();
        if let (Some(old), Some(new)) = (Plugin::split(original), Plugin::split(&self.files)) {
            for (before, after) in old.components.iter().zip(&new.components) {
                let (before, after) = (&before.alone, &after.alone);
                if before.project.source.text != after.project.source.text {
                    let name = before.project.component_entry().and_then(|it| it.key.text());
                    let suffix =
                        format!(" in the component `{}`", shorten(name.unwrap_or_default()));
                    let program = read::component(before, &old.schema);
                    changes.extend(changes_in_program(&program, after, &suffix));
                }
            }
        } else if let Ok(program) = read::program(original, None) {
            changes.extend(changes_in_program(&program, &self.files, ""));
        }
        for (old, new) in affected_readers(original, &self.files) {
            let Ok(program) = read::program(&old, None) else { continue };
            let suffix = format!(" in the project `{}`", shorten(program.project.name));
            changes.extend(changes_in_program(&program, &new, &suffix));
        }
        let mut grouped: OrderedMap<Vec<ValueTransition>, Vec<String>> = OrderedMap::default();
        for (subject, transitions) in changes {
            grouped.entry(transitions).or_default().push(subject);
        }
        grouped
            .into_iter()
            .map(|(transitions, subjects)| ChangedValues { subjects, transitions })
            .collect()
    }
}

/// Returns the changes to each input of one program, keyed by the input's description with `suffix`
/// appended.
fn changes_in_program<'a>(
    before: &'a Program<'a>,
    new: &Files,
    suffix: &str,
) -> OrderedMap<String, Vec<ValueTransition>> {
    let mut by_subject: OrderedMap<String, Vec<ValueTransition>> = OrderedMap::default();
    let after = before.with_files(new);
    let stacks = Vec::from_iter(before.project.stacks.iter().zip(&after.project.stacks));
    let by_stack = parallel::map(&stacks, before.references.len(), |(old, new)| {
        changes_on_stack((before, old), (&after, new))
    });
    for ((stack, _), changes) in stacks.iter().zip(by_stack) {
        let is_component = before.project.shape == Shape::Component;
        let label =
            if is_component { "where a caller sets no optional input" } else { stack.label() };
        for ValueChange { subject, before, after } in changes {
            let transitions = by_subject.entry(subject + suffix).or_default();
            let name = label.to_owned();
            match transitions
                .iter_mut()
                .find(|existing| existing.before == before && existing.after == after)
            {
                Some(existing) => existing.stacks.push(name),
                None => transitions.push(ValueTransition { stacks: vec![name], before, after }),
            }
        }
    }
    by_subject
}

/// Compares what one stack receives before and after the edit.
fn changes_on_stack<'a>(
    (before, old): (&'a Program<'a>, &'a Stack<'a>),
    (after, new): (&'a Program<'a>, &'a Stack<'a>),
) -> Vec<ValueChange> {
    let release = before.display_release();
    let deployed = with_deployment(before, old, release, |old| {
        with_deployment(after, new, release, |new| value_changes(old, new))
    });
    deployed.flatten().unwrap_or_else(|_| {
        value_changes(&evaluate_ignoring_errors(before, old), &evaluate_ignoring_errors(after, new))
    })
}

/// Returns what a stack would receive if no error blocked `render` or the hook.
fn evaluate_ignoring_errors<'a>(program: &'a Program<'a>, stack: &'a Stack<'a>) -> Evaluation<'a> {
    let mut evaluation = evaluate(program, stack, program.display_release());
    if program.project.shape.is_preprocessed() {
        let types = TypeResolver::for_stacks(&program.project, [stack]);
        evaluation.delivered =
            IntendedInputs::compute(&evaluation, &types, &Assumptions::default()).received;
    }
    evaluation
}
