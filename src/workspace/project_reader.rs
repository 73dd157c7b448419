//! Given a project file, finds and reads the project's other files: its program, stack files
//! and package locks.

use super::project_path::{
    FALLBACK_PROGRAM_NAMES, has_yaml_extension, is_project_file, is_pulumi_file, is_stack_file,
    resolve_folder, stack_name,
};
use super::read::{load_yaml, read_source};
use super::{Buffers, MAX_FILE_BYTES, ProjectPath, read_file};
use crate::config::{File, Layout, MAIN_NAMES, PLUGIN_NAME, Role};
use crate::diagnostic::FatalError;
use crate::parallel;
use crate::text::Source;
use std::borrow::Cow;
use std::collections::{BTreeSet, VecDeque};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The key that tells a lock file from other YAML.
const LOCK_KEY: &str = "packageDeclarationVersion";

/// How many folders and `.yaml` files outside `sdks/` the search for lock files may open.
const MAX_LOCK_SEARCH_VISITS: usize = 500;

/// How much of a file outside `sdks/` is searched for `LOCK_KEY`, which Pulumi writes first.
const LOCK_HEAD_BYTES: usize = 8 << 10;

/// Returns the names of the entries in a folder, including unsaved editor buffers.
fn list_folder(folder: &Path, buffers: &Buffers) -> BTreeSet<String> {
    let on_disk =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let unsaved = buffers.keys().filter(|path| path.parent() == Some(folder));
    let unsaved = unsaved.filter_map(|path| Some(path.file_name()?.to_owned()));
    on_disk.chain(unsaved).filter_map(|name| name.into_string().ok()).collect()
}

/// Returns the paths of the files that make up the plugin in `folder`, in the host's order. If the
/// folder also holds a project, that project's files are left out.
pub(super) fn plugin_file_paths(folder: &Path, buffers: &Buffers) -> impl Iterator<Item = PathBuf> {
    let names = list_folder(folder, buffers);
    let has_project =
        names.iter().any(|name| name != PLUGIN_NAME && is_project_file(name.as_ref()));
    let paths = names.into_iter().filter(|name| name.ends_with(".yaml"));
    paths.map(move |name| folder.join(name)).filter(move |path| {
        path.ends_with(PLUGIN_NAME) || !(path.is_dir() || has_project && is_pulumi_file(path))
    })
}

/// Lists the `.yaml` files below `root` that are not Pulumi's own, nearest first, until `max_visits`
/// folders and files have been seen. Like the host, it follows no link to a folder. Unlike the host,
/// it skips `.git` and `node_modules`.
fn find_lock_candidates(root: &Path, skipped: Option<&Path>, max_visits: usize) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::new(), VecDeque::from([root.to_owned()]));
    let mut visits = 0;
    while let Some(folder) = folders.pop_front() {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut entries = Vec::from_iter(entries.filter_map(|entry| {
            let (path, is_folder) = (entry.path(), entry.file_type().ok()?.is_dir());
            let is_wanted = if is_folder {
                !(path.ends_with(".git") || path.ends_with("node_modules"))
                    && Some(&*path) != skipped
            } else {
                path.extension().is_some_and(|name| name == "yaml") && !is_pulumi_file(&path)
            };
            is_wanted.then_some((is_folder, path))
        }));
        // Sorting makes the limit cut off the same entries on every machine.
        entries.sort_unstable();
        for (is_folder, path) in entries.into_iter().take(max_visits - visits) {
            visits += 1;
            if is_folder { folders.push_back(path) } else { files.push(path) }
        }
        if visits == max_visits {
            break;
        }
    }
    files
}

/// True if a regular file has `LOCK_KEY` near its start.
fn starts_like_lock(path: &Path) -> bool {
    let mut head = Vec::with_capacity(LOCK_HEAD_BYTES);
    let read = |file: std::fs::File| file.take(LOCK_HEAD_BYTES as u64).read_to_end(&mut head);
    // Opening a pipe would block.
    path.is_file()
        && std::fs::File::open(path).and_then(read).is_ok()
        && memchr::memmem::find(&head, LOCK_KEY.as_bytes()).is_some()
}

/// Reads the files of one project from the locations that its project file specifies.
pub(super) struct ProjectReader<'a> {
    project_path: &'a ProjectPath,
    layout: Layout<'a>,
    buffers: &'a Buffers,
    /// The cached listing of the project's own folder.
    names: BTreeSet<String>,
}

impl<'a> ProjectReader<'a> {
    pub fn new(project_path: &'a ProjectPath, project: &'a File, buffers: &'a Buffers) -> Self {
        Self {
            project_path,
            layout: Layout::read(project),
            buffers,
            names: list_folder(project_path.folder(), buffers),
        }
    }

