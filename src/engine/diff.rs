//! The `diff` command: compares two stacks' snapshots, and traces each difference back to the
//! config keys that cause it.

use super::json_keys::keys_in_json;
use super::read;
use super::values::{StackValues, values_for_comparison};
use crate::changes::{Change, Difference, differences_between_stacks, is_config_only};
use crate::config::{Files, HiddenReason, Key, KeyPath, Lookup, Stack, Step, is_secret};
use crate::diagnostic::FatalError;
use crate::eval::{Config, Scope, evaluate};
use crate::program::{DataFlow, ExprKind, InputGroup, Program};
use crate::snapshot::{call_number, path_in_scope};
use crate::text::{Location, OrderedSet};
use crate::yaml::{Node, Value};
use foldhash::HashMap;

pub(crate) struct StackDiff {
    pub stacks: [String; 2],
    pub differences: Vec<StackDifference>,
    /// True if the program cannot be seen, so that only the stacks' config is compared.
    pub is_config_only: bool,
}

/// One input, or another part of a snapshot, that is not the same on both stacks.
pub(crate) struct StackDifference {
    pub change: Change,
    /// The config keys that this input reads and whose values differ between the stacks.
    pub keys: Vec<DifferingKey>,
}

/// A config key whose value differs between the two stacks.
pub(crate) struct DifferingKey {
    pub key: String,
    pub sources: [KeySource; 2],
    pub differs_in_type: bool,
}

/// Where one stack gets a key's value from.
pub(crate) enum KeySource {
    Set(Location),
    Secret(Location),
    Default(Location),
    /// No file sets the key, but an ESC environment may.
    Environment,
    Missing,
}

impl DifferingKey {
    /// True if the key is a secret on one stack and plain text on the other.
    pub fn differs_in_secrecy(&self) -> bool {
        let is_secret = |source: &KeySource| matches!(source, KeySource::Secret(_));
        let is_written =
            |source: &KeySource| matches!(source, KeySource::Set(_) | KeySource::Default(_));
        self.sources.iter().any(is_secret) && self.sources.iter().any(is_written)
    }
}

/// Lists the differences between what the two named stacks would deploy.
pub(crate) fn diff_stacks(files: &Files, names: [&str; 2]) -> Result<StackDiff, FatalError> {
    read::refuse_plugin(files)?;
    let [first, second] = names.map(|name| -> Result<Value, FatalError> {
        let values = values_for_comparison(files, Some(name), None)?;
        Ok(values.first().map_or(Value::Null, StackValues::snapshot_without_locations))
    });
    let program = read::program(files, None)?;
    let snapshots = [&first?, &second?];
    let stack_named = |name| {
        program
            .project
            .stacks
            .iter()
            .find(|stack| stack.name == Some(name))
            .unwrap_or(&program.project.defaults)
    };
    let stacks = names.map(stack_named);
    let evaluation = evaluate(&program, stacks[0], program.display_release());
    let tracer = KeyTracer::new(&program, stacks, evaluation.scopes());
    let differences = differences_between_stacks(snapshots).into_iter().filter_map(|difference| {
        let (keys, change) = (tracer.differing_keys(&difference), difference.change);
        // Masked secrets look equal, and differ only if a key behind them does.
        (change.values[0] != change.values[1] || !keys.is_empty())
            .then_some(StackDifference { change, keys })
    });
    Ok(StackDiff {
        stacks: names.map(str::to_owned),
        differences: differences.collect(),
        is_config_only: snapshots.into_iter().any(is_config_only),
    })
}

/// Traces a path in a snapshot back to the config keys that the program reads there.
struct KeyTracer<'a> {
    program: &'a Program<'a>,
    configs: [Config<'a>; 2],
    scopes: Vec<Scope<'a, 'a>>,
    /// The input groups of the program and its components, each with the index of its scope. They
    /// are keyed by their path in a snapshot.
    input_groups: HashMap<Vec<Step>, (usize, &'a InputGroup<'a>)>,
}

