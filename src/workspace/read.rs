//! Reads a project's files from disk, or from an editor's buffers.

use super::Anchor;
use crate::config::{File, Files, Layout, Role, SOURCE_NAME};
use crate::diagnostic::{Finding, INVALID_FILE};
use crate::schema::SAVED_PATH;
use crate::text::{Location, Source, Span};
use anyhow::{Context, Result, bail};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) const MAX_FILE: u64 = 64 << 20;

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

/// Reads at most `limit` bytes of text. `size` is the length, where it is known.
pub(crate) fn read_all(path: &Path, input: impl Read, size: u64, limit: u64) -> Result<Source> {
    let mut bytes = Vec::new();
    if size <= limit {
        bytes.reserve(usize::try_from(size)? + 1);
        input.take(limit + 1).read_to_end(&mut bytes)?;
    }
    if size.max(bytes.len() as u64) > limit {
        bail!("it is larger than the limit of {} MiB", limit >> 20);
    }
    Source::decode(path, &bytes).with_context(|| {
        let valid =
            bytes.get(..encoding_rs::Encoding::utf8_valid_up_to(&bytes)).unwrap_or_default();
        let line = memchr::memchr_iter(b'\n', valid).count() + 1;
        format!("line {line} is not valid UTF-8; save the file as UTF-8")
    })
}

/// Reads a path that the user named, which may be a pipe.
pub(crate) fn read_named(path: &Path, limit: u64) -> Result<Source> {
    read_all(path, std::fs::File::open(path)?, path.metadata()?.len(), limit)
}

/// `None` when there is no such file.
pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Option<Source>> {
    let metadata = match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        metadata => metadata?,
    };
    if !metadata.is_file() {
        bail!("it is not a regular file");
    }
    read_all(path, std::fs::File::open(path)?, metadata.len(), limit).map(Some)
}

struct Loader<'a> {
    buffers: &'a Buffers,
    failures: Vec<Finding>,
    broken_stacks: Vec<String>,
}

impl Loader<'_> {
    fn fail(&mut self, path: &Path, why: &dyn std::fmt::Display) {
        let place = Location { source: Arc::new(Source::new(path, "")), span: Span::at(0) };
        let finding =
            Finding::error(INVALID_FILE, place, format!("cannot read this file: {why:#}"));
        self.failures.push(Finding { hide_source: true, ..finding });
    }

    fn source(&mut self, path: &Path) -> Option<Source> {
        match self.buffers.get(path) {
            Some(buffer) => Some(buffer.with_text(buffer.text.clone())),
            None => read_file(path, MAX_FILE).map_err(|error| self.fail(path, &error)).ok()?,
        }
    }

    fn parse(&mut self, role: Role, source: Source) -> Option<File> {
        File::parse(role, source).map_err(|finding| self.failures.push(*finding)).ok()
    }

    fn file(&mut self, role: Role, path: &Path) -> Option<File> {
        let before = self.failures.len();
        let source = self.source(path);
        if source.is_none() && self.failures.len() == before {
            self.fail(path, &"it is gone, or is a link to nothing");
        }
        self.parse(role, source?)
    }

    /// The host never merges programs: the first of these names wins.
    fn main(&mut self, home: &Path, folder: &Path) -> Option<File> {
        let names = ["Main.json", "Main.yaml", "Pulumi.yaml"];
        let names = names.iter().take(if folder == home { 2 } else { 3 });
        let source = names.into_iter().find_map(|name| self.source(&folder.join(name)))?;
        self.parse(Role::Main, source)
    }

    /// Stack files have the project file's extension.
    fn stacks(&mut self, folder: &Path, extension: &str) -> Vec<File> {
        let on_disk =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let unsaved = self.buffers.keys().filter(|path| path.parent() == Some(folder)).cloned();
        let named = |path: PathBuf| {
            let name = path
                .file_name()?
                .to_str()?
                .strip_prefix("Pulumi.")?
                .strip_suffix(extension)?
                .strip_suffix('.')?;
            // `Pulumi.dev.deploy.yaml` holds deployment settings.
            (!name.is_empty() && !name.ends_with(".deploy"))
                .then(|| (name.to_owned(), path.clone()))
        };
        let found: std::collections::BTreeMap<String, PathBuf> =
            on_disk.chain(unsaved).filter_map(named).collect();
        let mut stacks = Vec::new();
        for (name, path) in found {
            match self.file(Role::Stack(name.clone()), &path) {
                Some(file) => stacks.push(file),
                None => self.broken_stacks.push(name),
            }
        }
        stacks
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

pub(crate) fn load(anchor: &Anchor, buffers: &Buffers) -> Loaded {
    let mut loader = Loader { buffers, failures: Vec::new(), broken_stacks: Vec::new() };
    let files = loader.file(Role::Project, &anchor.0).map(|project| {
        let (home, layout) = (anchor.folder(), Layout::read(&project));
        let rendered = anchor.0.ends_with(SOURCE_NAME);
        let extension = anchor
            .0
            .extension()
            .and_then(|it| it.to_str())
            .filter(|it| matches!(*it, "yml" | "json"));
        let has_main = layout.has_program_file() && super::is_project_name(&anchor.0);
        Files {
            main: has_main.then(|| loader.main(home, &subfolder(home, layout.main))).flatten(),
            stacks: loader
                .stacks(&subfolder(home, layout.stack_folder), extension.unwrap_or("yaml")),
            generated: rendered
                .then(|| loader.source(&home.join("Pulumi.yaml")))
                .flatten()
                .map(Arc::new),
            schema: loader.source(&home.join(SAVED_PATH)).map(Arc::new),
            project,
        }
    });
    let Loader { failures, broken_stacks, .. } = loader;
    Loaded {
        files: files.filter(|_| failures.len() == broken_stacks.len()),
        failures,
        broken_stacks,
    }
}
