//! A key, or a path in one, that some file names and some stack lacks.

use super::parts::{stacks_of, with_values};
use super::set_command::{is_secret_anywhere, set_command};
use super::{Context, Lint, Rule};
use crate::config::{Address, Key, Stack, Step};
use crate::deliver::Config;
use crate::diagnostic::Finding;
use crate::infer::Site;
use crate::text::{Help, help, list, on_stacks};
use foldhash::HashMap;
use std::cell::LazyCell;

pub(super) const RULE: Rule = Rule {
    name: "missing-value",
    summary: "A key has no value on some stack.",
    check: Some(check),
};

fn check<'a>(context: &Context<'_, 'a>) -> Vec<Lint<'a>> {
    let project = context.project;
    let placeholders = context.survey.sites().filter(|site| site.is_placeholder());
    let placeholders = placeholders.filter(|site| project.keys.contains(&site.first.address.key));
    let mut lints: Vec<Lint> =
        placeholders.filter_map(|site| of_placeholder(context, site)).collect();
    let reported: foldhash::HashSet<String> =
        lints.iter().filter_map(|lint| lint.finding.key.clone()).collect();
    let read_parts = LazyCell::new(|| first_part_read_of_each_key(context));
    for stopped in context.missing_keys() {
        let Some(key) = stopped.stop.key.as_ref().filter(|key| project.keys.contains(*key)) else {
            continue;
        };
        if !reported.contains(key.short(project.name)) {
            let message = format!("{}{}", stopped.stop.reason, on_stacks(&stopped.stacks));
            let finding = stopped.finding(RULE.name, message, project).label("Pulumi stops here");
            let address =
                read_parts.get(key).map_or(Address::whole(key), |address| (*address).clone());
            let help = set_it(context, &address, &stopped.stacks);
            lints.push(with_settings(context, key, finding.help(help)).into());
        }
    }
    lints
}

/// A key that is read by a path must be set by that path.
fn first_part_read_of_each_key<'s>(context: &Context<'s, '_>) -> HashMap<&'s Key, &'s Address> {
    let addresses = context.survey.uses.iter().rev().map(|used| &used.address);
    addresses
        .filter(|address| !address.path.is_empty())
        .map(|address| (&address.key, address))
        .collect()
}

fn of_placeholder<'a>(context: &Context<'_, 'a>, site: Site<'_, 'a>) -> Option<Lint<'a>> {
    let (address, missing) =
        (&site.first.address, site.arrivals_where(|arrival| context.is_missing(arrival)));
    let stacks = stacks_of(&missing);
    let mend = siblings(context, missing.first()?.stack, address)
        .map_or_else(|| set_it(context, address, &stacks), Help::from);
    let message = format!("`{}` has no value{}", context.key(site), on_stacks(&stacks));
    let finding = context.error(RULE.name, site, message).help(mend).stacks(stacks);
    Some(context.lint(site, with_settings(context, &address.key, finding)))
}

/// Pulumi refuses a `default` on another namespace's key, and takes a `value` in its place.
fn set_it(context: &Context<'_, '_>, address: &Address, stacks: &[String]) -> Help {
    let or = if is_secret_anywhere(context.project, address) {
        ""
    } else if address.key.is_of(context.project.name) {
        ", or give it a default"
    } else {
        ", or give it a `value` under `config:`"
    };
    help![set_command(context.program, address, stacks), or]
}

/// Points at where the key is declared, and where other stacks set it.
fn with_settings(context: &Context<'_, '_>, key: &Key, finding: Finding) -> Finding {
    let (project, own) = (context.project, finding.place.clone());
    let declared = project
        .declared(key)
        .map(|declaration| (declaration.place_of_key(), "declared here".to_owned()));
    let set = project.stacks.iter().filter_map(|stack| {
        let setting = stack.settings.get(key)?;
        Some((setting.place_of_key(), format!("set on {}", stack.label())))
    });
    with_values(finding, declared.filter(|(place, _)| place.order() != own.order()).chain(set))
}

/// What the structure has instead of the last step of the path.
fn siblings<'a>(
    context: &Context<'_, 'a>,
    stack: &'a Stack<'a>,
    address: &Address,
) -> Option<String> {
    let (last, path) = address.path.split_last()?;
    let parent = Address { key: address.key.clone(), path: path.to_vec() };
    let config = Config::judged(context.program, stack);
    let written = config.lookup(&parent).written()?.clone();
    let node = config.json_text(&parent, &written).unwrap_or(written).node;
    let parent = parent.text(context.project.name);
    let names: Vec<&str> = node.entries().take(100).map(|(name, _)| name).collect();
    Some(match last {
        _ if node.scalar().is_some() => format!("`{parent}` is no structure"),
        Step::Index(_) if names.is_empty() => {
            format!("`{parent}` has {} items", node.items().len())
        }
        _ => format!("`{parent}` has: {}", list(&names)),
    })
}

#[cfg(test)]
mod tests {
    use super::RULE;

    #[test]
    fn a_key_that_is_read_needs_a_value_or_a_default() {
        for (body, config, finding) in [
            (
                "config: {k: {type: string}}\noutputs: {it: '${k}'}",
                "",
                Some("error: `k` has no value on dev"),
            ),
            ("config: {k: {default: a}}\noutputs: {it: '${k}'}", "", None),
            ("outputs: {it: '${k}'}", "k: a", None),
        ] {
            assert_eq!(RULE.sample(body, config), Vec::from_iter(finding), "{body} {config}");
        }
    }
}