impl<'a> KeyTracer<'a> {
    fn new(
        program: &'a Program<'a>,
        stacks: [&'a Stack<'a>; 2],
        scopes: Vec<Scope<'a, 'a>>,
    ) -> Self {
        let configs = stacks.map(|stack| Config::new(program, stack, program.display_release()));
        let all = scopes.iter().enumerate().flat_map(|(index, scope)| {
            scope
                .evaluation
                .program
                .input_groups
                .iter()
                .map(move |input_group| (index, input_group))
        });
        let input_groups = all
            .filter_map(|(index, group)| {
                Some((path_in_scope(&scopes, index, group)?, (index, group)))
            })
            .collect();
        Self { program, configs, scopes, input_groups }
    }

    fn differing_keys(&self, difference: &Difference) -> Vec<DifferingKey> {
        let sides = difference.paths.iter().zip(&difference.change.values);
        let paths =
            OrderedSet::from_iter(sides.filter_map(|(path, it)| it.as_ref().and(Some(path))));
        let read =
            paths.iter().flat_map(|path| self.key_paths_read_at(path, difference.is_in_json));
        let key_paths = OrderedSet::from_iter(read.map(|key_path| self.up_to_scalar(key_path)));
        key_paths.iter().filter_map(|key_path| self.compare_key(key_path)).collect()
    }

    /// Drops the steps that lead into a key's text, such as those to a field of its JSON.
    fn up_to_scalar(&self, mut key_path: KeyPath) -> KeyPath {
        let length_on = |config: &Config<'_>| {
            let mut value = Some(config.host_value(&key_path.key));
            let steps = key_path.path.iter().take_while(|step| {
                let is_text = value.as_ref().is_some_and(|value| value.text().is_some());
                value = value.as_ref().and_then(|value| value.part(step).cloned());
                !is_text
            });
            steps.count()
        };
        let length = self.configs.iter().map(length_on).min().unwrap_or_default();
        key_path.path.truncate(length);
        key_path
    }

    /// Returns the config keys that contribute to the value at a snapshot path.
    fn key_paths_read_at(&self, path: &[Step], is_in_json: bool) -> OrderedSet<KeyPath> {
        let mut path = path.to_vec();
        match &mut path[..] {
            [Step::Field(section), Step::Field(provider), Step::Field(name), rest @ ..]
                if section == "providers" =>
            {
                let key_path = self.program.project.parse_key_path(&format!("{provider}:{name}"));
                return key_path.map(|key_path| key_path.join(rest)).into_iter().collect();
            }
            [Step::Field(section), Step::Field(name), rest @ ..] if section == "config" => {
                let key = Key::from_short_name(name, self.program.project.name);
                return key.map(|key| KeyPath { key, path: rest.to_vec() }).into_iter().collect();
            }
            [Step::Field(section), Step::Field(label), ..] if section == "functions" => {
                *label = call_number(label).into();
            }
            _ => {}
        }
        let mut splits = (1..=path.len().min(4)).map(|length| path.split_at(length));
        let found = splits.find_map(|(start, rest)| Some((self.input_groups.get(start)?, rest)));
        let keys = found
            .map(|(&(scope, input_group), rest)| self.trace(scope, input_group, rest, is_in_json));
        keys.unwrap_or_default()
    }

    /// Returns the config keys that reach `path` in an input group. A component's keys are its
    /// inputs, which lead on to its caller, or to the stack's keys if the caller omits them.
    fn trace(
        &self,
        index: usize,
        input_group: &'a InputGroup<'a>,
        path: &[Step],
        is_in_json: bool,
    ) -> OrderedSet<KeyPath> {
        let Some(mut scope) = self.scopes.get(index) else { return OrderedSet::default() };
        let keys_at = |program, input_group, path: &[Step]| {
            if is_in_json {
                return keys_in_json(program, input_group, path);
            }
            let flows = DataFlow::trace_input(program, input_group, path).keys;
            flows.into_iter().map(|flow| flow.key_path).collect()
        };
        let mut reached =
            OrderedSet::from_iter(keys_at(scope.evaluation.program, input_group, path));
        let mut omitted = Vec::new();
        while let Some((caller, resource)) = scope.caller
            && let Some(caller) = self.scopes.get(caller)
        {
            let program = caller.evaluation.program;
            for KeyPath { key, path } in std::mem::take(&mut reached) {
                let step = Step::Field(key.name().into());
                let given = program.properties_of(resource).filter(|properties| {
                    !matches!(properties.expr.kind, ExprKind::Map(_))
                        || properties.expr.child_at(&step).is_some()
                });
                match given {
                    Some(it) => {
                        reached.extend(keys_at(program, it, &[&[step], &path[..]].concat()))
                    }
                    None => omitted.extend(self.program.project.parse_key_path(key.name())),
                }
            }
            scope = caller;
        }
        reached.extend(omitted);
        reached
    }

    /// Describes how a key differs between the stacks, or returns `None` if it is the same. Each
    /// stack encrypts with its own key, so two ciphertexts count as different values.
    fn compare_key(&self, key_path: &KeyPath) -> Option<DifferingKey> {
        let [one, other] =
            self.configs.each_ref().map(|config| find_in_stack_file(config, key_path));
        let value = |config: &Config<'_>| {
            key_path
                .path
                .iter()
                .try_fold(config.host_value(&key_path.key), |value, step| value.part(step).cloned())
        };
        let values = self.configs.each_ref().map(value);
        let is_same_text = match (&one, &other) {
            (Some((_, one)), Some((_, other))) => {
                crate::config::literal_value(one) == crate::config::literal_value(other)
                    && one.text() == other.text()
            }
            (one, other) => one.is_none() && other.is_none(),
        };
        if is_same_text && values[0] == values[1] {
            return None;
        }
        let types = values.each_ref().map(|value| {
            value.as_ref().map(|value| value.type_name()).filter(|name| *name != "unknown")
        });
        let sources = self.configs.each_ref().map(|config| key_source(config, key_path));
        let differs_in_type = matches!(types, [Some(one), Some(other)] if one != other);
        Some(DifferingKey {
            key: key_path.text(self.program.project.name),
            sources,
            differs_in_type,
        })
    }
}

