//! Loads a project's files from disk, or from an editor's unsaved buffers.
//!
//! A loaded project can load related projects on demand, through `RepositorySearch`.

use super::exclude::Exclusions;
use super::project_path::is_project_file;
use super::project_reader::ProjectReader;
use super::read::{link_target, load_yaml, read_source};
use super::repository::{Index, ReadersByNamespace, RepositoryIndexes, search_root};
use super::settings::{SettingsCache, SettingsResult};
use super::{Buffers, ProjectPath, plugins};
use crate::config::{
    Disk, File, Files, Layout, LocalPlugin, OtherProject, RENDER_SOURCE_NAME, Repository, Role,
    SearchRepository, Settings,
};
use crate::diagnostic::{Excerpt, FatalError, Finding, INVALID_FILE};
use crate::memo::{Memo, get_or_compute};
use crate::schema::SAVED_PATH;
use crate::text::Span;
use anyhow::Result;
use foldhash::HashSet;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The flags and unsaved buffers that apply to every project that a command loads.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    /// The settings from the command line.
    pub flags: Settings,
    pub buffers: Buffers,
}

/// The result of loading a project: its files, and the errors for those that did not load.
#[derive(Default)]
pub(crate) struct LoadedProject {
    /// `None` if a file other than a stack file failed to load.
    pub files: Option<Files>,
    pub failures: Vec<Finding>,
    /// The names of the stacks whose files failed to load.
    pub broken_stacks: Vec<String>,
    /// True if the settings exclude the project, or its project file is an empty marker.
    is_skipped: bool,
}

impl LoadedProject {
    /// Returns `None` for an excluded or empty project, which is not checked, fixed or tested.
    pub fn unless_skipped(self) -> Option<Self> {
        (!self.is_skipped).then_some(self)
    }

    /// Returns the stack files that loaded, and records the others as errors unless excluded.
    fn keep_readable(
        &mut self,
        stacks: Vec<(String, Result<File, FatalError>)>,
        exclusions: &Exclusions,
    ) -> Vec<File> {
        let mut readable = Vec::new();
        for (name, stack) in stacks {
            match stack {
                Ok(file) => readable.push(file),
                Err(failure) if exclusions.excludes(&failure.place.source.path) => {}
                Err(failure) => {
                    self.failures.push(*failure);
                    self.broken_stacks.push(name);
                }
            }
        }
        readable
    }

    /// Returns the files if all of them loaded, and otherwise the errors.
    pub fn into_complete_files(self) -> Result<Files, Vec<Finding>> {
        match self.files {
            Some(files) if self.failures.is_empty() => Ok(files),
            _ => Err(self.failures),
        }
    }
}

impl Workspace {
    pub fn batch(&self) -> Batch<'_> {
        self.batch_with_indexes(Arc::default())
    }

    /// Starts a batch that reuses the repository indexes of an earlier batch.
    pub fn batch_with_indexes(&self, indexes: Arc<RepositoryIndexes>) -> Batch<'_> {
        Batch {
            workspace: self,
            excluded_by_flag: Exclusions::from_settings(&self.flags),
            settings_files: SettingsCache::new(&self.buffers),
            shared_workspace: Arc::new(self.clone()),
            indexes,
            other_projects: Arc::default(),
            shared_stacks: Arc::default(),
            plugins: Memo::default(),
        }
    }

    pub fn load(&self, project_path: &ProjectPath) -> LoadedProject {
        self.batch().load(project_path)
    }

    /// Returns the error in the nearest settings file at or above `folder`, if it has one.
    pub fn settings_error(&self, folder: &Path) -> Option<Finding> {
        let nearest = SettingsCache::new(&self.buffers).at_or_above(folder).into_iter().next()?;
        nearest.err().map(|failure| *failure)
    }

    /// Like `load`, but also records the selected stack if its config may be stored in the backend
    /// instead of a file. `stack_flag` is the value of `--stack`.
    pub fn load_for_stack(
        &self,
        project_path: &ProjectPath,
        stack_flag: Option<&str>,
    ) -> LoadedProject {
        self.batch().load_for_stack(project_path, stack_flag)
    }
}

