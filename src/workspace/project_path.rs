//! Finds the project that a path belongs to, searching upwards as Pulumi does.

use super::read::load_yaml;
use super::{Buffers, MAX_FILE, read_file};
use crate::config::{File, Layout, MAIN_NAMES, PLUGIN_NAME, Role, SETTINGS_NAME, SOURCE_NAME};
use crate::schema::SAVED_PATH;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// In order of precedence.
const PROJECT_NAMES: [&str; 5] =
    [SOURCE_NAME, "Pulumi.json", "Pulumi.yaml", "Pulumi.yml", PLUGIN_NAME];

pub(super) const SNAPSHOT_FOLDER: &str = "snapshots";

/// The absolute path of a project's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Anchor(pub PathBuf);

impl Anchor {
    pub fn folder(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    pub fn is_plugin(&self) -> bool {
        self.0.ends_with(PLUGIN_NAME)
    }

    /// A settings file may apply to many projects, so in an editor it stands for itself.
    pub fn is_settings(&self) -> bool {
        self.0.ends_with(SETTINGS_NAME)
    }

    /// The project that a Pulumi file belongs to. A plugin may share its folder with another.
    pub(super) fn for_file(path: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        Some(Self(path.to_owned()))
            .filter(Self::is_plugin)
            .or_else(|| Self::at_or_above(path.parent()?, exists))
    }

    /// `exists` lets unsaved files count.
    pub(super) fn in_folder(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        PROJECT_NAMES.iter().map(|name| folder.join(name)).find(|path| exists(path)).map(Self)
    }

    /// The nearest project at or above a folder.
    fn at_or_above(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        folder.ancestors().find_map(|folder| Self::in_folder(folder, &exists))
    }

    /// The folder in which Pulumi runs the project's compiler, if it has one.
    fn compiler_folder(&self) -> Option<PathBuf> {
        let project = load_yaml(Role::Project, &self.0, &Buffers::default()).ok()?;
        let layout = Layout::read(&project);
        layout.compiler.map(|_| resolve_folder(self.folder(), layout.main))
    }

    /// The `Pulumi.yaml` in the folder that the project's `main` names.
    pub(super) fn external_program(&self) -> Option<PathBuf> {
        let source = read_file(&self.0, MAX_FILE).ok()??;
        let may_have_main = source.text.contains("main:") || source.text.contains("\"main\"");
        let project = may_have_main.then(|| File::parse(Role::Project, source))?.ok()?;
        let layout = Layout::read(&project);
        let folder = resolve_folder(self.folder(), layout.main);
        (layout.is_yaml && folder != self.folder()).then(|| folder.join("Pulumi.yaml"))
    }

    pub(super) fn has_stack_files(&self) -> bool {
        let mut entries = std::fs::read_dir(self.folder()).into_iter().flatten().flatten();
        entries.any(|entry| is_stack_file(&entry.path()))
    }

    /// The project that has this file among those that it merges.
    fn for_merged_file(path: &Path) -> Option<Self> {
        let folder = path.parent()?;
        let project_path = if has_yaml_extension(path) {
            Self::at_or_above(folder, Path::is_file)?.or_owning_project()
        } else {
            return None;
        };
        let project = load_yaml(Role::Project, &project_path.0, &Buffers::default()).ok()?;
        let layout = Layout::read(&project);
        (layout.merges && resolve_folder(project_path.folder(), layout.main) == folder)
            .then_some(project_path)
    }

    /// A `Pulumi.yaml` with no stacks may be only the program of the project above it.
    pub(super) fn or_owning_project(self) -> Self {
        let above = (!self.has_stack_files())
            .then(|| Self::at_or_above(self.folder().parent()?, Path::is_file));
        above
            .flatten()
            .filter(|project_path| project_path.external_program().as_ref() == Some(&self.0))
            .unwrap_or(self)
    }

    /// For a file that an editor holds: its path as `load` spells it, and its project.
    /// `None` for anything that is no Pulumi file.
    pub fn of_buffer(path: &Path, is_open: impl Fn(&Path) -> bool) -> Option<(PathBuf, Self)> {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        let path = folder.join(path.file_name()?);
        if path.ends_with(SETTINGS_NAME) {
            return Some((path.clone(), Self(path)));
        } else if !is_pulumi_file(&path) {
            return Self::for_merged_file(&path).map(|project_path| (path, project_path));
        }
        let project_path =
            Self::for_file(&path, |other| other == path || is_open(other) || other.is_file())?;
        Some((path, project_path.or_owning_project()))
    }
}

pub(super) fn is_project_file(path: &Path) -> bool {
    path.file_name().is_some_and(|name| PROJECT_NAMES.iter().any(|known| name == *known))
}

pub(super) fn has_yaml_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml")
}

