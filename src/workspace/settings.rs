//! Finds and reads the nearest `.pyamlfix.yaml`.

use super::Buffers;
use super::load::{Failure, source};
use crate::config::{File, Role, SETTINGS_NAME, Settings};
use crate::diagnostic::{Finding, INVALID_FILE};
use crate::lint::mistakes_in;
use crate::text::Source;
use std::path::Path;

/// The settings of the nearest file at or above a folder.
pub(super) fn above(folder: &Path, buffers: &Buffers) -> Result<Settings, Failure> {
    for folder in folder.ancestors() {
        if let Some(source) = source(&folder.join(SETTINGS_NAME), buffers)? {
            return read(source);
        }
    }
    Ok(Settings::default())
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