/// Loads many projects, caching the settings files and repository indexes that they share.
pub(crate) struct Batch<'a> {
    workspace: &'a Workspace,
    excluded_by_flag: Option<Exclusions>,
    settings_files: SettingsCache<'a>,
    /// An owned copy of `workspace`, since a project may load others after the batch is dropped.
    shared_workspace: Arc<Workspace>,
    indexes: Arc<RepositoryIndexes>,
    other_projects: Arc<OtherProjectCache>,
    shared_stacks: Arc<SharedStacks>,
    plugins: Memo<ProjectPath, Option<Arc<LocalPlugin>>>,
}

impl Batch<'_> {
    /// Updates the cached projects after `written` was saved, since they may share its files.
    pub fn record_writes(&self, written: &Files) {
        if written.is_plugin() {
            self.plugins.clear();
        }
        for file in &written.stacks {
            self.shared_stacks.update_all(|cached| {
                if cached
                    .as_ref()
                    .is_ok_and(|old| old.source.real_path() == file.source.real_path())
                {
                    *cached = Ok(file.clone());
                }
            });
        }
        self.other_projects.projects.update_all(|other| {
            if let Some(other) = other {
                let files = Arc::new(other.files.with_shared_files_from(written));
                let is_changed =
                    written.is_plugin() || other.files.changed_files(&files).next().is_some();
                let exports = if is_changed { OnceLock::new() } else { other.exports.clone() };
                *other = Arc::new(OtherProject { files, secrets: other.secrets.clone(), exports });
            }
        });
    }

    pub fn load(&self, project_path: &ProjectPath) -> LoadedProject {
        let mut loaded = self.load_without_plugins(project_path);
        if let Some(files) = &mut loaded.files {
            let load = |path: &ProjectPath| self.load_plugin(path);
            files.plugins =
                plugins::load_all(project_path, &files.project, load, |it| &it.files.project);
        }
        loaded
    }

    /// Loads a plugin for the projects that use it. A broken one is skipped here, and is reported
    /// when that plugin itself is checked.
    fn load_plugin(&self, path: &ProjectPath) -> Option<Arc<LocalPlugin>> {
        self.plugins.get_or_compute(path, || {
            let loaded = self.load_without_plugins(path);
            let mut files = loaded.files?;
            if loaded.is_skipped {
                files.excluded = files.iter().map(|file| file.source.path.clone()).collect();
            }
            Layout::read(&files.project).is_yaml.then(|| Arc::new(LocalPlugin::new(files)))
        })
    }

    /// Loads a stack file. One that is outside `folder` or linked is parsed once for all readers.
    fn load_stack(&self, role: Role, path: &Path, folder: &Path) -> Result<File, FatalError> {
        let (buffers, link_target) = (&self.workspace.buffers, link_target(path));
        let load = || load_yaml(role.clone(), path, buffers);
        if link_target.is_none() && path.parent() == Some(folder) || buffers.contains_key(path) {
            return load();
        }
        let real_path = link_target.as_deref().unwrap_or(path).to_owned();
        match self.shared_stacks.get_or_compute(&real_path, load) {
            Ok(file) if file.source.path == path => Ok(file),
            Ok(file) if file.source.path.extension() == path.extension() => {
                let mut source = file.source.with_text(file.source.text.clone());
                (source.path, source.link_target) = (path.to_owned(), link_target);
                Ok(File { role, source: Arc::new(source), ..file })
            }
            _ => load(),
        }
    }

    fn load_without_plugins(&self, project_path: &ProjectPath) -> LoadedProject {
        let mut loaded = LoadedProject::default();
        match self.read_files(project_path, &mut loaded) {
            Ok(files) => loaded.files = Some(files),
            Err(failure) => loaded.failures.push(*failure),
        }
        loaded
    }

    /// Like `load`, but also sets `Files::remote_stack` from the selected stack.
    pub fn load_for_stack(
        &self,
        project_path: &ProjectPath,
        stack_flag: Option<&str>,
    ) -> LoadedProject {
        let mut loaded = self.load(project_path);
        if let Some(files) = &mut loaded.files {
            files.remote_stack = super::stack_selection::remote_stack(files, stack_flag)
                .filter(|name| !loaded.broken_stacks.contains(name));
        }
        loaded
    }

    /// Reads all of a project's files. A broken stack file is recorded in `loaded`, and does not
    /// fail the load.
    fn read_files(
        &self,
        project_path: &ProjectPath,
        loaded: &mut LoadedProject,
    ) -> Result<Files, FatalError> {
        let Workspace { flags, buffers } = self.workspace;
        let settings_files = self.settings_files.at_or_above(project_path.folder());
        let project = load_yaml(Role::Project, &project_path.0, buffers);
        let exclusions = self.exclusions(project.as_ref().ok(), &settings_files);
        loaded.is_skipped = exclusions.excludes(&project_path.0)
            || project.is_err() && is_empty_marker(project_path, buffers);
        let nearest = settings_files.into_iter().next().transpose()?;
        let settings = nearest.map(|file| file.settings.clone()).unwrap_or_default();
        let project = ensure_is_project(project?)?;
        let reader = ProjectReader::new(project_path, &project, buffers);
        let stacks =
            reader.read_stacks(|role, path| self.load_stack(role, path, project_path.folder()));
        let stacks = loaded.keep_readable(stacks, &exclusions);
        let generated = if project_path.0.ends_with(RENDER_SOURCE_NAME) {
            reader.read_relative("Pulumi.yaml")?
        } else {
            None
        };
        let main = reader.read_program(&project)?;
        let plugin_files = reader.read_own_plugin_files(&project)?;
        let others = || {
            let components = plugin_files.iter().filter(|file| file.role != Role::Project);
            main.iter().flat_map(File::real_files).chain(&stacks).chain(components)
        };
        let paths = others().map(|file| &file.source.path);
        let real_paths =
            others().chain([&project]).map(|file| file.source.real_path().to_owned()).collect();
        Ok(Files {
            excluded: paths.filter(|path| exclusions.excludes(path)).cloned().collect(),
            main,
            unmerged_main: reader.read_unmerged_main(),
            stacks,
            generated,
            schema: reader.read_relative(SAVED_PATH)?,
            locks: reader.read_locks(),
            plugin_files,
            repository: Repository::with_finder(RepositorySearch {
                project_path: project_path.clone(),
                paths: real_paths,
                workspace: self.shared_workspace.clone(),
                indexes: self.indexes.clone(),
                other_projects: self.other_projects.clone(),
                shared_stacks: self.shared_stacks.clone(),
                root: OnceLock::new(),
                other_readers: OnceLock::new(),
            }),

            disk: Disk(Some(Arc::new(super::disk::RealDisk::default()))),
            settings,
            flags: flags.clone(),
            ..Files::new(project)
        })
    }

    /// Returns the `exclude` patterns for a project: those of the flag, or else of its `pyamlfix:`
    /// block, or else of all settings files above it. Those are combined, so that a nested settings
    /// file cannot re-include a folder that an outer one excludes.
    fn exclusions(&self, project: Option<&File>, settings_files: &[SettingsResult]) -> Exclusions {
        let from_project_block = || {
            let file = project?;
            Exclusions::from_settings(&Settings::read(
                file,
                file.root().get("pyamlfix")?,
                &["types"],
            ))
        };
        let from_settings_files = settings_files.iter().flatten().map(|file| &file.exclusions);
        let overriding = self.excluded_by_flag.clone().or_else(from_project_block);
        overriding.unwrap_or_else(|| Exclusions::union(from_settings_files))
    }
}

