//! A Pulumi YAML program as a typed tree of expressions.

mod alias;
mod binding;
mod data_flow;
mod encrypted;
mod expr;
mod function;
mod ids;
mod input_group;
mod names;
mod parse;
mod preserved_text;
mod read;
mod reference;
mod resource;
mod scope;
mod secrecy_reference;
mod secrets;
mod structure;
mod template;

pub(crate) use alias::Alias;
pub(crate) use binding::{Binding, RAW, TypeChoice};
pub(crate) use data_flow::{Cover, Reach, Reached};
pub(crate) use expr::{Expr, ExprKind, Piece};
pub(crate) use function::{Function, Gives, Takes, function_name};
pub(crate) use ids::{
    InputGroupId, InputGroups, ParameterId, Parameters, ReferenceId, References, ResourceId,
    Resources, VariableId, Variables,
};
pub(crate) use input_group::{Input, InputGroup, InputGroupPart, Owner};
pub(crate) use names::{Candidate, Candidates, Target};
pub(crate) use preserved_text::{is_guessed_part, preserving_expression};
pub(crate) use read::program_block;
pub(crate) use reference::{Reference, Slot, Syntax};
pub(crate) use resource::Resource;
pub(crate) use scope::Item;
pub(crate) use structure::{
    Repair, StructureError, StructureErrorKind, check_stack_file as structure_errors_in_stack_file,
};
pub(crate) use template::{OPENER, Part, escape, parts};

use crate::config::{Declaration, Key, Project, Release};
use crate::ids::{IdList, Ids};
use crate::schema::{Schema, Token};
use crate::secrecy::Secrets;
use crate::text::{Location, Span};
use crate::yaml::Node;
use std::sync::{Arc, OnceLock};

/// How `$<config:KEY>` is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// As Pulumi reads it: plain text.
    Native,
    /// As a placeholder, whose value is still to be filled in.
    WithPlaceholders,
}

pub(crate) struct Program<'a> {
    pub project: Project<'a>,
    pub schema: Arc<Schema>,
    /// The declarations that stand in the program's file, where the host can see them.
    pub parameters: IdList<Parameters, Parameter<'a>>,
    pub variables: IdList<Variables, Variable<'a>>,
    pub resources: IdList<Resources, Resource<'a>>,
    pub input_groups: IdList<InputGroups, InputGroup<'a>>,
    /// Every reference and placeholder.
    pub references: IdList<References, Reference<'a>>,
    /// Every provider type in use. Pulumi's own, and those with placeholders, are left out.
    pub tokens: Vec<Token<'a>>,
    /// The built-in functions in use, each once.
    pub functions: Vec<Function>,
    /// Placeholders that do not parse.
    pub malformed: Vec<MalformedPlaceholder>,
    /// Those in the program and the project file.
    pub structure_errors: Vec<StructureError<'a>>,
    scope: scope::Scope<'a>,
    secrets: OnceLock<Secrets>,
}

pub(crate) struct Parameter<'a> {
    pub declaration: Declaration<'a>,
    pub default: Option<Expr<'a>>,
}

pub(crate) struct Variable<'a> {
    pub name: &'a Node,
    pub value: Expr<'a>,
    pub references: Ids<References>,
    /// For a text-preserving binding, the alias that it reads.
    preserved_alias: Option<ParameterId>,
}

pub(crate) struct MalformedPlaceholder {
    pub span: Span,
    /// The start of the scalar that holds it.
    pub scalar: usize,
    pub why: String,
}

impl<'a> Program<'a> {
    pub fn place(&self, span: Span) -> Location {
        self.project.program.at(span)
    }

    /// Whether it reads, computes and declares nothing, so that every release delivers it alike.
    pub fn is_constant(&self) -> bool {
        self.references.iter().next().is_none()
            && self.functions.is_empty()
            && self.project.declarations.is_empty()
    }

    /// Whether a provider reads the key, as it does `aws:region`.
    pub fn is_providers_setting(&self, key: &Key) -> bool {
        let namespace = key.namespace();
        !key.is_of(self.project.name)
            && (self.schema.provider(namespace).is_some()
                || self.tokens.iter().any(|token| token.package() == namespace))
    }

    /// The same, for the project's own keys too. In a project that has its provider's name, the key
    /// `zone` is that provider's setting, unless the provider's types say that there is none.
    pub fn may_configure_provider(&self, key: &Key) -> bool {
        let is_setting_of_same_named_provider = || {
            self.tokens.iter().any(|token| token.package() == key.namespace())
                && self.schema.provider(key.namespace()).is_none_or(|provider| {
                    !provider.inputs().lacks(key.name()) || provider.has_other_setting(key.name())
                })
        };
        self.is_providers_setting(key)
            || key.namespace() == "pulumi"
            || key.is_of(self.project.name) && is_setting_of_same_named_provider()
    }

    /// A program that needs a newer host has never run on an older one.
    pub fn runs_on(&self, release: Release) -> bool {
        self.functions.iter().all(|function| function.is_in(release))
    }

    /// The release whose values `values`, `explain` and snapshots show.
    pub fn shown_release(&self) -> Release {
        let needed = self.functions.iter().map(|function| function.signature().since_minor).max();
        self.project.releases.shown(needed.unwrap_or_default())
    }

    /// The references in one scalar.
    pub fn references_in<'p>(&'p self, expr: &Expr<'_>) -> impl Iterator<Item = &'p Reference<'a>> {
        expr.own_references().map(|id| &self.references[id])
    }

    /// The value of each variable and receiver.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr<'a>> {
        let variables = self.variables.iter().map(|variable| &variable.value);
        variables.chain(self.input_groups.iter().map(|input_group| &input_group.expr))
    }
}
