//! Finds property names and enum values in config that a provider's schema lacks. Pulumi's type
//! check does not look inside config, so it misses these.

use super::{Analysis, TypeContext};
use crate::config::{File, KeyPath, is_secret};
use crate::eval::{Mismatch, MismatchKind, UnknownProperty};
use crate::grammar::PulumiReaction;
use crate::schema::{Schema, TypedRecord};
use crate::yaml::Node;
use foldhash::HashSet;

/// An unknown property or enum value inside the value of a config key.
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
            let mut checker = Checker { schema: &program.schema, file, found: Vec::new() };
            checker.check(node, context, None);
            found.extend(checker.found.into_iter().map(|mismatch| ConfigMismatch {
                mismatch,
                key_path: key_path.clone(),
                stack,
            }));
        }
    };
    for used in analysis.uses.iter().filter(|used| used.type_context.has_checkable_names()) {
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

/// Compares one config value with the schema.
struct Checker<'a> {
    schema: &'a Schema,
    file: &'a File,
    found: Vec<Mismatch<'a>>,
}

impl<'a> Checker<'a> {
    /// Checks `node` and its children. `outer` is the nearest enclosing record, if any.
    fn check(&mut self, node: &'a Node, context: TypeContext<'a>, outer: Option<TypedRecord<'a>>) {
        if !context.has_checkable_names() || is_secret(node) {
            return;
        }
        if let Some((choices, schema_source)) = context.enum_rejecting(node) {
            self.record(MismatchKind::InvalidChoice { node, choices, schema_source }, node);
        }
        for (_, item) in
            node.items().iter().enumerate().filter(|(index, _)| !context.skips_item(*index))
        {
            self.check(item, context.item(), outer);
        }
        let record = context.record(self.schema);
        for (name, entry) in node.entries() {
            match record {
                Some(record) if record.lacks(name) => self.record(
                    MismatchKind::UnknownProperty(UnknownProperty {
                        key: &entry.key,
                        map: node,
                        record,
                        outer,
                    }),
                    &entry.key,
                ),
                _ => self.check(&entry.value, context.field(name, self.schema), record.or(outer)),
            }
        }
    }

    fn record(&mut self, kind: MismatchKind<'a>, node: &Node) {
        self.found.push(Mismatch {
            kind,
            file: self.file,
            span: node.span,
            reaction: PulumiReaction::Ignores,
            input: None,
        });
    }
}
