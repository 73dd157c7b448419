//! x

use super::provider_output::ProviderOutput;
use super::{Assumptions, IntendedInputs, TypeResolver};
use crate::config::{Primitive, Release, Stack, Step};
use crate::eval::{Content, DeliveredValue, Evaluation, Marks, Origin, evaluate};
use crate::program::{Item, Owner, Program};
use crate::yaml::MAX_DEPTH;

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
            Content::Unknown(None) => self.resource_output_type(&sent),
            _ => value.primitive(),
        }
    }

    /// For a value that is a resource's own output, perhaps through variables that only pass it on.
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
