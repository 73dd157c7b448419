//! Checks the config values that reach a provider against its types. Pulumi's type check does not
//! look inside config.

use super::schema_check::{Checker, WrittenAs};
use super::{Analysis, TypeContext};
use crate::config::{File, KeyPath};
use crate::eval::Mismatch;
use crate::yaml::Node;
use foldhash::HashSet;

/// A mismatch inside the value of a config key.
pub(crate) struct ConfigMismatch<'a> {
    pub mismatch: Mismatch<'a>,
    pub key_path: KeyPath,
    pub stack: Option<&'a str>,
}

/// Checks the config values that references pass to a provider, and the settings that providers
/// read directly, such as `aws:defaultTags`.
pub(crate) fn find_config_mismatches<'a>(analysis: &Analysis<'a>) -> Vec<ConfigMismatch<'a>> {
    let (program, mut found, mut seen) = (analysis.program, Vec::new(), HashSet::default());
    let mut search = |file: &'a File,
                      node: &'a Node,
                      context: TypeContext<'a>,
                      key_path: &KeyPath,
                      stack: Option<&'a str>| {
        if seen.insert((&file.source.path, node.span, context)) {
            let mut checker = Checker::new(&program.schema, file, WrittenAs::Config);
            checker.check(node, context, None);
            found.extend(checker.found.into_iter().map(|mismatch| ConfigMismatch {
                mismatch,
                key_path: key_path.clone(),
                stack,
            }));
        }
    };
    for used in analysis.uses.iter().filter(|used| {
        used.type_context.has_checkable_names() || used.type_context.involves_document()
    }) {
        for stack in used
            .stack_uses
            .iter()
            .filter(|stack_use| stack_use.lookup.hidden_reason().is_none())
            .map(|stack_use| stack_use.stack)
        {
            let (file, whole) = match stack.entries.get(&used.key_path.key) {
                Some(setting) => (setting.file, Some(&setting.entry.value)),
                None => match program.project.declarations_of(&used.key_path.key).next() {
                    Some(declaration) => (declaration.file, declaration.default()),
                    None => continue,
                },
            };
            if let Some(node) =
                used.key_path.path.iter().fold(whole, |node, step| step.select_node(node?))
            {
                search(file, node, used.type_context, &used.key_path, stack.name);
            }
        }
    }
    for &stack in &analysis.stacks {
        for (key, setting) in
            stack.entries.iter().filter(|(_, setting)| setting.entry.value.scalar().is_none())
        {
            let key_path = KeyPath::whole(key);
            search(
                setting.file,
                &setting.entry.value,
                TypeContext::for_implicit_read(program, &key_path),
                &key_path,
                stack.name,
            );
        }
    }
    found
}
