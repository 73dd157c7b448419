//! Reads a project's files from disk, or from an editor's buffers.

use super::exclude::Exclusions;
use super::project_path::is_project_file;
use super::project_reader::ProjectReader;
use super::read::{load_yaml, read_source};
use super::repository::{Index, Indexes, search_root};
use super::settings::{SettingsCache, SettingsResult};
use super::{Anchor, Buffers};
use crate::config::{
    Disk, File, Files, OtherProject, RELEASES, Repository, Role, SOURCE_NAME, SearchRepository,
    Settings,
};
use crate::diagnostic::{Excerpt, FatalError, Finding, INVALID_FILE};
use crate::memo::{Memo, get_or_compute};
use crate::schema::SAVED_PATH;
use crate::text::Span;
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// What holds for every project that a command loads.
#[derive(Clone, Default)]
pub(crate) struct Workspace {
    /// The settings that the command line gives.
    pub flags: Settings,
    pub buffers: Buffers,
}

/// A project, and the files that had to be left out of it.
pub(crate) struct Loaded {
    /// `None` when anything but a stack file is at fault.
    pub files: Option<Files>,
    pub failures: Vec<Finding>,
    /// The stacks whose files are at fault.
    pub broken_stacks: Vec<String>,
    /// Whether the settings exclude it, or its file is only a marker.
    is_skipped: bool,
}

impl Loaded {
    /// `None` for a project that is not to be checked, fixed or tested.
    pub fn included(self) -> Option<Self> {
        (!self.is_skipped).then_some(self)
    }

    /// Notes the stack files that are at fault, unless they are excluded.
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

    /// The project, only if every file could be read.
    pub fn whole(self) -> Result<Files, Vec<Finding>> {
        match self.files {
            Some(files) if self.failures.is_empty() => Ok(files),
            _ => Err(self.failures),
        }
    }
}

impl Workspace {
    pub fn batch(&self) -> Batch<'_> {
        self.batch_with(Arc::default())
    }

    /// A batch that uses the indexes of repositories which an earlier one has built.
    pub fn batch_with(&self, indexes: Arc<Indexes>) -> Batch<'_> {
        Batch {
            workspace: self,
            excluded_by_flag: Exclusions::from_settings(&self.flags),
            settings_files: SettingsCache::new(&self.buffers),
            shared_workspace: Arc::new(self.clone()),
            indexes,
            other_projects: Arc::default(),
        }
    }

    pub fn load(&self, project_path: &Anchor) -> Loaded {
        self.batch().load(project_path)
    }

    /// Why the settings file that applies in a folder cannot be used.
    pub fn mistake_in_settings(&self, folder: &Path) -> Option<Finding> {
        let nearest = SettingsCache::new(&self.buffers).at_or_above(folder).into_iter().next()?;
        nearest.err().map(|failure| *failure)
    }

    pub fn load_for_stack(&self, project_path: &Anchor, stack_flag: Option<&str>) -> Loaded {
        self.batch().load_for_stack(project_path, stack_flag)
    }
}

/// Loads many projects, and reads the settings that they share only once.
pub(crate) struct Batch<'a> {
    workspace: &'a Workspace,
    excluded_by_flag: Option<Exclusions>,
    settings_files: SettingsCache<'a>,
    /// The same workspace, which a project may still need after the batch.
    shared_workspace: Arc<Workspace>,
    indexes: Arc<Indexes>,
    other_projects: Arc<OtherProjectCache>,
}

