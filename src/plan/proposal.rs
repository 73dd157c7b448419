//! Proposals: edits that might mend a finding, with what they take for granted.

use super::Inlined;
use crate::bind::{Change, Replacement};
use crate::config::{Key, WrittenValue};
use crate::eval::Access;
use crate::infer::{ScalarId, UseId};
use crate::program::Reference;
use crate::text::{Command, Help, help};

/// Proposals are proven stage by stage, since each has its own standard.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    /// It corrects a typo or moves a block. That changes what is deployed, as it should, so it is never safe.
    Typos,
    /// It brings a binding back in line with its key. What the binding gave before says nothing.
    Upkeep,
    #[default]
    Mends,
    /// It guards against values that the key may get later, and so must hold for any.
    Precautions,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::Typos, Self::Upkeep, Self::Mends, Self::Precautions];
}

#[derive(Clone, Default)]
pub(crate) struct Proposal<'a> {
    pub changes: Vec<Change<'a>>,
    /// Changes that keep other readers as they are. They give way to any real change.
    pub upkeep: Vec<Change<'a>>,
    pub key: Option<Key>,
    /// The uses that it is made for, each with the way in which it then reads its value.
    pub serves: Vec<(UseId, Access)>,
    /// A scalar that it takes for text wherever nothing says what is needed.
    pub takes_for_text: Option<ScalarId>,
    /// Whether the evidence for the need is not enough, or the value has two readings.
    pub is_guess: bool,
    pub stage: Stage,
    /// Scalars that other proposals must quote for this one to be right.
    pub once_quoted: Vec<WrittenValue<'a>>,
    /// Replaces the finding's help once the proposal is proven.
    pub advice: Option<Help>,
    /// The config values that it writes into the program.
    pub inlined: Vec<Inlined>,
}

impl<'a> Proposal<'a> {
    /// Puts the reference's scalar inside `fn::secret`.
    pub fn conceal(reference: &'a Reference<'a>, key: &Key) -> Option<Self> {
        let itself = Replacement::Text(reference.text().to_owned());
        let proposal = Self {
            changes: vec![Change::Replace(reference, Replacement::Secret(Box::new(itself)))],
            key: Some(key.clone()),
            ..Self::default()
        };
        reference
            .slot
            .is_evaluated()
            .then(|| proposal.advising(help![Command::FIX, " puts it inside `fn::secret`"]))
    }

    pub fn advising(self, advice: impl Into<Help>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    pub fn guessing(self) -> Self {
        Self { is_guess: true, ..self }
    }
}
