//! What Pulumi does with a project: the model of the CLI and of the YAML language host.
//!
//! `deliver` follows Pulumi's own steps. The CLI checks and respells the config (`refusals`, `cli`),
//! the host guesses its types (`guess`, `config`), sorts the program (`order`), checks its types
//! (`typecheck`) and evaluates it (`evaluate`, `parameter`, `functions`).

use crate::text::OrderedMap;

pub(crate) mod cli;
mod config;
mod declarations;
mod declared_type;
mod delivered;
mod diff;
mod evaluator;
mod failure;
mod fingerprint;
mod functions;
mod guess;
mod map;
mod order;
mod origin;
mod parameter;
mod print;
mod receive;
mod refusals;
mod target;
#[cfg(test)]
mod tests;
mod typecheck;

pub(crate) use config::{Access, Config};
use delivered::Unknown;
pub(crate) use delivered::{Content, DeliveredValue, Identity, Marks};
pub(crate) use diff::{Comparison, Nested, Sides, find_differences};
pub(crate) use failure::{Failure, FailureCause};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use functions::{Functions, failed_call, printed};
pub(crate) use guess::{delivered_scalar, guess, read_scalar};
pub(crate) use map::with_computed_keys;
pub(crate) use origin::{Origin, OriginId, Origins};
pub(crate) use print::print_scalar;
pub(crate) use target::PULUMI_FIELDS;
pub(crate) use typecheck::{
    Ambiguity, Mismatch, MismatchKind, OutputReader, UnknownOutput, UnknownProperty,
};

use crate::config::{Release, Stack};
use crate::ids::IdList;
use crate::program::{Input, InputGroupId, InputGroups, Parameters, Program, Variables};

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

pub(crate) fn evaluate<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
) -> Evaluation<'a> {
    let mut evaluation = Evaluation {
        program,
        config: Config::new(program, stack, release),
        received: program.input_groups.map(|_| None),
        variables: program.variables.map(|_| None),
        parameters: program.parameters.map(|_| None),
        origins: IdList::default(),
        failures: refusals::by_cli(program, stack, release),
        ambiguities: Vec::new(),
        mismatches: Vec::new(),
    };
    evaluation.failures.extend(refusals::by_host(program, &evaluation.config));
    let order = order::sort(&mut evaluation);
    evaluator::run(&mut evaluation, &order);
    typecheck::run(&mut evaluation, &order);
    evaluation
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

#[cfg(test)]
impl Evaluation<'static> {
    /// The deliveries of `Program::sample`.
    pub fn sample(body: &str, config: &str, release: Release) -> Self {
        let program = Program::sample(body, config);
        evaluate(program, &program.project.stacks[0], release)
    }

    /// The reason of the first stop, or else what the last receiver gets.
    pub fn outcome(&self) -> String {
        let last = || self.received.iter().last().cloned().flatten().map(|value| value.show());
        self.failures
            .first()
            .map(|failure| failure.message.clone())
            .or_else(last)
            .unwrap_or_default()
    }
}
