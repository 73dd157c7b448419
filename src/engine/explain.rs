//! `explain`: each key's value on each stack, as written and as delivered.

use super::Failure;
use super::session::{Reach, analyse};
use crate::pulumi::host::Era;
use crate::pulumi::{Address, Files, Found, Lookup, Stack, Veil};
use crate::resolve::{Analysis, Reason, Type, Use, Verdict};
use crate::text::{Location, OrderedMap};
use crate::yaml::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Delivery {
    Value(Value),
    Missing,
    Hidden(Veil),
    Error,
}

pub(crate) struct Row {
    pub stack: Option<String>,
    /// `None` when there is no value to show.
    pub written: Option<String>,
    pub from: Option<Location>,
    pub pulumi: Delivery,
    pub pyamlfix: Delivery,
}

/// A key in one type. A key that is needed in two types is explained twice.
pub(crate) struct Explained {
    pub key: String,
    pub ty: Option<(Type, Reason)>,
    pub uses: Vec<Location>,
    pub rows: Vec<Row>,
}

/// Every key, or those at and below `key`.
pub(crate) fn explain(
    files: &Files,
    key: Option<&str>,
    stack: Option<&str>,
) -> Result<Vec<Explained>, Failure> {
    analyse(files, stack, Reach::KnownPrograms, |analysis| {
        let project = analysis.project;
        let asked = key.map(|key| analysis.address(key));
        let mut groups: OrderedMap<(Address, Option<Type>, bool), Vec<&Use>> =
            OrderedMap::default();
        for used in &analysis.uses {
            groups
                .entry((used.address.clone(), used.target.ty(), used.mention.whole))
                .or_default()
                .push(used);
        }
        let used: foldhash::HashSet<_> =
            analysis.uses.iter().map(|used| &used.address.key).collect();
        let unused = project.keys.iter().filter(|key| !used.contains(key));
        groups.extend(unused.map(|key| ((Address::whole(key), None, true), Vec::new())));
        if let Some(asked) = asked {
            let below = |it: &Address| {
                asked
                    .as_ref()
                    .is_some_and(|asked| it.key == asked.key && it.path.starts_with(&asked.path))
            };
            groups.retain(|(address, ..), _| below(address));
            if let Some(asked) =
                asked.filter(|it| groups.is_empty() && project.keys.contains(&it.key))
            {
                groups.insert((asked, None, true), Vec::new());
            }
        }
        Ok(groups
            .iter()
            .map(|((address, ..), uses)| explained(analysis, address, uses, stack))
            .collect())
    })
}

pub(super) fn explained<'a>(
    analysis: &Analysis<'a>,
    address: &Address,
    uses: &[&Use<'a>],
    only: Option<&str>,
) -> Explained {
    let project = analysis.project;
    let stacks = project.selected(only);
    let declared = || Some((analysis.declared(address)?.ty, Reason::Declared));
    Explained {
        key: address.text(project.name),
        ty: uses.first().map_or_else(declared, |used| used.target.ty),
        uses: uses.iter().map(|used| analysis.place(used)).collect(),
        rows: stacks.map(|stack| row(analysis, address, uses.first().copied(), stack)).collect(),
    }
}

fn row<'a>(
    analysis: &Analysis<'a>,
    address: &Address,
    used: Option<&Use<'a>>,
    stack: &Stack<'a>,
) -> Row {
    let name = stack.name.map(str::to_owned);
    let absent = |delivery: Delivery| {
        let from = stack.settings.get(&address.key).map(|it| it.file.at(it.entry.key.span));
        Row {
            stack: name.clone(),
            written: None,
            from,
            pulumi: delivery.clone(),
            pyamlfix: delivery,
        }
    };
    let found: Found = match analysis.project.lookup(stack, address) {
        Lookup::Missing => return absent(Delivery::Missing),
        Lookup::Hidden(veil) => return absent(Delivery::Hidden(veil)),
        Lookup::Found(found) => found,
    };
    let shown = |value: Option<Value>| value.map_or(Delivery::Error, Delivery::Value);
    let alone = found.guessed(Era::Current);
    let pulumi = shown(alone.map(|value| used.map_or(value.clone(), |used| used.in_place(value))));
    let pyamlfix = match used.map(|used| analysis.verdict(used, stack)) {
        Some(Verdict::Wanted(_, value)) => Delivery::Value(value),
        Some(Verdict::Invalid(..)) => Delivery::Error,
        _ => pulumi.clone(),
    };
    Row { stack: name, written: Some(found.written()), from: Some(found.place()), pulumi, pyamlfix }
}