/// True if the project has no stack files and its file has only blank lines and comments. Some
/// repositories keep an empty project file to mark a folder for other tools.
fn is_empty_marker(project_path: &ProjectPath, buffers: &Buffers) -> bool {
    let is_blank =
        |line: &str| matches!(line.trim().chars().next(), None | Some('#')) || line.trim() == "---";
    let source = read_source(&project_path.0, buffers).ok().flatten();
    source.is_some_and(|source| source.text.trim_start_matches('\u{feff}').lines().all(is_blank))
        && !project_path.has_stack_files()
}

/// Rejects a file that has neither a project file's name nor a project's top-level keys. Users may
/// pass a file of any name as the project.
fn ensure_is_project(project: File) -> Result<File, FatalError> {
    let has = |name: &str| project.root().field(name).is_some();
    if is_project_file(&project.source.path)
        || ["runtime", "resources", "variables", "outputs"].into_iter().any(has)
    {
        return Ok(project);
    }
    let message = "this is not a Pulumi project or program, so nothing in it was checked";
    let finding = Finding::error(INVALID_FILE, project.locate(Span::at(0)), message)
        .help("pass a project's folder or one of its files; ESC environments are not read");
    Err(Box::new(Finding { excerpt: Excerpt::None, ..finding }))
}

/// Projects reached through shared files or stack references. Each is loaded once per batch.
#[derive(Default)]
struct OtherProjectCache {
    projects: Memo<OsString, Option<Arc<OtherProject>>>,
    /// Keyed by the root of the index and the canonical path of a stack file.
    by_namespace: Memo<[PathBuf; 2], Arc<ReadersByNamespace>>,
}

