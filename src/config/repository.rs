//! The other projects of the repository that a project is in.

use super::{Files, Step};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

/// A scalar in a file that is secret to some project. It is known by its path, which an edit does not move.
#[derive(Clone)]
pub(crate) struct SecretPlace {
    /// The file's canonical path.
    pub file: PathBuf,
    pub path: Vec<Step>,
    /// The paths to the secret parts of the JSON that it spells. An empty one stands for all of it.
    pub parts: Vec<Vec<Step>>,
    pub is_credential: bool,
}

/// Another project of the repository. It is loaded once, however many projects ask for it.
pub(crate) struct OtherProject {
    pub files: Arc<Files>,
    /// Filled in by the first project that needs it.
    pub secrets: OnceLock<Vec<SecretPlace>>,
}

/// Each of these takes a search of the repository, so it is done only once it is asked for.
pub(crate) trait SearchRepository: Send + Sync {
    /// The other projects that read any of this one's files, as they were on disk when first asked for.
    fn other_readers(&self) -> &[Arc<OtherProject>];

    /// `None` unless exactly one project has this name, and it loads.
    fn project_named(&self, name: &str) -> Option<Arc<Files>>;
}

/// The default has no other project.
#[derive(Clone, Default)]
pub(crate) struct Repository {
    finder: Option<Arc<dyn SearchRepository>>,
    has_no_other_readers: bool,
}

impl Repository {
    pub fn searched_by(finder: impl SearchRepository + 'static) -> Self {
        Self { finder: Some(Arc::new(finder)), has_no_other_readers: false }
    }

    pub(super) fn without_other_readers(self) -> Self {
        Self { has_no_other_readers: true, ..self }
    }

    pub fn other_readers(&self) -> &[Arc<OtherProject>] {
        self.finder
            .as_ref()
            .filter(|_| !self.has_no_other_readers)
            .map_or(&[], |finder| finder.other_readers())
    }

    pub fn project_named(&self, name: &str) -> Option<Arc<Files>> {
        self.finder.as_ref()?.project_named(name)
    }
}

impl std::fmt::Debug for Repository {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Repository")
    }
}
