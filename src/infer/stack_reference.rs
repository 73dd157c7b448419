//! Works out which project and stack a `StackReference` resource refers to.

use super::{ExpectedType, UseId};
use crate::config::Step;
use crate::eval::{DeliveredValue, Evaluation, Marks, Origin};
use crate::program::{Reference, Resource};
use crate::text::{Span, Text};

/// Marks an unknown part in a stack's name.
const UNKNOWN_PART: &str = "\0";

/// One way in which an output of another stack, or of a component, reaches an input. Each stack
/// reference also has one with no site, so that it is listed even if nothing reads it.
pub(crate) struct StackOutputUse<'a> {
    pub id: UseId,
    /// The reference that yields exactly this value.
    pub site: Option<&'a Reference<'a>>,
    /// The key of the resource, or the site if the stack is named by `fn::stackReference`.
    pub declared_at: Span,
    pub exporter: Exporter,
    /// The output's name, and then the path into it.
    pub path: Vec<Step>,
    /// The type that the input expects, if it is known.
    pub expected_type: Option<ExpectedType>,
}

impl StackOutputUse<'_> {
    pub fn output(&self) -> &str {
        match self.path.first() {
            Some(Step::Field(name)) => name,
            _ => "",
        }
    }
}

/// Another program, whose outputs this one reads.
#[derive(Clone)]
pub(crate) enum Exporter {
    Stack(ReferencedStack),
    /// A component, with the inputs that it is given.
    Component {
        token: String,
        inputs: Option<DeliveredValue>,
    },
}

pub(super) fn properties_of<'e>(
    evaluation: &'e Evaluation<'_>,
    resource: &Resource<'_>,
) -> Option<&'e DeliveredValue> {
    let groups = &evaluation.program.input_groups;
    evaluation.group_value(resource.input_groups.iter().find(|id| groups[*id].is_properties())?)
}

/// The target of a stack reference.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ReferencedStack {
    pub project: String,
    /// `None` if the name is known only at deployment.
    pub stack: Option<String>,
}

impl ReferencedStack {
    /// Returns the stack that `resource` refers to. `None` if the resource is not a stack
    /// reference, or the project is unknown.
    pub fn from_resource(evaluation: &Evaluation<'_>, resource: &Resource<'_>) -> Option<Self> {
        if !resource.is_stack_reference() {
            return None;
        }
        let properties = properties_of(evaluation, resource);
        let name = match properties.and_then(|map| map.part(&Step::Field("name".into()))) {
            Some(name) => known_text(evaluation, name, &mut { MAX_STEPS }),
            None if properties.is_some_and(|properties| !properties.is_structure()) => return None,
            // The host defaults to the resource's key, and never to its `name` field.
            None => resource.name.text()?.to_owned(),
        };
        Self::parse(&name, evaluation.program.project.name)
    }

    /// Returns the stack and the output that the arguments of `fn::stackReference` name.
    pub(super) fn from_call(
        evaluation: &Evaluation<'_>,
        arguments: &[DeliveredValue],
    ) -> Option<(Self, Text)> {
        let [name, output] = arguments else { return None };
        let [name, output] =
            [name, output].map(|it| known_text(evaluation, it, &mut { MAX_STEPS }));
        let target = Self::parse(&name, evaluation.program.project.name)?;
        (!output.contains(UNKNOWN_PART)).then(|| (target, output.as_str().into()))
    }

    /// Parses `organization/project/stack`. The shorter `organization/stack` and `stack` refer to
    /// `own_project`.
    fn parse(name: &str, own_project: &str) -> Option<Self> {
        let (project, stack) = match name.split('/').collect::<Vec<_>>()[..] {
            [_, project, stack] if !project.contains(UNKNOWN_PART) => (project, stack),
            // An unknown part may contain a slash.
            [_, stack] | [stack] if !name.contains(UNKNOWN_PART) => (own_project, stack),
            _ => return None,
        };
        Some(Self {
            project: project.to_owned(),
            stack: (!stack.contains(UNKNOWN_PART)).then(|| stack.to_owned()),
        })
    }
}

/// Limits the work for one stack name. A real name has a few parts, but each level of variables can
/// double them. A name with more counts as unknown.
const MAX_STEPS: usize = 1000;

/// Returns the string `text`, with `UNKNOWN_PART` for each part that is unknown or secret, or that
/// ESC may override.
fn known_text(
    evaluation: &Evaluation<'_>,
    text: &DeliveredValue,
    steps_left: &mut usize,
) -> String {
    *steps_left = steps_left.saturating_sub(1);
    match (evaluation.origin_of(text), text.text()) {
        (_, Some(known)) if !text.has_mark(Marks::OVERRIDABLE | Marks::SECRET | Marks::MASKED) => {
            known.to_owned()
        }
        (Some(Origin::Text(pieces)), _) if *steps_left > 0 => {
            pieces.iter().map(|piece| known_text(evaluation, piece, steps_left)).collect()
        }
        (Some(Origin::Variable { whole, .. }), _) if *steps_left > 0 && whole == text => {
            known_text(evaluation, whole, steps_left)
        }
        (Some(Origin::Reference(id)), _) if evaluation.program.references[*id].is_placeholder() => {
            let key = evaluation.program.references[*id]
                .candidates
                .key()
                .filter(|_| evaluation.program.references[*id].path.is_empty());
            let value = key
                .map(|key| evaluation.config.host_value(key))
                .filter(|value| !value.has_mark(Marks::OVERRIDABLE));
            value.as_ref().and_then(DeliveredValue::text).unwrap_or(UNKNOWN_PART).to_owned()
        }
        _ => UNKNOWN_PART.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_of_three_parts_has_the_project_in_the_middle() {
        let target = |project: &str, stack: Option<&str>| {
            Some(ReferencedStack { project: project.to_owned(), stack: stack.map(str::to_owned) })
        };
        for (name, expected) in [
            ("acme/net/prod", target("net", Some("prod"))),
            ("\0/net/\0", target("net", None)),
            ("acme/prod", target("app", Some("prod"))),
            ("acme/\0/prod", None),
            ("\0/prod", None),
        ] {
            assert_eq!(ReferencedStack::parse(name, "app"), expected, "{name:?}");
        }
    }
}
