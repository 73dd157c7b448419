//! The part of `unread-key` that looks inside a structure: a field that nothing reads, beside a
//! near name that the program reads and gets null for.

use super::parts::names;
use super::{Context, Lint, unread_key};
use crate::config::{KeyPath, Lookup, Step};
use crate::diagnostic::Finding;
use crate::eval::Content;
use crate::infer::{StackUse, Use};
use crate::text::{Help, is_typo_of, on_stacks, shorten};
use foldhash::HashSet;
use std::cell::LazyCell;

/// Each is compared with every field of its map.
const MOST_SEARCHED: usize = 100;

pub(super) fn lints<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let uses = &context.analysis.uses;
    let read = LazyCell::new(|| uses.iter().map(|used| &used.key_path).collect::<HashSet<_>>());
    // Inside a text, `null-in-text` speaks.
    let with_a_path = uses
        .iter()
        .filter(|used| !used.key_path.path.is_empty() && !used.type_context.is_in_text());
    let stack_uses =
        with_a_path.flat_map(|used| used.stack_uses.iter().map(move |stack_use| (used, stack_use)));
    let nulls = stack_uses.filter(|(_, stack_use)| {
        stack_use.lookup.written().is_none() && matches!(stack_use.sent.content(), Content::Null)
    });
    let mut places = HashSet::default();
    let findings = nulls
        .take(MOST_SEARCHED)
        .filter_map(|(used, stack_use)| near_field(context, used, stack_use, &read));
    findings.filter(|finding| places.insert(finding.place.clone())).map(Lint::from).collect()
}

fn near_field(
    context: &Context<'_, '_>,
    used: &Use<'_>,
    stack_use: &StackUse<'_>,
    read: &HashSet<&KeyPath>,
) -> Option<Finding> {
    let (Step::Field(missing), path) = used.key_path.path.split_last()? else { return None };
    let map = KeyPath { key: used.key_path.key.clone(), path: path.to_vec() };
    let Lookup::Written(written) = context.project.lookup(stack_use.stack, &map) else {
        return None;
    };
    let is_read = |name: &str| {
        read.contains(&map) || read.contains(&map.clone().join(&[Step::Field(name.into())]))
    };
    let (name, entry) =
        written.node.entries().find(|(name, _)| is_typo_of(name, missing) && !is_read(name))?;
    let stacks = names([stack_use.stack]);
    let message = format!("nothing reads the field `{}`{}", shorten(name), on_stacks(&stacks));
    let finding = Finding::error(unread_key::RULE.name, written.file.at(entry.key.span), message)
        .label(format!("`{}` is null instead", shorten(used.origin.text())))
        .help(Help::did_you_mean(missing));
    Some(finding.key(map.text(context.project.name)).stacks(stacks))
}
