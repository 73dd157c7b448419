//! The files of one project, parsed.

use super::{File, Key, Role, SecretPlace, Settings};
use crate::text::Source;
use foldhash::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The project file of a rendered project.
pub(crate) const SOURCE_NAME: &str = "Pulumi-src.yaml";
pub(crate) const PLUGIN_NAME: &str = "PulumiPlugin.yaml";
/// The names of a program that has a file of its own, in order of precedence.
pub(crate) const MAIN_NAMES: [&str; 2] = ["Main.json", "Main.yaml"];

#[derive(Clone, Debug)]
pub(crate) struct Files {
    pub project: File,
    pub main: Option<File>,
    /// Sorted by name.
    pub stacks: Vec<File>,
    /// The `Pulumi.yaml` beside a `Pulumi-src.yaml`.
    pub generated: Option<Arc<Source>>,
    /// `.pyamlfix/schema.json`
    pub schema: Option<Arc<Source>>,
    /// The YAML files under `sdks/`, among which are the packages' lock files.
    pub locks: Vec<Arc<Source>>,
    /// The `PulumiPlugin.yaml` of each local plugin that the project uses.
    pub plugins: Vec<File>,
    /// For a plugin, each `.yaml` file in its folder, in the order in which the host merges them.
    pub plugin_files: Vec<File>,
    /// A stack that has no file, and whose config Pulumi Cloud may hold.
    pub remote_stack: Option<String>,
    /// From the nearest settings file, and from the command line.
    pub settings: Settings,
    pub flags: Settings,
    /// Those of its files that the settings exclude. They are never reported on or edited, but a fix
    /// must still be right for their stacks.
    pub excluded: Vec<PathBuf>,
    pub repository: Repository,
    pub disk: super::Disk,
    /// In a copy in which a key has been renamed: its old name and its new one.
    pub renamed_key: Option<[Key; 2]>,
    /// What each release of Pulumi does.
    pub releases: super::ReleaseTable,
}

impl Files {
    /// A project with no other file.
    pub fn new(project: File) -> Self {
        Self {
            project,
            main: None,
            stacks: Vec::new(),
            generated: None,
            schema: None,
            locks: Vec::new(),
            plugins: Vec::new(),
            plugin_files: Vec::new(),
            remote_stack: None,
            settings: Settings::default(),
            flags: Settings::default(),
            excluded: Vec::new(),
            repository: Repository::default(),
            disk: super::Disk::default(),
            renamed_key: None,
            releases: super::RELEASES,
        }
    }

    /// Programs come first: their fixes hold whether or not those of stack files follow.
    pub fn iter(&self) -> impl Iterator<Item = &File> {
        let program =
            self.main.iter().flat_map(File::real_files).filter(|file| file.role != Role::Project);
        program.chain([&self.project]).chain(&self.stacks)
    }

    /// A copy in which these files stand for those that have the same canonical path. They may be
    /// files of another project, and two files of this project may be links to one of them.
    pub fn with_edited(&self, edited: Vec<File>) -> Self {
        // Of two edits to one file, the first is kept.
        let edited: HashMap<&Path, &File> = edited
            .iter()
            .rev()
            .flat_map(File::real_files)
            .map(|file| (file.source.real_path(), file))
            .collect();
        let apply_edit = |file: &File| match edited.get(file.source.real_path()) {
            Some(update) if update.source.path == file.source.path && update.role == file.role => {
                File::clone(update)
            }
            Some(update) if update.source.text != file.source.text => file.with_content_of(update),
            _ => file.clone(),
        };
        let main = self.main.as_ref().map(|main| match main.source.path.parent() {
            Some(folder) if main.is_merged() => {
                File::merged(folder, main.real_files().map(apply_edit).collect())
            }
            _ => apply_edit(main),
        });
        Self {
            main,
            project: apply_edit(&self.project),
            stacks: self.stacks.iter().map(apply_edit).collect(),
            ..self.clone()
        }
    }

    /// The other projects that read any of these files, each with the text that this copy has.
    pub fn other_readers(&self) -> impl Iterator<Item = Self> {
        self.repository.other_readers().iter().map(|other| other.files.with_files_of(self))
    }

    /// The same files, for a program that is only compared and never shown. It needs no search for the
    /// secrets that other projects have in them.
    pub fn on_its_own(self) -> Self {
        Self { repository: self.repository.without_other_readers(), ..self }
    }