/// The stack files that several projects may read, by canonical path.
type SharedStacks = Memo<PathBuf, Result<File, FatalError>>;

/// Finds and loads the projects related to one project: those that read one of its files, and those
/// that it refers to by name.
struct RepositorySearch {
    project_path: ProjectPath,
    /// The canonical paths of the project's files.
    paths: Vec<PathBuf>,
    workspace: Arc<Workspace>,
    indexes: Arc<RepositoryIndexes>,
    other_projects: Arc<OtherProjectCache>,
    shared_stacks: Arc<SharedStacks>,
    root: OnceLock<PathBuf>,
    other_readers: OnceLock<Vec<Arc<OtherProject>>>,
}

impl SearchRepository for RepositorySearch {
    fn other_readers(&self) -> &[Arc<OtherProject>] {
        get_or_compute::<Vec<_>>(&self.other_readers, || {
            self.with_index(|index| {
                let readers = self.paths.iter().filter_map(|path| index.readers.get(path));
                self.load_others(index, readers.flatten().copied())
            })
        })
    }

    fn reader_names(&self, path: &Path) -> Option<Arc<HashSet<String>>> {
        self.with_index(|index| index.reader_names.get(path).cloned())
    }

    fn other_readers_of_file(&self, path: &Path) -> Vec<Arc<OtherProject>> {
        self.with_index(|index| {
            self.load_others(index, index.readers.get(path).into_iter().flatten().copied())
        })
    }

    fn other_readers_of_namespace(&self, path: &Path, namespace: &str) -> Vec<Arc<OtherProject>> {
        self.with_index(|index| {
            let all = index.readers.get(path).map_or(&[][..], Vec::as_slice);
            if all.len() <= 1 {
                return self.load_others(index, all.iter().copied());
            }
            let key = [self.root().to_owned(), path.to_owned()];
            let readers = self.other_projects.by_namespace.get_or_compute(&key, || {
                let mut readers = ReadersByNamespace::default();
                for &reader in all {
                    if let Some(other) = index.projects.get(reader).and_then(|path| self.load(path))
                    {
                        readers.add(reader, &other.files);
                    }
                }
                Arc::new(readers)
            });
            self.load_others(index, readers.get(namespace))
        })
    }

    fn project_named(&self, name: &str) -> Option<Arc<OtherProject>> {
        let matches = self.with_index(|index| index.by_name.get(name).cloned())?;
        let [only] = &matches[..] else { return None };
        self.load(only)
    }
}

impl RepositorySearch {
    fn load(&self, project_path: &ProjectPath) -> Option<Arc<OtherProject>> {
        self.other_projects.projects.get_or_compute(&project_path.0.as_os_str().to_owned(), || {
            let batch = Batch {
                shared_stacks: self.shared_stacks.clone(),
                ..self.workspace.batch_with_indexes(self.indexes.clone())
            };
            let files = Arc::new(batch.load(project_path).files?);
            let (secrets, exports) = Default::default();
            Some(Arc::new(OtherProject { files, secrets, exports }))
        })
    }

    /// Loads the projects at these positions in the index, apart from this one.
    fn load_others(
        &self,
        index: &Index,
        positions: impl Iterator<Item = usize>,
    ) -> Vec<Arc<OtherProject>> {
        let positions = BTreeSet::from_iter(positions).into_iter();
        let project_paths = positions.filter_map(|position| index.projects.get(position));
        let others = project_paths.filter(|other| **other != self.project_path);
        others.filter_map(|other| self.load(other)).collect()
    }

    fn root(&self) -> &Path {
        self.root.get_or_init(|| search_root(&self.project_path, &self.paths).to_owned())
    }

    fn with_index<T>(&self, query: impl FnOnce(&Index) -> T) -> T {
        self.indexes.with_index(self.root(), &self.workspace.buffers, query)
    }
}
