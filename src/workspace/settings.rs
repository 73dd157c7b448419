//! Finds and reads the `.pyamlfix.yaml` files above a project.

use super::Buffers;
use super::exclude::Exclusions;
use super::read::source;
use crate::config::{File, Role, SETTINGS_NAME, Settings};
use crate::diagnostic::{Excerpt, FatalError, Finding, INVALID_FILE};
use crate::lint::mistakes_in;
use crate::memo::Memo;
use crate::text::Source;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

pub(super) struct SettingsFile {
    pub settings: Settings,
    pub exclusions: Exclusions,
}

/// What a settings file says, or why it cannot be used.
pub(super) type SettingsRead = Result<Arc<SettingsFile>, FatalError>;

/// Many projects lie under the same files, so the answer for each folder is remembered.
pub(super) struct SettingsFiles<'a> {
    buffers: &'a Buffers,
    by_folder: Memo<OsString, Vec<SettingsRead>>,
}

impl<'a> SettingsFiles<'a> {
    pub fn new(buffers: &'a Buffers) -> Self {
        Self { buffers, by_folder: Memo::default() }
    }

    /// Each file at or above a folder, the nearest first.
    pub fn above(&self, folder: &Path) -> Vec<SettingsRead> {
        let own = source(&folder.join(SETTINGS_NAME), self.buffers).transpose();
        let farther = folder.parent().map(|parent| self.remembered_above(parent));
        own.map(|source| read(source?)).into_iter().chain(farther.unwrap_or_default()).collect()
    }

    fn remembered_above(&self, folder: &Path) -> Vec<SettingsRead> {
        self.by_folder.get_or(&folder.as_os_str().to_owned(), || self.above(folder))
    }
}

/// With a mistake in the settings, no result could be trusted.
fn read(source: Source) -> SettingsRead {
    let file = File::parse(Role::Settings, source)?;
    let settings = Settings::read(&file, file.root(), &[]);
    if let Some(mistake) = mistakes_in(&settings).into_iter().next() {
        return Err(Box::new(Finding {
            excerpt: Excerpt::Whole,
            ..mistake.into_finding(INVALID_FILE)
        }));
    }
    let exclusions = Exclusions::of(&settings).unwrap_or_default();
    Ok(Arc::new(SettingsFile { settings, exclusions }))
}
