//! The types of a stack's outputs, for checking the stack references that read them.

use super::provider_output::ProviderOutput;
use super::{Assumptions, IntendedInputs, TypeResolver};
use crate::config::{Primitive, Release, Stack, Step};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin, evaluate};
use crate::program::{Item, Owner, Program};
use crate::yaml::MAX_DEPTH;

/// The outputs of one stack. Its own stack references are not followed, which rules out cycles.
pub(crate) struct Exports<'a> {
    evaluation: Evaluation<'a>,
    /// Set only if `render` or the hook corrects the project's values before they are deployed.
    intended: Option<IntendedInputs>,
}

impl<'a> Exports<'a> {
    pub fn evaluate(program: &'a Program<'a>, stack: &'a Stack<'a>, release: Release) -> Self {
        let evaluation = evaluate(program, stack, release);
        let intended = program.project.shape.is_preprocessed().then(|| {
            IntendedInputs::compute(
                &evaluation,
                &TypeResolver::new(&program.project),
                &Assumptions::default(),
            )
        });
        Self { evaluation, intended }
    }

    /// Returns the scalar type at `path` inside the named output, if it is known.
    pub fn output_type(&self, output: &str, path: &[Step]) -> Option<Primitive> {
        let program = self.evaluation.program;
        let (id, _) = program.input_groups.with_ids().find(|(_, input_group)| {
            matches!(input_group.owner, Owner::Output(_)) && input_group.name == output
        })?;
        let at_path =
            |whole: &'_ DeliveredValue| path.iter().try_fold(whole, DeliveredValue::part).cloned();
        let sent = at_path(self.evaluation.group_value(id)?)?;
        let value = match &self.intended {
            Some(intended) => at_path(intended.received[id].as_ref()?)?,
            None => sent.clone(),
        };
        match value.content() {
            _ if value.has_mark(Marks::OVERRIDABLE) => None,
            Content::Unknown(None) => self.resource_output_type(&sent),
            _ => value.primitive(),
        }
    }

    /// Returns the schema's type for `sent` if it is a resource's output, read directly or through
    /// variables that only forward it.
    fn resource_output_type(&self, sent: &DeliveredValue) -> Option<Primitive> {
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
                    return ProviderOutput::in_resource(member, &reference.path, &program.schema)?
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
