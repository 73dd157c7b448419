//! Rejects invalid names, and renames that no edit of the project's files can make safe. Each error
//! is a message for the user.

use super::mention::{Mention, MentionKind, Symbol};
use crate::config::{Key, Shape, Stack, is_secret};
use crate::program::{Item, Program, Resource};
use crate::text::shorten;
use crate::yaml::Node;

/// Checks that `symbol` can be renamed to `name`.
pub(super) fn check_rename(
    program: &Program<'_>,
    all_mentions: &[Mention<'_>],
    symbol: &Symbol,
    name: &str,
) -> Result<(), String> {
    check_new_name(program, all_mentions, name)?;
    match symbol {
        Symbol::Key(key) => check_key(program, all_mentions, key),
        Symbol::Item(Item::Resource(id)) => check_resource(&program.resources[*id]),
        Symbol::Item(Item::Variable(_)) | Symbol::Alias(_) => Ok(()),
    }
}

/// True if `name` is `pulumi` or belongs to a symbol. Provider settings (`aws:region`) do not
/// count.
pub(super) fn is_name_taken(
    program: &Program<'_>,
    all_mentions: &[Mention<'_>],
    name: &str,
) -> bool {
    let has_name = |mention: &Mention| match &mention.symbol {
        Symbol::Key(key) if program.is_provider_setting(key) => false,
        symbol => symbol.name(program) == name,
    };
    name == "pulumi" || all_mentions.iter().any(has_name)
}

fn is_valid_name(name: &str) -> bool {
    name.starts_with(|ch: char| ch.is_alphabetic() || ch == '_')
        && name.chars().all(|ch| ch.is_alphanumeric() || "_-".contains(ch))
}

fn check_new_name(
    program: &Program<'_>,
    all_mentions: &[Mention<'_>],
    name: &str,
) -> Result<(), String> {
    if !is_valid_name(name) {
        Err("a name must start with a letter, and contain only letters, digits, `-` and `_`"
            .to_owned())
    } else if ["true", "false", "null"].iter().any(|word| word.eq_ignore_ascii_case(name)) {
        Err(format!("YAML reserves the word `{name}`"))
    } else if is_name_taken(program, all_mentions, name) {
        Err(format!("the project already uses the name `{}`", shorten(name)))
    } else {
        Ok(())
    }
}

/// Rejects a resource whose old name could not simply be moved to its `name` field.
fn check_resource(resource: &Resource<'_>) -> Result<(), String> {
    let stack_name =
        resource.node.field("properties").and_then(|properties| properties.get("name"));
    let is_name_in_urn = resource.urn_name().span == resource.name.span;
    if resource.is_stack_reference() && stack_name.is_none() {
        Err("this resource's name says which stack is read; copy it to `properties.name` first"
            .to_owned())
    } else if is_name_in_urn && resource.name.text().is_some_and(|name| name.contains('$')) {
        Err("this name contains `$`, which has another meaning in the resource's `name` field; write that field first"
            .to_owned())
    } else {
        Ok(())
    }
}

/// Rejects a key that something outside the program may read or set.
fn check_key(program: &Program<'_>, all_mentions: &[Mention<'_>], key: &Key) -> Result<(), String> {
    let project = &program.project;
    let reads_key = |mention: &Mention| {
        matches!(mention.kind, MentionKind::Reference(_))
            && mention.symbol.resolve_binding(program) == Symbol::Key(key.clone())
    };
    let may_be_for_a_plugin = !key.is_in_project(project.name) || project.has_custom_plugins();
    Err(if project.shape == Shape::Component {
        "the programs that use this component set the input by its name".to_owned()
    } else if program.may_configure_provider(key) {
        format!("`{}` reads this key by its name", shorten(key.namespace()))
    } else if may_be_for_a_plugin && !all_mentions.iter().any(reads_key) {
        "the program does not read this key, so a plugin may be using it".to_owned()
    } else if let Some(stack) = project.stacks.iter().find(|stack| esc_may_set(stack, key)) {
        format!(
            "an ESC environment may set this key on {}, under its present name",
            shorten(stack.label())
        )
    } else if let Some(stack) = project.stacks.iter().find(|stack| esc_may_read(stack, key)) {
        format!("the `environment` of {} refers to this key by its name", shorten(stack.label()))
    } else {
        return Ok(());
    })
}

/// True if an ESC environment may supply some of the key's value. The stack's own value overrides
/// the environment's, unless it is a map, in which case the two are merged.
fn esc_may_set(stack: &Stack<'_>, key: &Key) -> bool {
    let own = stack.entries.get(key).map(|setting| &setting.entry.value);
    stack.may_have_esc_values
        && own.is_none_or(|value| value.mapping().is_some() && !is_secret(value))
}

/// True if the stack's `environment` block may read the key, as `${pulumiConfig.port}` does.
fn esc_may_read(stack: &Stack<'_>, key: &Key) -> bool {
    let refers_to_key = |node: &Node| {
        let after = node.text().and_then(|text| text.split_once("${pulumiConfig"));
        after.is_some_and(|(_, rest)| rest.starts_with('}') || rest.contains(key.name()))
    };
    stack
        .file
        .and_then(|file| file.root().get("environment"))
        .is_some_and(|block| block.any_node(&refers_to_key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_valid_name_needs_no_quotes_or_brackets() {
        assert_eq!(
            ["log-level_2", "", "1st", "a.b", "a:b", "a b"].map(is_valid_name),
            [true, false, false, false, false, false]
        );
    }
}
