//! Reads the files and folders that a program refers to, and hashes them so that a snapshot changes
//! when they do.

use crate::config::ReadDisk;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use sha1_smol::Sha1;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

const DIGEST_DIGITS: usize = 12;

#[derive(Debug)]
pub(super) struct RealDisk;

impl ReadDisk for RealDisk {
    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn read_text(&self, path: &Path) -> Option<String> {
        // Reading a pipe or a device could block, or take input that is meant for Pulumi.
        path.is_file().then(|| std::fs::read_to_string(path).ok())?
    }

    fn digest(&self, path: &Path, project_folder: &Path) -> Option<String> {
        let path = path.canonicalize().ok()?;
        // Without a git repository, only paths under the project's parent folder are hashed.
        let root = super::git_root(project_folder).or(project_folder.parent())?;
        if !path.starts_with(root) || is_ignored(&path, root) {
            return None;
        }
        let mut hash = Sha1::new();
        for file in
            files_to_digest(&path, &project_folder.join(super::project_path::SNAPSHOT_FOLDER))
        {
            let name = file
                .strip_prefix(&path)
                .ok()?
                .to_string_lossy()
                .replace(std::path::MAIN_SEPARATOR, "/");
            hash.update(format!("{name}\0{}\0", content_digest(&file).ok()?).as_bytes());
        }
        Some(hash.digest().to_string().chars().take(DIGEST_DIGITS).collect())
    }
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
fn content_digest(file: &Path) -> std::io::Result<String> {
    let (mut reader, mut hash, mut line) =
        (BufReader::new(std::fs::File::open(file)?), Sha1::new(), Vec::new());
    while reader.read_until(b'\n', &mut line)? > 0 {
        if line.ends_with(b"\r\n") {
            line.remove(line.len() - 2);
        }
        hash.update(&line);
        line.clear();
    }
    Ok(hash.digest().to_string())
}
