//! Local plugins: where a project declares them, and how a plugin's files are split into
//! components, each of which is checked as a program of its own.

use super::{File, Files, Layout, Role, Settings};
use crate::text::Span;
use crate::yaml::{Entry, Node};
use std::borrow::Cow;
use std::path::Path;

/// Returns the entries of `plugins.providers` in a project file. Each names a plugin on disk.
pub(crate) fn local_providers(root: &Node) -> &[Node] {
    root.get("plugins").and_then(|node| node.get("providers")).map(Node::items).unwrap_or_default()
}

/// Returns the source of each `packages` entry in a project file: a name, a path or a repository.
pub(crate) fn package_sources(root: &Node) -> impl Iterator<Item = &str> {
    let packages = root.get("packages").into_iter().flat_map(Node::children);
    packages.filter_map(|package| package.get("source").unwrap_or(package).text())
}

impl File {
    /// Returns the span of the whole file or, for a component, of its lines and the comments above.
    pub fn role_span(&self) -> Span {
        let Role::Component(index) = self.role else { return Span::new(0, self.source.text.len()) };
        let start_of = |index: usize| match self.component_entries().get(index) {
            Some(entry) => self.start_with_comments(entry),
            None => self.components_span().end,
        };
        Span::new(start_of(index), start_of(index + 1))
    }

    /// True if this file stands for a component whose entry contains `offset` of the file `path`.
    pub fn is_component_at(&self, path: &Path, offset: usize) -> bool {
        let span = |entry: &Entry| Span::new(entry.key.span.start, entry.value.span.end);
        self.source.path == path
            && self.component_entry().is_some_and(|entry| span(entry).touches(offset))
    }

    /// Returns the text that the file's components divide among them. Empty if it has none.
    pub fn components_span(&self) -> Span {
        let root = &self.document.root;
        let (Some(block), Some(first)) =
            (root.field("components"), self.component_entries().first())
        else {
            return Span::at(0);
        };
        let mut keys = root.entries().map(|(_, entry)| entry.key.span.start);
        let end = match keys.find(|start| *start > first.key.span.start) {
            _ if block.flow => block.span.end.saturating_sub(1),
            Some(next) => next - self.source.line_prefix(next).len(),
            None => self.document.end,
        };
        Span::new(self.start_with_comments(first), end)
    }

    /// Returns the start of an entry's first line, or of the comment lines right above it. In flow
    /// style, an entry that follows other text on its line starts at its key.
    fn start_with_comments(&self, entry: &Entry) -> usize {
        let (source, comments) = (&self.source, &self.document.comments);
        let starts_line = |offset| source.line_prefix(offset).trim_start().is_empty();
        let key = entry.key.span.start;
        if entry.key.flow && !starts_line(key) {
            return key;
        }
        let mut line = source.line_of(key);
        for comment in comments.iter().take(comments.partition_point(|it| it.start < key)).rev() {
            if source.line_of(comment.start) + 1 != line || !starts_line(comment.start) {
                break;
            }
            line -= 1;
        }
        source.line_span(line).start
    }
}

impl Files {
    /// Returns each component of a YAML plugin as a project of its own. Yields nothing for a
    /// program or a single component.
    pub fn components(&self) -> impl Iterator<Item = Self> {
        let is_whole = self.project.role == Role::Project && Layout::read(&self.project).is_yaml;
        let files = self.component_files().filter(move |_| is_whole);
        let block = self.project.root().get("pyamlfix").filter(|_| self.is_plugin());
        files.map(move |project| {
            // The settings in `PulumiPlugin.yaml` hold for the plugin's other files too.
            let inherited = block.filter(|_| !project.is_same_file(&self.project));
            let inherited = inherited.map(|node| Settings::read(&self.project, node, &["types"]));
            let settings =
                inherited.into_iter().fold(self.settings.clone(), Settings::overridden_by);
            Self { project, settings, ..self.clone() }
        })
    }

    /// Returns the units to check: one project per component of a plugin, or else this project.
    pub fn split_by_component(&self) -> Vec<Cow<'_, Self>> {
        let components: Vec<_> = self.components().map(Cow::Owned).collect();
        if components.is_empty() { vec![Cow::Borrowed(self)] } else { components }
    }

    /// Narrows a plugin to the component at an offset. Returns `self` if no component is there.
    pub fn narrow_to_component_at(self, path: &Path, offset: usize) -> Self {
        let enclosing = self.components().find(|it| it.project.is_component_at(path, offset));
        enclosing.unwrap_or(self)
    }
}
