//! Why Pulumi would stop before it has deployed a stack.

use super::OriginId;
use crate::config::Key;
use crate::program::{Input, StructureErrorKind};
use crate::secrecy::Excerpts;
use crate::text::{Help, Location};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FailureCause {
    /// The CLI or the host refuses a declaration.
    Declaration,
    /// The CLI refuses the value of a key.
    Value,
    /// An alias cannot parse the value of its key.
    Unparsable,
    /// A key that is read or declared has no value.
    Missing,
    Cycle,
    /// The host finds no file that it takes for a program.
    NoProgram,
    /// One of `Program::structure_errors`, which are the same on every stack.
    ProgramStructure,
    /// The same, where Pulumi goes on without some resources.
    DroppedResource,
    /// A slip that only the values show.
    StructureError(StructureErrorKind),
    /// The project's own schema lacks a type, or has one of `Evaluation::mismatches`.
    Mismatch,
    /// The host cannot check or evaluate a part of the program.
    Expression,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub cause: FailureCause,
    pub place: Location,
    pub key: Option<Key>,
    /// The input that the type check refuses.
    pub input: Option<Input>,
    /// That of the delivery which Pulumi cannot compute or will not take.
    pub origin: Option<OriginId>,
    pub message: String,
    pub help: Option<Help>,
}

impl Failure {
    pub(super) fn new(cause: FailureCause, place: Location, message: impl Into<String>) -> Self {
        Self {
            cause,
            place,
            key: None,
            input: None,
            origin: None,
            message: message.into(),
            help: None,
        }
    }

    /// False where Pulumi goes on without some resources.
    pub fn is_fatal(&self) -> bool {
        !matches!(
            self.cause,
            FailureCause::DroppedResource
                | FailureCause::StructureError(StructureErrorKind::DroppedResource)
        )
    }

    /// The reason, unless the stop lies inside a secret, whose text the reason may quote.
    pub fn shown_reason(&self, excerpts: &mut Excerpts<'_>) -> String {
        if excerpts.is_in_secret(&self.place) {
            "Pulumi stops here (inside a secret, whose text is not shown)".to_owned()
        } else {
            self.message.clone()
        }
    }

    pub(super) fn with_key(self, key: &Key) -> Self {
        Self { key: Some(key.clone()), ..self }
    }

    pub(super) fn with_help(self, help: impl Into<Help>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}
