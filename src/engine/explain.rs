//! The `explain` command: shows each key's value on each stack, as written and as delivered.

use super::read;
use crate::config::{
    Declaration, Files, HiddenReason, KeyPath, Layout, Lookup, Placement, Primitive, Shape, Stack,
    Type, WrittenValue,
};
use crate::diagnostic::FatalError;
use crate::eval::{Config, DeliveredValue, Marks, print_as_text};
use crate::infer::{Analysis, ExpectedType, UseSite, find_declared_type};
use crate::text::{Location, OrderedMap};
use crate::yaml::Value;

/// A key's delivered value on one stack, or the reason why none can be shown.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Value(Value),
    Missing,
    Hidden(HiddenReason),
    Error,
}

/// One stack's row in a key's table.
pub(crate) struct Row {
    pub stack: Option<String>,
    /// The value as written in its file. `None` if it is missing or hidden.
    pub written: Option<String>,
    pub from: Option<Location>,
    /// What Pulumi delivers without pyamlfix.
    pub pulumi: Cell,
    /// What is delivered once pyamlfix has converted the value to the expected type.
    pub pyamlfix: Cell,
}

/// The table for one key. A key that is used with two expected types gets two tables.
pub(crate) struct KeyExplanation {
    pub key: String,
    pub expected_type: Option<ExpectedType>,
    pub uses: Vec<Location>,
    pub rows: Vec<Row>,
}

/// The properties that use sites must share to appear in the same table.
#[derive(PartialEq, Eq, Hash)]
struct SiteGroup {
    key_path: KeyPath,
    ty: Option<Type>,
    /// True if the reference is part of a longer string, as in `v${version}`.
    is_in_text: bool,
}

/// Explains every key, or only `key` and the paths inside it. Includes keys that nothing reads.
pub(crate) fn explain(
    files: &Files,
    key: Option<&str>,
    stack: Option<&str>,
) -> Result<Vec<KeyExplanation>, FatalError> {
    let program = read::program(files, stack)?;
    let project = &program.project;
    let analysis =
        Analysis::for_release(&program, project.select_stacks(stack), program.display_release());
    let mut groups: OrderedMap<SiteGroup, Vec<UseSite>> = OrderedMap::default();

    for site in analysis.sites() {
        if program.may_be_secret_text(site.first.key_reference) {
            continue;
        }
        let (key_path, type_context) = (site.first.key_path.clone(), site.first.type_context);
        let group = SiteGroup {
            key_path,
            ty: type_context.expected_type().map(|expected_type| expected_type.ty),
            is_in_text: type_context.is_interpolated(),
        };
        groups.entry(group).or_default().push(site);
    }
    let unused =
        |key_path: KeyPath| (SiteGroup { key_path, ty: None, is_in_text: false }, Vec::new());
    let used: foldhash::HashSet<_> = analysis.uses.iter().map(|used| &used.key_path.key).collect();
    groups.extend(
        project.keys.iter().filter(|key| !used.contains(key)).map(KeyPath::whole).map(unused),
    );
    if let Some(requested) = key.map(|key| project.parse_key_path(key)) {
        let is_below = |key_path: &KeyPath| {
            requested.as_ref().is_some_and(|requested| {
                key_path.key == requested.key && key_path.path.starts_with(&requested.path)
            })
        };
        groups.retain(|group, _| is_below(&group.key_path));
        groups.extend(
            requested
                .filter(|key_path| groups.is_empty() && project.keys.contains(&key_path.key))
                .map(unused),
        );
    }
    let explainer = Explainer::new(&analysis);
    Ok(groups.iter().map(|(group, sites)| explainer.explain(&group.key_path, sites)).collect())
}

/// Builds the tables for `explain` and for an editor's hover.
pub(crate) struct Explainer<'s, 'a> {
    analysis: &'s Analysis<'a>,
    configs: Vec<Config<'a>>,
}

impl<'s, 'a> Explainer<'s, 'a> {
    pub fn new(analysis: &'s Analysis<'a>) -> Self {
        let config = |stack: &&'a Stack<'a>| Config::new(analysis.program, stack, analysis.release);
        Self { analysis, configs: analysis.stacks.iter().map(config).collect() }
    }

