//! Where a walk over origins ends at an output of another stack, and what another project exports.

use super::found::Noting;
use super::origins::{OriginWalk, Route};
use super::outputs::ProviderOutput;
use super::{Assumptions, ExpectedType, IntendedInputs, TypeContext, TypeResolver};
use crate::config::{Primitive, Release, Stack, Step};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin, evaluate};
use crate::program::{Item, Owner, Program, Reference, Resource, ResourceId};
use crate::text::Text;
use crate::yaml::MAX_DEPTH;

/// Stands in a stack's name for a part that is not known.
const HOLE: &str = "\0";

/// One way in which an output of a stack reference reaches an input.
pub(crate) struct StackOutputUse<'a> {
    /// The reference that gives just this value.
    pub site: &'a Reference<'a>,
    pub target: ReferencedStack,
    pub output: Text,
    /// The path into the output.
    pub path: Vec<Step>,
    /// What the place needs, unless it is inside text.
    pub expected_type: Option<ExpectedType>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ReferencedStack {
    pub project: String,
    /// `None` where only a deployment knows it.
    pub stack: Option<String>,
}

impl ReferencedStack {
    /// The one that a resource refers to. `None` if it is no stack reference, or its project is not known.
    pub fn of(evaluation: &Evaluation<'_>, resource: &Resource<'_>) -> Option<Self> {
        if !resource.is_a_stack_reference() {
            return None;
        }
        let program = evaluation.program;
        let properties =
            resource.input_groups.iter().find(|id| program.input_groups[*id].is_properties());
        let properties = properties.and_then(|id| evaluation.of(id));
        let name = match properties.and_then(|map| map.part(&Step::Field("name".into()))) {
            Some(name) => known_parts(evaluation, name, 0),
            None if properties.is_some_and(|properties| !properties.is_structure()) => return None,
            // The host takes the name of the entry here, and never the field `name`.
            None => resource.name.text()?.to_owned(),
        };
        Self::parse(&name, program.project.name)
    }

    /// `organization/project/stack`, or the last parts of that for a stack of the same project.
    fn parse(name: &str, own_project: &str) -> Option<Self> {
        let (project, stack) = match name.split('/').collect::<Vec<_>>()[..] {
            [_, project, stack] if !project.contains(HOLE) => (project, stack),
            // A part that is not known may hold a slash.
            [_, stack] | [stack] if !name.contains(HOLE) => (own_project, stack),
            _ => return None,
        };
        Some(Self {
            project: project.to_owned(),
            stack: (!stack.contains(HOLE)).then(|| stack.to_owned()),
        })
    }
}

impl<'a> OriginWalk<'_, 'a> {
    pub(super) fn note_stack_output(
        &mut self,
        resource: ResourceId,
        origin: &'a Reference<'a>,
        position: TypeContext<'a>,
        route: &Route<'a>,
    ) {
        let resource = &self.evaluation.program.resources[resource];
        if let [Step::Field(outputs), Step::Field(output), path @ ..] = &route.rest[..]
            && outputs == "outputs"
            && self.noting == Noting::Everything
            && let Some(target) = ReferencedStack::of(self.evaluation, resource)
        {
            let (site, expected_type) = (
                route.reader.map_or(origin, |reader| reader.reference),
                position.own_expected_type().filter(|_| !position.is_in_text()),
            );
            self.found.stack_outputs.push(StackOutputUse {
                site,
                target,
                output: output.clone(),
                path: path.to_vec(),
                expected_type,
            });
        }
    }
}

/// A text with `HOLE` for each part that is not known, or that ESC may override.
fn known_parts(evaluation: &Evaluation<'_>, text: &DeliveredValue, depth: usize) -> String {
    /// A stack's name has few parts, and each level of variables can double them.
    const MOST_LEVELS: usize = 4;
    match (evaluation.origin_of(text), text.text()) {
        (_, Some(known)) if !text.is(Marks::TENTATIVE | Marks::SECRET | Marks::MASKED) => {
            known.to_owned()
        }
        (Some(Origin::Text(pieces)), _) if depth < MOST_LEVELS => {
            pieces.iter().map(|piece| known_parts(evaluation, piece, depth + 1)).collect()
        }
        (Some(Origin::Variable { whole, .. }), _) if depth < MOST_LEVELS && whole == text => {
            known_parts(evaluation, whole, depth + 1)
        }
        (Some(Origin::Reference(id)), _) if evaluation.program.references[*id].is_placeholder() => {
            let key = evaluation.program.references[*id]
                .candidates
                .key()
                .filter(|_| evaluation.program.references[*id].path.is_empty());
            let value = key
                .map(|key| evaluation.config.stored(key))
                .filter(|value| !value.is(Marks::TENTATIVE));
            value.as_ref().and_then(DeliveredValue::text).unwrap_or(HOLE).to_owned()
        }
        _ => HOLE.to_owned(),
    }
}

/// The outputs of one stack of a project. Its own stack references are not followed, so no search can go in a circle.
pub(crate) struct Exports<'a> {
    evaluation: Evaluation<'a>,
    /// Only for a project whose values `render` or the hook gives their types.
    intended: Option<IntendedInputs>,
}

impl<'a> Exports<'a> {
    pub fn of(program: &'a Program<'a>, stack: &'a Stack<'a>, release: Release) -> Self {
        let evaluation = evaluate(program, stack, release);
        let intended = program.project.shape.is_resolved().then(|| {
            IntendedInputs::of(
                &evaluation,
                &TypeResolver::new(&program.project),
                &Assumptions::default(),
            )
        });
        Self { evaluation, intended }
    }

    /// The kind of scalar at a path into an output, where that is known.
    pub fn primitive(&self, output: &str, path: &[Step]) -> Option<Primitive> {
        let program = self.evaluation.program;
        let (id, _) = program.input_groups.with_ids().find(|(_, input_group)| {
            matches!(input_group.owner, Owner::Output(_)) && input_group.name == output
        })?;
        let at_path =
            |whole: &'_ DeliveredValue| path.iter().try_fold(whole, DeliveredValue::part).cloned();
        let sent = at_path(self.evaluation.of(id)?)?;
        let value = match &self.intended {
            Some(intended) => at_path(intended.received[id].as_ref()?)?,
            None => sent.clone(),
        };
        match value.content() {
            _ if value.is(Marks::TENTATIVE) => None,
            Content::Unknown(None) => self.of_a_resource(&sent),
            _ => value.primitive(),
        }
    }

    /// For a value that is a resource's own output, perhaps through variables that only pass it on.
    fn of_a_resource(&self, sent: &DeliveredValue) -> Option<Primitive> {
        let (program, mut value) = (self.evaluation.program, sent);
        for _ in 0..MAX_DEPTH {
            match self.evaluation.origin_of(value)? {
                Origin::Variable { whole, .. } if whole == value => value = whole,
                Origin::Reference(id) => {
                    let reference = &program.references[*id];
                    let Some(Item::Resource(resource)) = reference.candidates.item() else {
                        return None;
                    };
                    let member = program.schema.member(&program.resources[resource].token?)?;
                    return ProviderOutput::of_resource(member, &reference.path, &program.schema)?
                        .typed
                        .ty
                        .ty()?
                        .primitive();
                }
                _ => return None,
            }
        }
        None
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
