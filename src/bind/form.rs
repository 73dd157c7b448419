//! The three ways to declare an alias, and the choice between them.

use crate::config::{Block, Declaration, Key, Primitive, Project, literal};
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
pub(crate) enum Form {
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
pub(crate) struct Forms<'a> {
    project: &'a Project<'a>,
    is_read_by_cli: bool,
    host_reads_config: bool,
}

impl<'a> Forms<'a> {
    pub fn new(project: &'a Project<'a>, purpose: Purpose) -> Self {
        Self {
            project,
            is_read_by_cli: purpose != Purpose::Compiled
                && project.program.is(&project.files.project),
            host_reads_config: project.releases.oldest.host_reads_config_block
                || purpose == Purpose::Compiled && project.settings.no_deprecated,
        }
    }

    /// Returns a selector that assumes the `pulumi` setting is 3.198 or later.
    pub fn on_a_newer_release(self) -> Self {
        Self { host_reads_config: true, ..self }
    }

    /// Returns the best form for an alias of `key`, avoiding the deprecation warning if possible.
    pub fn of(self, key: &Key, primitive: Primitive) -> Form {
        let can_add_to_config = self
            .project
            .section("config")
            .is_none_or(|node| node.mapping().is_some() || literal(node) == Value::Null);
        if !self.host_reads_config || !can_add_to_config {
            Form::Deprecated
        } else if !self.is_read_by_cli {
            Form::Named
        } else if primitive == Primitive::String
            && key.is_of(self.project.name)
            && self.can_use_prefixed_form(key)
        {
            Form::Prefixed
        } else {
            Form::Deprecated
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
            None => matches!(literal(&declaration.entry.value), Value::String(_)),
        };
        let mut declarations = self.project.declared(key);
        !key.full().contains(['.', '[', '}'])
            && self.project.dotted(key).next().is_none()
            && declarations
                .next()
                .is_none_or(|declaration| declaration.is_read_by_cli() && is_text(declaration))
            && declarations.next().is_none()
    }
}

impl Form {
    /// Returns the form in which an existing alias is declared.
    pub fn of_alias(alias: &Alias<'_>) -> Self {
        match (alias.declaration.block, alias.declaration.alias_of()) {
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
            ("", "k", Purpose::Source, Form::Deprecated),
            ("requiredPulumiVersion: '>=3.197.0'", "k", Purpose::Source, Form::Deprecated),
            ("pulumi: {requiredVersion: '>=3.200.0'}", "k", Purpose::Source, Form::Prefixed),
            (newer, "k", Purpose::Generated, Form::Prefixed),
            (newer, "run:k", Purpose::Source, Form::Deprecated),
            (newer, "run:k", Purpose::Compiled, Form::Named),
            (&format!("{newer}\nconfig: {{k: text}}"), "k", Purpose::Source, Form::Prefixed),
            (
                &format!("{newer}\nconfig: {{k: {{type: integer}}}}"),
                "k",
                Purpose::Source,
                Form::Deprecated,
            ),
        ] {
            let project = &crate::program::Program::sample(body, "").project;
            let key = Key::parse(key, "app").unwrap();
            assert_eq!(Forms::new(project, purpose).of(&key, Primitive::String), form, "{body}");
        }
    }
}
