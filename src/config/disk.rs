//! Read-only access to the files that a program refers to, for checks and snapshots.

use std::path::Path;
use std::sync::Arc;

/// File system queries. The trait keeps I/O out of this layer.
pub(crate) trait ReadDisk: Send + Sync {
    fn exists(&self, path: &Path) -> bool;

    /// Returns the content of a regular file, or `None` if it is missing or is not UTF-8.
    fn read_text(&self, path: &Path) -> Option<String>;

    /// Returns a hash of a file or folder that is read by the project in the folder `home`. Returns
    /// `None` if the path is missing, ignored by git or outside the repository, because other
    /// checkouts would not have it.
    fn digest(&self, path: &Path, home: &Path) -> Option<String>;
}

/// An optional file system. The default has none, and assumes that every file exists.
#[derive(Clone, Default)]
pub(crate) struct Disk(pub Option<Arc<dyn ReadDisk>>);

impl std::fmt::Debug for Disk {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Disk")
    }
}

impl Disk {
    pub fn exists(&self, path: &Path) -> bool {
        self.0.as_ref().is_none_or(|disk| disk.exists(path))
    }

    pub fn read_text(&self, path: &Path) -> Option<String> {
        self.0.as_ref()?.read_text(path)
    }

    pub fn digest(&self, path: &Path, home: &Path) -> Option<String> {
        self.0.as_ref()?.digest(path, home)
    }
}
