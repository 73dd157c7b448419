//! Finds every project under some paths, as `check`, `fix` and `test` do.

use super::find::{Anchor, is_project_name, is_stack_name, locate};
use super::read::unreadable;
use crate::diagnostic::Finding;
use crate::parallel;
use anyhow::{Context, Result};
use foldhash::HashSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(crate) struct Discovered {
    /// Sorted by path.
    pub anchors: Vec<Anchor>,
    /// The folders that could not be searched.
    pub failures: Vec<Finding>,
}

/// Leaves out what `.gitignore` does. A path with no project below it stands for the one above it.
pub(crate) fn discover(paths: &[PathBuf]) -> Result<Discovered> {
    let (here, mut found) = ([PathBuf::from(".")], Discovered::default());
    for path in if paths.is_empty() { &here } else { paths } {
        let known = found.anchors.len();
        // A settings file stands for the projects that it applies to.
        let folder = path.parent().filter(|_| path.ends_with(crate::config::SETTINGS_NAME));
        let path = &folder.map_or(path.clone(), |folder| Path::new(".").join(folder));
        if path.is_dir() {
            let folder = path.canonicalize();
            found.search(&folder.with_context(|| format!("cannot search {}", path.display()))?);
        }
        if found.anchors.len() == known {
            found.anchors.push(locate(Some(path))?);
        }
    }
    found.anchors.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    found.anchors.dedup();
    Ok(found)
}

/// What a command that is about one project is given.
pub(crate) enum Extent {
    One(Anchor),
    /// A folder that is no project itself, and has some below it.
    Many(Discovered),
}

pub(crate) fn extent(path: Option<&Path>) -> Result<Extent> {
    let (given, mut found) = (path.unwrap_or(Path::new(".")), Discovered::default());
    if given.is_dir() && Anchor::within(given, Path::is_file).is_none() {
        found.search(
            &given.canonicalize().with_context(|| format!("cannot search {}", given.display()))?,
        );
        found.anchors.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        found.anchors.dedup();
    }
    Ok(if found.anchors.is_empty() { Extent::One(locate(path)?) } else { Extent::Many(found) })
}

/// Passes over what cannot be searched.
pub(super) fn projects_below(folder: &Path) -> Vec<Anchor> {
    let files = walk(folder).into_iter().flatten().map(ignore::DirEntry::into_path);
    files.filter(|path| is_project_name(path)).map(Anchor).collect()
}

impl Discovered {
    fn search(&mut self, folder: &Path) {
        let mut files = Vec::new();
        for entry in walk(folder) {
            match entry {
                Ok(entry) => files.push(entry.into_path()),
                Err(ignore::Error::WithPath { path, err }) => {
                    self.failures.push(*unreadable(&path, &err))
                }
                Err(error) => self.failures.push(*unreadable(folder, &error)),
            }
        }
        let with_stacks: HashSet<&Path> = files
            .iter()
            .filter(|path| is_stack_name(path))
            .filter_map(|path| path.parent())
            .collect();
        let projects: Vec<&PathBuf> = files.iter().filter(|path| is_project_name(path)).collect();
        let anchors = parallel::map(&projects, 4, |file| Anchor::of_file(file, Path::is_file));
        let mut anchors: Vec<Anchor> = anchors.into_iter().flatten().collect();
        // A `Pulumi.yaml` with no stacks may be only the program of another project.
        if anchors.len() > 1 && anchors.iter().any(|anchor| !with_stacks.contains(anchor.folder()))
        {
            let programs: HashSet<PathBuf> = parallel::map(&anchors, 10, Anchor::program_elsewhere)
                .into_iter()
                .flatten()
                .collect();
            anchors.retain(|anchor| {
                with_stacks.contains(anchor.folder()) || !programs.contains(&anchor.0)
            });
        }
        self.anchors.extend(
            anchors
                .into_iter()
                .map(|anchor| if anchor.folder() == folder { anchor.or_owner() } else { anchor }),
        );
    }
}

fn walk(folder: &Path) -> Vec<Result<ignore::DirEntry, ignore::Error>> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.require_git(false).git_global(false).ignore(false).hidden(false);
    walk.filter_entry(|entry| {
        if entry.file_type().is_some_and(|file_type| file_type.is_dir()) {
            entry.file_name() != ".git" && entry.file_name() != "node_modules"
        } else {
            is_project_name(entry.path()) || is_stack_name(entry.path())
        }
    });
    // Threads cost more than they save in the folder of a single project.
    if folder.join("Pulumi.yaml").exists() {
        return walk.build().collect();
    }
    let (sender, input_group) = std::sync::mpsc::channel();
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            sender.send(entry).map_or(ignore::WalkState::Quit, |()| ignore::WalkState::Continue)
        })
    });
    input_group.try_iter().collect()
}
