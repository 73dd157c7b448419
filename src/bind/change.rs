//! What can be changed in a project: a reference, or the spelling of a scalar.

use crate::config::{File, KeyPath, Type};
use crate::eval::Access;
use crate::infer::ScalarId;
use crate::program::{Binding, Reference, ReferenceId, Repair};
use crate::text::{Location, Span, Text};
use crate::yaml::{Entry, Node, Value};

#[derive(Clone)]
pub(crate) enum Change<'a> {
    Replace(&'a Reference<'a>, Replacement),
    /// Writes a scalar of any file again, as this value.
    Respell(&'a File, Node, Value),
    /// Takes an entry of a binding out of the program.
    Remove(&'a Entry),
    /// Undoes a slip.
    Repair(&'a File, Repair<'a>),
}

/// What takes the place of a reference or placeholder.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Replacement {
    /// The value itself.
    Inline(Value),
    /// An expression in which every `$` is meant as it stands.
    Expression(Value),
    /// The same, kept secret whenever the reference that it replaces would be.
    SecretLike(Box<Replacement>),
    /// The same, with all of its scalar inside `fn::secret`.
    Secret(Box<Replacement>),
    /// The same, failing whenever the variable of this name fails.
    Guarded(Box<Replacement>, Text),
    Bind(KeyPath, Access),
    /// A binding in the type that a placeholder has asked for, against its need.
    BindAs(Binding),
    /// Other text for the reference alone, in which every `$` is meant as it stands.
    Text(String),
    /// The reference itself, with empty text before it.
    AsText,
    /// The reference itself, inside `fn::toJSON`. Unlike text, that gives a large number no exponent.
    AsJson,
    /// The placeholder itself, with `|TYPE` added.
    Pin(Type),
}

/// What a change edits. Two changes of one spot cannot both be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spot {
    Reference(ReferenceId),
    Scalar(ScalarId),
    /// By the place of its key.
    Entry(Span),
}

impl Change<'_> {
    pub fn spot(&self) -> Spot {
        match self {
            Self::Replace(reference, _) => Spot::Reference(reference.id),
            Self::Respell(file, node, _) => Spot::Scalar(ScalarId::new(file, node.span)),
            Self::Remove(entry) => Spot::Entry(entry.key.span),
            Self::Repair(file, repair) => Spot::Scalar(ScalarId::new(file, repair.span())),
        }
    }

    /// Where it edits. `program` is the file of the program.
    pub fn place(&self, program: &File) -> Location {
        match self {
            Self::Respell(file, node, _) => file.at(node.span),
            Self::Repair(file, repair) => file.at(repair.span()),
            Self::Replace(reference, _) => program.at(reference.span),
            Self::Remove(entry) => program.at(entry.key.span),
        }
    }

    /// For two changes of one spot.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Replace(_, one), Self::Replace(_, other)) => one == other,
            (Self::Respell(.., one), Self::Respell(.., other)) => one == other,
            (Self::Remove(_), Self::Remove(_)) => true,
            _ => false,
        }
    }
}

impl Replacement {
    /// Whether it puts some of a stack's config into the program.
    pub fn holds_value(&self) -> bool {
        match self {
            Self::Inline(_) | Self::Expression(_) => true,
            Self::SecretLike(inner) | Self::Secret(inner) | Self::Guarded(inner, _) => {
                inner.holds_value()
            }
            Self::Bind(..)
            | Self::BindAs(_)
            | Self::Text(_)
            | Self::AsText
            | Self::AsJson
            | Self::Pin(_) => false,
        }
    }
}
