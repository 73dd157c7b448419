//! A Pulumi YAML program as a typed tree of expressions.

mod alias;
pub(crate) mod binding_name;
mod expr;
mod function;
mod parse;
mod reach;
mod read;
mod receiver;
mod reference;
mod template;

pub(crate) use alias::Alias;
pub(crate) use expr::{Expr, ExprKind, Piece};
pub(crate) use function::{Function, Gives, Takes, function_name};
pub(crate) use reach::{Cover, Reach, Reached};
pub(crate) use read::program_block;
pub(crate) use receiver::{Input, Owner, Part as ReceiverPart, Receiver, ReceiverId, option_type};
pub(crate) use reference::{Item, Reference, ReferenceId, Slot, Syntax};
pub(crate) use template::{OPENER, Part, escape, parts};

use crate::config::{Declaration, Key, Project};
use crate::schema::{Schema, Token};
use crate::text::{Location, Span};
use crate::yaml::Node;
use std::ops::Range;
use std::sync::Arc;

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
    pub parameters: Vec<Parameter<'a>>,
    pub variables: Vec<Variable<'a>>,
    pub resources: Vec<Resource<'a>>,
    pub receivers: Vec<Receiver<'a>>,
    /// Every reference and placeholder, by `ReferenceId`.
    pub references: Vec<Reference<'a>>,
    /// Every provider type in use. Pulumi's own, and those with placeholders, are left out.
    pub tokens: Vec<Token<'a>>,
    /// The built-in functions in use, each once.
    pub functions: Vec<Function>,
    /// Placeholders that do not parse.
    pub malformed: Vec<Mistake>,
    /// What the host refuses as soon as it reads the file.
    pub refused: Vec<Mistake>,
}

pub(crate) struct Parameter<'a> {
    pub declaration: Declaration<'a>,
    pub default: Option<Expr<'a>>,
}

pub(crate) struct Variable<'a> {
    pub name: &'a Node,
    pub value: Expr<'a>,
    pub references: Range<ReferenceId>,
}

pub(crate) struct Resource<'a> {
    pub name: &'a Node,
    pub node: &'a Node,
    pub token: Option<Token<'a>>,
    pub references: Range<ReferenceId>,
    pub receivers: Range<ReceiverId>,
}

pub(crate) struct Mistake {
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
        self.references.is_empty()
            && self.functions.is_empty()
            && self.project.declarations.is_empty()
    }

    /// Whether a provider reads the key, as it does `aws:region`.
    pub fn is_providers_setting(&self, key: &Key) -> bool {
        let namespace = key.namespace();
        !key.is_of(self.project.name)
            && (self.schema.settings(namespace).is_some()
                || self.tokens.iter().any(|token| token.package() == namespace))
    }

    pub fn references_in(&self, range: &Range<ReferenceId>) -> &[Reference<'a>] {
        self.references.get(range.clone()).unwrap_or_default()
    }
}
