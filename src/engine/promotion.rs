//! `diff`: what differs between two stacks, and the keys behind each difference.

use super::read;
use super::values::{StackValues, values_for_comparison};
use crate::config::{Address, Files, Hidden, Lookup, Stack, Step, is_secret};
use crate::deliver::Config;
use crate::diagnostic::Failure;
use crate::program::{Program, Reach, Receiver};
use crate::snapshot::{SECRET_HOLE, call_number, path_of};
use crate::text::{Location, OrderedSet};
use crate::yaml::{Node, Value};
use foldhash::HashMap;

pub(crate) struct Promotion {
    pub stacks: [String; 2],
    pub differences: Vec<StackDifference>,
}

/// One input, or another part of a snapshot, that is not the same on both stacks.
pub(crate) struct StackDifference {
    /// Its place in a snapshot.
    pub path: Vec<Step>,
    /// `None` on a stack that sends nothing there.
    pub values: [Option<Value>; 2],
    /// Those of the keys that lead to it whose values differ.
    pub keys: Vec<KeyBehind>,
}

pub(crate) struct KeyBehind {
    pub key: String,
    pub sources: [KeySource; 2],
    pub differs_in_type: bool,
}

/// Where one stack gets a key's value from.
pub(crate) enum KeySource {
    Set(Location),
    Secret(Location),
    Default(Location),
    /// An ESC environment may give it.
    Environment,
    Missing,
}

impl KeyBehind {
    pub fn differs_in_secrecy(&self) -> bool {
        let is_secret = |source: &KeySource| matches!(source, KeySource::Secret(_));
        let is_written =
            |source: &KeySource| matches!(source, KeySource::Set(_) | KeySource::Default(_));
        self.sources.iter().any(is_secret) && self.sources.iter().any(is_written)
    }
}

pub(crate) fn promotion(files: &Files, names: [&str; 2]) -> Result<Promotion, Failure> {
    read::refuse_plugin(files)?;
    let [first, second] = names.map(|name| -> Result<Value, Failure> {
        let values = values_for_comparison(files, Some(name), None)?;
        Ok(values.first().map_or(Value::Null, StackValues::placeless_snapshot))
    });
    let (mut differing, program) = (Vec::new(), read::program(files, None)?);
    compare([Some(&first?), Some(&second?)], &mut Vec::new(), &mut differing);
    let stack_named = |name| {
        program
            .project
            .stacks
            .iter()
            .find(|stack| stack.name == Some(name))
            .unwrap_or(&program.project.defaults)
    };
    let tracer = Tracer::new(&program, names.map(stack_named));
    let differences = differing.into_iter().filter_map(|(path, values)| {
        let keys = tracer.keys_behind(&path);
        (values[0] != values[1] || !keys.is_empty()).then_some(StackDifference {
            path,
            values,
            keys,
        })
    });
    Ok(Promotion { stacks: names.map(str::to_owned), differences: differences.collect() })
}

type BothStacks = [Option<Value>; 2];

/// Finds the leaves that differ, and those that look alike only because they are masked.
fn compare(
    sides: [Option<&Value>; 2],
    path: &mut Vec<Step>,
    found: &mut Vec<(Vec<Step>, BothStacks)>,
) {
    let steps: OrderedSet<Step> =
        sides.iter().flatten().flat_map(|value| steps_in(value)).collect();
    let are_alike = match sides {
        [Some(one), Some(other)] => one.type_name() == other.type_name(),
        _ => true,
    };
    if steps.is_empty() || !are_alike {
        let is_masked = matches!(sides[0], Some(Value::String(text)) if text.contains(SECRET_HOLE));
        found.extend(
            (sides[0] != sides[1] || is_masked)
                .then(|| (path.clone(), sides.map(Option::<&Value>::cloned))),
        );
        return;
    }
    for step in steps {
        let parts = sides.map(|side| step.part(side?));
        path.push(step);
        compare(parts, path, found);
        path.pop();
    }
}

fn steps_in(value: &Value) -> Vec<Step> {
    match value {
        Value::List(items) => (0..items.len()).map(Step::Index).collect(),
        Value::Map(entries) => entries.keys().cloned().map(Step::Field).collect(),
        _ => Vec::new(),
    }
}

