//! Converts config values that no reference reads. Their expected types come from declarations and
//! from the schemas of provider settings and components.

use super::convert::Converter;
use super::{
    Analysis, Assumptions, ConfigLeaf, IntendedValue, TypeContext, TypeResolver,
    contains_respelled_by_cli,
};
use crate::config::{Key, KeyPath};
use crate::eval::{Config, DeliveredValue};
use crate::program::{Program, Syntax};

impl<'a> Analysis<'a> {
    /// Returns the leaves of each config value in which the CLI respells a scalar, typed as if the
    /// program read none of them: only by declarations and by the schemas of provider settings.
    pub fn declared_leaves(&self) -> Vec<ConfigLeaf<'a>> {
        let project = &self.program.project;
        let (resolver, assumptions, mut leaves) =
            (TypeResolver::new(project), Assumptions::default(), Vec::new());
        for &stack in &self.stacks {
            let config = Config::new(self.program, stack, self.release);
            let settings = stack.entries.iter().filter(|(_, setting)| {
                contains_respelled_by_cli(setting.file, &setting.entry.value)
            });
            let declared = project.declarations.iter().filter(|declaration| {
                declaration
                    .default()
                    .is_some_and(|node| contains_respelled_by_cli(declaration.file, node))
            });
            let declared = declared.filter_map(|declaration| project.key_path_of(declaration));
            for key_path in settings.map(|(key, _)| KeyPath::whole(key)).chain(declared) {
                convert_unread(
                    self.program,
                    &config,
                    key_path,
                    &resolver,
                    &assumptions,
                    &mut leaves,
                );
            }
        }
        leaves
    }
}

/// Returns the intended value of a provider setting such as `aws:region`. Returns `None` if
/// Pulumi's own value should stay or conversion fails.
pub(crate) fn intended_setting<'a>(
    program: &'a Program<'a>,
    config: &Config<'a>,
    key: &Key,
    assumptions: &Assumptions,
) -> Option<DeliveredValue> {
    let resolver = TypeResolver::new(&program.project);
    match convert_unread(
        program,
        config,
        KeyPath::whole(key),
        &resolver,
        assumptions,
        &mut Vec::new(),
    ) {
        IntendedValue::Value(value) | IntendedValue::Uncertain(value, _) => Some(value),
        IntendedValue::AsSent | IntendedValue::Impossible(_) => None,
    }
}

/// Converts the value at `key_path` to the type that its declaration or its provider expects.
fn convert_unread<'a>(
    program: &'a Program<'a>,
    config: &Config<'a>,
    key_path: KeyPath,
    resolver: &TypeResolver<'a>,
    assumptions: &Assumptions,
    leaves: &mut Vec<ConfigLeaf<'a>>,
) -> IntendedValue {
    let Some(written) = config.lookup(&key_path).written_value().cloned() else {
        return IntendedValue::AsSent;
    };
    let context = TypeContext::for_implicit_read(program, &key_path);
    let context = resolver.resolve_context(&key_path, Syntax::Native, None, context);
    Converter::new(config, &program.schema, assumptions, key_path, leaves)
        .convert(&written, context)
}
