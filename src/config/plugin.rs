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

    /// Returns a copy of the file with another role.
    pub fn with_role(&self, role: Role) -> Self {
        Self { role, ..self.clone() }
    }
}

impl Files {
    /// Returns the number of components in a YAML plugin, or 0 for a program or a single component.
    pub fn component_count(&self) -> usize {
        let is_whole = self.is_plugin() && self.project.role == Role::Project;
        if is_whole && Layout::read(&self.project).is_yaml {
            components(self.project.root()).count()
        } else {
            0
        }
    }

    /// Returns the units to check: one project per component of a plugin, or else this project.
    pub fn split_by_component(&self) -> Vec<Cow<'_, Self>> {
        match self.component_count() {
            0 => vec![Cow::Borrowed(self)],
            count => (0..count).map(|index| Cow::Owned(self.component(index))).collect(),
        }
    }

    /// Narrows a plugin to the component at an offset. Returns `self` if no component is there.
    pub fn narrow_to_component_at(self, path: &Path, offset: usize) -> Self {
        if self.component_count() == 0 || self.project.source.path != path {
            return self;
        }
        let enclosing = components(self.project.root()).position(|entry| {
            Span::new(entry.key.span.start, entry.value.span.end).touches(offset)
        });
        match enclosing {
            Some(index) => self.component(index),
            None => self,
        }
    }

    /// Returns a copy whose program is the component at `index`.
    pub fn component(&self, index: usize) -> Self {
        Self { project: self.project.with_role(Role::Component(index)), ..self.clone() }
    }
}