/// Leads from a place in a snapshot back to the keys that the source reads there.
struct Tracer<'a> {
    program: &'a Program<'a>,
    configs: [Config<'a>; 2],
    /// By the path at which a snapshot shows each.
    receivers: HashMap<Vec<Step>, &'a Receiver<'a>>,
}

impl<'a> Tracer<'a> {
    fn new(program: &'a Program<'a>, stacks: [&'a Stack<'a>; 2]) -> Self {
        let configs = stacks.map(|stack| Config::new(program, stack, program.shown_release()));
        Self {
            program,
            configs,
            receivers: program
                .receivers
                .iter()
                .map(|receiver| (path_of(receiver), receiver))
                .collect(),
        }
    }

    fn keys_behind(&self, path: &[Step]) -> Vec<KeyBehind> {
        self.addresses_behind(path)
            .iter()
            .filter_map(|address| self.if_differing(address))
            .collect()
    }

    fn addresses_behind(&self, path: &[Step]) -> OrderedSet<Address> {
        let mut path = path.to_vec();
        match &mut path[..] {
            [Step::Field(section), Step::Field(provider), Step::Field(name), rest @ ..]
                if section == "providers" =>
            {
                let address = self.program.project.address(&format!("{provider}:{name}"));
                return address.map(|address| address.join(rest)).into_iter().collect();
            }
            [Step::Field(section), Step::Field(label), ..] if section == "functions" => {
                *label = call_number(label).into();
            }
            _ => {}
        }
        let mut splits = (1..=path.len().min(4)).map(|length| path.split_at(length));
        let found = splits.find_map(|(start, rest)| Some((self.receivers.get(start)?, rest)));
        let reached =
            found.map(|(receiver, rest)| Reach::of_input(self.program, receiver, rest).keys);
        reached.into_iter().flatten().map(|reached| reached.address).collect()
    }

    /// Each stack encrypts with its own key, so two ciphertexts count as different values.
    fn if_differing(&self, address: &Address) -> Option<KeyBehind> {
        let [one, other] = self.configs.each_ref().map(|config| written_for(config, address));
        let value = |config: &Config<'_>| {
            address
                .path
                .iter()
                .try_fold(config.stored(&address.key), |value, step| value.part(step).cloned())
        };
        let values = self.configs.each_ref().map(value);
        let is_same_text = match (&one, &other) {
            (Some((_, one)), Some((_, other))) => {
                crate::config::literal(one) == crate::config::literal(other)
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
        let sources = self.configs.each_ref().map(|config| source_of(config, address));
        let differs_in_type = matches!(types, [Some(one), Some(other)] if one != other);
        Some(KeyBehind { key: address.text(self.program.project.name), sources, differs_in_type })
    }
}

/// What the stack's own file has for an address, even if that is secret. A path ends at a scalar or a ciphertext.
fn written_for<'a>(config: &Config<'a>, address: &Address) -> Option<(Location, &'a Node)> {
    let setting = config.stack.settings.get(&address.key)?;
    let step_in = |node: &'a Node, step: &Step| {
        if is_secret(node) || node.scalar().is_some() { Some(node) } else { step.child(node) }
    };
    let node = address.path.iter().try_fold(&setting.entry.value, step_in)?;
    Some((setting.file.at(node.span), node))
}

fn source_of(config: &Config<'_>, address: &Address) -> KeySource {
    match (written_for(config, address), config.lookup(address)) {
        (Some((place, node)), _) if is_secret(node) => KeySource::Secret(place),
        (Some((place, _)), _) => KeySource::Set(place),
        (None, Lookup::Written(written)) => KeySource::Default(written.place()),
        (None, Lookup::Hidden(Hidden::Environment)) => KeySource::Environment,
        (None, Lookup::Missing | Lookup::Hidden(Hidden::NoStack)) => KeySource::Missing,
        (None, Lookup::Hidden(Hidden::Secret | Hidden::Computed)) => {
            let declared = config
                .project
                .declared(&address.key)
                .find_map(|declaration| Some(declaration.file.at(declaration.default()?.span)));
            declared.map_or(KeySource::Missing, KeySource::Default)
        }
    }
}
