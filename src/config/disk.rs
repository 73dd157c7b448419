//! The files beside a program, as far as a check needs to know of them.

use std::path::Path;

/// The default knows of no disk, and takes every file to be there.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Disk(pub Option<fn(&Path) -> bool>);

impl Disk {
    pub fn has(self, path: &Path) -> bool {
        self.0.is_none_or(|exists| exists(path))
    }
}
