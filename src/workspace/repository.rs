//! Finds the other projects of a repository: those that share a project's stack files, and those that it refers to.

use super::discover::projects_below;
use super::find::subfolder;
use super::{Anchor, MAX_FILE, Workspace, read_file};
use crate::config::{File, Files, Layout, Role, SearchRepository};
use crate::memo::Memo;
use foldhash::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The projects that keep their stack files in another folder than their own, by that folder.
type Borrowers = HashMap<PathBuf, Vec<Anchor>>;

/// What is known of one repository. Each part is worked out when it is first needed.
#[derive(Default)]
struct Searched {
    borrowers: OnceLock<Borrowers>,
    by_name: OnceLock<HashMap<String, Namesakes>>,
}

/// The projects that have one name.
#[derive(Default)]
struct Namesakes {
    anchors: Vec<Anchor>,
    loaded: OnceLock<Option<Arc<Files>>>,
}

/// Each repository is searched once, however many of its projects ask.
#[derive(Default)]
pub(super) struct Searches(Memo<PathBuf, Arc<Searched>>);

pub(super) struct Finder {
    pub anchor: Anchor,
    pub stack_folder: PathBuf,
    pub workspace: Arc<Workspace>,
    pub searches: Arc<Searches>,
    pub found: OnceLock<Vec<Files>>,
}

impl SearchRepository for Finder {
    fn sharers(&self) -> &[Files] {
        self.found.get_or_init(|| self.load())
    }

    fn project_named(&self, name: &str) -> Option<Arc<Files>> {
        let searched = self.searched();
        let namesakes = searched.by_name.get_or_init(|| projects_by_name(self.root())).get(name)?;
        let [only] = &namesakes.anchors[..] else { return None };
        namesakes.loaded.get_or_init(|| self.workspace.load(only).files.map(Arc::new)).clone()
    }
}

impl Finder {
    /// A project that does not load does not deploy either.
    fn load(&self) -> Vec<Files> {
        let searched = self.searched();
        let borrowers =
            searched.borrowers.get_or_init(|| borrowers_below(self.root())).get(&self.stack_folder);
        let owner = Anchor::within(&self.stack_folder, Path::is_file);
        let anchors = borrowers.into_iter().flatten().chain(&owner);
        anchors
            .filter(|anchor| **anchor != self.anchor)
            .filter_map(|anchor| self.workspace.load(anchor).files)
            .collect()
    }

    fn searched(&self) -> Arc<Searched> {
        self.searches.0.get_or(&self.root().to_owned(), Arc::default)
    }

    /// The repository. Outside one, the folder that holds the project and its stack files, or the
    /// current folder if that is above it.
    fn root(&self) -> &Path {
        let mut above = self.anchor.folder().ancestors();
        let common =
            above.find(|path| self.stack_folder.starts_with(path)).unwrap_or(&self.stack_folder);
        let here = std::env::current_dir().unwrap_or_default();
        let current = || common.ancestors().find(|folder| *folder == here);
        super::checkout_around(common).or_else(current).unwrap_or(common)
    }
}

/// These searches run on one thread. A pool's thread that waited here for others could pick up
/// another project's work, and then wait for itself.
fn projects_by_name(root: &Path) -> HashMap<String, Namesakes> {
    let mut by_name: HashMap<String, Namesakes> = HashMap::default();
    // The Pulumi.yaml beside a Pulumi-src.yaml is no second project.
    let anchors = projects_below(root)
        .into_iter()
        .filter(|anchor| Anchor::within(anchor.folder(), Path::is_file).as_ref() == Some(anchor));
    for anchor in
        anchors.filter(|anchor| !anchor.is_plugin() && anchor.clone().or_owner() == *anchor)
    {
        if let Some(project) = read_file(&anchor.0, MAX_FILE)
            .ok()
            .flatten()
            .and_then(|source| File::parse(Role::Project, source).ok())
        {
            by_name.entry(Layout::read(&project).name.to_owned()).or_default().anchors.push(anchor);
        }
    }
    by_name
}

fn borrowers_below(root: &Path) -> Borrowers {
    let mut borrowers = Borrowers::default();
    for anchor in projects_below(root) {
        if let Some(folder) = borrowed_folder(&anchor) {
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
