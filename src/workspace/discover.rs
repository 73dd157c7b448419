//! Searches folders recursively for projects.

use super::project_path::{ProjectPath, is_project_file, is_stack_file, locate};
use super::read::unreadable_error;
use crate::diagnostic::Finding;
use crate::parallel;
use anyhow::{Context, Result};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Discovered {
    /// The projects that were found, sorted by path.
    pub project_paths: Vec<ProjectPath>,
    /// One finding for each folder that could not be searched.
    pub failures: Vec<Finding>,
}

/// Finds every project under `paths`, honouring `.gitignore`. A path with no project below it
/// selects the project that it belongs to.
pub(crate) fn discover(paths: &[PathBuf]) -> Result<Discovered> {
    let (here, mut found) = ([PathBuf::from(".")], Discovered::default());
    for path in if paths.is_empty() { &here } else { paths } {
        let count_before = found.project_paths.len();
        // Naming a settings file selects the projects under its folder.
        let folder = path.parent().filter(|_| path.ends_with(crate::config::SETTINGS_NAME));
        let path = &folder.map_or(path.clone(), |folder| Path::new(".").join(folder));
        if path.is_dir() {
            found.search(path)?;
        }
        if found.project_paths.len() == count_before {
            found.project_paths.push(locate(Some(path))?);
        }
    }
    found.project_paths.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    found.project_paths.dedup();
    Ok(found)
}

/// The projects that the path argument of a per-project command refers to.
pub(crate) enum Target {
    One(ProjectPath),
    /// A folder that is not a project itself, but has projects below it.
    Many(Discovered),
}

/// Decides whether `path`, by default the current folder, names one project or a folder of them.
pub(crate) fn resolve_target(path: Option<&Path>) -> Result<Target> {
    let (given, mut found) = (path.unwrap_or(Path::new(".")), Discovered::default());
    if given.is_dir() && ProjectPath::in_folder(given, Path::is_file).is_none() {
        found.search(given)?;
        found.project_paths.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        found.project_paths.dedup();
    }
    // A folder of plugins inside a project belongs to that project.
    if found.project_paths.iter().all(ProjectPath::is_plugin) {
        match locate(path) {
            Err(_) if !found.project_paths.is_empty() => {}
            located => return located.map(Target::One),
        }
    }
    Ok(Target::Many(found))
}

/// Returns every file under `folder` that is named like a project file, ignoring search errors.
pub(super) fn projects_below(folder: &Path) -> Vec<ProjectPath> {
    let files = walk(folder).into_iter().flatten().map(ignore::DirEntry::into_path);
    files.filter(|path| is_project_file(path)).map(ProjectPath).collect()
}

impl Discovered {
    /// Adds the projects under `folder`.
    fn search(&mut self, folder: &Path) -> Result<()> {
        let folder = &folder
            .canonicalize()
            .with_context(|| format!("cannot search {}", folder.display()))?;
        let mut files = Vec::new();
        for entry in walk(folder) {
            match entry {
                Ok(entry) => files.push(entry.into_path()),
                Err(ignore::Error::WithPath { path, err }) => {
                    self.failures.push(*unreadable_error(&path, &err))
                }
                Err(error) => self.failures.push(*unreadable_error(folder, &error)),
            }
        }
        let folders_with_stacks: HashSet<&Path> = files
            .iter()
            .filter(|path| is_stack_file(path))
            .filter_map(|path| path.parent())
            .collect();
        let projects: Vec<&PathBuf> = files.iter().filter(|path| is_project_file(path)).collect();
        let project_paths =
            parallel::map(&projects, 4, |file| ProjectPath::for_file(file, Path::is_file));
        let mut project_paths: Vec<ProjectPath> = project_paths.into_iter().flatten().collect();
        // A `Pulumi.yaml` without stack files is not a project if another project's `main` points
        // to it.
        if project_paths.len() > 1
            && project_paths
                .iter()
                .any(|project_path| !folders_with_stacks.contains(project_path.folder()))
        {
            let programs: HashSet<PathBuf> =
                parallel::map(&project_paths, 10, ProjectPath::external_program)
                    .into_iter()
                    .flatten()
                    .collect();
            project_paths.retain(|project_path| {
                folders_with_stacks.contains(project_path.folder())
                    || !programs.contains(&project_path.0)
            });
        }
        self.project_paths.extend(project_paths.into_iter().map(|project_path| {
            if project_path.folder() == folder {
                project_path.or_owning_project()
            } else {
                project_path
            }
        }));
        Ok(())
    }
}

/// Lists the folders, project files and stack files under `folder`, apart from `.git`,
/// `node_modules` and paths in `.gitignore`.
fn walk(folder: &Path) -> Vec<Result<ignore::DirEntry, ignore::Error>> {
    let walk = walk_builder(folder, |path| is_project_file(path) || is_stack_file(path));
    // For a single project's folder, starting threads costs more than it saves.
    if folder.join("Pulumi.yaml").exists() {
        return walk.build().collect();
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            sender.send(entry).map_or(ignore::WalkState::Quit, |()| ignore::WalkState::Continue)
        })
    });
    receiver.try_iter().collect()
}

/// Prepares a walk over the folders that a search for projects visits, and the files in them that
/// are wanted.
pub(crate) fn walk_builder(folder: &Path, is_wanted: fn(&Path) -> bool) -> ignore::WalkBuilder {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.require_git(false).git_global(false).ignore(false).hidden(false);
    walk.filter_entry(move |entry| {
        if entry.file_type().is_some_and(|file_type| file_type.is_dir()) {
            entry.file_name() != ".git" && entry.file_name() != "node_modules"
        } else {
            is_wanted(entry.path())
        }
    });
    walk
}
