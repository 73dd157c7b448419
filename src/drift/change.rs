//! Defines `Drift`: one difference between the provider's value and the program's.

use super::equivalence::Equivalence;
use super::kind::{Classification, DriftKind};
use crate::config::{MASK, Step};
use serde::Serialize;
use serde_json::Value as Json;

/// Why the two sides differ, which decides whether the change can come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DriftCause {
    /// The user changed the program or its config, so the diff appears only once.
    Edit,
    /// The provider returns a different value from the one it was sent, so the diff can recur.
    ReadBack,
    /// The input does not show the cause. A refresh in an earlier run looks just like an edit.
    Unknown,
}

/// A form of difference that has advice of its own. It is kept when the values are masked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Pattern {
    /// The state has a field or list item, and the program does not.
    OnlyInState,
    /// The program's text ends in a newline, and the provider has the same text without it.
    DroppedNewline,
}

/// One change in a preview, refresh or plan: to a property, or to a resource as a whole.
#[derive(Clone, Debug)]
pub(crate) struct Drift {
    /// A URN, or a Terraform address.
    pub resource: String,
    /// The path to the property. Empty if the change is to the resource as a whole.
    pub path: Vec<Step>,
    /// The provider's value, which in a refresh is the one just read. Secrets are masked.
    pub old: Json,
    /// The value that the program sends, or last sent. Secrets are masked.
    pub new: Json,
    pub classification: Classification,
    pub cause: DriftCause,
    pub forces_replacement: bool,
    pub(super) pattern: Option<Pattern>,
    /// True if a value that was read back is expected to return after this change is deployed.
    pub(super) outlasts_deployment: bool,
    /// The length of the path to the outermost list whose indexes differ between the state and the
    /// program. From there on, `path` is right for only one of the two.
    pub(super) shifted_list_depth: Option<usize>,
}

impl Drift {
    pub(super) fn new(
        resource: &str,
        path: &[Step],
        old: Json,
        new: Json,
        classification: Classification,
    ) -> Self {
        let (resource, path) = (resource.to_owned(), path.to_vec());
        Self {
            resource,
            path,
            old,
            new,
            classification,
            cause: DriftCause::Unknown,
            forces_replacement: false,
            pattern: None,
            outlasts_deployment: false,
            shifted_list_depth: None,
        }
    }

    /// Creates a change to the resource as a whole, such as its creation.
    pub(super) fn for_resource(resource: &str, cause: DriftCause, note: &str) -> Self {
        let classification = Classification::real(Equivalence::None).with_note(note);
        Self { cause, ..Self::new(resource, &[], Json::Null, Json::Null, classification) }
    }

    pub(super) fn missing_after_refresh(resource: &str) -> Self {
        Self::for_resource(
            resource,
            DriftCause::ReadBack,
            "no longer exists, according to a refresh",
        )
    }

    /// Creates a change for a replacement that no changed property accounts for.
    pub(super) fn unexplained_replacement(resource: &str) -> Self {
        Self {
            forces_replacement: true,
            ..Self::for_resource(resource, DriftCause::Unknown, "will be replaced")
        }
    }

    /// Creates a change to a secret property, which shows neither value.
    pub(super) fn masked(resource: &str, path: &[Step]) -> Self {
        let classification =
            Classification::real(Equivalence::None).with_note("a secret, so it is not compared");
        Self::new(resource, path, MASK.into(), MASK.into(), classification)
    }

    /// Drops both values, and the classification that was derived from them. The cause is dropped
    /// too, unless a pattern shows that it does not rest on comparing two masks.
    pub(super) fn into_masked(self) -> Self {
        let Self { old, new, classification, cause, .. } = Self::masked(&self.resource, &self.path);
        let cause = if self.pattern.is_some() { self.cause } else { cause };
        let new = if self.is_only_in_state() { Json::Null } else { new };
        Self { old, new, classification, cause, ..self }
    }

    pub(super) fn is_masked(&self) -> bool {
        self.old == MASK
    }

    pub(super) fn is_only_in_state(&self) -> bool {
        self.pattern == Some(Pattern::OnlyInState)
    }

    /// Returns the path of the list, if the change is an item that only the state has.
    pub(super) fn list_with_extra_item(&self) -> Option<&[Step]> {
        match self.path.split_last()? {
            (Step::Index(_), list) if self.is_only_in_state() => Some(list),
            _ => None,
        }
    }

    /// True if the values may be equal, or differ in a way that providers are known to cause.
    pub(super) fn is_typical_of_providers(&self) -> bool {
        self.pattern.is_some() || self.classification.equivalence != Equivalence::None
    }

    /// True if every later preview is likely to show this change again.
    pub fn comes_back(&self) -> bool {
        self.cause == DriftCause::ReadBack && (!self.is_real() || self.outlasts_deployment)
    }

    /// True if the change's path equals, contains or lies inside one of `paths`.
    pub(super) fn overlaps(&self, paths: &[Vec<Step>]) -> bool {
        paths.iter().any(|path| self.path.starts_with(path) || path.starts_with(&self.path))
    }

    pub fn is_real(&self) -> bool {
        self.classification.kind == DriftKind::Real
    }

    /// True if the change should make `pyamlfix drift` exit with 1: its values are equal and it may
    /// recur, or its values are not shown, so that this cannot be ruled out.
    pub fn needs_attention(&self) -> bool {
        !self.is_real() && self.cause != DriftCause::Edit
            || self.classification.equivalence == Equivalence::NotShown
    }
}

/// Moves the resources that will be replaced to the front, and within each resource, the changes
/// that force the replacement.
pub(super) fn sort_replacements_first(changes: &mut [Drift]) {
    let replaced = changes.iter().filter(|drift| drift.forces_replacement);
    let replaced: foldhash::HashSet<String> =
        replaced.map(|drift| drift.resource.clone()).collect();
    for resource_changes in changes.chunk_by_mut(|a, b| a.resource == b.resource) {
        resource_changes.sort_by_key(|change| !change.forces_replacement);
    }
    changes.sort_by_key(|change| !replaced.contains(&change.resource));
}
