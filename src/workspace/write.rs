//! Replaces files atomically, and only if they still hold what was read.

use super::{MAX_FILE, read_file};
use crate::text::Source;
use anyhow::{Context, Result, bail};
use atomic_write_file::AtomicWriteFile;
use std::io::Write;
use std::path::{Path, PathBuf};

pub(crate) struct Update<'a> {
    pub path: &'a Path,
    /// What the file held when it was read, or `None` if it did not exist.
    pub old: Option<&'a Source>,
    pub new: &'a Source,
}

/// Every file is written out in full before any is put in place, and then in the order given.
pub(crate) fn write(folder: &Path, updates: &[Update<'_>]) -> Result<()> {
    // Other runs wait here. Where folders cannot be locked, the comparison below still holds.
    let _lock = std::fs::File::open(folder).and_then(|folder| folder.lock().map(|()| folder));
    let failed = |update: &Update| format!("cannot write {}", update.path.display());
    let mut staged = Vec::new();
    for update in updates {
        staged.push((update, stage(update).with_context(|| failed(update))?));
    }
    for update in updates {
        let now = read_file(update.path, MAX_FILE).with_context(|| failed(update))?;
        let now = now.as_ref().map(|now| now.text.as_str());
        if now != update.old.map(|old| old.text.as_str()) && now != Some(&update.new.text) {
            bail!(
                "{} changed while pyamlfix was running, so nothing was written; run it again",
                update.path.display()
            );
        }
    }
    staged.into_iter().try_for_each(|(update, file)| file.commit().with_context(|| failed(update)))
}

fn stage(update: &Update<'_>) -> Result<AtomicWriteFile> {
    let target = target(update.path)?;
    if target.metadata().is_ok_and(|it| it.permissions().readonly()) {
        bail!("it is read-only");
    }
    let mut file = AtomicWriteFile::open(target)?;
    file.write_all(&update.new.encoding.encode(&update.new.text))?;
    Ok(file)
}

/// Where a symbolic link leads, even to a file that does not exist yet.
fn target(path: &Path) -> Result<PathBuf> {
    match (path.canonicalize(), path.read_link()) {
        (Ok(real), _) => Ok(real),
        (Err(_), Ok(link)) => Ok(path.parent().unwrap_or(path).join(link)),
        (Err(_), Err(_)) => Ok(std::path::absolute(path)?),
    }
}
