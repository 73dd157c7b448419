//! Local plugins: where a project declares them, and how a `PulumiPlugin.yaml` is split into
//! components, each of which is checked as a program of its own.

use super::{File, Files, Layout, Role, components};
use crate::text::Span;
use crate::yaml::Node;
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
    /// Returns the span of the whole file or, for a component, of that component.
    pub fn role_span(&self) -> Span {
        let Role::Component(index) = self.role else { return Span::new(0, self.source.text.len()) };
        let mut starts =
            components(&self.document.root).skip(index).map(|entry| entry.key.span.start);
        Span::new(
            starts.next().unwrap_or_default(),
            starts.next().unwrap_or(self.source.text.len()),
        )
    }
}

impl Files {
    /// Returns each component of a YAML plugin as a project of its own. Yields nothing for a
    /// program or a single component.
    pub fn components(&self) -> impl Iterator<Item = Self> {
        let is_whole = self.project.role == Role::Project && Layout::read(&self.project).is_yaml;
        let files = self.component_files().filter(move |_| is_whole);
        files.map(|project| Self { project, ..self.clone() })
    }

    /// Returns the units to check: one project per component of a plugin, or else this project.
    pub fn split_by_component(&self) -> Vec<Cow<'_, Self>> {
        let components: Vec<_> = self.components().map(Cow::Owned).collect();
        if components.is_empty() { vec![Cow::Borrowed(self)] } else { components }
    }

    /// Narrows a plugin to the component at an offset. Returns `self` if no component is there.
    pub fn narrow_to_component_at(self, path: &Path, offset: usize) -> Self {
        let is_there = |file: &File| {
            file.source.path == path
                && file.component_entry().is_some_and(|entry| {
                    Span::new(entry.key.span.start, entry.value.span.end).touches(offset)
                })
        };
        let enclosing = self.components().find(|component| is_there(&component.project));
        enclosing.unwrap_or(self)
    }
}
