//! What Pulumi does with a project: the model of the CLI and of the YAML language host.
//!
//! `deliver` follows Pulumi's own steps. The CLI checks and respells the config (`refusals`, `cli`),
//! the host guesses its types (`guess`, `config`), sorts the program (`order`), checks its types
//! (`typecheck`) and evaluates it (`evaluate`, `parameter`, `functions`).

mod checked;
pub(crate) mod cli;
mod config;
mod declarations;
mod declared_type;
mod delivery;
mod evaluate;
mod fingerprint;
mod functions;
mod guess;
mod map;
mod order;
mod parameter;
mod print;
mod refusals;
mod release;
mod stop;
mod target;
#[cfg(test)]
mod tests;
mod typecheck;

pub(crate) use config::{Access, Config};
use delivery::Unknown;
pub(crate) use delivery::{Content, Delivery, Identity, Marks};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use functions::Functions;
pub(crate) use guess::{guess, json_node, parse_json, parse_primitive, read_scalar};
pub(crate) use map::MapBuilder;
pub(crate) use print::print_scalar;
pub(crate) use release::Release;
pub(crate) use stop::{Cause, Stop};
pub(crate) use target::Target;
pub(crate) use typecheck::Ambiguity;

use crate::config::Stack;
use crate::program::{Program, ReceiverId};

/// What every input of a program receives on one stack, and why Pulumi would stop there.
pub(crate) struct Deliveries<'a> {
    pub program: &'a Program<'a>,
    pub config: Config<'a>,
    /// By `ReceiverId`. `None` for a receiver that Pulumi never reaches.
    pub received: Vec<Option<Delivery>>,
    pub variables: Vec<Option<Delivery>>,
    pub parameters: Vec<Option<Delivery>>,
    /// The model goes on after a stop, so that one run finds them all.
    pub stops: Vec<Stop>,
    pub ambiguities: Vec<Ambiguity>,
}

pub(crate) fn deliver<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
) -> Deliveries<'a> {
    let mut deliveries = Deliveries {
        program,
        config: Config::new(&program.project, stack, release),
        received: vec![None; program.receivers.len()],
        variables: vec![None; program.variables.len()],
        parameters: vec![None; program.parameters.len()],
        stops: refusals::by_cli(&program.project, stack, release),
        ambiguities: Vec::new(),
    };
    deliveries.stops.extend(refusals::by_host(program, &deliveries.config));
    let order = order::sort(&mut deliveries);
    evaluate::run(&mut deliveries, &order);
    typecheck::run(&mut deliveries, &order);
    deliveries
}

impl Deliveries<'_> {
    pub fn of(&self, receiver: ReceiverId) -> Option<&Delivery> {
        self.received.get(receiver)?.as_ref()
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
        let last = || self.received.last().cloned().flatten().map(|it| it.show());
        self.stops.first().map(|it| it.reason.clone()).or_else(last).unwrap_or_default()
    }
}
