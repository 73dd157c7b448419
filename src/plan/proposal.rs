//! Proposals: edits that might fix a finding, together with their assumptions.

use super::Inlined;
use crate::bind::{Change, Replacement};
use crate::config::{File, Key, WrittenValue};
use crate::eval::Access;
use crate::infer::{ScalarId, UseId};
use crate::program::Reference;
use crate::text::{Command, Help, help};
use crate::yaml::{Node, Value};

/// The kind of a proposal. Each stage is proven separately, because what may change differs.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Corrects a typo or moves a block. That deliberately changes what is deployed, so it is never
    /// a safe fix.
    Typos,
    /// Updates a binding to match its key. The binding's old value is irrelevant.
    BindingUpdates,
    /// An ordinary fix.
    #[default]
    Fixes,
    /// Protects against values that the key may get later, so it must be proven for any value.
    Precautions,
}

impl Stage {
    pub const ALL: [Self; 4] = [Self::Typos, Self::BindingUpdates, Self::Fixes, Self::Precautions];
}

/// One candidate fix: a set of changes that are accepted or rejected together.
#[derive(Clone, Default)]
pub(crate) struct Proposal<'a> {
    pub changes: Vec<Change<'a>>,
    /// Extra changes that preserve what a variable's other readers get. An entry of `changes` at
    /// the same spot, in any proposal, overrides them.
    pub preserving_changes: Vec<Change<'a>>,
    /// The config key that the proposal is about.
    pub key: Option<Key>,
    /// The uses that the proposal fixes, and how each reads its value afterwards.
    pub fixed_uses: Vec<(UseId, Access)>,
    /// A scalar that the proposal assumes to be a string wherever no type is expected.
    pub assumed_string: Option<ScalarId>,
    /// True if the evidence for the expected type is weak or the value is ambiguous, which makes
    /// the fix unsafe.
    pub is_guess: bool,
    pub stage: Stage,
    /// Scalars that other proposals must quote for this one to be correct.
    pub required_quotes: Vec<WrittenValue<'a>>,
    /// Replaces the finding's help once the proposal is proven.
    pub advice: Option<Help>,
    /// The config values that the proposal writes into the program.
    pub inlined: Vec<Inlined>,
}

impl<'a> Proposal<'a> {
    /// Proposes to wrap the scalar that contains `reference` in `fn::secret`. Returns `None` where
    /// Pulumi does not evaluate functions.
    pub fn wrap_in_secret(reference: &'a Reference<'a>, key: &Key) -> Option<Self> {
        let itself = Replacement::Text(reference.text().to_owned());
        let proposal =
            Self::replace(reference, Replacement::Secret(Box::new(itself))).with_key(key);
        reference
            .slot
            .is_evaluated()
            .then(|| proposal.with_advice(help![Command::FIX, " puts it inside `fn::secret`"]))
    }

    /// Proposes to put a scalar in quotes, so that it is read as the string that it spells.
    pub fn quote(file: &'a File, scalar: &Node) -> Self {
        Self::replace_node(file, scalar, Value::string(scalar.text().unwrap_or_default()))
    }

    pub fn replace(reference: &'a Reference<'a>, replacement: Replacement) -> Self {
        Self { changes: vec![Change::Replace(reference, replacement)], ..Self::default() }
    }

    pub fn replace_node(file: &'a File, node: &Node, value: Value) -> Self {
        Self { changes: vec![Change::ReplaceNode(file, node.clone(), value)], ..Self::default() }
    }

    /// Records that the proposal fixes these uses, which then read their value by `access`.
    pub fn fixing(mut self, uses: impl Iterator<Item = UseId>, access: Access) -> Self {
        self.fixed_uses.extend(uses.map(|id| (id, access)));
        self
    }

    pub fn with_key(self, key: &Key) -> Self {
        Self { key: Some(key.clone()), ..self }
    }

    pub fn with_advice(self, advice: impl Into<Help>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }

    /// Marks the proposal as a guess, and so as unsafe.
    pub fn into_guess(self) -> Self {
        Self { is_guess: true, ..self }
    }
}
