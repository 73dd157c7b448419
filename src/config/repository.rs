//! The other projects of the repository that a project is in.

use super::Files;
use std::sync::Arc;

/// Each of these takes a search of the repository, so it is done only once it is asked for.
pub(crate) trait SearchRepository: Send + Sync {
    /// The other projects that read any of this one's files, as they were on disk when first asked for.
    fn other_readers(&self) -> &[Files];

    /// `None` unless exactly one project has this name, and it loads.
    fn project_named(&self, name: &str) -> Option<Arc<Files>>;
}

/// The default has no other project.
#[derive(Clone, Default)]
pub(crate) struct Repository(Option<Arc<dyn SearchRepository>>);

impl Repository {
    pub fn searched_by(finder: impl SearchRepository + 'static) -> Self {
        Self(Some(Arc::new(finder)))
    }

    pub(super) fn other_readers(&self) -> &[Files] {
        self.0.as_ref().map_or(&[], |finder| finder.other_readers())
    }

    pub fn project_named(&self, name: &str) -> Option<Arc<Files>> {
        self.0.as_ref()?.project_named(name)
    }
}

impl std::fmt::Debug for Repository {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Repository")
    }
}
