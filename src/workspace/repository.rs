//! The index of a repository: which projects read each file, and which have each name.
//!
//! Projects share files through `main`, through `stackConfigDir` and through symbolic links. So the
//! index goes by canonical path. It is built when something first asks, at most once a run.

use super::around::Neighbourhood;
use super::discover::projects_below;
use super::read::{file, link_target};
use super::{Anchor, Buffers, Workspace};
use crate::config::{Files, Layout, OtherProject, Role, SearchRepository};
use crate::memo::{Memo, get_or_compute};
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
struct Index {
    readers: HashMap<PathBuf, Vec<Anchor>>,
    by_name: HashMap<String, Vec<Anchor>>,
}

/// What the index keeps of one project.
struct IndexedProject {
    anchor: Anchor,
    name: String,
    /// The canonical paths of its project file, program and stack files.
    paths: Vec<PathBuf>,
}

impl IndexedProject {
    /// `None` if its project file does not load, in which case it does not deploy either.
    fn read(anchor: Anchor, buffers: &Buffers) -> Option<Self> {
        let project = file(Role::Project, &anchor.0, buffers).ok()?;
        let paths = Neighbourhood::new(&anchor, &project, buffers).paths();
        let paths = paths.into_iter().map(|path| link_target(&path).unwrap_or(path)).collect();
        Some(Self { name: Layout::read(&project).name.to_owned(), paths, anchor })
    }
}

impl Index {
    /// This runs on one thread. A pool's thread that waited here for others could pick up another
    /// project's work, and then wait for itself.
    fn of(root: &Path, buffers: &Buffers) -> Self {
        // The Pulumi.yaml beside a Pulumi-src.yaml is no second project.
        let is_project = |anchor: &Anchor| {
            !anchor.is_plugin()
                && Anchor::within(anchor.folder(), Path::is_file).as_ref() == Some(anchor)
        };
        let anchors = projects_below(root).into_iter().filter(is_project);
        let projects =
            Vec::from_iter(anchors.filter_map(|anchor| IndexedProject::read(anchor, buffers)));

        // A Pulumi.yaml with no stacks may be only the program of another project.
        let borrowed: HashSet<&PathBuf> = projects
            .iter()
            .flat_map(|project| project.paths.iter().filter(|path| **path != project.anchor.0))
            .collect();
        let mut index = Self::default();
        for IndexedProject { anchor, name, paths } in &projects {
            if !borrowed.contains(&anchor.0) || paths.len() > 1 {
                index.by_name.entry(name.clone()).or_default().push(anchor.clone());
                paths.iter().for_each(|path| {
                    index.readers.entry(path.clone()).or_default().push(anchor.clone())
                });
            }
        }
        index
    }
}

/// The index of each repository that has been asked about, by its root.
#[derive(Default)]
pub(crate) struct Indexes(Memo<PathBuf, Arc<OnceLock<Index>>>);

/// The projects that shared files or stack references have led to. Each is loaded once for a batch.
pub(super) type OtherProjects = Memo<Anchor, Option<Arc<OtherProject>>>;

/// Answers one project's questions about its repository.
pub(super) struct Finder {
    pub anchor: Anchor,
    /// The canonical paths of the project's files.
    pub paths: Vec<PathBuf>,
    pub workspace: Arc<Workspace>,
    pub indexes: Arc<Indexes>,
    pub other_projects: Arc<OtherProjects>,
    pub other_readers: OnceLock<Vec<Arc<OtherProject>>>,
}

impl SearchRepository for Finder {
    fn other_readers(&self) -> &[Arc<OtherProject>] {
        get_or_compute::<Vec<_>>(&self.other_readers, || {
            let anchors: BTreeSet<Anchor> = self.with_index(|index| {
                let readers = self.paths.iter().filter_map(|path| index.readers.get(path));
                readers.flatten().filter(|anchor| **anchor != self.anchor).cloned().collect()
            });
            anchors.iter().filter_map(|anchor| self.load(anchor)).collect()
        })
    }

    fn project_named(&self, name: &str) -> Option<Arc<Files>> {
        let namesakes = self.with_index(|index| index.by_name.get(name).cloned())?;
        let [only] = &namesakes[..] else { return None };
        Some(self.load(only)?.files.clone())
    }
}

impl Finder {
    fn load(&self, anchor: &Anchor) -> Option<Arc<OtherProject>> {
        self.other_projects.get_or(anchor, || {
            let files = self.workspace.batch_with(self.indexes.clone()).load(anchor).files?;
            Some(Arc::new(OtherProject { files: Arc::new(files), secrets: OnceLock::new() }))
        })
    }

    fn with_index<T>(&self, look: impl FnOnce(&Index) -> T) -> T {
        let root = self.root();
        let index = self.indexes.0.get_or(&root.to_owned(), Arc::default);
        look(index.get_or_init(|| Index::of(root, &self.workspace.buffers)))
    }

    /// The git repository. Outside one, the folder that holds all of the project's files, or the
    /// current folder if that is above it.
    fn root(&self) -> &Path {
        let folder = self.anchor.folder();
        let holds_all = |above: &&Path| self.paths.iter().all(|path| path.starts_with(above));
        // A link may lead far away, and the root of the file system is too much to search.
        let common = folder
            .ancestors()
            .find(holds_all)
            .filter(|common| common.parent().is_some())
            .unwrap_or(folder);
        let here = std::env::current_dir().unwrap_or_default();
        let current = || common.ancestors().find(|folder| *folder == here);
        super::checkout_around(common)
            .or_else(|| super::checkout_around(folder))
            .or_else(current)
            .unwrap_or(common)
    }
}
