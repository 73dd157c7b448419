//! The files beside a program, as far as a check or a snapshot needs to know of them.

use std::path::Path;

pub(crate) trait ReadDisk: Send + Sync + std::fmt::Debug {
    fn exists(&self, path: &Path) -> bool;

    /// Of a file or a folder that the project in `home` reads. `None` for one that is not there, that
    /// git ignores, or that lies outside the repository, since other checkouts would not have it.
    fn digest(&self, path: &Path, home: &Path) -> Option<String>;
}

/// The default knows of no disk, and takes every file to be there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Disk(pub Option<&'static dyn ReadDisk>);

impl Disk {
    pub fn has(self, path: &Path) -> bool {
        self.0.is_none_or(|disk| disk.exists(path))
    }

    pub fn digest(self, path: &Path, home: &Path) -> Option<String> {
        self.0?.digest(path, home)
    }
}
