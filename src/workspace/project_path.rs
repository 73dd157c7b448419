//! Finds the project that a path belongs to, searching upwards as Pulumi does.
//!
//! ```text
//! app/Pulumi.yaml              the project file, with `main: src`
//! app/src/Pulumi.yaml          only the program, so it belongs to app/Pulumi.yaml
//! app/stacks/Pulumi.dev.yaml   belongs to the nearest project above it
//! ```

use super::read::load_yaml;
use super::{Buffers, MAX_FILE_BYTES, read_file};
use crate::config::{
    File, Layout, MAIN_NAMES, PLUGIN_NAME, RENDER_SOURCE_NAME, Role, SETTINGS_NAME,
};
use crate::schema::SAVED_PATH;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// The names that a project file can have, in order of precedence.
const PROJECT_NAMES: [&str; 5] =
    [RENDER_SOURCE_NAME, "Pulumi.json", "Pulumi.yaml", "Pulumi.yml", PLUGIN_NAME];

pub(super) const SNAPSHOT_FOLDER: &str = "snapshots";
/// Where the language host looks for the program if none of `MAIN_NAMES` exists, in order.
pub(super) const FALLBACK_PROGRAM_NAMES: [&str; 2] = ["Pulumi.yaml", "Pulumi.yml"];

/// The absolute path of a project file, which identifies the project.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ProjectPath(pub PathBuf);

impl ProjectPath {
    pub fn folder(&self) -> &Path {
        self.0.parent().unwrap_or(&self.0)
    }

    pub fn is_plugin(&self) -> bool {
        self.0.ends_with(PLUGIN_NAME)
    }

    /// True for a `.pyamlfix.yaml`. It may apply to many projects, so the language server treats it
    /// as a project of its own.
    pub fn is_settings_file(&self) -> bool {
        self.0.ends_with(SETTINGS_NAME)
    }

    /// Returns the project that a Pulumi file belongs to. A `PulumiPlugin.yaml` is always its own
    /// project, even if its folder contains another.
    pub(super) fn for_file(path: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        Some(Self(path.to_owned()))
            .filter(Self::is_plugin)
            .or_else(|| Self::at_or_above(path.parent()?, exists))
    }

    /// Returns the project file directly in `folder`. `exists` lets callers count unsaved files.
    pub(super) fn in_folder(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        PROJECT_NAMES.iter().map(|name| folder.join(name)).find(|path| exists(path)).map(Self)
    }

    /// Returns the nearest project in `folder` or one of its ancestors.
    fn at_or_above(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        folder.ancestors().find_map(|folder| Self::in_folder(folder, &exists))
    }

    /// Returns the folder in which Pulumi runs the project's compiler, if it has one.
    fn compiler_folder(&self) -> Option<PathBuf> {
        let project = load_yaml(Role::Project, &self.0, &Buffers::default()).ok()?;
        let layout = Layout::read(&project);
        layout.compiler.map(|_| resolve_folder(self.folder(), layout.main))
    }

    /// Returns the path of `Pulumi.yaml`, or else of `Pulumi.yml`, in the project's `main` folder,
    /// if that is another folder.
    pub(super) fn external_program(&self) -> Option<PathBuf> {
        let source = read_file(&self.0, MAX_FILE_BYTES).ok()??;
        let may_have_main = source.text.contains("main:") || source.text.contains("\"main\"");
        let project = may_have_main.then(|| File::parse(Role::Project, source))?.ok()?;
        let layout = Layout::read(&project);
        let folder = resolve_folder(self.folder(), layout.main);
        let mut paths = FALLBACK_PROGRAM_NAMES.iter().map(|name| folder.join(name));
        paths.find(|path| path.is_file()).filter(|_| layout.is_yaml && folder != self.folder())
    }

    pub(super) fn has_stack_files(&self) -> bool {
        let mut entries = std::fs::read_dir(self.folder()).into_iter().flatten().flatten();
        entries.any(|entry| is_stack_file(&entry.path()))
    }

    /// Returns the project that merges the YAML file at `path` into its program, if any.
    fn for_merged_file(path: &Path) -> Option<Self> {
        let folder = path.parent()?;
        let project_path = if has_yaml_extension(path) {
            Self::at_or_above(folder, Path::is_file)?.or_owning_project()
        } else {
            return None;
        };
        let project = load_yaml(Role::Project, &project_path.0, &Buffers::default()).ok()?;
        let layout = Layout::read(&project);
        (layout.merges_files && resolve_folder(project_path.folder(), layout.main) == folder)
            .then_some(project_path)
    }

    /// Returns the YAML plugin that the file at `path` is a part of, if any.
    fn for_plugin_file(path: &Path, is_open: impl Fn(&Path) -> bool) -> Option<Self> {
        let plugin = path.with_file_name(PLUGIN_NAME);
        let is_yaml = || match load_yaml(Role::Project, &plugin, &Buffers::default()) {
            Ok(file) => Layout::read(&file).is_yaml,
            Err(_) => plugin.is_file() || is_open(&plugin),
        };
        (path.extension()? == "yaml" && is_yaml()).then_some(Self(plugin))
    }

