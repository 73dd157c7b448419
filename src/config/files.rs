//! The parsed files of one project, and access to the other projects in its repository.

use super::{File, Key, Role, SecretPlace, Settings, components};
use crate::diagnostic::{FatalError, Finding};
use crate::text::{Help, Source, Span};
use crate::yaml::Node;
use foldhash::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// The project file of a rendered project.
pub(crate) const RENDER_SOURCE_NAME: &str = "Pulumi-src.yaml";
pub(crate) const PLUGIN_NAME: &str = "PulumiPlugin.yaml";
/// The names of a program that has a file of its own, in order of precedence.
pub(crate) const MAIN_NAMES: [&str; 2] = ["Main.json", "Main.yaml"];

/// Everything that is loaded from disk for one project. Edits are tried on copies of it.
#[derive(Clone, Debug)]
pub(crate) struct Files {
    pub project: File,
    /// The program, if it is in a separate file or merged from several.
    pub main: Option<File>,
    /// A `Main.json` that the option `merge` leaves out. A host without that option runs it.
    pub unmerged_main: Option<File>,
    /// The stack files, sorted by name.
    pub stacks: Vec<File>,
    /// The `Pulumi.yaml` beside a `Pulumi-src.yaml`.
    pub generated: Option<Arc<Source>>,
    /// `.pyamlfix/schema.json`
    pub schema: Option<Arc<Source>>,
    /// The YAML files below the program that may be packages' lock files.
    pub locks: Vec<Arc<Source>>,
    /// The local YAML plugins that the project names, and those that they name in turn.
    pub plugins: Vec<Arc<LocalPlugin>>,
    /// For a plugin, every `.yaml` file in its folder, in the order that the host merges them.
    pub plugin_files: Arc<[File]>,
    /// A stack that has no file, and whose config Pulumi Cloud may hold.
    pub remote_stack: Option<String>,
    /// The settings from the nearest `.pyamlfix.yaml`.
    pub settings: Settings,
    /// The settings from the command line.
    pub flags: Settings,
    /// Files that the `exclude` setting matches. They are never reported on or edited, but a fix
    /// must still be correct for their stacks.
    pub excluded: Vec<PathBuf>,
    pub repository: Repository,
    pub disk: super::Disk,
    /// The old and the new name of a key, in a copy that tries out a rename.
    pub renamed_key: Option<[Key; 2]>,
    /// The behaviour of each Pulumi release.
    pub releases: super::ReleaseTable,
}

