//! Descriptions of edits to a project's files. `Rewrite` turns them into text.

use crate::config::{File, KeyPath, Type};
use crate::eval::Access;
use crate::infer::ScalarId;
use crate::program::{Binding, Reference, ReferenceId, Repair};
use crate::text::{Location, Span, Text};
use crate::yaml::{Entry, NewEntry, Node, Value};

#[derive(Clone)]
pub(crate) enum Change<'a> {
    /// Replaces a reference or placeholder.
    Replace(&'a Reference<'a>, Replacement),
    /// Replaces a node in any file with this value, as in `1.10` to `"1.10"`.
    ReplaceNode(&'a File, Node, Value),
    /// Removes a binding's alias or variable from the program.
    Remove(&'a Entry),
    /// Adds a variable to one of the program's real files.
    AddVariable(&'a File, NewEntry),
    /// Corrects a typo or structure error, by renaming, replacing or moving nodes.
    Repair(&'a File, Repair<'a>),
}

/// The new content for a reference or placeholder.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Replacement {
    /// A literal config value. Any `$` in it is escaped where needed.
    Inline(Value),
    /// An expression that replaces the whole scalar. Its `$` signs are not escaped.
    Expression(Value),
    /// The inner replacement, kept secret whenever the original reference would be.
    KeepSecrecy(Box<Replacement>),
    /// The inner replacement, with the whole scalar wrapped in `fn::secret`.
    Secret(Box<Replacement>),
    /// The inner replacement, made to fail whenever the named guard variable fails.
    Guarded(Box<Replacement>, Text),
    /// A reference that reads the key by the given access, through a binding if needed.
    Bind(KeyPath, Access),
    /// A binding of the type that a placeholder asks for, where that is not the expected type.
    BindAs(Binding),
    /// New text for the reference, leaving the rest of the scalar. Its `$` signs are not escaped.
    Text(String),
    /// The original reference after `${emptyText}`, which converts it to a string.
    AsText,
    /// The original reference in `fn::toJSON`, which prints a large number without an exponent.
    AsJson,
    /// The original reference as text: a number with all its digits, and a string unchanged.
    /// The last `inner_steps` of its path lead into an output of another stack.
    WithAllDigits { inner_steps: usize },
    /// The original placeholder with `|TYPE` added.
    Pin(Type),
}

/// Identifies what a change edits, to detect conflicts: only one change per target can be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ChangeTarget {
    Reference(ReferenceId),
    Scalar(ScalarId),
    /// A map entry, identified by the span of its key.
    Entry(Span),
}

impl Change<'_> {
    pub fn target(&self) -> ChangeTarget {
        match self {
            Self::Replace(reference, _) => ChangeTarget::Reference(reference.id),
            Self::ReplaceNode(file, node, _) => {
                ChangeTarget::Scalar(ScalarId::new(file, node.span))
            }
            Self::AddVariable(file, _) => {
                ChangeTarget::Scalar(ScalarId::new(file, file.root().span))
            }
            Self::Remove(entry) => ChangeTarget::Entry(entry.key.span),
            Self::Repair(file, repair) => ChangeTarget::Scalar(ScalarId::new(file, repair.span())),
        }
    }

    /// Returns the location that the change edits. `program` is the program's file.
    pub fn place(&self, program: &File) -> Location {
        match self {
            Self::ReplaceNode(file, node, _) => file.locate(node.span),
            Self::Repair(file, repair) => file.locate(repair.span()),
            Self::Replace(reference, _) => program.locate(reference.span),
            Self::AddVariable(file, _) => file.locate(file.root().span),
            Self::Remove(entry) => program.locate(entry.key.span),
        }
    }

    /// True if two changes with the same target make the same edit, and so do not conflict.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Replace(_, one), Self::Replace(_, other)) => one == other,
            (Self::ReplaceNode(.., one), Self::ReplaceNode(.., other)) => one == other,
            (Self::Remove(_), Self::Remove(_)) => true,
            _ => false,
        }
    }
}

impl Replacement {
    /// True if this replacement copies a stack's config value into the program.
    pub fn inlines_value(&self) -> bool {
        match self {
            Self::Inline(_) | Self::Expression(_) => true,
            Self::KeepSecrecy(inner) | Self::Secret(inner) | Self::Guarded(inner, _) => {
                inner.inlines_value()
            }
            Self::Bind(..)
            | Self::BindAs(_)
            | Self::Text(_)
            | Self::AsText
            | Self::AsJson
            | Self::WithAllDigits { .. }
            | Self::Pin(_) => false,
        }
    }
}
