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
//! | Take all these steps for each local component, with its caller's values | `components` |

mod access;
pub(crate) mod cli;
mod components;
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
pub(crate) use components::failures::COMPONENT_FAILURE_PREFIX;
pub(crate) use components::scopes::Scope;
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
use components::caller::Caller;
use foldhash::HashMap;
use std::sync::LazyLock;

/// The stack that a component sees. It sets no key, since `${key}` in a component reads no config.
static COMPONENT_STACK: LazyLock<Stack<'static>> =
    LazyLock::new(|| Stack { name: Some(""), ..Stack::default() });

/// Computes what Pulumi would do with `program` on one stack and release.
pub(crate) fn evaluate<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
) -> Evaluation<'a> {
    let mut functions = FunctionEvaluator::new(release);
    let mut evaluation = Evaluation::start(Config::new(program, stack, release), program);
    evaluation.run(&mut functions, None);
    if !program.components.is_empty() {
        // The host does not tell a component its root directory.
        let fields = evaluation
            .pulumi_variable()
            .entries()
            .map(|(name, value)| {
                let is_blank = name == "rootDirectory";
                (name.clone(), if is_blank { DeliveredValue::string("") } else { value.clone() })
            })
            .collect();
        let pulumi = DeliveredValue::map(fields).with_marks(Marks::UNKNOWN);
        let config = Config::new(program, stack, release);
        evaluation.run_components(&config, &pulumi, &mut functions);
    }
    evaluation
}

impl<'a> Evaluation<'a> {
    fn start(config: Config<'a>, program: &'a Program<'a>) -> Self {
        Self {
            program,
            delivered: program.input_groups.map(|_| None),
            variables: program.variables.map(|_| None),
            parameters: program.parameters.map(|_| None),
            origins: IdList::default(),
            failures: startup_checks::check_as_cli(program, config.stack, config.release),
            ambiguities: Vec::new(),
            mismatches: Vec::new(),
            instances: Vec::new(),
            callers_pulumi: None,
            config,
        }
    }

    fn run(&mut self, functions: &mut FunctionEvaluator, caller: Option<&Caller<'_, 'a>>) {
        self.failures.extend(startup_checks::check_as_host(self.program, &self.config));
        // Sorting and type checking see so little of the config that most stacks look the same.
        let (view, earlier_failures) = (typecheck::view_of_config(self), self.failures.len());
        let checked_order = self.program.checked_orders.get(&view);
        let order = checked_order.clone().unwrap_or_else(|| order::sort(self).into());
        let is_sorted = self.failures.len() == earlier_failures;
        evaluator::run(self, &order, functions, caller);
        self.failures.extend(registration::check(self, &order));
        if checked_order.is_none() && typecheck::run(self, &order) && is_sorted {
            self.program.checked_orders.insert(view, order);
        }
    }

    /// Evaluates each component that the program uses. This can come last, because a component's
    /// outputs count as unknown, like those of any resource.
    fn run_components(
        &mut self,
        config: &Config<'a>,
        pulumi: &DeliveredValue,
        functions: &mut FunctionEvaluator,
    ) {
        let (program, mut structures) = (self.program, HashMap::default());
        for (id, component) in &program.components {
            if program.resources[*id].name.text().is_some_and(|name| self.config.shadows(name)) {
                continue;
            }
            let properties =
                self.properties_of(*id).map(|it| it.as_component_input(&mut structures));
            let own_config = Config::new(component, &COMPONENT_STACK, config.release);
            let mut instance = Evaluation::start(own_config, component);
            instance.callers_pulumi = Some(pulumi.clone());
            instance.run(functions, Some(&Caller { config, properties }));
            instance.run_components(config, pulumi, functions);
            self.instances.push((*id, instance));
        }
        self.failures.extend(components::failures::collect(self));
    }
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
