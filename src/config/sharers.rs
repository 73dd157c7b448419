//! Sharers: the other projects that read a project's stack files, through `stackConfigDir`.

use super::Files;
use std::sync::Arc;

/// Finding them takes a search of the repository, so it is done only once they are asked for.
pub(crate) trait FindSharers: Send + Sync {
    fn sharers(&self) -> &[Files];
}

/// The default has none.
#[derive(Clone, Default)]
pub(crate) struct Sharers(Option<Arc<dyn FindSharers>>);

impl Sharers {
    pub fn found_by(finder: impl FindSharers + 'static) -> Self {
        Self(Some(Arc::new(finder)))
    }

    pub fn all(&self) -> &[Files] {
        self.0.as_ref().map_or(&[], |finder| finder.sharers())
    }
}

impl std::fmt::Debug for Sharers {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Sharers")
    }
}
