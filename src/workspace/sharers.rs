//! Finds the other projects that read a project's stack files.

use super::discover::projects_below;
use super::find::subfolder;
use super::{Anchor, MAX_FILE, Workspace, read_file};
use crate::config::{File, Files, FindSharers, Layout, Role};
use crate::parallel;
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

/// The projects that keep their stack files in another folder than their own, by that folder.
type Borrowers = HashMap<PathBuf, Vec<Anchor>>;

/// Each repository is searched once, however many of its projects ask.
#[derive(Default)]
pub(super) struct Searches(Mutex<HashMap<PathBuf, Arc<OnceLock<Borrowers>>>>);

pub(super) struct Finder {
    pub anchor: Anchor,
    pub stack_folder: PathBuf,
    pub workspace: Arc<Workspace>,
    pub searches: Arc<Searches>,
    pub found: OnceLock<Vec<Files>>,
}

impl FindSharers for Finder {
    fn sharers(&self) -> &[Files] {
        self.found.get_or_init(|| self.load())
    }
}

impl Finder {
    /// A project that does not load does not deploy either.
    fn load(&self) -> Vec<Files> {
        let root = self.root();
        let search = match self.searches.0.lock() {
            Ok(mut searches) => searches.entry(root.to_owned()).or_default().clone(),
            Err(_) => Arc::default(),
        };
        let borrowers = search.get_or_init(|| borrowers_below(root)).get(&self.stack_folder);
        let owner = Anchor::within(&self.stack_folder, Path::is_file);
        let anchors = borrowers.into_iter().flatten().chain(&owner);
        anchors
            .filter(|anchor| **anchor != self.anchor)
            .filter_map(|anchor| self.workspace.load(anchor).files)
            .collect()
    }

    /// The repository. Outside one, the folder that holds the project and its stack files, or the
    /// current folder if that is above it.
    fn root(&self) -> &Path {
        let mut above =
            self.anchor.folder().ancestors().filter(|path| self.stack_folder.starts_with(path));
        let here = std::env::current_dir().unwrap_or_default();
        let repository = above.clone().find(|folder| folder.join(".git").exists());
        let current = || above.clone().find(|folder| *folder == here);
        repository.or_else(current).or_else(|| above.next()).unwrap_or(&self.stack_folder)
    }
}

fn borrowers_below(root: &Path) -> Borrowers {
    /// Reading a project file is about as much work as tracing this many references.
    const WEIGHT: usize = 10;
    let anchors = projects_below(root);
    let folders = parallel::map(&anchors, WEIGHT, borrowed_folder);
    let mut borrowers = Borrowers::default();
    for (anchor, folder) in anchors.into_iter().zip(folders) {
        if let Some(folder) = folder {
            borrowers.entry(folder).or_default().push(anchor);
        }
    }
    borrowers
}

fn borrowed_folder(anchor: &Anchor) -> Option<PathBuf> {
    let source = read_file(&anchor.0, MAX_FILE).ok()??;
    // `config: FOLDER` is the setting's older name.
    if !source.text.contains("stackConfigDir") && !source.text.contains("config: ") {
        return None;
    }
    let project = File::parse(Role::Project, source).ok()?;
    let folder = subfolder(anchor.folder(), Layout::read(&project).stack_folder);
    (folder != anchor.folder()).then_some(folder)
}
