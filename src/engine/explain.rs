//! `explain`: each key's value on each stack, as written and as delivered.

use super::read;
use crate::config::{
    Address, Files, Hidden, Layout, Lookup, Placement, Primitive, Shape, Stack, Type, Written,
};
use crate::deliver::{Config, Delivery, Marks, printed};
use crate::diagnostic::Failure;
use crate::infer::{Need, Site, Survey, declared};
use crate::text::{Location, OrderedMap};
use crate::yaml::Value;

/// What a table shows for a key on one stack.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Value(Value),
    Missing,
    Hidden(Hidden),
    Error,
}

pub(crate) struct Row {
    pub stack: Option<String>,
    /// `None` when there is no value to show.
    pub written: Option<String>,
    pub from: Option<Location>,
    pub pulumi: Cell,
    pub pyamlfix: Cell,
}

/// A key in one type. A key that is needed in two types is explained twice.
pub(crate) struct Explained {
    pub key: String,
    pub need: Option<Need>,
    pub uses: Vec<Location>,
    pub rows: Vec<Row>,
}

/// Sites are explained together when they agree in all of this.
#[derive(PartialEq, Eq, Hash)]
struct Topic {
    address: Address,
    ty: Option<Type>,
    is_in_text: bool,
}

/// Every key, or those at and below `key`.
pub(crate) fn explain(
    files: &Files,
    key: Option<&str>,
    stack: Option<&str>,
) -> Result<Vec<Explained>, Failure> {
    let program = read::program(files, stack)?;
    let project = &program.project;
    let survey = Survey::under(&program, project.selected(stack), program.shown_release());
    let mut topics: OrderedMap<Topic, Vec<Site>> = OrderedMap::default();

    for site in survey.sites() {
        if program.is_part_of_a_secret(site.first.origin) {
            continue;
        }
        let (address, position) = (site.first.address.clone(), site.first.position);
        let topic = Topic {
            address,
            ty: position.need().map(|need| need.ty),
            is_in_text: position.is_in_text(),
        };
        topics.entry(topic).or_default().push(site);
    }
    let unused = |address: Address| (Topic { address, ty: None, is_in_text: false }, Vec::new());
    let used: foldhash::HashSet<_> = survey.uses.iter().map(|used| &used.address.key).collect();
    topics.extend(
        project.keys.iter().filter(|key| !used.contains(key)).map(Address::whole).map(unused),
    );
    if let Some(asked) = key.map(|key| project.address(key)) {
        let is_below = |address: &Address| {
            asked.as_ref().is_some_and(|asked| {
                address.key == asked.key && address.path.starts_with(&asked.path)
            })
        };
        topics.retain(|topic, _| is_below(&topic.address));
        topics.extend(
            asked
                .filter(|address| topics.is_empty() && project.keys.contains(&address.key))
                .map(unused),
        );
    }
    let explainer = Explainer::new(&survey);
    Ok(topics.iter().map(|(topic, sites)| explainer.explain(&topic.address, sites)).collect())
}

pub(super) struct Explainer<'s, 'a> {
    survey: &'s Survey<'a>,
    configs: Vec<Config<'a>>,
}

impl<'s, 'a> Explainer<'s, 'a> {
    pub fn new(survey: &'s Survey<'a>) -> Self {
        let config = |stack: &&'a Stack<'a>| Config::new(survey.program, stack, survey.release);
        Self { survey, configs: survey.stacks.iter().map(config).collect() }
    }

    pub fn explain(&self, address: &Address, sites: &[Site<'_, 'a>]) -> Explained {
        let program = self.survey.program;
        let first = sites.first().copied();
        let of_declaration = || Some(declared(&program.project, address)?.need);
        Explained {
            key: address.text(program.project.name),
            need: first.map_or_else(of_declaration, |site| site.first.position.need()),
            uses: sites.iter().map(|site| program.place(site.reference().span)).collect(),
            rows: self.configs.iter().map(|config| row(config, address, first)).collect(),
        }
    }
}

fn row(config: &Config<'_>, address: &Address, site: Option<Site<'_, '_>>) -> Row {
    let stack = config.stack.name.map(str::to_owned);
    let absent = |cell: Cell| {
        let from = config.stack.settings.get(&address.key).map(|setting| setting.place_of_key());
        Row { stack: stack.clone(), written: None, from, pulumi: cell.clone(), pyamlfix: cell }
    };
    let written = match config.lookup(address) {
        Lookup::Missing | Lookup::Hidden(Hidden::NoStack) => return absent(Cell::Missing),
        Lookup::Hidden(hidden) => return absent(Cell::Hidden(hidden)),
        Lookup::Written(written) if config.masks(&written, address) => {
            return absent(Cell::Hidden(Hidden::Secret));
        }
        Lookup::Written(written) => written,
    };
    let arrival = site.and_then(|site| site.first.arrival_on(config.stack));
    let is_bound = site.is_some_and(|site| site.first.alias.is_some());
    let mut alone = match arrival {
        Some(arrival) if is_bound => arrival.sent.clone(),
        _ => unbound(config, address, &written),
    };
    if site.is_some_and(|site| site.first.position.is_in_text()) {
        alone = printed(&alone);
    }
    let pyamlfix = match arrival {
        Some(arrival) if arrival.problem().is_some() => Cell::Error,
        _ if alone.is(Marks::TENTATIVE) => cell(&alone),
        arrival => cell(arrival.and_then(|arrival| arrival.value()).unwrap_or(&alone)),
    };
    Row {
        stack,
        written: Some(config.secrets.show(&written)),
        from: Some(written.place()),
        pulumi: cell(&alone),
        pyamlfix,
    }
}

/// Only the YAML host guesses. A program in another language is given a key's text.
fn unbound(config: &Config<'_>, address: &Address, written: &Written<'_>) -> Delivery {
    let is_text = config.project.shape == Shape::Foreign
        && !Layout::read(&config.project.files.project).is_yaml
        && written.placement == Placement::Top
        && written.node.scalar().is_some();
    if is_text && let Some(text) = config.aliased(&address.key, Primitive::String) {
        return text;
    }
    config.convert(written, &mut address.clone())
}

fn cell(delivery: &Delivery) -> Cell {
    if delivery.holds(Marks::FAILED) {
        Cell::Error
    } else if delivery.is(Marks::TENTATIVE) {
        Cell::Hidden(Hidden::Environment)
    } else {
        Cell::Value(delivery.shown(&mut { usize::MAX }))
    }
}
