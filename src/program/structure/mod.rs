//! Finds structure errors: mistakes in the form of a program or stack file, such as a misspelt or
//! wrongly indented field. They are found without any config value or provider schema.
//!
//! An error's `message` can be stored in snapshots, under `stops`, unless Pulumi's reaction is
//! `Accepts`. So rewording it needs an upgrade step in the changelog. The `help` is never stored.

mod calls;
mod cross_resource;
mod fields;
mod harmless;
mod indentation;
mod other_files;
mod plugin;
mod project;
mod records;
mod resources;
mod top_level;
mod unread;

pub(super) use calls::{check_call, check_data_map, check_property_names, is_callable};

pub(super) use cross_resource::check_across_resources;
pub(super) use other_files::check_project_file;
pub(crate) use other_files::check_stack_file;
pub(super) use project::check_project;
pub(super) use top_level::{check_section_contents, check_top_level};
pub(super) use unread::{check_environment, check_merge_keys};

use crate::config::File;
use crate::grammar::PulumiReaction;
use crate::text::{Help, Location, Span};
use crate::yaml::{Entry, MoveTarget, Node, Value};

/// Each kind is reported as a separate lint rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum StructureErrorKind {
    UnknownField,
    MisplacedField,
    MalformedField,
    ConflictingFields,
    LetterCase,
    UnknownFunction,
    MalformedReference,
    InvalidType,
    DroppedResource,
    DuplicateName,
    NotAResource,
}

/// An edit that fixes a structure error, provided that the guess at the user's intent is right.
#[derive(Clone)]
pub(crate) enum Repair<'a> {
    /// Renames a map key.
    Rename(&'a Node, String),
    /// Replaces a node with a value.
    Replace(&'a Node, Value),
    /// Moves entries out of the map `from`.
    Move { from: &'a Node, entries: Vec<&'a Entry>, to: MoveTarget<'a> },
}

impl Repair<'_> {
    /// Returns the span of the first node that the repair edits.
    pub fn span(&self) -> Span {
        match self {
            Self::Rename(node, _) | Self::Replace(node, _) => node.span,
            Self::Move { from, entries, .. } => {
                entries.first().map_or(from.span, |entry| entry.key.span)
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct StructureError<'a> {
    pub kind: StructureErrorKind,
    pub reaction: PulumiReaction,
    pub file: &'a File,
    pub span: Span,
    pub message: String,
    pub help: Help,
    pub repair: Option<Repair<'a>>,
    /// The entries that Pulumi does not read as intended. Findings inside them, or about names that
    /// they should have defined, are only consequences of this error.
    pub misread_entries: Vec<&'a Entry>,
    /// The span of the key whose value contains the error, such as a resource's name. For a
    /// malformed reference, the span of its scalar.
    pub owner_span: Option<Span>,
}

impl<'a> StructureError<'a> {
    /// Creates an error that makes Pulumi fail. Use `with_reaction` for any other reaction.
    pub(crate) fn new(
        kind: StructureErrorKind,
        file: &'a File,
        span: Span,
        message: impl Into<String>,
        help: impl Into<Help>,
    ) -> Self {
        let (message, help) = (message.into(), help.into());
        Self {
            kind,
            reaction: PulumiReaction::Fails,
            file,
            span,
            message,
            help,
            repair: None,
            misread_entries: Vec::new(),
            owner_span: None,
        }
    }

    /// Like `new`, but points at the entry's key and marks the entry as misread.
    pub(crate) fn at_entry(
        kind: StructureErrorKind,
        file: &'a File,
        entry: &'a Entry,
        message: impl Into<String>,
        help: impl Into<Help>,
    ) -> Self {
        Self {
            misread_entries: vec![entry],
            ..Self::new(kind, file, entry.key.span, message, help)
        }
    }

    /// Creates the error for `entries` of the map `from` that belong elsewhere. It points at the
    /// first, marks all as misread, and is repaired by moving them.
    fn misplaced(
        file: &'a File,
        entries: Vec<&'a Entry>,
        from: &'a Node,
        to: MoveTarget<'a>,
        message: String,
        help: impl Into<Help>,
    ) -> Self {
        let repair = Repair::Move { from, entries: entries.clone(), to };
        let error =
            Self::new(StructureErrorKind::MisplacedField, file, repair.span(), message, help);
        Self { misread_entries: entries, ..error }.with_repair(repair)
    }

    pub(crate) fn with_reaction(self, reaction: PulumiReaction) -> Self {
        Self { reaction, ..self }
    }

    /// Marks an error about a field that Pulumi ignores as having no effect on the deployment.
    fn harmless_if(self, is_harmless: bool) -> Self {
        if is_harmless && self.reaction == PulumiReaction::Ignores {
            Self { reaction: PulumiReaction::Accepts, misread_entries: Vec::new(), ..self }
        } else {
            self
        }
    }

    pub(crate) fn with_repair(self, repair: Repair<'a>) -> Self {
        Self { repair: Some(repair), ..self }
    }

    pub fn place(&self) -> Location {
        self.file.locate(self.span)
    }
}
