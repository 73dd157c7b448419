//! Tells whether a file or folder has changed on disk, without reading it.

use std::path::Path;
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp(Option<(SystemTime, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> Self {
        Self(path.metadata().ok().and_then(|found| Some((found.modified().ok()?, found.len()))))
    }

    /// Returns the stamp, unless it is so recent that another change could leave it the same. Some
    /// file systems count in whole seconds, and the others in ticks of the kernel's clock.
    pub fn if_settled(self) -> Option<Self> {
        let Some((modified, _)) = self.0 else { return Some(self) };
        let since_epoch = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let tick = Duration::from_millis(if since_epoch.subsec_nanos() == 0 { 2000 } else { 20 });
        (modified.elapsed().unwrap_or_else(|ahead| ahead.duration()) > tick).then_some(self)
    }
}
