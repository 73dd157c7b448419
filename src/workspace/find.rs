//! Finds projects: upwards as Pulumi does, or downwards through a repository.

use super::load::compiled_folder;
use crate::config::{PLUGIN_NAME, SOURCE_NAME};
use crate::parallel;
use crate::schema::SAVED_PATH;
use anyhow::{Context, Result, bail};
use std::path::{Path, PathBuf};

/// In order of precedence.
const PROJECT_NAMES: [&str; 5] =
    [SOURCE_NAME, "Pulumi.json", "Pulumi.yaml", "Pulumi.yml", PLUGIN_NAME];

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

    /// The project that a Pulumi file belongs to. A plugin may share its folder with another.
    fn of_file(path: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        Some(Self(path.to_owned()))
            .filter(Self::is_plugin)
            .or_else(|| Self::above(path.parent()?, exists))
    }

    /// `exists` lets unsaved files count.
    fn within(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        PROJECT_NAMES.iter().map(|name| folder.join(name)).find(|path| exists(path)).map(Self)
    }

    /// The nearest project at or above a folder.
    fn above(folder: &Path, exists: impl Fn(&Path) -> bool) -> Option<Self> {
        folder.ancestors().find_map(|folder| Self::within(folder, &exists))
    }

    /// For a file that an editor holds: its path as `load` spells it, and its project.
    /// `None` for anything that is no Pulumi file.
    pub fn of_buffer(path: &Path, is_open: impl Fn(&Path) -> bool) -> Option<(PathBuf, Self)> {
        let folder = std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?;
        let path = Some(folder.join(path.file_name()?)).filter(|path| is_pulumi_name(path))?;
        let anchor = Self::of_file(&path, |it| it == path || is_open(it) || it.is_file())?;
        Some((path, anchor))
    }
}

pub(super) fn is_project_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| PROJECT_NAMES.iter().any(|it| name == *it))
}

/// Whether a file's name is that of a project file, a stack file, a program or a saved schema.
fn is_pulumi_name(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let data = [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending));
    data && name.starts_with("Pulumi.")
        || matches!(&*name, SOURCE_NAME | PLUGIN_NAME | "Main.yaml" | "Main.json")
        || path.ends_with(SAVED_PATH)
}

/// The project that a path belongs to. A file of any other name is taken for a project file.
pub(crate) fn locate(path: Option<&Path>) -> Result<Anchor> {
    let given = path.unwrap_or(Path::new("."));
    let is_folder =
        given.metadata().with_context(|| format!("cannot read {}", given.display()))?.is_dir();
    let folder = if is_folder { Some(given) } else { given.parent() };
    let folder =
        folder.filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new(".")).canonicalize()?;
    match Anchor::above(&folder, Path::is_file) {
        _ if !is_folder && (!is_pulumi_name(given) || given.ends_with(PLUGIN_NAME)) => {
            Ok(Anchor(folder.join(given.file_name().unwrap_or_default())))
        }
        Some(anchor) => Ok(anchor),
        None => bail!("no Pulumi.yaml is in {} or above it", folder.display()),
    }
}

/// The project whose program stands in the working directory, which is the one thing that Pulumi
/// always sets for its hook. `root` may be inherited, so it counts only if its program is here too.
pub(crate) fn locate_for_hook(root: Option<&Path>) -> Result<Anchor> {
    let here = Path::new(".").canonicalize()?;
    let root = root.and_then(|it| it.canonicalize().ok());
    let folders = here.ancestors().chain(root.as_deref());
    let mut candidates = folders.filter_map(|folder| Anchor::within(folder, Path::is_file));
    if let Some(anchor) = candidates.find(|it| compiled_folder(it).as_ref() == Some(&here)) {
        return Ok(anchor);
    }
    // On the first call, a program folder outside its project has nothing to lead back to it.
    let alone =
        ["Main.json", "Main.yaml"].map(|name| here.join(name)).into_iter().find(|it| it.is_file());
    match Anchor::within(&here, Path::is_file).or(alone.map(Anchor)) {
        Some(anchor) => Ok(anchor),
        None => locate(None),
    }
}

/// Every project under the paths, leaving out what `.gitignore` does. A path with none below it
/// stands for the project above it.
pub(crate) fn discover(paths: &[PathBuf]) -> Result<Vec<Anchor>> {
    let here = [PathBuf::from(".")];
    let mut anchors = Vec::new();
    for path in if paths.is_empty() { &here } else { paths } {
        let below = if path.is_dir() { below(path) } else { Ok(Vec::new()) };
        match below.with_context(|| format!("cannot search {}", path.display()))? {
            below if below.is_empty() => anchors.push(locate(Some(path))?),
            below => anchors.extend(below),
        }
    }
    anchors.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    anchors.dedup();
    Ok(anchors)
}

/// Each folder's project file of the highest precedence.
fn below(folder: &Path) -> Result<Vec<Anchor>> {
    let mut walk = ignore::WalkBuilder::new(folder.canonicalize()?);
    walk.require_git(false).git_global(false).ignore(false).hidden(false);
    walk.filter_entry(|entry| match entry.file_type().is_some_and(|it| it.is_dir()) {
        true => entry.file_name() != ".git" && entry.file_name() != "node_modules",
        false => is_project_name(entry.path()),
    });
    // Threads cost more than they save in the folder of a single project.
    let entries: Vec<_> = match folder.join("Pulumi.yaml").exists() {
        true => walk.build().collect(),
        false => walk_in_parallel(&walk),
    };
    let mut files = Vec::new();
    for entry in entries {
        files.extend(Some(entry?.into_path()).filter(|path| is_project_name(path)));
    }
    let anchors = parallel::map(&files, 4, |file| Anchor::of_file(file, Path::is_file));
    Ok(anchors.into_iter().flatten().collect())
}

fn walk_in_parallel(walk: &ignore::WalkBuilder) -> Vec<Result<ignore::DirEntry, ignore::Error>> {
    let (sender, receiver) = std::sync::mpsc::channel();
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            sender.send(entry).map_or(ignore::WalkState::Quit, |()| ignore::WalkState::Continue)
        })
    });
    receiver.try_iter().collect()
}