    /// A copy that has another project's text for each file that the two share.
    pub fn with_files_of(&self, other: &Self) -> Self {
        self.with_edited(other.iter().cloned().collect())
    }

    pub fn shares_a_stack_file_with(&self, other: &Self) -> bool {
        let own: HashSet<&Path> = self.stacks.iter().map(|file| file.source.real_path()).collect();
        other.stacks.iter().any(|file| own.contains(file.source.real_path()))
    }

    /// Whether any of its files lies outside the project's folder, or is a link.
    pub fn has_files_elsewhere(&self) -> bool {
        let folder = self.project.source.path.parent();
        self.iter().any(|file| file.source.real_path().parent() != folder)
    }

    /// Each file that an edited copy has changed, before and after, in the order in which they must be written.
    pub fn changed_in<'a>(
        &'a self,
        edited: &'a Self,
    ) -> impl Iterator<Item = (&'a File, &'a File)> {
        let mut seen = HashSet::default();
        let changed = self
            .iter()
            .zip(edited.iter())
            .filter(|(old, new)| !old.is(new) && old.source.text != new.source.text);
        changed.filter(move |(old, _)| seen.insert(old.source.real_path()))
    }

    /// The file that Pulumi runs in place of a program in the project file.
    pub fn other_program(&self) -> Option<&File> {
        self.main.as_ref().filter(|main| main.real_files().all(|file| file.role != Role::Project))
    }

    pub fn is_merged(&self) -> bool {
        self.main.as_ref().is_some_and(File::is_merged)
    }

    /// A copy in which a compiler's output is the program. The CLI never sees that.
    pub fn with_compiled(&self, output: File) -> Self {
        Self { main: Some(File { role: Role::Main, ..output }), ..self.clone() }
    }

    pub fn find(&self, path: &Path) -> Option<&File> {
        self.iter().find(|file| file.source.path == path)
    }

    pub fn is_plugin(&self) -> bool {
        self.project.source.path.ends_with(PLUGIN_NAME)
    }

    pub fn is_rendered(&self) -> bool {
        self.project.source.path.ends_with(SOURCE_NAME)
    }

    pub fn stack_names(&self) -> Vec<&str> {
        self.stacks.iter().filter_map(File::stack_name).collect()
    }
}

/// Another project of the repository. It is loaded once, however many projects ask for it.
pub(crate) struct OtherProject {
    pub files: Arc<Files>,
    /// Filled in by the first project that needs it.
    pub secrets: OnceLock<Vec<SecretPlace>>,
}

/// Each of these takes a search of the repository, so it is done only once it is asked for.
pub(crate) trait SearchRepository: Send + Sync {
    /// The other projects that read any of this one's files, as they were on disk when first asked for.
    fn other_readers(&self) -> &[Arc<OtherProject>];

    /// `None` unless exactly one project has this name, and it loads.
    fn project_named(&self, name: &str) -> Option<Arc<Files>>;
}

/// The default has no other project.
#[derive(Clone, Default)]
pub(crate) struct Repository {
    finder: Option<Arc<dyn SearchRepository>>,
    skips_other_readers: bool,
}

impl Repository {
    pub fn searched_by(finder: impl SearchRepository + 'static) -> Self {
        Self { finder: Some(Arc::new(finder)), skips_other_readers: false }
    }

    fn without_other_readers(self) -> Self {
        Self { skips_other_readers: true, ..self }
    }

    pub fn other_readers(&self) -> &[Arc<OtherProject>] {
        self.finder
            .as_ref()
            .filter(|_| !self.skips_other_readers)
            .map_or(&[], |finder| finder.other_readers())
    }

    pub fn project_named(&self, name: &str) -> Option<Arc<Files>> {
        self.finder.as_ref()?.project_named(name)
    }
}

impl std::fmt::Debug for Repository {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("Repository")
    }
}

#[cfg(test)]
impl Files {
    /// A project named `app` with this body, and a `dev` stack with these entries under `config:`.
    pub fn sample(body: &str, config: &str) -> Self {
        let project = Source::new("Pulumi.yaml", format!("name: app\nruntime: yaml\n{body}\n"));
        let stack = Source::new("Pulumi.dev.yaml", format!("config: {{{config}}}\n"));
        Self {
            stacks: vec![File::parse(Role::Stack("dev".to_owned()), stack).unwrap()],
            ..Self::new(File::parse(Role::Project, project).unwrap())
        }
    }
}
