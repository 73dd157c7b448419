//! Reads a project's files from disk, or from an editor's buffers.

use super::{Anchor, MAX_FILE, read_file, settings};
use crate::config::{File, Files, Layout, PLUGIN_NAME, Role, SOURCE_NAME, Settings};
use crate::diagnostic::{Finding, INVALID_FILE};
use crate::parallel;
use crate::schema::{SAVED_PATH, component_paths};
use crate::text::{Location, Source, Span};
use anyhow::Result;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Unsaved text by absolute path. It wins over the file on disk.
pub(crate) type Buffers = foldhash::HashMap<PathBuf, Arc<Source>>;

/// A project, and the files that had to be left out of it.
pub(crate) struct Loaded {
    /// `None` when anything but a stack file is at fault.
    pub files: Option<Files>,
    pub failures: Vec<Finding>,
    /// The stacks whose files are at fault.
    pub broken_stacks: Vec<String>,
}

impl Loaded {
    /// The project, only if every file could be read.
    pub fn whole(self) -> Result<Files, Vec<Finding>> {
        self.files.filter(|_| self.failures.is_empty()).ok_or(self.failures)
    }
}

/// A file that cannot be read or parsed.
pub(super) type Failure = Box<Finding>;

fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> Failure {
    let place = Location { source: Arc::new(Source::new(path, "")), span: Span::at(0) };
    let finding = Finding::error(INVALID_FILE, place, format!("cannot read this file: {why:#}"));
    Box::new(Finding { hide_source: true, ..finding })
}

/// `None` when there is no such file.
pub(super) fn source(path: &Path, buffers: &Buffers) -> Result<Option<Source>, Failure> {
    match buffers.get(path) {
        Some(buffer) => Ok(Some(buffer.with_text(buffer.text.clone()))),
        None => read_file(path, MAX_FILE).map_err(|error| unreadable(path, &error)),
    }
}

fn file(role: Role, path: &Path, buffers: &Buffers) -> Result<File, Failure> {
    let gone = || unreadable(path, &"it is gone, or is a link to nothing");
    File::parse(role, source(path, buffers)?.ok_or_else(gone)?)
}

/// The names in a folder, with those of unsaved buffers.
fn names_in(folder: &Path, buffers: &Buffers) -> BTreeSet<String> {
    let on_disk =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.file_name());
    let unsaved = buffers.keys().filter(|path| path.parent() == Some(folder));
    let unsaved = unsaved.filter_map(|path| Some(path.file_name()?.to_owned()));
    on_disk.chain(unsaved).filter_map(|name| name.into_string().ok()).collect()
}

/// Stack files have the project file's extension. `Pulumi.dev.deploy.yaml` holds deployment settings.
fn stack_name<'a>(file_name: &'a str, extension: &str) -> Option<&'a str> {
    let name = file_name.strip_prefix("Pulumi.")?.strip_suffix(extension)?.strip_suffix('.')?;
    Some(name).filter(|name| !name.is_empty() && !name.ends_with(".deploy"))
}

/// Reads the files that lie around a project file.
struct Loader<'a> {
    anchor: &'a Anchor,
    layout: Layout<'a>,
    buffers: &'a Buffers,
    /// The names in the project's own folder.
    names: BTreeSet<String>,
}

