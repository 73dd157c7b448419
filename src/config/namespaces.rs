//! Tells apart the keys of projects that share a stack file, by their namespaces.

use super::{Files, Layout, Stack};
use foldhash::HashSet;
use std::cell::LazyCell;

/// The config namespaces that a program might read.
pub(crate) struct Namespaces<'a>(HashSet<&'a str>);

impl<'a> Namespaces<'a> {
    /// A YAML program can read another namespace only by spelling it out, in a reference or in a
    /// resource's type, so every word before a colon counts. `None` if pyamlfix cannot see the
    /// program, which might then read any.
    pub fn read(files: &'a Files) -> Option<Self> {
        let layout = Layout::read(&files.project);
        let programs = files.iter_with_plugins().filter(|file| file.stack_name().is_none());
        let pieces = programs.flat_map(|file| file.source.text.split_inclusive(':'));
        let names = pieces.filter_map(|piece| piece.strip_suffix(':')).chain([layout.name]);
        layout.has_program_file().then(|| Self(names.map(Self::word).collect()))
    }

    /// Returns the word that stands for a namespace: all of it, unless it has unusual characters.
    pub fn word(text: &str) -> &str {
        let is_in_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        text.rsplit(|letter| !is_in_name(letter)).next().unwrap_or(text)
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.0.iter().copied()
    }
}

impl Files {
    /// Reads the stacks. In a stack file outside the project's folder, a key that has the name of
    /// another reader as its prefix is left to that project, unless this program might read it.
    pub(super) fn read_stacks(&self, layout: &Layout<'_>) -> Vec<Stack<'_>> {
        let (own, folder) =
            (LazyCell::new(|| Namespaces::read(self)), self.project.source.path.parent());
        let stacks = self.stacks.iter().map(|file| {
            let path = file.source.real_path();
            let readers = (path.parent() != folder).then(|| self.repository.reader_names(path));
            let readers = readers.flatten();
            Stack::read_except(file, layout.name, |namespace| {
                readers.as_ref().is_some_and(|names| names.contains(namespace))
                    && own.as_ref().is_some_and(|own| !own.0.contains(Namespaces::word(namespace)))
            })
        });
        stacks.collect()
    }
}