impl Batch<'_> {
    /// Tells the batch that a project's files now have this text, since it may have loaded them already.
    pub fn record_writes(&self, written: &Files) {
        self.other_projects.update_all(|other| {
            if let Some(other) = other {
                let files = Arc::new(other.files.with_files_of(written));
                *other = Arc::new(OtherProject { files, secrets: other.secrets.clone() });
            }
        });
    }

    pub fn load(&self, project_path: &Anchor) -> Loaded {
        let mut loaded = Loaded {
            files: None,
            failures: Vec::new(),
            broken_stacks: Vec::new(),
            is_skipped: false,
        };
        match self.read_files(project_path, &mut loaded) {
            Ok(files) => loaded.files = Some(files),
            Err(failure) => loaded.failures.push(*failure),
        }
        loaded
    }

    /// The same, for a command that knows of Pulumi's choice of stack. `flag` is its `--stack`.
    pub fn load_for_stack(&self, project_path: &Anchor, stack_flag: Option<&str>) -> Loaded {
        let mut loaded = self.load(project_path);
        if let Some(files) = &mut loaded.files {
            files.remote_stack = super::stack_selection::remote_stack(files, stack_flag)
                .filter(|name| !loaded.broken_stacks.contains(name));
        }
        loaded
    }

    /// A broken stack file is noted in `loaded`, and does not keep the project from loading.
    fn read_files(&self, project_path: &Anchor, loaded: &mut Loaded) -> Result<Files, FatalError> {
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
        let stacks = loaded.keep_readable(reader.read_stacks(), &exclusions);
        let generated = if project_path.0.ends_with(SOURCE_NAME) {
            reader.read_relative("Pulumi.yaml")?
        } else {
            None
        };
        let main = reader.read_program(&project)?;
        let others = || main.iter().flat_map(File::real_files).chain(&stacks);
        let paths = others().map(|file| &file.source.path);
        let real_paths =
            others().chain([&project]).map(|file| file.source.real_path().to_owned()).collect();
        Ok(Files {
            excluded: paths.filter(|path| exclusions.excludes(path)).cloned().collect(),
            main,
            stacks,
            generated,
            schema: reader.read_relative(SAVED_PATH)?,
            locks: reader.read_locks(),
            plugins: reader.read_component_plugins(&project),
            plugin_files: reader.read_own_plugin_files(),
            repository: Repository::searched_by(RepositorySearch {
                project_path: project_path.clone(),
                paths: real_paths,
                workspace: self.shared_workspace.clone(),
                indexes: self.indexes.clone(),
                other_projects: self.other_projects.clone(),
                other_readers: OnceLock::new(),
            }),
            remote_stack: None,
            renamed_key: None,
            disk: Disk(Some(&super::disk::RealDisk)),
            releases: RELEASES,
            settings,
            flags: flags.clone(),
            project,
        })
    }

    /// A folder that one settings file excludes cannot come back through a file of its own.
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

/// Some repositories keep an empty project file, only to mark a folder for other tools.
fn is_empty_marker(project_path: &Anchor, buffers: &Buffers) -> bool {
    let is_blank =
        |line: &str| matches!(line.trim().chars().next(), None | Some('#')) || line.trim() == "---";
    let source = read_source(&project_path.0, buffers).ok().flatten();
    source.is_some_and(|source| source.text.trim_start_matches('\u{feff}').lines().all(is_blank))
        && !project_path.has_stack_files()
}

/// A file of any name may be given as a project file, but it must look like one.
fn ensure_is_project(project: File) -> Result<File, FatalError> {
    let has = |name: &str| project.root().field(name).is_some();
    if is_project_file(&project.source.path)
        || ["runtime", "resources", "variables", "outputs"].into_iter().any(has)
    {
        return Ok(project);
    }
    let message = "this is no Pulumi project or program, so nothing in it was checked";
    let finding = Finding::error(INVALID_FILE, project.at(Span::at(0)), message)
        .help("name a project's folder or one of its files; ESC environments are not read");
    Err(Box::new(Finding { excerpt: Excerpt::None, ..finding }))
}

/// The projects that shared files or stack references have led to. Each is loaded once for a batch.
type OtherProjectCache = Memo<Anchor, Option<Arc<OtherProject>>>;

/// Answers one project's questions about its repository.
struct RepositorySearch {
    project_path: Anchor,
    /// The canonical paths of the project's files.
    paths: Vec<PathBuf>,
    workspace: Arc<Workspace>,
    indexes: Arc<Indexes>,
    other_projects: Arc<OtherProjectCache>,
    other_readers: OnceLock<Vec<Arc<OtherProject>>>,
}

impl SearchRepository for RepositorySearch {
    fn other_readers(&self) -> &[Arc<OtherProject>] {
        get_or_compute::<Vec<_>>(&self.other_readers, || {
            let project_paths: BTreeSet<Anchor> = self.with_index(|index| {
                let readers = self.paths.iter().filter_map(|path| index.readers.get(path));
                readers
                    .flatten()
                    .filter(|project_path| **project_path != self.project_path)
                    .cloned()
                    .collect()
            });
            project_paths.iter().filter_map(|project_path| self.load(project_path)).collect()
        })
    }

    fn project_named(&self, name: &str) -> Option<Arc<Files>> {
        let matches = self.with_index(|index| index.by_name.get(name).cloned())?;
        let [only] = &matches[..] else { return None };
        Some(self.load(only)?.files.clone())
    }
}

impl RepositorySearch {
    fn load(&self, project_path: &Anchor) -> Option<Arc<OtherProject>> {
        self.other_projects.get_or(project_path, || {
            let files = self.workspace.batch_with(self.indexes.clone()).load(project_path).files?;
            Some(Arc::new(OtherProject { files: Arc::new(files), secrets: OnceLock::new() }))
        })
    }

    fn with_index<T>(&self, query: impl FnOnce(&Index) -> T) -> T {
        let root = search_root(&self.project_path, &self.paths);
        self.indexes.with_index(root, &self.workspace.buffers, query)
    }
}
