//! Slips: mistakes in the form of a program or a stack file, which show without any value or schema.

mod calls;
mod cross_resource;
mod fields;
mod indentation;
mod other_files;
mod plugin;
mod project;
mod records;
mod resources;
mod top_level;

pub(super) use calls::{check_call, check_data_map, check_property_names, is_callable};

pub(super) use cross_resource::check_across_resources;
pub(super) use other_files::check_project_file;
pub(crate) use other_files::check_stack_file;
pub(super) use project::check_project;
pub(super) use top_level::{check_section_contents, check_top_level};

use crate::config::File;
use crate::grammar::PulumiReaction;
use crate::text::{Help, Location, Span};
use crate::yaml::{Entry, Landing, Node, Value};

/// Each is a rule of its own.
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

/// An edit that would undo a slip, if it is the slip that it looks like.
#[derive(Clone)]
pub(crate) enum Repair<'a> {
    /// Gives a map's key another name.
    Rename(&'a Node, String),
    Replace(&'a Node, Value),
    Move {
        from: &'a Node,
        entries: Vec<&'a Entry>,
        to: Landing<'a>,
    },
}

impl Repair<'_> {
    /// Where it starts to edit.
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
    /// The entries that Pulumi does not read as they are meant. Whatever else is found in them, or
    /// for lack of the names in them, follows from this slip.
    pub lost: Vec<&'a Entry>,
    /// The name of the thing that it is in.
    pub owner: Option<Span>,
}

impl<'a> StructureError<'a> {
    /// One at which Pulumi stops.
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
            lost: Vec::new(),
            owner: None,
        }
    }

    /// The same, at the name of an entry that is lost.
    pub(crate) fn at_entry(
        kind: StructureErrorKind,
        file: &'a File,
        entry: &'a Entry,
        message: impl Into<String>,
        help: impl Into<Help>,
    ) -> Self {
        Self { lost: vec![entry], ..Self::new(kind, file, entry.key.span, message, help) }
    }

    pub(crate) fn with_reaction(self, reaction: PulumiReaction) -> Self {
        Self { reaction, ..self }
    }

    pub(crate) fn with_repair(self, repair: Repair<'a>) -> Self {
        Self { repair: Some(repair), ..self }
    }

    pub fn place(&self) -> Location {
        self.file.at(self.span)
    }
}
