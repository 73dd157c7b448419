//! Reads the files that lie around a project file: its program, stacks and packages.

use super::find::{is_mergeable, is_project_name, is_stack_name, stack_name, subfolder};
use super::read::{file, source};
use super::{Anchor, Buffers, MAX_FILE, read_file};
use crate::config::{File, Layout, MAIN_NAMES, PLUGIN_NAME, Role};
use crate::diagnostic::FatalError;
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

    /// The paths of the project's program and stack files, without reading them.
    pub fn paths(&self) -> Vec<PathBuf> {
        let stacks = self.stack_paths().into_iter().map(|(_, path)| path);
        self.program_paths().into_iter().chain(stacks).chain([self.anchor.0.clone()]).collect()
    }

    fn is_merged(&self) -> bool {
        self.layout.merges && self.layout.compiler.is_none()
    }

    fn program_folder(&self) -> PathBuf {
        subfolder(self.anchor.folder(), self.layout.main)
    }

    /// The files that hold the program, unless that is the project file alone.
    fn program_paths(&self) -> Vec<PathBuf> {
        if !self.layout.has_program_file()
            || !is_project_name(&self.anchor.0)
            || self.anchor.is_plugin()
        {
            return Vec::new();
        }
        let folder = self.program_folder();
        let present = self.names_in(&folder);
        if self.is_merged() {
            // The host would merge the stack files of the folder too, which a rule reports.
            let paths = present.iter().map(|name| folder.join(name));
            return paths
                .filter(|path| is_mergeable(path) && !is_stack_name(path) && !path.is_dir())
                .collect();
        }
        let is_project_file =
            folder == self.anchor.folder() && !self.anchor.0.ends_with("Pulumi.json");
        let mut names = MAIN_NAMES.into_iter().chain((!is_project_file).then_some("Pulumi.yaml"));
        Vec::from_iter(names.find(|name| present.contains(*name)).map(|name| folder.join(name)))
    }

    /// The program, if it is not the project file alone.
    pub fn main(&self, project: &File) -> Result<Option<File>, FatalError> {
        let read = |path: &PathBuf| {
            if *path == self.anchor.0 {
                Ok(project.clone())
            } else {
                file(Role::Main, path, self.buffers)
            }
        };
        let mut files =
            self.program_paths().iter().map(read).collect::<Result<Vec<File>, FatalError>>()?;
        if !self.is_merged() {
            return Ok(files.pop());
        }
        Ok(files
            .iter()
            .any(|file| file.role == Role::Main)
            .then(|| File::merged(&self.program_folder(), files)))
    }

    fn stack_folder(&self) -> PathBuf {
        subfolder(self.anchor.folder(), self.layout.stack_folder)
    }

    /// Each stack's name and file, sorted by name.
    fn stack_paths(&self) -> Vec<(String, PathBuf)> {
        if self.anchor.is_plugin() {
            return Vec::new();
        }
        let folder = self.stack_folder();
        let extension = self.anchor.0.extension().and_then(|name| name.to_str());
        let extension = extension.filter(|text| matches!(*text, "yml" | "json")).unwrap_or("yaml");
        let present = self.names_in(&folder);
        let found = present
            .iter()
            .filter_map(|text| Some((stack_name(text, extension)?.to_owned(), folder.join(text))));
        let mut found = Vec::from_iter(found);
        found.sort();
        found
    }

    /// The stack files, sorted by the stacks' names.
    pub fn stacks(&self) -> Vec<(String, Result<File, FatalError>)> {
        /// Reading a stack file is about as much work as tracing this many references.
        const WEIGHT: usize = 100;
        parallel::map(&self.stack_paths(), WEIGHT, |(name, path)| {
            (name.clone(), file(Role::Stack(name.clone()), path, self.buffers))
        })
    }

    /// The YAML files in the `sdks` beside the program, and in its folders.
    pub fn locks(&self) -> Vec<Arc<Source>> {
        let folder = self.program_folder();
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
    pub fn beside(&self, relative: &str) -> Result<Option<Arc<Source>>, FatalError> {
        if relative.split('/').next().is_none_or(|first| !self.names.contains(first)) {
            return Ok(None);
        }
        Ok(source(&self.anchor.folder().join(relative), self.buffers)?.map(Arc::new))
    }
}
