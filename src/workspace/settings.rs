//! Finds and reads the `.pyamlfix.yaml` files above a project.

use super::Buffers;
use super::exclude::Exclusions;
use super::read::read_source;
use crate::config::{File, Role, SETTINGS_NAME, Settings};
use crate::diagnostic::{Excerpt, FatalError, Finding, INVALID_FILE};
use crate::lint::check_settings;
use crate::memo::Memo;
use crate::text::Source;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

pub(super) struct SettingsFile {
    pub settings: Settings,
    pub exclusions: Exclusions,
}

/// A parsed settings file, or the error that makes it unusable.
pub(super) type SettingsResult = Result<Arc<SettingsFile>, FatalError>;

/// Caches the settings files by folder, since many projects share the same ancestors.
pub(super) struct SettingsCache<'a> {
    buffers: &'a Buffers,
    by_folder: Memo<OsString, Vec<SettingsResult>>,
}

impl<'a> SettingsCache<'a> {
    pub fn new(buffers: &'a Buffers) -> Self {
        Self { buffers, by_folder: Memo::default() }
    }

    /// Returns the settings files in `folder` and its ancestors, nearest first.
    pub fn at_or_above(&self, folder: &Path) -> Vec<SettingsResult> {
        let own = read_source(&folder.join(SETTINGS_NAME), self.buffers).transpose();
        let inherited = folder.parent().map(|parent| self.cached_at_or_above(parent));
        own.map(|source| parse_settings(source?))
            .into_iter()
            .chain(inherited.unwrap_or_default())
            .collect()
    }

    fn cached_at_or_above(&self, folder: &Path) -> Vec<SettingsResult> {
        self.by_folder.get_or_compute(&folder.as_os_str().to_owned(), || self.at_or_above(folder))
    }
}

/// Parses a settings file. Any mistake in it is fatal, since no result could then be trusted.
fn parse_settings(source: Source) -> SettingsResult {
    let file = File::parse(Role::Settings, source)?;
    let settings = Settings::read(&file, file.root(), &[]);
    if let Some(mistake) = check_settings(&settings).into_iter().next() {
        return Err(Box::new(Finding {
            excerpt: Excerpt::Whole,
            ..mistake.into_finding(INVALID_FILE)
        }));
    }
    let exclusions = Exclusions::from_settings(&settings).unwrap_or_default();
    Ok(Arc::new(SettingsFile { settings, exclusions }))
}
