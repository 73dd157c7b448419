//! [`Failure`]: a reason why Pulumi would fail to deploy a stack.

use super::OriginId;
use crate::config::Key;
use crate::program::{Input, StructureErrorKind};
use crate::secrecy::Excerpts;
use crate::text::{Help, Location};

/// The category of a failure, which selects the lint rule that reports it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FailureCause {
    /// The CLI or the host rejects a config declaration.
    RejectedDeclaration,
    /// The CLI rejects the value of a key.
    RejectedValue,
    /// An alias cannot parse the value of its key.
    Unparsable,
    /// A key that is read or declared has no value.
    MissingValue,
    /// Variables or resources depend on each other in a cycle.
    Cycle,
    /// The host finds no program under any file name that it reads.
    NoProgram,
    /// A fatal entry of `Program::structure_errors`. These are the same on every stack.
    ProgramStructure,
    /// An entry of `Program::structure_errors` that makes Pulumi skip resources and continue.
    DroppedResource,
    /// A structure error that is found only during evaluation.
    StructureError(StructureErrorKind),
    /// The project's own schema lacks a type, or causes one of `Evaluation::mismatches`.
    SchemaMismatch,
    /// The host cannot type-check or evaluate an expression.
    Expression,
    /// A local component fails, with the inputs that this program gives it.
    InComponent,
    /// A local component prints one of its inputs wrongly inside text. Pulumi does not fail, but no
    /// edit may add this to a program, just as it may add no failure.
    GarbledInComponent,
}

/// A reason why Pulumi would fail to deploy a stack.
///
/// Users' snapshots store `message` under `stops`. Rewording it makes the snapshot of a failing stack
/// out of date, so it needs an upgrade step in the changelog. `help` is not stored.
#[derive(Clone, Debug)]
pub(crate) struct Failure {
    pub cause: FailureCause,
    pub place: Location,
    /// The config key that the failure concerns.
    pub key: Option<Key>,
    /// The input whose value Pulumi rejects.
    pub input: Option<Input>,
    /// The origin of the value that Pulumi cannot compute or rejects.
    pub origin: Option<OriginId>,
    pub message: String,
    pub help: Option<Help>,
    /// For a failure inside a component, its location there, in a copy of the file with no secrets.
    pub inner_place: Option<Location>,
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
            inner_place: None,
        }
    }

    /// True unless Pulumi continues, as it does after skipping a resource.
    pub fn is_fatal(&self) -> bool {
        !matches!(
            self.cause,
            FailureCause::DroppedResource
                | FailureCause::GarbledInComponent
                | FailureCause::StructureError(StructureErrorKind::DroppedResource)
        )
    }

    /// Returns the message, or a generic one if the failure is inside a secret, whose text the
    /// message might quote. Snapshots store the generic message too.
    pub fn masked_message(&self, excerpts: &mut Excerpts<'_>) -> String {
        if excerpts.is_in_secret(&self.place) {
            "Pulumi fails here (inside a secret, whose text is not shown)".to_owned()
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
