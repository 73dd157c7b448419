//! The places where an alias can be declared, and which of them a project can use.

use crate::config::{Block, Declaration, Key, Primitive, Project, literal};
use crate::program::Alias;
use crate::yaml::Value;

/// What the edited program is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// People read and keep it.
    Source,
    Generated,
    /// A compiler's output, which the CLI never sees. Pulumi's messages name its lines, so they
    /// stay where they are in the source.
    Compiled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `configuration: {NAME: {name: KEY, type: T}}` is right on every release, and makes Pulumi
    /// print a deprecation warning.
    Deprecated,
    /// The same under `config:`, which the CLI refuses in a file that it reads.
    Named,
    /// `config: {PROJECT:KEY: {type: string}}`, for the text of the project's own keys.
    Prefixed,
}

/// The best form for each alias of one program.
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

    /// As they would be with the `pulumi` setting at 3.198 or later.
    pub fn on_a_newer_release(self) -> Self {
        Self { host_reads_config: true, ..self }
    }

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

    /// The guess of these releases gives any ordinary number or boolean. Where an alias for one would
    /// bring the warning, a plain reference is the better binding if it is right.
    pub fn prefers_plain_reference(self, primitive: Primitive) -> bool {
        self.host_reads_config && self.is_read_by_cli && primitive != Primitive::String
    }

    /// A key has one declaration for the CLI, so one that is there must serve, under its new name.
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
    pub fn of_alias(alias: &Alias<'_>) -> Self {
        match (alias.declaration.block, alias.declaration.alias_of()) {
            (Block::Configuration, _) => Self::Deprecated,
            (_, Some(_)) => Self::Named,
            (_, None) => Self::Prefixed,
        }
    }

    /// The top-level block that it stands in.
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
