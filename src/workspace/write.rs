//! Replaces files atomically, and only if they have not changed since they were read.

use super::{MAX_FILE_BYTES, read_file};
use crate::text::Source;
use anyhow::{Context, Result, bail};
use std::io::Write;
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// One file to create, replace or delete.
pub(crate) struct Update<'a> {
    pub path: &'a Path,
    /// The file's content when it was read, or `None` if it did not exist.
    pub old: Option<&'a Source>,
    /// `None` deletes the file.
    pub new: Option<&'a Source>,
}

/// Applies the updates while holding a lock on `folder`. All new content goes to temporary files
/// first, which then replace their targets in order. If one update fails, the earlier ones are
/// undone.
pub(crate) fn write(folder: &Path, updates: &[Update<'_>]) -> Result<()> {
    // The lock makes concurrent runs wait. Windows cannot lock a folder, so there only the content
    // comparison below protects the files.
    let _lock = std::fs::File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    let failure_message = |update: &Update| format!("cannot write {}", update.path.display());
    let mut staged = Vec::new();
    for update in updates {
        staged.push(
            update
                .new
                .map(|new| stage(update.path, new))
                .transpose()
                .with_context(|| failure_message(update))?,
        );
    }
    for update in updates {
        let current =
            read_file(update.path, MAX_FILE_BYTES).with_context(|| failure_message(update))?;
        let current = current.as_ref().map(|current| current.text.as_str());
        if current != update.old.map(|old| old.text.as_str())
            && current != update.new.map(|new| new.text.as_str())
        {
            bail!(
                "{} changed while pyamlfix was running, so nothing was written; run it again",
                update.path.display()
            );
        }
    }
    for (committed, (update, file)) in updates.iter().zip(staged).enumerate() {
        let result = file.map_or_else(|| Ok(std::fs::remove_file(update.path)?), Staged::commit);
        if let Err(error) = result {
            updates.iter().take(committed).rev().for_each(|update| _ = undo(update));
            return Err(error.context(failure_message(update)));
        }
    }
    Ok(())
}

/// A complete, closed temporary file beside the file that it will replace.
struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

/// Writes `source` to a temporary file with the permissions and owner of `path`.
fn stage(path: &Path, source: &Source) -> Result<Staged> {
    let target = resolve_link(path)?;
    let old = target.metadata().ok();
    if old.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        bail!("it is read-only");
    }
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new()
        .prefix(".pyamlfix-")
        .make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(old) = old {
        keep_owner(file.as_file(), &old);
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(&source.encoding.encode(&source.text))?;
    file.as_file().sync_all()?;
    Ok(Staged { temporary: file.into_temp_path(), target })
}

/// Copies the old file's owner. A failure is ignored, since only a privileged user may do this.
#[cfg(unix)]
fn keep_owner(file: &std::fs::File, old: &std::fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &std::fs::File, _: &std::fs::Metadata) {}

impl Staged {
    fn commit(self) -> Result<()> {
        Ok(self.temporary.persist(self.target)?)
    }
}

/// Restores the file to its state before the update.
fn undo(update: &Update<'_>) -> Result<()> {
    match update.old {
        Some(old) => stage(update.path, old)?.commit(),
        None => Ok(std::fs::remove_file(update.path)?),
    }
}

/// Returns the file that a write to `path` must replace, following even a dangling symbolic link.
fn resolve_link(path: &Path) -> Result<PathBuf> {
    match (path.canonicalize(), path.read_link()) {
        (Ok(real), _) => Ok(real),
        (Err(_), Ok(link)) => Ok(path.parent().unwrap_or(path).join(link)),
        (Err(_), Err(_)) => Ok(std::path::absolute(path)?),
    }
}