    fn list_folder(&self, folder: &Path) -> Cow<'_, BTreeSet<String>> {
        if folder == self.project_path.folder() {
            Cow::Borrowed(&self.names)
        } else {
            Cow::Owned(list_folder(folder, self.buffers))
        }
    }

    /// Returns the paths of the program, stack and project files, without reading them.
    pub fn paths(&self) -> Vec<PathBuf> {
        let stacks = self.stack_paths().into_iter().map(|(_, path)| path);
        self.program_paths()
            .into_iter()
            .chain(stacks)
            .chain([self.project_path.0.clone()])
            .collect()
    }

    /// True if the language host merges the YAML files of the program's folder into one program.
    fn is_merged(&self) -> bool {
        self.layout.merges_files && self.layout.compiler.is_none()
    }

    fn program_folder(&self) -> PathBuf {
        resolve_folder(self.project_path.folder(), self.layout.main)
    }

    /// Returns the files that contain the program. Empty if the project file alone contains it.
    fn program_paths(&self) -> Vec<PathBuf> {
        if !self.layout.has_program_file()
            || !is_project_file(&self.project_path.0)
            || self.project_path.is_plugin()
        {
            return Vec::new();
        }
        let folder = self.program_folder();
        let names = self.list_folder(&folder);
        if self.is_merged() {
            // The host would merge stack files in this folder too. A lint rule reports that.
            let paths = names.iter().map(|name| folder.join(name));
            return paths
                .filter(|path| has_yaml_extension(path) && !is_stack_file(path) && !path.is_dir())
                .collect();
        }
        let yaml_is_project_file =
            folder == self.project_path.folder() && !self.project_path.0.ends_with("Pulumi.json");
        let fallbacks = FALLBACK_PROGRAM_NAMES.into_iter().filter(|_| !yaml_is_project_file);
        let mut candidates = MAIN_NAMES.into_iter().chain(fallbacks);
        Vec::from_iter(candidates.find(|name| names.contains(*name)).map(|name| folder.join(name)))
    }

    /// Reads the program, merging files if needed. `None` if the project file alone contains it.
    pub fn read_program(&self, project: &File) -> Result<Option<File>, FatalError> {
        let read = |path: &PathBuf| self.read_part(path, project);
        let mut files =
            self.program_paths().iter().map(read).collect::<Result<Vec<File>, FatalError>>()?;
        if !self.is_merged() {
            return Ok(files.pop());
        }
        Ok(files
            .iter()
            .any(|file| file.role == Role::Main)
            .then(|| File::merged(&self.program_folder(), files)))
    }

    /// Reads one file of a program or a plugin, which may be the project file itself.
    fn read_part(&self, path: &Path, project: &File) -> Result<File, FatalError> {
        if path == self.project_path.0 {
            Ok(project.clone())
        } else {
            load_yaml(Role::Main, path, self.buffers)
        }
    }

    /// Reads a `Main.json` beside the files that are merged. A broken one is skipped, since the
    /// hosts that read it fail before they change anything.
    pub fn read_unmerged_main(&self) -> Option<File> {
        let path = self.is_merged().then(|| self.program_folder().join("Main.json"))?;
        load_yaml(Role::Main, &path, self.buffers).ok()
    }

    fn stack_folder(&self) -> PathBuf {
        resolve_folder(self.project_path.folder(), self.layout.stack_folder)
    }

    /// Returns each stack's name and path, sorted by name.
    fn stack_paths(&self) -> Vec<(String, PathBuf)> {
        if self.project_path.is_plugin() {
            return Vec::new();
        }
        let folder = self.stack_folder();
        let extension = self.project_path.0.extension().and_then(|name| name.to_str());
        let extension =
            extension.filter(|extension| matches!(*extension, "yml" | "json")).unwrap_or("yaml");
        let names = self.list_folder(&folder);
        let found = names
            .iter()
            .filter_map(|name| Some((stack_name(name, extension)?.to_owned(), folder.join(name))));
        let mut found = Vec::from_iter(found);
        found.sort();
        found
    }

    /// Reads each stack's file, sorted by stack name.
    pub fn read_stacks(
        &self,
        load: impl Fn(Role, &Path) -> Result<File, FatalError> + Sync,
    ) -> Vec<(String, Result<File, FatalError>)> {
        /// The cost of reading a stack file, in the units of `parallel`.
        const WEIGHT: usize = 100;
        parallel::map(&self.stack_paths(), WEIGHT, |(name, path)| {
            (name.clone(), load(Role::Stack(name.clone()), path))
        })
    }

    /// Reads the package lock files, in the host's order. The host takes any `.yaml` file below the
    /// program's folder that has a lock file's content.
    ///
    /// `pulumi package add` writes to `sdks/`, so all of that folder is searched. The search of the
    /// rest is limited, because it runs on every load.
    pub fn read_locks(&self) -> Vec<Arc<Source>> {
        if !self.layout.is_yaml {
            return Vec::new();
        }
        let folder = self.program_folder();
        let sdks = folder.join("sdks");
        let elsewhere = find_lock_candidates(&folder, Some(&sdks), MAX_LOCK_SEARCH_VISITS);
        let mut paths =
            BTreeSet::from_iter(elsewhere.into_iter().filter(|it| starts_like_lock(it)));
        if !sdks.is_symlink() {
            paths.extend(find_lock_candidates(&sdks, None, usize::MAX));
        }
        let sources = paths.iter().filter_map(|path| read_file(path, MAX_FILE_BYTES).ok()?);
        sources.filter(|source| source.text.contains(LOCK_KEY)).map(Arc::new).collect()
    }

    /// If this project is a YAML plugin, reads its files. As in the host, one broken file fails all.
    pub fn read_own_plugin_files(&self, project: &File) -> Result<Arc<[File]>, FatalError> {
        if !self.project_path.is_plugin() || !self.layout.is_yaml {
            return Ok(Arc::default());
        }
        let read = |path: PathBuf| self.read_part(&path, project);
        plugin_file_paths(self.project_path.folder(), self.buffers).map(read).collect()
    }

    /// Reads a file by its path relative to the project's folder. `None` if it does not exist.
    pub fn read_relative(&self, relative: &str) -> Result<Option<Arc<Source>>, FatalError> {
        if relative.split('/').next().is_none_or(|first| !self.names.contains(first)) {
            return Ok(None);
        }
        Ok(read_source(&self.project_path.folder().join(relative), self.buffers)?.map(Arc::new))
    }
}