    /// Returns the project above if this file has no stack files and is only that project's
    /// program, through `main`. Otherwise returns `self`.
    pub(super) fn or_owning_project(self) -> Self {
        let above = (!self.has_stack_files())
            .then(|| Self::at_or_above(self.folder().parent()?, Path::is_file));
        above
            .flatten()
            .filter(|project_path| project_path.external_program().as_ref() == Some(&self.0))
            .unwrap_or(self)
    }

    /// Returns the path of an editor's file, with its folder made canonical as the loader expects,
    /// and the file's project. `None` if it is not a Pulumi file. `is_open` identifies other open
    /// files, which may not be on disk yet.
    pub fn for_buffer(path: &Path, is_open: impl Fn(&Path) -> bool) -> Option<(PathBuf, Self)> {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        let path = folder.join(path.file_name()?);
        if path.ends_with(SETTINGS_NAME) {
            return Some((path.clone(), Self(path)));
        } else if !is_pulumi_file(&path) {
            let owner =
                Self::for_merged_file(&path).or_else(|| Self::for_plugin_file(&path, is_open));
            return owner.map(|project_path| (path, project_path));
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

/// True if `path` is named like a project file, a stack file, a program or a saved schema.
pub(super) fn is_pulumi_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let has_known_extension =
        [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
    has_known_extension && name.starts_with("Pulumi.")
        || matches!(&*name, RENDER_SOURCE_NAME | PLUGIN_NAME)
        || MAIN_NAMES.contains(&&*name)
        || path.ends_with(SAVED_PATH)
}

/// Returns the root of the git repository that contains `folder`.
pub(crate) fn git_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// Returns the project that `path`, by default the current folder, belongs to. A file that is not
/// part of any project by name, such as `demo.yaml`, is treated as a project file itself.
pub(crate) fn locate(path: Option<&Path>) -> Result<ProjectPath> {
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
    match ProjectPath::at_or_above(&folder, Path::is_file) {
        Some(project_path) if Some(project_path.folder()) == snapshot_owner => Ok(project_path),
        _ if !is_folder && (!is_pulumi_file(given) || given.ends_with(PLUGIN_NAME)) => {
            let path = folder.join(given.file_name().unwrap_or_default());
            let plugin = || ProjectPath::for_plugin_file(&path, |_| false);
            Ok(ProjectPath::for_merged_file(&path).or_else(plugin).unwrap_or(ProjectPath(path)))
        }
        Some(project_path) => Ok(project_path.or_owning_project()),
        None => bail!("found no Pulumi.yaml in {} or any folder above it", folder.display()),
    }
}

/// Returns the project for which Pulumi has run the compiler hook.
///
/// The working directory, which is the program's folder, is the only clue that Pulumi always
/// provides. `root` (`PULUMI_ROOT_DIRECTORY`) may be inherited from another run, so it is used only
/// if that project's program is in the working directory too.
pub(crate) fn locate_for_hook(root: Option<&Path>) -> Result<ProjectPath> {
    let here = Path::new(".").canonicalize()?;
    let root = root.and_then(|path| path.canonicalize().ok());
    let folders = here.ancestors().chain(root.as_deref());
    let mut candidates = folders.filter_map(|folder| ProjectPath::in_folder(folder, Path::is_file));
    if let Some(project_path) =
        candidates.find(|project_path| project_path.compiler_folder().as_ref() == Some(&here))
    {
        return Ok(project_path);
    }
    // On Pulumi's first call, nothing links a program folder outside its project back to that
    // project, so use the program file alone.
    let lone_program =
        MAIN_NAMES.map(|name| here.join(name)).into_iter().find(|path| path.is_file());
    match ProjectPath::in_folder(&here, Path::is_file).or(lone_program.map(ProjectPath)) {
        Some(project_path) => Ok(project_path),
        None => locate(None),
    }
}

/// Resolves a setting such as `main` against `base`. If it names a file, returns the file's folder.
pub(super) fn resolve_folder(base: &Path, relative: &str) -> PathBuf {
    if relative.is_empty() {
        return base.to_owned();
    }
    let path = base.join(relative);
    let path = path.canonicalize().unwrap_or(path);
    if path.is_file() { path.parent().unwrap_or(base).to_owned() } else { path }
}

/// Returns `dev` for `Pulumi.dev.yaml`. `extension` is the project file's, which stack files must
/// share. `Pulumi.dev.deploy.yaml` contains deployment settings, and is not a stack file.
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
            let project_path =
                ProjectPath::for_file(Path::new(file), |path| present.contains(&path));
            assert_eq!(project_path, Some(ProjectPath(project.into())));
        }
    }
}
