//! Reads the files in a project's `snapshots` folder.

use super::{MAX_FILE_BYTES, ProjectPath, read_file};
use crate::text::Source;
use anyhow::{Context, Result};
use std::path::PathBuf;

impl ProjectPath {
    pub fn snapshot_folder(&self) -> PathBuf {
        self.folder().join(super::project_path::SNAPSHOT_FOLDER)
    }

    /// Reads every `.yaml` file in the folder, sorted by name, even if pyamlfix did not write it.
    pub fn read_snapshots(&self) -> Result<Vec<Source>> {
        let entries = std::fs::read_dir(self.snapshot_folder()).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|name| name == "yaml") && path.is_file());
        paths.sort();
        let read = |path: &PathBuf| {
            read_file(path, MAX_FILE_BYTES)
                .with_context(|| format!("cannot read {}", path.display()))
        };
        paths.iter().filter_map(|path| read(path).transpose()).collect()
    }
}
