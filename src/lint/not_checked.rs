//! Hidden values. They are no finding, and never count as clean.

use super::{Context, Lint, Proposal, retyped_reference};
use crate::bind::{Quoting, choose};
use crate::config::{Address, Hidden, Key, Shape, Type};
use crate::deliver::Access;
use crate::infer::Site;
use crate::text::OrderedMap;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub(crate) struct NotChecked {
    pub key: String,
    pub stack: Option<String>,
    pub hidden: Hidden,
}

/// Which keys are listed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    Used,
    All,
}

/// Each key on each stack that is hidden in part or whole.
pub(crate) fn not_checked(context: &Context<'_, '_>, keys: Keys) -> Vec<NotChecked> {
    let project = context.project;
    let mut found: OrderedMap<(Option<&Key>, Option<&str>), Hidden> = OrderedMap::default();
    for used in &context.survey.uses {
        for arrival in used
            .arrivals
            .iter()
            .filter(|it| !used.origin.is_placeholder() || !context.is_missing(it))
        {
            found.extend(
                arrival
                    .lookup
                    .hidden()
                    .map(|it| ((Some(&used.address.key), arrival.stack.name), it)),
            );
        }
    }
    for stack in context.survey.stacks.iter().filter(|_| keys == Keys::All) {
        let is_plain =
            |key: &Key, it: &Node| it.scalar().is_some() && !project.is_declared_secret(key);
        for (key, _) in stack.settings.iter().filter(|(key, it)| !is_plain(key, &it.entry.value)) {
            let hidden = project.lookup(stack, &Address::whole(key)).hidden();
            found.extend(hidden.map(|hidden| ((Some(key), stack.name), hidden)));
        }
    }
    let named = found.iter().filter(|(_, hidden)| **hidden == Hidden::Environment);
    let named: foldhash::HashSet<_> = named.map(|((_, stack), _)| *stack).collect();
    for stack in context.survey.stacks.iter().filter(|it| keys == Keys::All && it.environment) {
        if !named.contains(&stack.name) {
            found.insert((None, stack.name), Hidden::Environment);
        }
    }
    let described = found.into_iter().map(|((key, stack), hidden)| NotChecked {
        key: key.map_or("environment", |key| key.short(project.name)).to_owned(),
        stack: stack.map(str::to_owned),
        hidden,
    });
    described.collect()
}

/// Binds native references to hidden values. It is a guess, since we cannot show what it changes.
/// These lints have no message: they are reported only once they are applied.
pub(crate) fn bind_hidden<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let is_hidden = |site: &Site| {
        let mut hidden = site.arrivals().filter_map(|it| it.lookup.hidden());
        !site.is_placeholder()
            && site.first.alias.is_none()
            && hidden.any(|it| it != Hidden::NoStack)
    };
    let sites =
        context.survey.sites().filter(|_| context.project.shape == Shape::Plain).filter(is_hidden);
    let lints = sites.filter_map(|site| {
        let access = choose(site, Quoting::Mended, Type::String)
            .ok()
            .filter(|it| matches!(it, Access::Alias(_)))?;
        let proposal = Proposal::bind(site, access)?.sparing(site, context.survey).guessing();
        let finding = context.error(retyped_reference::RULE.name, site, String::new());
        Some(context.lint(site, finding).proposing([proposal]))
    });
    lints.collect()
}