    /// Builds one key's table. The first of `sites`, if any, decides the expected type.
    pub fn explain(&self, key_path: &KeyPath, sites: &[UseSite<'_, 'a>]) -> KeyExplanation {
        let program = self.analysis.program;
        let first = sites.first().copied();
        let declared_type = || Some(find_declared_type(&program.project, key_path)?.expected_type);
        let mut uses =
            Vec::from_iter(sites.iter().map(|site| program.place(site.reference().span)));
        let omitted = program.omitted_inputs.get(&key_path.key).and_then(|inputs| inputs.first());
        let omitted = omitted.filter(|_| sites.is_empty()).map(|input| &input.declaration);
        uses.extend(omitted.map(Declaration::place_of_key));
        let parsed_as = omitted.and_then(Declaration::primitive);
        KeyExplanation {
            key: key_path.text(program.project.name),
            expected_type: first
                .map_or_else(declared_type, |site| site.first.type_context.expected_type()),
            uses,
            rows: self
                .configs
                .iter()
                .map(|config| build_row(config, key_path, first, parsed_as))
                .collect(),
        }
    }
}

/// `parsed_as` is the type of the component's input that the key stands in for, if there is one.
fn build_row(
    config: &Config<'_>,
    key_path: &KeyPath,
    site: Option<UseSite<'_, '_>>,
    parsed_as: Option<Primitive>,
) -> Row {
    let stack = config.stack.name.map(str::to_owned);
    let absent = |cell: Cell| {
        let from = config.stack.entries.get(&key_path.key).map(|setting| setting.place_of_key());
        Row { stack: stack.clone(), written: None, from, pulumi: cell.clone(), pyamlfix: cell }
    };
    let written = match config.lookup(key_path) {
        Lookup::Missing | Lookup::Hidden(HiddenReason::NoStack) => return absent(Cell::Missing),
        Lookup::Hidden(hidden) => return absent(Cell::Hidden(hidden)),
        Lookup::Written(written) if config.is_masked(&written, key_path) => {
            return absent(Cell::Hidden(HiddenReason::Secret));
        }
        Lookup::Written(written) => written,
    };
    let stack_use = site.and_then(|site| site.first.stack_use_on(config.stack));
    let is_bound = site.is_some_and(|site| site.first.alias.is_some());
    let mut pulumi_value = match stack_use {
        Some(stack_use) if is_bound => stack_use.delivered.clone(),
        _ => parsed_as
            .and_then(|primitive| config.read_through_alias(&key_path.key, primitive))
            .unwrap_or_else(|| value_without_binding(config, key_path, &written)),
    };
    if site.is_some_and(|site| site.first.type_context.is_interpolated()) {
        pulumi_value = print_as_text(&pulumi_value);
    }
    let pyamlfix = match stack_use {
        Some(stack_use) if stack_use.conversion_error().is_some() => Cell::Error,
        _ if pulumi_value.has_mark(Marks::OVERRIDABLE) => to_cell(&pulumi_value),
        stack_use => to_cell(
            stack_use.and_then(|stack_use| stack_use.intended_value()).unwrap_or(&pulumi_value),
        ),
    };
    Row {
        stack,
        written: Some(config.secrets.display_as_written(&written)),
        from: Some(written.place()),
        pulumi: to_cell(&pulumi_value),
        pyamlfix,
    }
}

/// Returns the value that a program gets when it reads the key directly. Only the YAML host guesses
/// types; a program in another language gets a top-level scalar as text.
fn value_without_binding(
    config: &Config<'_>,
    key_path: &KeyPath,
    written: &WrittenValue<'_>,
) -> DeliveredValue {
    let is_text = config.project.shape == Shape::Foreign
        && !Layout::read(&config.project.files.project).is_yaml
        && written.placement == Placement::Top
        && written.node.scalar().is_some();
    if is_text && let Some(text) = config.read_through_alias(&key_path.key, Primitive::String) {
        return text;
    }
    config.to_host_value(written, &mut key_path.clone())
}

fn to_cell(delivered: &DeliveredValue) -> Cell {
    if delivered.contains_mark(Marks::FAILED) {
        Cell::Error
    } else if delivered.has_mark(Marks::OVERRIDABLE) {
        Cell::Hidden(HiddenReason::Environment)
    } else {
        Cell::Value(delivered.to_masked_value(&mut { usize::MAX }))
    }
}
