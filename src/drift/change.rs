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

    /// Drops both values, and the classification and cause that were derived from them.
    pub(super) fn into_masked(self) -> Self {
        Self {
            forces_replacement: self.forces_replacement,
            ..Self::masked(&self.resource, &self.path)
        }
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
