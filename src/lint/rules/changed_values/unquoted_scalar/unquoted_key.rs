//! `unquoted-scalar`, for the keys of a map inside a config value. A key is always text.

use crate::bind::Change;
use crate::config::{File, Key, Stack};
use crate::eval::cli;
use crate::infer::respelled_keys;
use crate::lint::parts::names;
use crate::lint::{Context, Lint, Rule};
use crate::plan::Proposal;
use crate::text::{on_stacks, shorten};
use crate::yaml::{Node, Value};

/// A config value as it stands in a file, with the stacks that have it.
struct Holder<'a> {
    key: Key,
    file: &'a File,
    value: &'a Node,
    stacks: Vec<&'a Stack<'a>>,
}

pub(super) fn lints<'a>(context: &Context<'_, 'a>, rule: &Rule) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for holder in holders(context) {
        let nodes = respelled_keys(holder.file, holder.value);
        lints.extend(nodes.into_iter().filter_map(|node| lint(context, rule, &holder, node)));
    }
    lints
}

fn holders<'a>(context: &Context<'_, 'a>) -> Vec<Holder<'a>> {
    let (project, stacks) = (context.project, &context.analysis.stacks);
    let mut holders = Vec::new();
    for &stack in stacks {
        for (key, setting) in
            stack.settings.iter().filter(|(_, setting)| setting.entry.value.scalar().is_none())
        {
            let (file, value) = (setting.file, &setting.entry.value);
            holders.push(Holder { key: key.clone(), file, value, stacks: vec![stack] });
        }
    }
    for declaration in
        project.declarations.iter().filter(|declaration| declaration.is_read_by_cli())
    {
        if let Some(value) = declaration.default().filter(|node| node.scalar().is_none())
            && let Some(key_path) = project.key_path_of(declaration)
        {
            let mut stacks = stacks.clone();
            stacks.retain(|stack| !stack.settings.contains_key(&key_path.key));
            holders.push(Holder { key: key_path.key, file: declaration.file, value, stacks });
        }
    }
    holders
}

fn lint<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    holder: &Holder<'a>,
    node: &Node,
) -> Option<Lint<'a>> {
    let scalar = node.scalar()?;
    let (kept, quoted) =
        (Value::String(cli::text(scalar, holder.file)?), Value::String(scalar.text.clone()));
    let (short, stacks) =
        (holder.key.short(context.project.name), names(holder.stacks.iter().copied()));
    let message = format!(
        "the unquoted key {} in `{}` becomes {}{}",
        shorten(&scalar.text),
        shorten(short),
        kept.show(),
        on_stacks(&stacks)
    );

    let finding = rule
        .finding(holder.file.at(node.span), message)
        .label("the keys of a map are text")
        .help(format!(
            "write {} if that will do, or else {} here and where it is read",
            kept.show(),
            quoted.show()
        ))
        .allowing_deployment_if(!is_sent(context, holder))
        .key(short)
        .stacks(stacks);
    let proposal = Proposal {
        key: Some(holder.key.clone()),
        advice: Some(format!("write {}", quoted.show()).into()),
        changes: vec![Change::Respell(holder.file, node.clone(), quoted)],
        ..Proposal::default()
    };
    Some(Lint::from(finding).proposing([proposal]))
}

/// Whether this run sends a respelled key of it to anyone. An inlined map has its keys as written.
fn is_sent(context: &Context<'_, '_>, holder: &Holder<'_>) -> bool {
    let uses = context.analysis.uses.iter().filter(|used| used.key_path.key == holder.key);
    let is_read = uses.flat_map(|used| &used.stack_uses).any(|stack_use| {
        let is_inlined = context.is_resolved() && stack_use.value().is_some();
        let written = stack_use.lookup.written();
        !is_inlined
            && written
                .is_some_and(|written| !respelled_keys(written.file, &written.node).is_empty())
    });
    !holder.stacks.is_empty() && (is_read || context.is_read_elsewhere(&holder.key))
}

#[cfg(test)]
mod tests {
    use super::super::RULE;

    #[test]
    fn a_key_is_reported_at_any_depth_if_the_cli_respells_it() {
        let found = RULE.sample("", "m: [{1.30: a, 80: b, '007': c, on: d}]");
        assert_eq!(found, ["error: the unquoted key 1.30 in `m` becomes \"1.3\" on dev"]);
    }
}