impl Files {
    /// Creates a project that has only a project file.
    pub fn new(project: File) -> Self {
        Self {
            project,
            main: None,
            unmerged_main: None,
            stacks: Vec::new(),
            generated: None,
            schema: None,
            locks: Vec::new(),
            plugins: Vec::new(),
            plugin_files: Arc::default(),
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

    /// Iterates over the program, project and stack files, in the order to write them. Programs
    /// come first, because their fixes are valid even if the stack files are not written.
    pub fn iter(&self) -> impl Iterator<Item = &File> {
        let program =
            self.main.iter().flat_map(File::real_files).filter(|file| file.role != Role::Project);
        // A component is confined to the one file that defines it.
        let plugin = if self.project.role == Role::Project { &self.plugin_files[..] } else { &[] };
        let plugin = plugin.iter().filter(|file| file.role != Role::Project);
        program.chain(plugin).chain([&self.project]).chain(&self.stacks)
    }

    /// Like `iter`, but also yields the files of the local plugins that the project uses.
    pub fn iter_with_plugins(&self) -> impl Iterator<Item = &File> {
        self.iter().chain(self.plugins.iter().flat_map(|plugin| plugin.files.iter()))
    }

    /// Returns a copy in which each file is replaced by the edited file with the same canonical
    /// path. The edited files may come from another project, and one may replace two links.
    pub fn with_edited(&self, edited: Vec<File>) -> Self {
        let plugins = self
            .plugins
            .iter()
            .map(|plugin| plugin.with_edited(&edited).map_or_else(|| plugin.clone(), Arc::new));
        let plugins = plugins.collect();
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
        let project = apply_edit(&self.project);
        // Secrets are located by the identity of a source, so the two copies must share theirs.
        let edit_plugin_file = |file: &File| {
            if file.role == Role::Project { project.clone() } else { apply_edit(file) }
        };
        Self {
            main,
            stacks: self.stacks.iter().map(apply_edit).collect(),
            plugin_files: match self.project.role {
                Role::Component(_) => self.plugin_files.clone(),
                _ => self.plugin_files.iter().map(edit_plugin_file).collect(),
            },
            plugins,
            project,
            ..self.clone()
        }
    }

    /// Returns the other projects that read any of these files, with this copy's edits applied.
    pub fn other_readers(&self) -> impl Iterator<Item = Self> {
        self.repository.other_readers().iter().map(|other| other.files.with_shared_files_from(self))
    }

    /// Drops the link to other projects that read these files, which avoids searching them for
    /// secrets. Use only for a program that is compared and never printed.
    pub fn without_other_readers(self) -> Self {
        Self { repository: self.repository.without_other_readers(), ..self }
    }

    /// Returns a copy in which each file shared with `other` has the text that it has in `other`.
    pub fn with_shared_files_from(&self, other: &Self) -> Self {
        self.with_edited(other.iter().cloned().collect())
    }

    pub fn shares_a_stack_file_with(&self, other: &Self) -> bool {
        let own: HashSet<&Path> = self.stacks.iter().map(|file| file.source.real_path()).collect();
        other.stacks.iter().any(|file| own.contains(file.source.real_path()))
    }

    /// True if any file is outside the project's folder, or is a link to a file outside it.
    pub fn has_external_files(&self) -> bool {
        let folder = self.project.source.path.parent();
        self.iter().any(|file| file.source.real_path().parent() != folder)
    }

    /// Returns the old and new version of each file that `edited` changes, in writing order.
    pub fn changed_files<'a>(
        &'a self,
        edited: &'a Self,
    ) -> impl Iterator<Item = (&'a File, &'a File)> {
        let mut seen = HashSet::default();
        let changed = self
            .iter()
            .zip(edited.iter())
            .filter(|(old, new)| !old.is_same_file(new) && old.source.text != new.source.text);
        changed.filter(move |(old, _)| seen.insert(old.source.real_path()))
    }

    /// Returns the separate program file that Pulumi runs instead of a program in the project file.
    pub fn separate_program(&self) -> Option<&File> {
        self.main.as_ref().filter(|main| main.real_files().all(|file| file.role != Role::Project))
    }

    pub fn is_merged(&self) -> bool {
        self.main.as_ref().is_some_and(File::is_merged)
    }

    /// Returns a copy whose program is a compiler's output, which only the language host sees.
    pub fn with_compiled(&self, output: File) -> Self {
        Self { main: Some(File { role: Role::Main, ..output }), ..self.clone() }
    }

    pub fn find(&self, path: &Path) -> Option<&File> {
        self.iter().find(|file| file.source.path == path)
    }

    pub fn is_plugin(&self) -> bool {
        matches!(self.project.role, Role::Component(_))
            || self.project.source.path.ends_with(PLUGIN_NAME)
    }

    /// Returns the name of the package that this plugin provides. Any of its files may have it.
    pub fn plugin_name(&self) -> &str {
        let mut names =
            self.plugin_files.iter().filter_map(|file| file.document.root.field("name"));
        names.find_map(Node::text).unwrap_or_default()
    }

    /// Returns a view of each component of this plugin, in the order that the host reads them.
    pub fn component_files(&self) -> impl Iterator<Item = File> {
        self.plugin_files.iter().flat_map(|file| {
            let indexes = 0..components(&file.document.root).count();
            indexes.map(|index| file.with_role(Role::Component(index)))
        })
    }

    /// Returns the local YAML component that a resource type names.
    pub fn local_component(&self, token: &str) -> Option<&Files> {
        self.plugins.iter().find_map(|plugin| plugin.component(token))
    }

    pub fn is_rendered(&self) -> bool {
        self.project.source.path.ends_with(RENDER_SOURCE_NAME)
    }

    /// Returns the error that ends a command which cannot work on this project.
    pub fn cannot_run(&self, message: &str, help: Help) -> FatalError {
        Box::new(Finding::cannot_run(self.project.locate(Span::at(0)), message).help(help))
    }

    pub fn stack_names(&self) -> Vec<&str> {
        self.stacks.iter().filter_map(File::stack_name).collect()
    }
}

/// A local YAML plugin, as the programs that use its components see it.
#[derive(Debug)]
pub(crate) struct LocalPlugin {
    pub files: Files,
    /// The components by their names in lower case. Of two with one name, the host runs the first.
    components: HashMap<String, LocalComponent>,
}

#[derive(Debug)]
struct LocalComponent {
    file: File,
    /// The component as a project of its own, built when a program first uses it.
    project: OnceLock<Files>,
}

impl LocalPlugin {
    pub fn new(files: Files) -> Self {
        let mut components = HashMap::default();
        for file in files.component_files() {
            let name = file.component_entry().and_then(|entry| entry.key.text());
            let slot = components.entry(name.unwrap_or_default().to_ascii_lowercase());
            slot.or_insert(LocalComponent { file, project: OnceLock::new() });
        }
        Self { files, components }
    }

