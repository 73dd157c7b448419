//! Reads the files and folders that a program refers to, and hashes them so that a snapshot changes
//! when they do.

use crate::config::ReadDisk;
use crate::memo::Memo;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sha1_smol::Sha1;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const DIGEST_DIGITS: usize = 12;

/// The file system, as one loaded project sees it.
#[derive(Default)]
pub(super) struct RealDisk {
    /// Each path is hashed once, however many stacks read it.
    digests: Memo<PathBuf, Arc<OnceLock<Option<String>>>>,
}

impl ReadDisk for RealDisk {
    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn read_text(&self, path: &Path) -> Option<String> {
        // Reading a pipe or a device could block, or take input that is meant for Pulumi.
        path.is_file().then(|| std::fs::read_to_string(path).ok())?
    }

    fn digest(&self, path: &Path, project_folder: &Path) -> Option<String> {
        let cell = self.digests.get_or_compute(&path.to_owned(), Arc::default);
        cell.get_or_init(|| path_digest(path, project_folder)).clone()
    }
}

fn path_digest(path: &Path, project_folder: &Path) -> Option<String> {
    let path = path.canonicalize().ok()?;
    // Without a git repository, only paths under the project's parent folder are hashed.
    let root = super::git_root(project_folder).or(project_folder.parent())?;
    if !path.starts_with(root) || is_ignored(&path, root) {
        return None;
    }
    let mut hash = Sha1::new();
    for file in files_to_digest(&path, &project_folder.join(super::project_path::SNAPSHOT_FOLDER)) {
        let name = file
            .strip_prefix(&path)
            .ok()?
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        let content = content_digest(BufReader::new(std::fs::File::open(&file).ok()?)).ok()?;
        hash.update(format!("{name}\0{content}\0").as_bytes());
    }
    Some(hash.digest().to_string().chars().take(DIGEST_DIGITS).collect())
}

/// True if `path` is in a git repository that ignores it.
pub(crate) fn is_ignored_by_git(path: &Path) -> bool {
    path.parent().and_then(super::git_root).is_some_and(|root| is_ignored(path, root))
}

/// True if git ignores `path`. The first ignore file with a matching rule decides: each
/// `.gitignore` from the nearest up to `root`, then `.git/info/exclude`, then the global file.
fn is_ignored(path: &Path, root: &Path) -> bool {
    let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let mut excluded = GitignoreBuilder::new(root);
    excluded.add(root.join(".git/info/exclude"));
    let rules = folders
        .map(|folder| Gitignore::new(folder.join(".gitignore")).0)
        .chain(excluded.build())
        .chain([GitignoreBuilder::new(root).build_global().0]);
    let matches = rules.filter(|rules| !rules.is_empty() && path != rules.path()).map(|rules| {
        let matched = rules.matched_path_or_any_parents(path, path.is_dir());
        (!matched.is_none()).then(|| matched.is_ignore())
    });
    matches.flatten().next().unwrap_or(false)
}

/// Returns `path` if it is a file, or else the files under it that git does not ignore. Skips the
/// `snapshots` folder, since writing a snapshot would otherwise change the digest stored in it.
fn files_to_digest(path: &Path, snapshots: &Path) -> Vec<PathBuf> {
    let (mut walk, snapshots) = (ignore::WalkBuilder::new(path), snapshots.to_owned());
    walk.require_git(false)
        .git_global(true)
        .ignore(false)
        .hidden(false)
        .sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| entry.file_name() != ".git" && entry.path() != snapshots);
    walk.build().flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()).collect()
}

/// Hashes a file with CRLF read as LF, because git may check it out with either line ending.
fn content_digest(mut reader: impl BufRead) -> std::io::Result<String> {
    let (mut hash, mut holds_return) = (Sha1::new(), false);
    loop {
        let chunk = reader.fill_buf()?;
        if holds_return && chunk.first() != Some(&b'\n') {
            hash.update(b"\r");
        }
        if chunk.is_empty() {
            return Ok(hash.digest().to_string());
        }
        // A carriage return at the end waits for the next chunk, which may start with a line feed.
        let mut rest = chunk.strip_suffix(b"\r").unwrap_or(chunk);
        holds_return = rest.len() < chunk.len();
        while let Some(index) = memchr::memmem::find(rest, b"\r\n") {
            hash.update(&rest[..index]);
            rest = &rest[index + 1..];
        }
        hash.update(rest);
        let length = chunk.len();
        reader.consume(length);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_endings_are_normalised_wherever_a_chunk_ends() {
        let expected = Sha1::from("a\nb\r\n\rc\r").digest().to_string();
        for size in 1..12 {
            let reader = BufReader::with_capacity(size, &b"a\r\nb\r\r\n\rc\r"[..]);
            assert_eq!(content_digest(reader).unwrap(), expected, "{size}");
        }
    }
}
