//! Keeps the repository indexes until a project may have appeared, moved or changed its layout.
//!
//! A client's file events come late, and miss moved folders and everything outside its workspace.
//! So the server compares the modification times of a repository's folders and project files.

use super::stamp::Stamp;
use crate::config::{File, Layout, Role};
use crate::parallel;
use crate::schema::component_paths;
use crate::text::Source;
use crate::workspace::{
    Buffers, LoadedProject, MAX_FILE_BYTES, ProjectPath, RepositoryIndexes, Workspace, git_root,
    read_file, walk_builder,
};
use foldhash::HashMap;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

#[derive(Default)]
pub(super) struct Repositories {
    pub indexes: Arc<RepositoryIndexes>,
    /// For each indexed git repository, the folders and files that its index depends on.
    watched: HashMap<PathBuf, Vec<Watched>>,
    /// True if a project is not all in one git repository, so that its index is not watched.
    has_unwatched: bool,
    /// The layout that the indexes have for each open project file. `None` if it did not parse.
    layouts: HashMap<PathBuf, Option<String>>,
    last_check: Option<Instant>,
}

impl Repositories {
    /// Loads a project, and indexes its git repository if that has not been done.
    pub fn load(&mut self, workspace: &Workspace, anchor: &ProjectPath) -> LoadedProject {
        let loaded = workspace.batch_with_indexes(self.indexes.clone()).load(anchor);
        let Some(files) = &loaded.files else { return loaded };
        let root = git_root(anchor.folder()).filter(|root| {
            files.iter_with_plugins().all(|file| file.source.real_path().starts_with(root))
        });
        let is_new = match root {
            None => !std::mem::replace(&mut self.has_unwatched, true),
            Some(root) if self.watched.contains_key(root) => false,
            Some(root) => {
                // The stamps come first, so that a change during indexing is noticed later.
                self.watched.insert(root.to_owned(), watch(root));
                files.repository.project_named("");
                true
            }
        };
        for (path, buffer) in &workspace.buffers {
            if is_new && is_project_file(path) {
                let layout = layout_of(buffer);
                let known = self.layouts.entry(path.clone()).or_insert(layout.clone());
                known.take_if(|_| layout.is_none());
            }
        }
        self.last_check.get_or_insert_with(Instant::now);
        loaded
    }

    /// Loads a project from other text than the editor's, which must not get into a shared index.
    pub fn load_variant(&self, workspace: &Workspace, anchor: &ProjectPath) -> LoadedProject {
        let is_indexed =
            git_root(anchor.folder()).is_some_and(|root| self.watched.contains_key(root));
        let indexes = if is_indexed { self.indexes.clone() } else { Arc::default() };
        workspace.batch_with_indexes(indexes).load(anchor)
    }

    pub fn is_checked_within(&self, age: Duration) -> bool {
        self.last_check.is_none_or(|time| time.elapsed() < age)
    }

    /// Drops the indexes unless the disk shows that they are still right.
    pub fn check_disk(&mut self, buffers: &Buffers) {
        let is_current = |all: &mut Vec<Watched>| {
            let stamps = parallel::map(all, 1, |watched| Stamp::of(&watched.path));
            all.iter_mut().zip(stamps).all(|(watched, stamp)| watched.is_current(stamp, buffers))
        };
        if self.has_unwatched || !self.watched.values_mut().all(is_current) {
            *self = Self::default();
        }
        self.last_check = Some(Instant::now());
    }

    /// Drops the indexes if they do not fit the new text of a file. `None` closes the buffer.
    pub fn note_buffer(&mut self, path: &Path, buffer: Option<&Source>, was_open: bool) {
        let is_unsaved = (!was_open || buffer.is_none()) && !path.exists();
        if is_unsaved || is_project_file(path) && !self.keeps_layout(path, buffer) {
            *self = Self::default();
        }
    }

    fn keeps_layout(&mut self, path: &Path, buffer: Option<&Source>) -> bool {
        let saved = || layout_of(&read_file(path, MAX_FILE_BYTES).ok()??);
        let Some(buffer) = buffer else {
            return self.layouts.remove(path).is_none_or(|known| known == saved());
        };
        let known = self.layouts.entry(path.to_owned()).or_insert_with(saved);
        // Half-typed text keeps the last layout.
        layout_of(buffer).is_none_or(|layout| known.as_ref() == Some(&layout))
    }
}

/// Describes everything in a project file that an index depends on.
fn layout_of(source: &Source) -> Option<String> {
    let file = File::parse(Role::Project, source.with_text(source.text.clone())).ok()?;
    let Layout { name, is_yaml, compiler, merges_files, main, stack_folder, .. } =
        Layout::read(&file);
    let plugins = Vec::from_iter(component_paths(file.root()));
    Some(format!("{:?}", (name, is_yaml, compiler, merges_files, main, stack_folder, plugins)))
}

/// True for `Pulumi.yaml`, `PulumiPlugin.yaml` and the like, but not for a stack file.
fn is_project_file(path: &Path) -> bool {
    let stem = path.file_stem().and_then(|stem| stem.to_str());
    stem.is_some_and(|stem| stem.starts_with("Pulumi") && !stem.contains('.'))
}

/// The names in a folder that matter to an index, each with its target if it is a link.
type Listing = BTreeSet<(OsString, Option<PathBuf>)>;

struct Watched {
    path: PathBuf,
    /// `None` if the stamp was too recent to trust.
    stamp: Option<Stamp>,
    /// `None` for a file.
    listing: Option<Listing>,
}

impl Watched {
    fn new(path: PathBuf, is_folder: bool) -> Self {
        let stamp = Stamp::of(&path).if_settled();
        Self { listing: is_folder.then(|| list(&path)), path, stamp }
    }

    /// Saving often replaces a file, which changes its folder's stamp but not the listing. An open
    /// file is indexed from its buffer.
    fn is_current(&mut self, stamp: Stamp, buffers: &Buffers) -> bool {
        if self.stamp == Some(stamp) {
            return true;
        }
        self.stamp = stamp.if_settled();
        match &self.listing {
            Some(listing) => *listing == list(&self.path),
            None => buffers.contains_key(&self.path),
        }
    }
}

fn list(folder: &Path) -> Listing {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let relevant = entries.filter_map(|entry| {
        let (name, kind) = (entry.file_name(), entry.file_type().ok()?);
        let endings = [".yaml", ".yml", ".json", ".gitignore"];
        let is_read = endings.iter().any(|end| name.as_encoded_bytes().ends_with(end.as_bytes()));
        let target = kind.is_symlink().then(|| entry.path().canonicalize().ok()).flatten();
        (is_read || kind.is_dir() || target.is_some()).then_some((name, target))
    });
    relevant.collect()
}

/// Stamps the folders that a search for projects visits, and the files that direct the search.
fn watch(root: &Path) -> Vec<Watched> {
    let is_folder = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let walk = walk_builder(root, |path| is_project_file(path) || path.ends_with(".gitignore"));
    let mut all = vec![Watched::new(root.join(".git/info/exclude"), false)];
    for entry in walk.build().flatten() {
        all.push(Watched::new(entry.path().to_owned(), is_folder(&entry)));
    }
    all
}
