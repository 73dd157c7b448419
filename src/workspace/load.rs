//! Reads a project's files from disk, or from an editor's buffers.

use super::around::Neighbourhood;
use super::exclude::Exclusions;
use super::find::is_project_name;
use super::read::{file, source};
use super::repository::{Index, Indexes, search_root};
use super::settings::{SettingsFiles, SettingsRead};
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
    is_left_out: bool,
}

impl Loaded {
    /// `None` for a project that is not to be checked, fixed or tested.
    pub fn included(self) -> Option<Self> {
        (!self.is_left_out).then_some(self)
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
                Err(failure) if exclusions.covers(&failure.place.source.path) => {}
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
            excluded_by_flag: Exclusions::of(&self.flags),
            settings_files: SettingsFiles::new(&self.buffers),
            for_other_projects: Arc::new(self.clone()),
            indexes,
            other_projects: Arc::default(),
        }
    }

    pub fn load(&self, anchor: &Anchor) -> Loaded {
        self.batch().load(anchor)
    }

    /// Why the settings file that applies in a folder cannot be used.
    pub fn mistake_in_settings(&self, folder: &Path) -> Option<Finding> {
        let nearest = SettingsFiles::new(&self.buffers).above(folder).into_iter().next()?;
        nearest.err().map(|failure| *failure)
    }

    pub fn load_for_stack(&self, anchor: &Anchor, flag: Option<&str>) -> Loaded {
        self.batch().load_for_stack(anchor, flag)
    }
}

/// Loads many projects, and reads the settings that they share only once.
pub(crate) struct Batch<'a> {
    workspace: &'a Workspace,
    excluded_by_flag: Option<Exclusions>,
    settings_files: SettingsFiles<'a>,
    /// The same workspace, which a project may still need after the batch.
    for_other_projects: Arc<Workspace>,
    indexes: Arc<Indexes>,
    other_projects: Arc<OtherProjects>,
}

impl Batch<'_> {
    /// Tells the batch that a project's files now have this text, since it may have loaded them already.
    pub fn note_written(&self, written: &Files) {
        self.other_projects.revise(|other| {
            if let Some(other) = other {
                let files = Arc::new(other.files.with_files_of(written));
                *other = Arc::new(OtherProject { files, secrets: other.secrets.clone() });
            }
        });
    }

    pub fn load(&self, anchor: &Anchor) -> Loaded {
        let mut loaded = Loaded {
            files: None,
            failures: Vec::new(),
            broken_stacks: Vec::new(),
            is_left_out: false,
        };
        match self.gather(anchor, &mut loaded) {
            Ok(files) => loaded.files = Some(files),
            Err(failure) => loaded.failures.push(*failure),
        }
        loaded
    }

    /// The same, for a command that knows of Pulumi's choice of stack. `flag` is its `--stack`.
    pub fn load_for_stack(&self, anchor: &Anchor, flag: Option<&str>) -> Loaded {
        let mut loaded = self.load(anchor);
        if let Some(files) = &mut loaded.files {
            files.remote_stack = super::select::remote_stack(files, flag)
                .filter(|text| !loaded.broken_stacks.contains(text));
        }
        loaded
    }

    /// A broken stack file is noted in `loaded`, and does not keep the project from loading.
    fn gather(&self, anchor: &Anchor, loaded: &mut Loaded) -> Result<Files, FatalError> {
        let Workspace { flags, buffers } = self.workspace;
        let settings_files = self.settings_files.above(anchor.folder());
        let project = file(Role::Project, &anchor.0, buffers);
        let exclusions = self.exclusions(project.as_ref().ok(), &settings_files);
        loaded.is_left_out =
            exclusions.covers(&anchor.0) || project.is_err() && is_marker(anchor, buffers);
        let nearest = settings_files.into_iter().next().transpose()?;
        let settings = nearest.map(|file| file.settings.clone()).unwrap_or_default();
        let project = refuse_other_files(project?)?;
        let loader = Neighbourhood::new(anchor, &project, buffers);
        let stacks = loaded.keep_readable(loader.stacks(), &exclusions);
        let generated =
            if anchor.0.ends_with(SOURCE_NAME) { loader.beside("Pulumi.yaml")? } else { None };
        let main = loader.main(&project)?;
        let others = || main.iter().flat_map(File::real_files).chain(&stacks);
        let paths = others().map(|file| &file.source.path);
        let real_paths =
            others().chain([&project]).map(|file| file.source.real_path().to_owned()).collect();
        Ok(Files {
            excluded: paths.filter(|path| exclusions.covers(path)).cloned().collect(),
            main,
            stacks,
            generated,
            schema: loader.beside(SAVED_PATH)?,
            locks: loader.locks(),
            plugins: loader.plugins(&project),
            plugin_files: loader.plugin_files(),
            repository: Repository::searched_by(Finder {
                anchor: anchor.clone(),
                paths: real_paths,
                workspace: self.for_other_projects.clone(),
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
    fn exclusions(&self, project: Option<&File>, settings_files: &[SettingsRead]) -> Exclusions {
        let of_block = || {
            let file = project?;
            Exclusions::of(&Settings::read(file, file.root().get("pyamlfix")?, &["types"]))
        };
        let of_files = settings_files.iter().flatten().map(|file| &file.exclusions);
        let nearest = self.excluded_by_flag.clone().or_else(of_block);
        nearest.unwrap_or_else(|| Exclusions::union(of_files))
    }
}

/// Some repositories keep an empty project file, only to mark a folder for other tools.
fn is_marker(anchor: &Anchor, buffers: &Buffers) -> bool {
    let is_blank =
        |line: &str| matches!(line.trim().chars().next(), None | Some('#')) || line.trim() == "---";
    let source = source(&anchor.0, buffers).ok().flatten();
    source.is_some_and(|source| source.text.trim_start_matches('\u{feff}').lines().all(is_blank))
        && !anchor.has_stack_files()
}

/// A file of any name may be given as a project file, but it must look like one.
fn refuse_other_files(project: File) -> Result<File, FatalError> {
    let has = |name: &str| project.root().field(name).is_some();
    if is_project_name(&project.source.path)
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
type OtherProjects = Memo<Anchor, Option<Arc<OtherProject>>>;

/// Answers one project's questions about its repository.
struct Finder {
    anchor: Anchor,
    /// The canonical paths of the project's files.
    paths: Vec<PathBuf>,
    workspace: Arc<Workspace>,
    indexes: Arc<Indexes>,
    other_projects: Arc<OtherProjects>,
    other_readers: OnceLock<Vec<Arc<OtherProject>>>,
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

    fn with_index<T>(&self, query: impl FnOnce(&Index) -> T) -> T {
        let root = search_root(&self.anchor, &self.paths);
        self.indexes.with_index(root, &self.workspace.buffers, query)
    }
}
