//! Reads the files that lie around a project file: its program, stacks and packages.

use super::find::{is_mergeable, is_stack_name, stack_name, subfolder};
use super::read::{file, source};
use super::{Anchor, Buffers, MAX_FILE, read_file};
use crate::config::{File, Layout, MAIN_NAMES, PLUGIN_NAME, Role};
use crate::diagnostic::Failure;
use crate::parallel;
use crate::schema::component_paths;
use crate::text::Source;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The names in a folder, with those of unsaved buffers.
fn names_in(folder: &Path, buffers: &Buffers) -> BTreeSet<String> {
    let on_disk =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let unsaved = buffers.keys().filter(|path| path.parent() == Some(folder));
    let unsaved = unsaved.filter_map(|path| Some(path.file_name()?.to_owned()));
    on_disk.chain(unsaved).filter_map(|name| name.into_string().ok()).collect()
}

pub(super) struct Neighbourhood<'a> {
    anchor: &'a Anchor,
    layout: Layout<'a>,
    buffers: &'a Buffers,
    /// The names in the project's own folder.
    names: BTreeSet<String>,
}

impl<'a> Neighbourhood<'a> {
    pub fn new(anchor: &'a Anchor, project: &'a File, buffers: &'a Buffers) -> Self {
        Self {
            anchor,
            layout: Layout::read(project),
            buffers,
            names: names_in(anchor.folder(), buffers),
        }
    }

    fn names_in(&self, folder: &Path) -> Cow<'_, BTreeSet<String>> {
        if folder == self.anchor.folder() {
            Cow::Borrowed(&self.names)
        } else {
            Cow::Owned(names_in(folder, self.buffers))
        }
    }

    /// Unless the host is told to merge files, the first of these names wins.
    pub fn main(&self, project: &File) -> Result<Option<File>, Failure> {
        if !self.layout.has_program_file()
            || !super::is_project_name(&self.anchor.0)
            || self.anchor.is_plugin()
        {
            return Ok(None);
        }
        let folder = subfolder(self.anchor.folder(), self.layout.main);
        if self.layout.merges && self.layout.compiler.is_none() {
            return self.merged(&folder, project);
        }
        let is_project_file =
            folder == self.anchor.folder() && !self.anchor.0.ends_with("Pulumi.json");
        let present = self.names_in(&folder);
        let mut names = MAIN_NAMES.into_iter().chain((!is_project_file).then_some("Pulumi.yaml"));
        let name = names.find(|name| present.contains(*name));
        name.map(|name| file(Role::Main, &folder.join(name), self.buffers)).transpose()
    }

    /// The host would merge the stack files of the folder too, which a slip reports.
    fn merged(&self, folder: &Path, project: &File) -> Result<Option<File>, Failure> {
        let paths: Vec<PathBuf> =
            self.names_in(folder).iter().map(|name| folder.join(name)).collect();
        let members = paths
            .iter()
            .filter(|path| is_mergeable(path) && !is_stack_name(path) && !path.is_dir());
        let read = |path: &PathBuf| {
            if *path == self.anchor.0 {
                Ok(project.clone())
            } else {
                file(Role::Main, path, self.buffers)
            }
        };
        let files = members.map(read).collect::<Result<Vec<File>, Failure>>()?;
        Ok(files.iter().any(|file| file.role == Role::Main).then(|| File::merged(folder, files)))
    }

    pub fn stack_folder(&self) -> PathBuf {
        subfolder(self.anchor.folder(), self.layout.stack_folder)
    }

    /// By name.
    pub fn stacks(&self) -> Vec<(String, Result<File, Failure>)> {
        /// Reading a stack file is about as much work as tracing this many references.
        const WEIGHT: usize = 100;
        if self.anchor.is_plugin() {
            return Vec::new();
        }
        let folder = self.stack_folder();
        let extension = self.anchor.0.extension().and_then(|name| name.to_str());
        let extension = extension.filter(|text| matches!(*text, "yml" | "json")).unwrap_or("yaml");
        let present = self.names_in(&folder);
        let mut found: Vec<_> = present
            .iter()
            .filter_map(|text| Some((stack_name(text, extension)?, folder.join(text))))
            .collect();
        found.sort();
        parallel::map(&found, WEIGHT, |(name, path)| {
            ((*name).to_owned(), file(Role::Stack((*name).to_owned()), path, self.buffers))
        })
    }

    /// The YAML files in the `sdks` beside the program, and in its folders.
    pub fn locks(&self) -> Vec<Arc<Source>> {
        let folder = subfolder(self.anchor.folder(), self.layout.main);
        if !self.names_in(&folder).contains("sdks") {
            return Vec::new();
        }
        let entries = |folder: &Path| {
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
        };
        let paths: BTreeSet<PathBuf> =
            entries(&folder.join("sdks")).flat_map(|path| entries(&path).chain([path])).collect();
        let paths = paths.iter().filter(|path| path.extension().is_some_and(|name| name == "yaml"));
        paths.filter_map(|path| read_file(path, MAX_FILE).ok()?).map(Arc::new).collect()
    }

    /// For a plugin, the `.yaml` files in its folder that can be read.
    pub fn plugin_files(&self) -> Vec<File> {
        if !self.anchor.0.ends_with(PLUGIN_NAME) {
            return Vec::new();
        }
        let folder = self.anchor.folder();
        let names = self.names_in(folder);
        let names: BTreeSet<&String> =
            names.iter().filter(|name| name.ends_with(".yaml")).collect();
        let read = |name: &String| file(Role::Main, &folder.join(name), self.buffers).ok();
        names.into_iter().filter_map(read).collect()
    }

    /// A plugin whose file is broken gives no types. Its own check says what is wrong with it.
    pub fn plugins(&self, project: &File) -> Vec<File> {
        let folders =
            component_paths(project.root()).map(|text| subfolder(self.anchor.folder(), text));
        folders
            .filter_map(|path| file(Role::Project, &path.join(PLUGIN_NAME), self.buffers).ok())
            .collect()
    }

    /// A file at a path from the project's folder.
    pub fn beside(&self, relative: &str) -> Result<Option<Arc<Source>>, Failure> {
        if relative.split('/').next().is_none_or(|first| !self.names.contains(first)) {
            return Ok(None);
        }
        Ok(source(&self.anchor.folder().join(relative), self.buffers)?.map(Arc::new))
    }
}
