//! One difference between what a provider has and what a program sends.

use super::equivalence::Equivalence;
use super::kind::{Classification, DriftKind};
use crate::config::{MASK, Step};
use serde::Serialize;
use serde_json::Value as Json;

/// Why the two sides differ, which decides whether the change can come back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Culprit {
    /// The user changed the program or its config. It happens once.
    Edit,
    /// The provider has another value than it was sent.
    ReadBack,
    /// The input does not say. A refresh in an earlier run looks just like an edit.
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct Drift {
    /// A URN, or a Terraform address.
    pub resource: String,
    /// Empty when the change is to the resource as a whole.
    pub path: Vec<Step>,
    /// What the provider has, also in a refresh. Secrets are masked in both.
    pub old: Json,
    pub new: Json,
    pub ruling: Classification,
    pub cause: Culprit,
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
            ruling: classification,
            cause: Culprit::Unknown,
            forces_replacement: false,
        }
    }

    pub(super) fn for_resource(resource: &str, cause: Culprit, note: &str) -> Self {
        let classification = Classification::real(Equivalence::None).with_note(note);
        Self { cause, ..Self::new(resource, &[], Json::Null, Json::Null, classification) }
    }

    pub(super) fn missing_after_refresh(resource: &str) -> Self {
        Self::for_resource(resource, Culprit::ReadBack, "is gone, as a refresh has found")
    }

    /// A replacement that no change to a property explains.
    pub(super) fn unexplained_replacement(resource: &str) -> Self {
        Self {
            forces_replacement: true,
            ..Self::for_resource(resource, Culprit::Unknown, "will be replaced")
        }
    }

    pub(super) fn masked(resource: &str, path: &[Step]) -> Self {
        let classification =
            Classification::real(Equivalence::None).with_note("a secret, so it is not compared");
        Self::new(resource, path, MASK.into(), MASK.into(), classification)
    }

    pub(super) fn into_masked(self) -> Self {
        Self {
            forces_replacement: self.forces_replacement,
            ..Self::masked(&self.resource, &self.path)
        }
    }

    /// Whether it lies at, inside or around one of the paths.
    pub(super) fn overlaps(&self, paths: &[Vec<Step>]) -> bool {
        paths.iter().any(|path| self.path.starts_with(path) || path.starts_with(&self.path))
    }

    pub fn is_real(&self) -> bool {
        self.ruling.kind == DriftKind::Real
    }

    /// Whether it is equal on both sides and may come back, or could be so for all that we see.
    pub fn needs_attention(&self) -> bool {
        !self.is_real() && self.cause != Culprit::Edit
            || self.ruling.likeness == Equivalence::NotShown
    }
}

/// Puts the resources that would be replaced first, and in each the changes that force it.
pub(super) fn sort_replacements_first(changes: &mut [Drift]) {
    let replaced = changes.iter().filter(|drift| drift.forces_replacement);
    let replaced: foldhash::HashSet<String> =
        replaced.map(|drift| drift.resource.clone()).collect();
    for resource_changes in changes.chunk_by_mut(|a, b| a.resource == b.resource) {
        resource_changes.sort_by_key(|change| !change.forces_replacement);
    }
    changes.sort_by_key(|change| !replaced.contains(&change.resource));
}