pub(super) fn is_stack_file(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|extension| stack_name(name, extension).is_some())
}

/// Whether a file's name is that of a project file, a stack file, a program or a saved schema.
fn is_pulumi_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_known_extension =
        [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
    has_known_extension && name.starts_with("Pulumi.")
        || matches!(&*name, SOURCE_NAME | PLUGIN_NAME)
        || MAIN_NAMES.contains(&&*name)
        || path.ends_with(SAVED_PATH)
}

/// The root of the git repository that holds a folder.
pub(crate) fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// The project that a path belongs to. A file of any other name is taken for a project file.
pub(crate) fn locate(path: Option<&Path>) -> Result<Anchor> {
    let given = path.unwrap_or(Path::new("."));
    let is_folder =
        given.metadata().with_context(|| format!("cannot read {}", given.display()))?.is_dir();
    let folder = if is_folder { Some(given) } else { given.parent() };
    let folder = folder
        .filter(|path| !path.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
        .canonicalize()?;
    let snapshot_owner =
        folder.parent().filter(|_| folder.ends_with(SNAPSHOT_FOLDER) && !is_project_file(given));
    match Anchor::at_or_above(&folder, Path::is_file) {
        Some(project_path) if Some(project_path.folder()) == snapshot_owner => Ok(project_path),
        _ if !is_folder && (!is_pulumi_file(given) || given.ends_with(PLUGIN_NAME)) => {
            let path = folder.join(given.file_name().unwrap_or_default());
            Ok(Anchor::for_merged_file(&path).unwrap_or(Anchor(path)))
        }
        Some(project_path) => Ok(project_path.or_owning_project()),
        None => bail!("no Pulumi.yaml is in {} or above it", folder.display()),
    }
}

/// The project whose program stands in the working directory, which is the one thing that Pulumi
/// always sets for its hook. `root` may be inherited, so it counts only if its program is here too.
pub(crate) fn locate_for_hook(root: Option<&Path>) -> Result<Anchor> {
    let here = Path::new(".").canonicalize()?;
    let root = root.and_then(|path| path.canonicalize().ok());
    let folders = here.ancestors().chain(root.as_deref());
    let mut candidates = folders.filter_map(|folder| Anchor::in_folder(folder, Path::is_file));
    if let Some(project_path) =
        candidates.find(|project_path| project_path.compiler_folder().as_ref() == Some(&here))
    {
        return Ok(project_path);
    }
    // On the first call, a program folder outside its project has nothing to lead back to it.
    let lone_program =
        MAIN_NAMES.map(|name| here.join(name)).into_iter().find(|path| path.is_file());
    match Anchor::in_folder(&here, Path::is_file).or(lone_program.map(Anchor)) {
        Some(project_path) => Ok(project_path),
        None => locate(None),
    }
}

pub(super) fn resolve_folder(base: &Path, relative: &str) -> PathBuf {
    if relative.is_empty() {
        return base.to_owned();
    }
    let path = base.join(relative);
    let path = path.canonicalize().unwrap_or(path);
    if path.is_file() { path.parent().unwrap_or(base).to_owned() } else { path }
}

/// Stack files have the project file's extension. `Pulumi.dev.deploy.yaml` holds deployment settings.
pub(super) fn stack_name<'a>(file_name: &'a str, extension: &str) -> Option<&'a str> {
    let name = file_name.strip_prefix("Pulumi.")?.strip_suffix(extension)?.strip_suffix('.')?;
    Some(name).filter(|name| !name.is_empty() && !name.ends_with(".deploy"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stack_files_need_the_project_extension_and_exclude_deployment_settings() {
        let name = |file| stack_name(file, "yaml");
        assert_eq!(
            ["Pulumi.dev.yaml", "Pulumi.eu.prod.yaml"].map(name),
            [Some("dev"), Some("eu.prod")]
        );
        assert_eq!(
            ["Pulumi.yaml", "Pulumi.dev.yml", "Pulumi.dev.deploy.yaml"].map(name),
            [None; 3]
        );
    }

    #[test]
    fn a_file_belongs_to_the_nearest_project_and_the_source_file_takes_precedence() {
        let present = ["/r/Pulumi.yaml", "/r/a/Pulumi.yaml", "/r/a/Pulumi-src.yaml"].map(Path::new);
        for (file, project) in [
            ("/r/a/Pulumi.yaml", "/r/a/Pulumi-src.yaml"),
            ("/r/stacks/Pulumi.dev.yaml", "/r/Pulumi.yaml"),
            ("/r/a/PulumiPlugin.yaml", "/r/a/PulumiPlugin.yaml"),
        ] {
            let project_path = Anchor::for_file(Path::new(file), |path| present.contains(&path));
            assert_eq!(project_path, Some(Anchor(project.into())));
        }
    }
}
