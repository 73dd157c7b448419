//! The three ways to declare an alias, and the choice between them.

use crate::config::{Block, Declaration, Key, Primitive, Project, literal_value};
use crate::program::Alias;
use crate::yaml::Value;

/// What the edited program will be used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A source file that people read and maintain, as `fix` writes it.
    Source,
    /// The output of `render`.
    Generated,
    /// The hook's output, which the CLI never sees. Pulumi's errors cite its line numbers, so lines
    /// must stay where they are in the source.
    Compiled,
}

/// A way to declare an alias.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AliasForm {
    /// `configuration: {NAME: {name: KEY, type: T}}`. Works on every release, but Pulumi prints a
    /// deprecation warning.
    Deprecated,
    /// `config: {NAME: {name: KEY, type: T}}`. The CLI rejects this in any file that it reads.
    Named,
    /// `config: {PROJECT:KEY: {type: string}}`. Works only for the project's own keys, as strings.
    Prefixed,
}

/// Chooses the form for each alias of one program.
#[derive(Clone, Copy)]
pub(crate) struct FormSelector<'a> {
    project: &'a Project<'a>,
    is_read_by_cli: bool,
    host_reads_config: bool,
}

impl<'a> FormSelector<'a> {
    pub fn new(project: &'a Project<'a>, purpose: Purpose) -> Self {
        Self {
            project,
            is_read_by_cli: purpose != Purpose::Compiled
                && project.program.is_same_file(&project.files.project),
            host_reads_config: project.releases.oldest.host_reads_config_block
                || purpose == Purpose::Compiled && project.settings.no_deprecated,
        }
    }

    /// Returns a selector that assumes the `pulumi` setting is 3.198 or later.
    pub fn on_a_newer_release(self) -> Self {
        Self { host_reads_config: true, ..self }
    }

    /// Returns the best form for an alias of `key`, avoiding the deprecation warning if possible.
    pub fn best_form(self, key: &Key, primitive: Primitive) -> AliasForm {
        let can_add_to_config = self
            .project
            .section("config")
            .is_none_or(|node| node.mapping().is_some() || literal_value(node) == Value::Null);
        if !self.host_reads_config || !can_add_to_config {
            AliasForm::Deprecated
        } else if !self.is_read_by_cli {
            AliasForm::Named
        } else if primitive == Primitive::String
            && key.is_in_project(self.project.name)
            && self.can_use_prefixed_form(key)
        {
            AliasForm::Prefixed
        } else {
            AliasForm::Deprecated
        }
    }

    /// True if a plain `${key}` should be tried before an alias of this type. Newer releases guess
    /// ordinary numbers and booleans correctly, and here an alias would cause the warning.
    pub fn prefers_plain_reference(self, primitive: Primitive) -> bool {
        self.host_reads_config && self.is_read_by_cli && primitive != Primitive::String
    }

    /// True if `key` can be declared as `PROJECT:KEY`. The CLI allows one declaration per key, so
    /// an existing declaration must be a string that can be renamed to serve as the alias.
    fn can_use_prefixed_form(self, key: &Key) -> bool {
        let is_text = |declaration: &Declaration| match declaration.entry.value.mapping() {
            Some(_) => declaration.primitive() == Some(Primitive::String),
            None => matches!(literal_value(&declaration.entry.value), Value::String(_)),
        };
        let mut declarations = self.project.declarations_of(key);
        !key.full_name().contains(['.', '[', '}'])
            && self.project.dotted_declarations(key).next().is_none()
            && declarations
                .next()
                .is_none_or(|declaration| declaration.is_read_by_cli() && is_text(declaration))
            && declarations.next().is_none()
    }
}

impl AliasForm {
    /// Returns the form in which an existing alias is declared.
    pub fn of_alias(alias: &Alias<'_>) -> Self {
        match (alias.declaration.block, alias.declaration.aliased_key()) {
            (Block::Configuration, _) => Self::Deprecated,
            (_, Some(_)) => Self::Named,
            (_, None) => Self::Prefixed,
        }
    }

    /// Returns the name of the top-level block that this form is declared in.
    pub fn block(self) -> &'static str {
        if self == Self::Deprecated { "configuration" } else { "config" }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_with_no_warning_is_used_where_one_exists() {
        let newer = "pyamlfix: {pulumi: '3.198'}";
        for (body, key, purpose, form) in [
            ("", "k", Purpose::Source, AliasForm::Deprecated),
            ("requiredPulumiVersion: '>=3.197.0'", "k", Purpose::Source, AliasForm::Deprecated),
            ("pulumi: {requiredVersion: '>=3.200.0'}", "k", Purpose::Source, AliasForm::Prefixed),
            (newer, "k", Purpose::Generated, AliasForm::Prefixed),
            (newer, "run:k", Purpose::Source, AliasForm::Deprecated),
            (newer, "run:k", Purpose::Compiled, AliasForm::Named),
            (&format!("{newer}\nconfig: {{k: text}}"), "k", Purpose::Source, AliasForm::Prefixed),
            (
                &format!("{newer}\nconfig: {{k: {{type: integer}}}}"),
                "k",
                Purpose::Source,
                AliasForm::Deprecated,
            ),
        ] {
            let project = &crate::program::Program::sample(body, "").project;
            let key = Key::parse(key, "app").unwrap();
            assert_eq!(
                FormSelector::new(project, purpose).best_form(&key, Primitive::String),
                form,
                "{body}"
            );
        }
    }
}
