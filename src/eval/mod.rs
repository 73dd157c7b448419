//! A model of the Pulumi CLI and the YAML language host. It computes the value that each input of a
//! program receives on one stack and release, and every reason why Pulumi would fail there.
//!
//! [`evaluate`] is the entry point. It takes these steps:
//!
//! | Step | Modules |
//! |---|---|
//! | Validate config and program | `startup_checks`, `declaration_checks`, `declared_type` |
//! | Sort variables and resources by dependency | `order` |
//! | Evaluate every expression | `evaluator`, `resolve`, `parameter`, `functions`, `input_checks` |
//! | Check default providers and URNs | `registration` |
//! | Read config values on demand, and guess their types | `config`, `cli`, `guess` |
//! | Run the host's type check (Pulumi runs it before evaluating) | `typecheck` |

mod access;
pub(crate) mod cli;
mod computed_map;
mod config;
mod declaration_checks;
mod declared_type;
mod delivered;
mod diff;
mod evaluation;
mod evaluator;
mod failure;
mod fingerprint;
mod functions;
mod guess;
mod input_checks;
mod order;
mod origin;
mod parameter;
mod print;
mod registration;
mod resolve;
mod startup_checks;
#[cfg(test)]
mod tests;
mod typecheck;

pub(crate) use access::Access;
pub(crate) use computed_map::map_with_computed_keys;
pub(crate) use config::Config;
pub(crate) use delivered::{Content, DeliveredValue, Identity, Marks, OriginId, Origins};
pub(crate) use diff::{Comparison, Nested, Sides, find_differences};
pub(crate) use evaluation::{DeliveredValues, Evaluation};
pub(crate) use failure::{Failure, FailureCause};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use functions::{FunctionEvaluator, failed_call, print_as_text};
pub(crate) use guess::{guess_type, read_delivered_scalar, read_scalar};
pub(crate) use origin::Origin;
pub(crate) use print::print_scalar;
pub(crate) use resolve::PULUMI_FIELDS;
pub(crate) use typecheck::{
    Ambiguity, Mismatch, MismatchKind, OutputReader, UnknownOutput, UnknownProperty,
};

use crate::config::{Release, Stack};
use crate::ids::IdList;
use crate::program::Program;

/// Computes what Pulumi would do with `program` on one stack and release.
pub(crate) fn evaluate<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
) -> Evaluation<'a> {
    let mut evaluation = Evaluation {
        program,
        config: Config::new(program, stack, release),
        delivered: program.input_groups.map(|_| None),
        variables: program.variables.map(|_| None),
        parameters: program.parameters.map(|_| None),
        origins: IdList::default(),
        failures: startup_checks::check_as_cli(program, stack, release),
        ambiguities: Vec::new(),
        mismatches: Vec::new(),
    };
    evaluation.failures.extend(startup_checks::check_as_host(program, &evaluation.config));
    let order = order::sort(&mut evaluation);
    evaluator::run(&mut evaluation, &order);
    evaluation.failures.extend(registration::check(&evaluation, &order));
    typecheck::run(&mut evaluation, &order);
    evaluation
}

#[cfg(test)]
impl Evaluation<'static> {
    /// Evaluates `Program::sample` on its first stack.
    pub fn sample(body: &str, config: &str, release: Release) -> Self {
        let program = Program::sample(body, config);
        evaluate(program, &program.project.stacks[0], release)
    }

    /// Returns the message of the first failure, or else the value of the last input group.
    pub fn outcome(&self) -> String {
        let last =
            || self.delivered.iter().last().cloned().flatten().map(|value| value.to_short_text());
        self.failures
            .first()
            .map(|failure| failure.message.clone())
            .or_else(last)
            .unwrap_or_default()
    }
}
