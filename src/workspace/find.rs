//! Finds the project that a path belongs to, searching upwards as Pulumi does.

use super::read::file;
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
    pub(super) fn of_file(path: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        Some(Self(path.to_owned()))
            .filter(Self::is_plugin)
            .or_else(|| Self::above(path.parent()?, exists))
    }

    /// `exists` lets unsaved files count.
    pub(super) fn within(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        PROJECT_NAMES.iter().map(|name| folder.join(name)).find(|path| exists(path)).map(Self)
    }

    /// The nearest project at or above a folder.
    fn above(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        folder.ancestors().find_map(|folder| Self::within(folder, &exists))
    }

    /// The folder in which Pulumi runs the project's compiler, if it has one.
    fn compiled_folder(&self) -> Option<PathBuf> {
        let project = file(Role::Project, &self.0, &Buffers::default()).ok()?;
        let layout = Layout::read(&project);
        layout.compiler.map(|_| subfolder(self.folder(), layout.main))
    }

    /// The `Pulumi.yaml` in the folder that the project's `main` names.
    pub(super) fn program_elsewhere(&self) -> Option<PathBuf> {
        let source = read_file(&self.0, MAX_FILE).ok()??;
        let may_have_main = source.text.contains("main:") || source.text.contains("\"main\"");
        let project = may_have_main.then(|| File::parse(Role::Project, source))?.ok()?;
        let layout = Layout::read(&project);
        let folder = subfolder(self.folder(), layout.main);
        (layout.is_yaml && folder != self.folder()).then(|| folder.join("Pulumi.yaml"))
    }

    pub(super) fn has_stack_files(&self) -> bool {
        let mut entries = std::fs::read_dir(self.folder()).into_iter().flatten().flatten();
        entries.any(|entry| is_stack_name(&entry.path()))
    }

    /// The project that has this file among those that it merges.
    fn merging(path: &Path) -> Option<Self> {
        let folder = path.parent()?;
        let anchor = if is_mergeable(path) {
            Self::above(folder, Path::is_file)?.or_owner()
        } else {
            return None;
        };
        let project = file(Role::Project, &anchor.0, &Buffers::default()).ok()?;
        let layout = Layout::read(&project);
        (layout.merges && subfolder(anchor.folder(), layout.main) == folder).then_some(anchor)
    }

    /// A `Pulumi.yaml` with no stacks may be only the program of the project above it.
    pub(super) fn or_owner(self) -> Self {
        let above =
            (!self.has_stack_files()).then(|| Self::above(self.folder().parent()?, Path::is_file));
        above
            .flatten()
            .filter(|anchor| anchor.program_elsewhere().as_ref() == Some(&self.0))
            .unwrap_or(self)
    }

    /// For a file that an editor holds: its path as `load` spells it, and its project.
    /// `None` for anything that is no Pulumi file.
    pub fn of_buffer(path: &Path, is_open: impl Fn(&Path) -> bool) -> Option<(PathBuf, Self)> {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        let path = folder.join(path.file_name()?);
        if path.ends_with(SETTINGS_NAME) {
            return Some((path.clone(), Self(path)));
        } else if !is_pulumi_name(&path) {
            return Self::merging(&path).map(|anchor| (path, anchor));
        }
        let anchor =
            Self::of_file(&path, |other| other == path || is_open(other) || other.is_file())?;
        Some((path, anchor.or_owner()))
    }
}

pub(super) fn is_project_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| PROJECT_NAMES.iter().any(|text| name == *text))
}

pub(super) fn is_mergeable(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml")
}

pub(super) fn is_stack_name(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|extension| stack_name(name, extension).is_some())
}

/// Whether a file's name is that of a project file, a stack file, a program or a saved schema.
fn is_pulumi_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let data = [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
    data && name.starts_with("Pulumi.")
        || matches!(&*name, SOURCE_NAME | PLUGIN_NAME)
        || MAIN_NAMES.contains(&&*name)
        || path.ends_with(SAVED_PATH)
}

/// The root of the git repository that holds a folder.
pub(crate) fn checkout_around(folder: &Path) -> Option<&Path> {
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
    let of_snapshot =
        folder.parent().filter(|_| folder.ends_with(SNAPSHOT_FOLDER) && !is_project_name(given));
    match Anchor::above(&folder, Path::is_file) {
        Some(anchor) if Some(anchor.folder()) == of_snapshot => Ok(anchor),
        _ if !is_folder && (!is_pulumi_name(given) || given.ends_with(PLUGIN_NAME)) => {
            let path = folder.join(given.file_name().unwrap_or_default());
            Ok(Anchor::merging(&path).unwrap_or(Anchor(path)))
        }
        Some(anchor) => Ok(anchor.or_owner()),
        None => bail!("no Pulumi.yaml is in {} or above it", folder.display()),
    }
}

/// The project whose program stands in the working directory, which is the one thing that Pulumi
/// always sets for its hook. `root` may be inherited, so it counts only if its program is here too.
pub(crate) fn locate_for_hook(root: Option<&Path>) -> Result<Anchor> {
    let here = Path::new(".").canonicalize()?;
    let root = root.and_then(|path| path.canonicalize().ok());
    let folders = here.ancestors().chain(root.as_deref());
    let mut candidates = folders.filter_map(|folder| Anchor::within(folder, Path::is_file));
    if let Some(anchor) = candidates.find(|anchor| anchor.compiled_folder().as_ref() == Some(&here))
    {
        return Ok(anchor);
    }
    // On the first call, a program folder outside its project has nothing to lead back to it.
    let alone = MAIN_NAMES.map(|name| here.join(name)).into_iter().find(|path| path.is_file());
    match Anchor::within(&here, Path::is_file).or(alone.map(Anchor)) {
        Some(anchor) => Ok(anchor),
        None => locate(None),
    }
}

pub(super) fn subfolder(home: &Path, relative: &str) -> PathBuf {
    if relative.is_empty() {
        return home.to_owned();
    }
    let path = home.join(relative);
    let path = path.canonicalize().unwrap_or(path);
    if path.is_file() { path.parent().unwrap_or(home).to_owned() } else { path }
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
    fn a_stack_file_has_the_projects_extension_and_is_no_deployment_file() {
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
    fn a_file_belongs_to_the_nearest_project_and_a_source_wins_over_its_output() {
        let present = ["/r/Pulumi.yaml", "/r/a/Pulumi.yaml", "/r/a/Pulumi-src.yaml"].map(Path::new);
        for (file, project) in [
            ("/r/a/Pulumi.yaml", "/r/a/Pulumi-src.yaml"),
            ("/r/stacks/Pulumi.dev.yaml", "/r/Pulumi.yaml"),
            ("/r/a/PulumiPlugin.yaml", "/r/a/PulumiPlugin.yaml"),
        ] {
            let anchor = Anchor::of_file(Path::new(file), |path| present.contains(&path));
            assert_eq!(anchor, Some(Anchor(project.into())));
        }
    }
}