/// Finds the node for a key path in the stack's own file, even if it is secret. If the path leads
/// into a scalar or a ciphertext, returns that node.
fn find_in_stack_file<'a>(config: &Config<'a>, key_path: &KeyPath) -> Option<(Location, &'a Node)> {
    let setting = config.stack.entries.get(&key_path.key)?;
    let step_in = |node: &'a Node, step: &Step| {
        if is_secret(node) || node.scalar().is_some() { Some(node) } else { step.select_node(node) }
    };
    let node = key_path.path.iter().try_fold(&setting.entry.value, step_in)?;
    Some((setting.file.locate(node.span), node))
}

fn key_source(config: &Config<'_>, key_path: &KeyPath) -> KeySource {
    match (find_in_stack_file(config, key_path), config.lookup(key_path)) {
        (Some((place, node)), _) if is_secret(node) => KeySource::Secret(place),
        (Some((place, _)), _) => KeySource::Set(place),
        (None, Lookup::Written(written)) => KeySource::Default(written.place()),
        (None, Lookup::Hidden(HiddenReason::Environment)) => KeySource::Environment,
        (None, Lookup::Missing | Lookup::Hidden(HiddenReason::NoStack)) => KeySource::Missing,
        (None, Lookup::Hidden(HiddenReason::Secret | HiddenReason::Computed)) => {
            let declared = config
                .project
                .declarations_of(&key_path.key)
                .find_map(|declaration| Some(declaration.file.locate(declaration.default()?.span)));
            declared.map_or(KeySource::Missing, KeySource::Default)
        }
    }
}