    /// Returns the plugin with the edits applied, or `None` if they touch none of its files.
    fn with_edited(&self, edited: &[File]) -> Option<Self> {
        let files = self.files.with_edited(edited.to_vec());
        let is_changed = self.files.changed_files(&files).next().is_some();
        is_changed.then(|| Self::new(files))
    }

    /// Returns the component that a resource type names, as a project of its own.
    pub fn component(&self, token: &str) -> Option<&Files> {
        let (package, name) = component_name(token)?;
        let component = self.components.get(&name.to_ascii_lowercase())?;
        let project = || Files { project: component.file.clone(), ..self.files.clone() };
        (package == self.files.plugin_name()).then(|| component.project.get_or_init(project))
    }
}

/// Returns the package and name in `web:Site` or `web:index:Site`, the two ways to name a component.
pub(crate) fn component_name(spelling: &str) -> Option<(&str, &str)> {
    let (package, rest) = spelling.split_once(':')?;
    let name = rest.strip_prefix("index:").unwrap_or(rest);
    (!name.contains(':')).then_some((package, name))
}

/// Another project in the repository. It is loaded once and shared by all projects that need it.
pub(crate) struct OtherProject {
    pub files: Arc<Files>,
    /// The project's secrets, computed on first use.
    pub secrets: OnceLock<Vec<SecretPlace>>,
    /// The project's `Exports`, computed on first use by `infer`, which this module cannot name.
    pub exports: OnceLock<Option<Arc<dyn std::any::Any + Send + Sync>>>,
}

/// Finds other projects. Each query searches the repository, so it runs only on demand.
pub(crate) trait SearchRepository: Send + Sync {
    /// Returns the other projects that read any of this project's files, as they were on disk at
    /// the first call.
    fn other_readers(&self) -> &[Arc<OtherProject>];

    /// Returns the names of the projects that read a file, if there are several.
    fn reader_names(&self, path: &Path) -> Option<Arc<HashSet<String>>>;

    /// Returns the other projects that read the file with this canonical path.
    fn other_readers_of_file(&self, path: &Path) -> Vec<Arc<OtherProject>>;

    /// Returns those readers of a stack file that might read its keys in `namespace`.
    fn other_readers_of_namespace(&self, path: &Path, namespace: &str) -> Vec<Arc<OtherProject>>;

    /// Returns the project with this name, if there is exactly one and it loads.
    fn project_named(&self, name: &str) -> Option<Arc<OtherProject>>;
}

/// A handle for finding other projects. The default finds none.
#[derive(Clone, Default)]
pub(crate) struct Repository {
    finder: Option<Arc<dyn SearchRepository>>,
    skips_other_readers: bool,
    /// True for the hook, which must account for every key that Pulumi sends it.
    pub keeps_keys_of_others: bool,
}

impl Repository {
    pub fn with_finder(finder: impl SearchRepository + 'static) -> Self {
        Self { finder: Some(Arc::new(finder)), ..Self::default() }
    }

    fn without_other_readers(self) -> Self {
        Self { skips_other_readers: true, ..self }
    }

    pub fn reader_names(&self, path: &Path) -> Option<Arc<HashSet<String>>> {
        self.finder.as_ref().filter(|_| !self.keeps_keys_of_others)?.reader_names(path)
    }

    fn reader_finder(&self) -> Option<&dyn SearchRepository> {
        self.finder.as_deref().filter(|_| !self.skips_other_readers)
    }

    pub fn other_readers(&self) -> &[Arc<OtherProject>] {
        self.reader_finder().map_or(&[], |finder| finder.other_readers())
    }

    pub fn other_readers_of_file(&self, path: &Path) -> Vec<Arc<OtherProject>> {
        self.reader_finder().map(|finder| finder.other_readers_of_file(path)).unwrap_or_default()
    }

    pub fn other_readers_of_namespace(&self, path: &Path, name: &str) -> Vec<Arc<OtherProject>> {
        self.reader_finder()
            .map(|finder| finder.other_readers_of_namespace(path, name))
            .unwrap_or_default()
    }

    pub fn project_named(&self, name: &str) -> Option<Arc<Files>> {
        Some(self.other_project_named(name)?.files.clone())
    }

    pub fn other_project_named(&self, name: &str) -> Option<Arc<OtherProject>> {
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
    /// Builds a project `app` with this body, and a stack `dev` with these `config:` entries.
    pub fn sample(body: &str, config: &str) -> Self {
        let project = Source::new("Pulumi.yaml", format!("name: app\nruntime: yaml\n{body}\n"));
        let stack = Source::new("Pulumi.dev.yaml", format!("config: {{{config}}}\n"));
        Self {
            stacks: vec![File::parse(Role::Stack("dev".to_owned()), stack).unwrap()],
            ..Self::new(File::parse(Role::Project, project).unwrap())
        }
    }
}
