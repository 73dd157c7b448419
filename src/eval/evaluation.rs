//! x

use super::{Ambiguity, Config, DeliveredValue, Failure, Mismatch, Origin, Origins};
use crate::ids::IdList;
use crate::program::{Input, InputGroupId, InputGroups, Parameters, Program, Variables};
use crate::text::OrderedMap;

/// What each receiver gets. `None` for one that Pulumi never reaches.
pub(crate) type Received = IdList<InputGroups, Option<DeliveredValue>>;

/// What every input of a program receives on one stack, and why Pulumi would stop there.
pub(crate) struct Evaluation<'a> {
    pub program: &'a Program<'a>,
    pub config: Config<'a>,
    pub received: Received,
    pub variables: IdList<Variables, Option<DeliveredValue>>,
    pub parameters: IdList<Parameters, Option<DeliveredValue>>,
    pub origins: IdList<Origins, Origin<'a>>,
    /// The model goes on after a stop, so that one run finds them all.
    pub failures: Vec<Failure>,
    pub ambiguities: Vec<Ambiguity>,
    pub mismatches: Vec<Mismatch<'a>>,
}

impl<'a> Evaluation<'a> {
    pub fn of(&self, input_group: InputGroupId) -> Option<&DeliveredValue> {
        self.received[input_group].as_ref()
    }

    /// The delivery at an input, as far as the way there is known.
    pub fn at(&self, input: &Input) -> Option<&DeliveredValue> {
        input.path.iter().try_fold(self.of(input.input_group)?, DeliveredValue::part)
    }

    /// Whether the deployment fails. Pulumi goes on after it has dropped a resource.
    pub fn fails(&self) -> bool {
        self.failures.iter().any(Failure::is_fatal)
    }

    /// The type and the name by which Pulumi knows each resource, by the name of its entry.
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
}
