//! The part of `unquoted-scalar` that reports a respelled map key inside a config value, such as
//! `{1.30: stable}`. Map keys are always strings, so the CLI turns this one into `"1.3"`.

use crate::config::{File, Key, Stack};
use crate::eval::cli;
use crate::infer::keys_respelled_by_cli;
use crate::lint::finding_parts::stack_names;
use crate::lint::{Context, Lint, Rule};
use crate::plan::Proposal;
use crate::text::{on_stacks, shorten};
use crate::yaml::{Node, Value};

/// A config value that is a list or map, with the stacks that use it.
struct ConfigStructure<'a> {
    key: Key,
    file: &'a File,
    value: &'a Node,
    stacks: Vec<&'a Stack<'a>>,
}

pub(super) fn check<'a>(context: &Context<'_, 'a>, rule: &Rule) -> Vec<Lint<'a>> {
    let mut lints = Vec::new();
    for structure in config_structures(context) {
        let nodes = keys_respelled_by_cli(structure.file, structure.value);
        lints.extend(
            nodes.into_iter().filter_map(|node| report_key(context, rule, &structure, node)),
        );
    }
    lints
}

/// Collects the lists and maps in the stack files, and in the defaults that the CLI reads.
fn config_structures<'a>(context: &Context<'_, 'a>) -> Vec<ConfigStructure<'a>> {
    let (project, stacks) = (context.project, &context.analysis.stacks);
    let mut structures = Vec::new();
    for &stack in stacks {
        for (key, setting) in
            stack.entries.iter().filter(|(_, setting)| setting.entry.value.scalar().is_none())
        {
            let (file, value) = (setting.file, &setting.entry.value);
            structures.push(ConfigStructure { key: key.clone(), file, value, stacks: vec![stack] });
        }
    }
    for declaration in
        project.declarations.iter().filter(|declaration| declaration.is_read_by_cli())
    {
        if let Some(value) = declaration.default().filter(|node| node.scalar().is_none())
            && let Some(key_path) = project.key_path_of(declaration)
        {
            let mut stacks = stacks.clone();
            stacks.retain(|stack| !stack.entries.contains_key(&key_path.key));
            structures.push(ConfigStructure {
                key: key_path.key,
                file: declaration.file,
                value,
                stacks,
            });
        }
    }
    structures
}

fn report_key<'a>(
    context: &Context<'_, 'a>,
    rule: &Rule,
    structure: &ConfigStructure<'a>,
    node: &Node,
) -> Option<Lint<'a>> {
    let scalar = node.scalar()?;
    let (respelled, quoted) = (
        Value::String(cli::normalized_text(scalar, structure.file)?),
        Value::String(scalar.text.clone()),
    );
    let (short, stacks) = (
        structure.key.short_name(context.project.name),
        stack_names(structure.stacks.iter().copied()),
    );
    let message = format!(
        "the unquoted key {} in `{}` becomes {}{}",
        shorten(&scalar.text),
        shorten(short),
        respelled.to_short_text(),
        on_stacks(&stacks)
    );

    let finding = rule
        .finding(structure.file.locate(node.span), message)
        .label("map keys are strings")
        .help(format!(
            "write {} if that is acceptable, or else {} both here and where it is read",
            respelled.to_short_text(),
            quoted.to_short_text()
        ))
        .allowing_deployment_if(!is_sent(context, structure))
        .key(short)
        .stacks(stacks);
    let advice = format!("write {}", quoted.to_short_text());
    let quotes = Proposal::quote(structure.file, node).with_key(&structure.key);
    Some(Lint::from(finding).with_proposals([quotes.with_advice(advice)]))
}

/// True if this deployment sends a respelled map key to an input or a provider. An inlined map does
/// not count, because it keeps its keys as written.
fn is_sent(context: &Context<'_, '_>, structure: &ConfigStructure<'_>) -> bool {
    let uses = context.analysis.uses.iter().filter(|used| used.key_path.key == structure.key);
    let is_read = uses.flat_map(|used| &used.stack_uses).any(|stack_use| {
        let is_inlined = context.is_preprocessed() && stack_use.intended_value().is_some();
        let written = stack_use.lookup.written_value();
        !is_inlined
            && written.is_some_and(|written| {
                !keys_respelled_by_cli(written.file, &written.node).is_empty()
            })
    });
    !structure.stacks.is_empty() && (is_read || context.is_read_without_reference(&structure.key))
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
