//! Finds and reads the `.pyamlfix.yaml` files above a project.

use super::Buffers;
use super::read::{Failure, source};
use crate::config::{File, Role, SETTINGS_NAME, Settings};
use crate::diagnostic::{Finding, INVALID_FILE};
use crate::lint::mistakes_in;
use crate::text::Source;
use std::path::Path;

/// The settings of each file at or above a folder, the nearest first.
pub(super) fn above(folder: &Path, buffers: &Buffers) -> Vec<Result<Settings, Failure>> {
    let sources = folder.ancestors().map(|folder| source(&folder.join(SETTINGS_NAME), buffers));
    sources.filter_map(Result::transpose).map(|source| read(source?)).collect()
}

/// With a mistake in the settings, no result could be trusted.
fn read(source: Source) -> Result<Settings, Failure> {
    let file = File::parse(Role::Settings, source)?;
    let settings = Settings::read(&file, file.root(), &[]);
    match mistakes_in(&settings).into_iter().next() {
        Some((place, why)) => Err(Box::new(Finding::error(INVALID_FILE, place, why))),
        None => Ok(settings),
    }
}
