//! An index of the projects in a repository, by the files that they read and by name.
//!
//! Projects share files through `main`, `stackConfigDir` and symbolic links, so files are keyed by
//! canonical path. The index is built on first use, at most once per run.

use super::discover::projects_below;
use super::project_reader::{ProjectReader, plugin_file_paths};
use super::read::{link_target, load_yaml};
use super::{Buffers, ProjectPath, plugins};
use crate::config::{Files, Layout, Namespaces, Role};
use crate::memo::Memo;
use crate::schema::Schema;
use foldhash::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub(super) struct Index {
    /// Every project, sorted by path.
    pub projects: Vec<ProjectPath>,
    /// The projects that read each file, as ascending positions in `projects`.
    pub readers: HashMap<PathBuf, Vec<usize>>,
    /// The names of the readers of each file that has several. A name that is also a provider's is
    /// left out, since its keys may configure that provider in any project.
    pub reader_names: HashMap<PathBuf, Arc<HashSet<String>>>,
    pub by_name: HashMap<String, Vec<ProjectPath>>,
}

/// The name and files of one project.
struct IndexedProject {
    project_path: ProjectPath,
    name: String,
    /// The canonical paths of its project file, program, stack files and local plugins.
    paths: Vec<PathBuf>,
}

impl IndexedProject {
    /// Returns `None` if the project file does not load. Pulumi cannot deploy that project either.
    fn read(project_path: ProjectPath, buffers: &Buffers) -> Option<Self> {
        let project = load_yaml(Role::Project, &project_path.0, buffers).ok()?;
        let mut paths = ProjectReader::new(&project_path, &project, buffers).paths();
        let load = |path: &ProjectPath| load_yaml(Role::Project, &path.0, buffers).ok();
        for plugin in plugins::load_all(&project_path, &project, load, |file| file) {
            let folder = plugin.source.path.parent().into_iter();
            paths.extend(folder.flat_map(|folder| plugin_file_paths(folder, buffers)));
        }
        let paths = paths.into_iter().map(|path| link_target(&path).unwrap_or(path)).collect();
        Some(Self { name: Layout::read(&project).name.to_owned(), paths, project_path })
    }
}

impl Index {
    /// Indexes every project under `root`. This must stay single-threaded: a pool thread that
    /// waited here could pick up another project's job, which would then deadlock on this index.
    fn build(root: &Path, buffers: &Buffers) -> Self {
        // The `Pulumi.yaml` generated from a `Pulumi-src.yaml` is not a second project.
        let is_project = |project_path: &ProjectPath| {
            !project_path.is_plugin()
                && ProjectPath::in_folder(project_path.folder(), Path::is_file).as_ref()
                    == Some(project_path)
        };
        let mut project_paths = Vec::from_iter(projects_below(root).into_iter().filter(is_project));
        project_paths.sort();
        let projects = Vec::from_iter(
            project_paths
                .into_iter()
                .filter_map(|project_path| IndexedProject::read(project_path, buffers)),
        );

        // Skip a `Pulumi.yaml` that has no stack files and is only another project's program.
        let used_by_others: HashSet<&PathBuf> = projects
            .iter()
            .flat_map(|project| {
                project.paths.iter().filter(|path| **path != project.project_path.0)
            })
            .collect();
        let (mut index, mut names) = (Self::default(), Vec::new());
        for IndexedProject { project_path, name, paths } in &projects {
            if !used_by_others.contains(&project_path.0) || paths.len() > 1 {
                index.by_name.entry(name.clone()).or_default().push(project_path.clone());
                paths.iter().for_each(|path| {
                    index.readers.entry(path.clone()).or_default().push(index.projects.len())
                });
                names.push(name);
                index.projects.push(project_path.clone());
            }
        }
        let built_in = Schema::default();
        for (path, readers) in index.readers.iter().filter(|(_, readers)| readers.len() > 1) {
            let names = readers.iter().filter_map(|&reader| names.get(reader).copied());
            let names = names.filter(|name| *name != "pulumi" && built_in.provider(name).is_none());
            index.reader_names.insert(path.clone(), Arc::new(names.cloned().collect()));
        }
        index
    }
}

/// The readers of one stack file, by the config namespaces that each might read.
#[derive(Default)]
pub(super) struct ReadersByNamespace {
    /// The readers whose program pyamlfix cannot see.
    of_any: Vec<usize>,
    by_namespace: HashMap<String, Vec<usize>>,
}

impl ReadersByNamespace {
    pub fn add(&mut self, reader: usize, files: &Files) {
        let Some(namespaces) = Namespaces::read(files) else { return self.of_any.push(reader) };
        for word in namespaces.words() {
            self.by_namespace.entry(word.to_owned()).or_default().push(reader);
        }
    }

    pub fn get(&self, namespace: &str) -> impl Iterator<Item = usize> {
        let named = self.by_namespace.get(Namespaces::word(namespace));
        named.into_iter().flatten().chain(&self.of_any).copied()
    }
}

/// A cache of indexes, by repository root.
#[derive(Default)]
pub(crate) struct RepositoryIndexes(Memo<PathBuf, Arc<OnceLock<Index>>>);

impl RepositoryIndexes {
    /// Runs `query` on the index of `root`, building the index if needed.
    pub(super) fn with_index<T>(
        &self,
        root: &Path,
        buffers: &Buffers,
        query: impl FnOnce(&Index) -> T,
    ) -> T {
        let index = self.0.get_or_compute(&root.to_owned(), Arc::default);
        query(index.get_or_init(|| Index::build(root, buffers)))
    }
}

/// Returns the folder to index for a project whose files are `paths`: its git repository. Without
/// one, it is the nearest folder that contains all of `paths`, or the current folder if that is an
/// ancestor.
pub(super) fn search_root<'a>(project_path: &'a ProjectPath, paths: &[PathBuf]) -> &'a Path {
    let folder = project_path.folder();
    let contains_all = |above: &&Path| paths.iter().all(|path| path.starts_with(above));
    // A symbolic link may point anywhere, and the file system's root is too large to search.
    let common = folder
        .ancestors()
        .find(contains_all)
        .filter(|common| common.parent().is_some())
        .unwrap_or(folder);
    let here = std::env::current_dir().unwrap_or_default();
    let current = || common.ancestors().find(|folder| *folder == here);
    super::git_root(common).or_else(|| super::git_root(folder)).or_else(current).unwrap_or(common)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_project_reads_prefixed_keys_only_by_their_prefix() {
        let mut readers = ReadersByNamespace::default();
        readers.add(0, &Files::sample("outputs: {a: '${shop:a}'}", ""));
        readers.add(1, &Files::sample("outputs: {a: '${a}'}", "'shop:a': 1"));
        assert_eq!(Vec::from_iter(readers.get("shop")), [0]);
        assert_eq!(Vec::from_iter(readers.get("app")), [0, 1]);
    }
}
