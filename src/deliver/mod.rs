//! What Pulumi does with a project: the model of the CLI and of the YAML language host.
//!
//! `deliver` follows Pulumi's own steps. The CLI checks and respells the config (`refusals`, `cli`),
//! the host guesses its types (`guess`, `config`), sorts the program (`order`), checks its types
//! (`typecheck`) and evaluates it (`evaluate`, `parameter`, `functions`).

use crate::text::OrderedMap;

mod checked;
pub(crate) mod cli;
mod config;
mod declarations;
mod declared_type;
mod delivery;
mod evaluate;
mod fingerprint;
mod fit;
mod functions;
mod guess;
mod map;
mod mismatch;
mod order;
mod origin;
mod parameter;
mod print;
mod receive;
mod refusals;
mod stop;
mod target;
#[cfg(test)]
mod tests;
mod typecheck;
mod typer;

pub(crate) use config::{Access, Config};
use delivery::Unknown;
pub(crate) use delivery::{Content, Delivery, Identity, Marks};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use functions::{Functions, failed_call, printed};
pub(crate) use guess::{delivered_scalar, guess, read_scalar};
pub(crate) use map::with_computed_keys;
pub(crate) use mismatch::{Mismatch, MismatchKind, OutputReader, UnknownOutput, UnknownProperty};
pub(crate) use origin::{Origin, OriginId, Origins};
pub(crate) use print::print_scalar;
pub(crate) use stop::{Cause, Stop};
pub(crate) use target::PULUMI_FIELDS;
pub(crate) use typecheck::Ambiguity;

use crate::config::{Release, Stack};
use crate::ids::IdList;
use crate::program::{Input, Parameters, Program, ReceiverId, Receivers, Variables};

/// What each receiver gets. `None` for one that Pulumi never reaches.
pub(crate) type Received = IdList<Receivers, Option<Delivery>>;

/// What every input of a program receives on one stack, and why Pulumi would stop there.
pub(crate) struct Deliveries<'a> {
    pub program: &'a Program<'a>,
    pub config: Config<'a>,
    pub received: Received,
    pub variables: IdList<Variables, Option<Delivery>>,
    pub parameters: IdList<Parameters, Option<Delivery>>,
    pub origins: IdList<Origins, Origin<'a>>,
    /// The model goes on after a stop, so that one run finds them all.
    pub stops: Vec<Stop>,
    pub ambiguities: Vec<Ambiguity>,
    pub mismatches: Vec<Mismatch<'a>>,
}

pub(crate) fn deliver<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
) -> Deliveries<'a> {
    let mut deliveries = Deliveries {
        program,
        config: Config::new(program, stack, release),
        received: program.receivers.map(|_| None),
        variables: program.variables.map(|_| None),
        parameters: program.parameters.map(|_| None),
        origins: IdList::default(),
        stops: refusals::by_cli(program, stack, release),
        ambiguities: Vec::new(),
        mismatches: Vec::new(),
    };
    deliveries.stops.extend(refusals::by_host(program, &deliveries.config));
    let order = order::sort(&mut deliveries);
    evaluate::run(&mut deliveries, &order);
    typecheck::run(&mut deliveries, &order);
    deliveries
}

impl<'a> Deliveries<'a> {
    pub fn of(&self, receiver: ReceiverId) -> Option<&Delivery> {
        self.received[receiver].as_ref()
    }

    /// The delivery at an input, as far as the way there is known.
    pub fn at(&self, input: &Input) -> Option<&Delivery> {
        input.path.iter().try_fold(self.of(input.receiver)?, Delivery::part)
    }

    /// Whether the deployment fails. Pulumi goes on after it has dropped a resource.
    pub fn fails(&self) -> bool {
        self.stops.iter().any(Stop::is_fatal)
    }

    /// The type and the name by which Pulumi knows each resource, by the name of its entry.
    pub fn resource_identities(&self) -> OrderedMap<&'a str, (&'a str, &'a str)> {
        let identities = self.program.resources.iter().filter_map(|resource| {
            let name = resource.name.text().filter(|name| !self.config.shadows(name))?;
            Some((name, (resource.token?.text, resource.urn_name().text()?)))
        });
        identities.collect()
    }

    pub fn origin_of(&self, delivery: &Delivery) -> Option<&Origin<'a>> {
        delivery.origin().map(|id| &self.origins[id])
    }
}

#[cfg(test)]
impl Deliveries<'static> {
    /// The deliveries of `Program::sample`.
    pub fn sample(body: &str, config: &str, release: Release) -> Self {
        let program = Program::sample(body, config);
        deliver(program, &program.project.stacks[0], release)
    }

    /// The reason of the first stop, or else what the last receiver gets.
    pub fn outcome(&self) -> String {
        let last = || self.received.iter().last().cloned().flatten().map(|value| value.show());
        self.stops.first().map(|stop| stop.reason.clone()).or_else(last).unwrap_or_default()
    }
}