impl Loader<'_> {
    fn names_in(&self, folder: &Path) -> Cow<'_, BTreeSet<String>> {
        match folder == self.anchor.folder() {
            true => Cow::Borrowed(&self.names),
            false => Cow::Owned(names_in(folder, self.buffers)),
        }
    }

    /// The host never merges programs: the first of these names wins.
    fn main(&self) -> Result<Option<File>, Failure> {
        if !self.layout.has_program_file()
            || !super::is_project_name(&self.anchor.0)
            || self.anchor.is_plugin()
        {
            return Ok(None);
        }
        let folder = subfolder(self.anchor.folder(), self.layout.main);
        let is_project_file =
            folder == self.anchor.folder() && !self.anchor.0.ends_with("Pulumi.json");
        let present = self.names_in(&folder);
        let mut names = ["Main.json", "Main.yaml"]
            .into_iter()
            .chain((!is_project_file).then_some("Pulumi.yaml"));
        let name = names.find(|name| present.contains(*name));
        name.map(|name| file(Role::Main, &folder.join(name), self.buffers)).transpose()
    }

    /// By name.
    fn stacks(&self) -> Vec<(String, Result<File, Failure>)> {
        /// Reading a stack file is about as much work as tracing this many references.
        const WEIGHT: usize = 100;
        let folder = subfolder(self.anchor.folder(), self.layout.stack_folder);
        let extension = self.anchor.0.extension().and_then(|it| it.to_str());
        let extension = extension.filter(|it| matches!(*it, "yml" | "json")).unwrap_or("yaml");
        let present = self.names_in(&folder);
        let mut found: Vec<_> = present
            .iter()
            .filter_map(|it| Some((stack_name(it, extension)?, folder.join(it))))
            .collect();
        found.sort();
        parallel::map(&found, WEIGHT, |(name, path)| {
            ((*name).to_owned(), file(Role::Stack((*name).to_owned()), path, self.buffers))
        })
    }

    /// The YAML files in the `sdks` beside the program, and in its folders.
    fn locks(&self) -> Vec<Arc<Source>> {
        let folder = subfolder(self.anchor.folder(), self.layout.main);
        if !self.names_in(&folder).contains("sdks") {
            return Vec::new();
        }
        let entries = |folder: &Path| {
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path())
        };
        let paths: BTreeSet<PathBuf> =
            entries(&folder.join("sdks")).flat_map(|path| entries(&path).chain([path])).collect();
        let paths = paths.iter().filter(|path| path.extension().is_some_and(|it| it == "yaml"));
        paths.filter_map(|path| read_file(path, MAX_FILE).ok()?).map(Arc::new).collect()
    }

    /// A plugin whose file is broken gives no types. Its own check says what is wrong with it.
    fn plugins(&self, project: &File) -> Vec<File> {
        let folders = component_paths(project.root()).map(|it| subfolder(self.anchor.folder(), it));
        folders
            .filter_map(|it| file(Role::Project, &it.join(PLUGIN_NAME), self.buffers).ok())
            .collect()
    }

    /// A file at a path from the project's folder.
    fn beside(&self, relative: &str) -> Result<Option<Arc<Source>>, Failure> {
        if relative.split('/').next().is_none_or(|first| !self.names.contains(first)) {
            return Ok(None);
        }
        Ok(source(&self.anchor.folder().join(relative), self.buffers)?.map(Arc::new))
    }
}

fn subfolder(home: &Path, relative: &str) -> PathBuf {
    if relative.is_empty() {
        return home.to_owned();
    }
    let path = home.join(relative);
    let path = path.canonicalize().unwrap_or(path);
    if path.is_file() { path.parent().unwrap_or(home).to_owned() } else { path }
}

/// The folder in which Pulumi runs a project's compiler, if it has one.
pub(super) fn compiled_folder(anchor: &Anchor) -> Option<PathBuf> {
    let project = file(Role::Project, &anchor.0, &Buffers::default()).ok()?;
    let layout = Layout::read(&project);
    layout.compiler.map(|_| subfolder(anchor.folder(), layout.main))
}

pub(crate) fn load(anchor: &Anchor, buffers: &Buffers) -> Loaded {
    let mut loaded = Loaded { files: None, failures: Vec::new(), broken_stacks: Vec::new() };
    match gather(anchor, buffers, &mut loaded) {
        Ok(files) => loaded.files = Some(files),
        Err(failure) => loaded.failures.push(*failure),
    }
    loaded
}

/// The same, for a command that knows of Pulumi's choice of stack. `flag` is its `--stack`.
pub(crate) fn load_for_stack(anchor: &Anchor, flag: Option<&str>) -> Loaded {
    let mut loaded = load(anchor, &Buffers::default());
    if let Some(files) = &mut loaded.files {
        files.remote_stack = super::select::remote_stack(files, flag)
            .filter(|it| !loaded.broken_stacks.contains(it));
    }
    loaded
}

/// A broken stack file is noted in `loaded`, and does not keep the project from loading.
fn gather(anchor: &Anchor, buffers: &Buffers, loaded: &mut Loaded) -> Result<Files, Failure> {
    let project = file(Role::Project, &anchor.0, buffers)?;
    let names = names_in(anchor.folder(), buffers);
    let loader = Loader { anchor, layout: Layout::read(&project), buffers, names };
    let mut stacks = Vec::new();
    for (name, stack) in if anchor.is_plugin() { Vec::new() } else { loader.stacks() } {
        match stack {
            Ok(file) => stacks.push(file),
            Err(failure) => {
                loaded.failures.push(*failure);
                loaded.broken_stacks.push(name);
            }
        }
    }
    let generated =
        if anchor.0.ends_with(SOURCE_NAME) { loader.beside("Pulumi.yaml")? } else { None };
    Ok(Files {
        main: loader.main()?,
        stacks,
        generated,
        schema: loader.beside(SAVED_PATH)?,
        locks: loader.locks(),
        plugins: loader.plugins(&project),
        remote_stack: None,
        settings: settings::above(anchor.folder(), buffers)?,
        flags: Settings::default(),
        project,
    })
}
