//! The part of `unread-key` that looks inside a structure: a field that nothing reads, beside a
//! near name that the program reads and gets null for.

use super::parts::names;
use super::{Context, Lint, unread_key};
use crate::config::{Address, Lookup, Step};
use crate::deliver::Content;
use crate::diagnostic::Finding;
use crate::infer::{Arrival, Use};
use crate::text::{Help, is_typo_of, on_stacks, shorten};
use foldhash::HashSet;
use std::cell::LazyCell;

/// Each is compared with every field of its map.
const MOST_SEARCHED: usize = 100;

pub(super) fn lints<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let uses = &context.survey.uses;
    let read = LazyCell::new(|| uses.iter().map(|used| &used.address).collect::<HashSet<_>>());
    // Inside a text, `null-in-text` speaks.
    let with_a_path =
        uses.iter().filter(|used| !used.address.path.is_empty() && !used.position.is_in_text());
    let arrivals =
        with_a_path.flat_map(|used| used.arrivals.iter().map(move |arrival| (used, arrival)));
    let nulls = arrivals.filter(|(_, arrival)| {
        arrival.lookup.written().is_none() && matches!(arrival.sent.content(), Content::Null)
    });
    let mut places = HashSet::default();
    let findings = nulls
        .take(MOST_SEARCHED)
        .filter_map(|(used, arrival)| near_field(context, used, arrival, &read));
    findings.filter(|finding| places.insert(finding.place.clone())).map(Lint::from).collect()
}

fn near_field(
    context: &Context<'_, '_>,
    used: &Use<'_>,
    arrival: &Arrival<'_>,
    read: &HashSet<&Address>,
) -> Option<Finding> {
    let (Step::Field(missing), path) = used.address.path.split_last()? else { return None };
    let map = Address { key: used.address.key.clone(), path: path.to_vec() };
    let Lookup::Written(written) = context.project.lookup(arrival.stack, &map) else { return None };
    let is_read = |name: &str| {
        read.contains(&map) || read.contains(&map.clone().join(&[Step::Field(name.into())]))
    };
    let (name, entry) =
        written.node.entries().find(|(name, _)| is_typo_of(name, missing) && !is_read(name))?;
    let stacks = names([arrival.stack]);
    let message = format!("nothing reads the field `{}`{}", shorten(name), on_stacks(&stacks));
    let finding = Finding::error(unread_key::RULE.name, written.file.at(entry.key.span), message)
        .label(format!("`{}` is null instead", shorten(used.origin.text())))
        .help(Help::did_you_mean(missing));
    Some(finding.key(map.text(context.project.name)).stacks(stacks))
}
