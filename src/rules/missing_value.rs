//! A placeholder whose key, or path, has no value on some stack.

use super::flag::{names, on, with_values};
use super::{Context, Flag, Rule};
use crate::pulumi::{Address, Lookup, Stack, Step};
use crate::resolve::Verdict;
use crate::text::list;

pub(super) const RULE: Rule =
    Rule { name: "missing-value", summary: "A placeholder has no value on some stack.", check };

fn check<'a>(context: &Context<'a>, flags: &mut Vec<Flag<'a>>) {
    let project = context.project;
    for case in context.survey.cases().filter(|case| case.used.is_placeholder()) {
        let (used, address) = (case.used, &case.used.address);
        let missing = case.by_stack().filter(|(_, verdict)| matches!(verdict, Verdict::Missing));
        let missing: Vec<&Stack> = missing.map(|(stack, _)| stack).collect();
        let Some(first) = missing.first().filter(|_| project.keys.contains(&address.key)) else {
            continue;
        };
        let (key, stacks) = (context.key(used), names(missing.iter().copied()));
        let mend = siblings(context, first, address).unwrap_or_else(|| {
            let path = if address.path.is_empty() { "" } else { "--path " };
            format!("set it with `pulumi config set {path}{key} VALUE`, or give it a default")
        });
        let finding = context
            .error(RULE.name, used, format!("`{key}` has no value{}", on(&stacks)))
            .help(mend);
        let declared = project
            .declared(&address.key)
            .map(|it| (it.file.at(it.entry.key.span), "declared here".to_owned()));
        let set = project.stacks.iter().filter_map(|stack| {
            let setting = stack.settings.get(&address.key)?;
            Some((setting.file.at(setting.entry.key.span), format!("set on {}", stack.label())))
        });
        flags.push(context.flag(used, stacks, with_values(finding, declared.chain(set))));
    }
}

/// What the structure has instead of the last step of the path.
fn siblings<'a>(context: &Context<'a>, stack: &Stack<'a>, address: &Address) -> Option<String> {
    let (last, path) = address.path.split_last()?;
    let parent = Address { key: address.key.clone(), path: path.to_vec() };
    let Lookup::Found(found) = context.project.lookup(stack, &parent) else { return None };
    let parent = parent.text(context.project.name);
    let names: Vec<&str> = found.node.entries().take(100).map(|(name, _)| name).collect();
    Some(match last {
        _ if found.node.scalar().is_some() => format!("`{parent}` is no structure"),
        Step::Index(_) if names.is_empty() => {
            format!("`{parent}` has {} items", found.node.items().len())
        }
        _ => format!("`{parent}` has: {}", list(&names)),
    })
}
