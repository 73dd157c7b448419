//! [`Evaluation`]: the result of evaluating a program on one stack and release.

use super::delivered::OriginId;
use super::{Ambiguity, Config, DeliveredValue, Failure, Mismatch, Origin, Origins};
use crate::ids::IdList;
use crate::program::{
    Input, InputGroupId, InputGroups, Parameters, Program, Reference, ResourceId, Variables,
};
use crate::text::OrderedMap;

/// The value of each input group. `None` for a group that Pulumi never evaluates.
pub(crate) type DeliveredValues = IdList<InputGroups, Option<DeliveredValue>>;

/// The value that every input of a program receives on one stack, and every reason why Pulumi would
/// fail there.
pub(crate) struct Evaluation<'a> {
    pub program: &'a Program<'a>,
    pub config: Config<'a>,
    pub delivered: DeliveredValues,
    pub variables: IdList<Variables, Option<DeliveredValue>>,
    pub parameters: IdList<Parameters, Option<DeliveredValue>>,
    pub origins: IdList<Origins, Origin<'a>>,
    /// Evaluation continues after a failure, so that one run finds them all.
    pub failures: Vec<Failure>,
    pub ambiguities: Vec<Ambiguity>,
    pub mismatches: Vec<Mismatch<'a>>,
    /// The evaluation of each local component that the program uses, with the resource that uses it.
    pub instances: Vec<(ResourceId, Evaluation<'a>)>,
    /// In a component, the value of `${pulumi}`, which describes the caller's stack.
    pub(super) callers_pulumi: Option<DeliveredValue>,
}

impl<'a> Evaluation<'a> {
    /// Returns the value of an input group, or `None` if Pulumi never evaluates the group.
    pub fn group_value(&self, input_group: InputGroupId) -> Option<&DeliveredValue> {
        self.delivered[input_group].as_ref()
    }

    /// Returns the value of one input, or `None` if its path does not exist or is inside an unknown
    /// value.
    pub fn input_value(&self, input: &Input) -> Option<&DeliveredValue> {
        input.path.iter().try_fold(self.group_value(input.input_group)?, DeliveredValue::part)
    }

    /// Returns the value of a resource's `properties`.
    pub fn properties_of(&self, resource: ResourceId) -> Option<&DeliveredValue> {
        let mut input_groups = self.program.resources[resource].input_groups.iter();
        self.group_value(input_groups.find(|id| self.program.input_groups[*id].is_properties())?)
    }

    /// True if the deployment fails. A dropped resource does not count, as Pulumi continues.
    pub fn has_fatal_failure(&self) -> bool {
        self.failures.iter().any(Failure::is_fatal)
    }

    /// Maps each key under `resources:` to the type and name that identify the resource in its URN.
    pub fn resource_identities(&self) -> OrderedMap<&'a str, (&'a str, &'a str)> {
        let identities = self.program.resources.iter().filter_map(|resource| {
            let name = resource.name.text().filter(|name| !self.config.shadows(name))?;
            Some((name, (resource.token?.text, resource.urn_name().text()?)))
        });
        identities.collect()
    }

    pub fn origin_of(&self, delivered: &DeliveredValue) -> Option<&Origin<'a>> {
        delivered.origin().map(|id| &self.origins[id])
    }

    /// Returns the reference that an origin stands for, if it is one.
    pub(super) fn reference_at(&self, origin: OriginId) -> Option<&'a Reference<'a>> {
        match &self.origins[origin] {
            Origin::Reference(id) | Origin::Variable { reference: id, .. } => {
                Some(&self.program.references[*id])
            }
            _ => None,
        }
    }
}
