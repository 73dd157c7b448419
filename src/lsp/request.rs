//! The parameters and context shared by all requests about an open file.

use super::cache::{Cache, Loaded};
use super::documents::{Documents, OpenFile};
use super::positions::Positions;
use crate::config::Files;
use crate::editor::{Analysed, AnalysedProject};
use crate::text::Source;
use crate::workspace::LoadedProject;
use lsp_types::{CodeActionKind, Position, Range, TextDocumentIdentifier, WorkspaceEdit};
use serde::Deserialize;
use std::sync::Arc;

/// The parameters that we use, across all request types. Some clients omit the others.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Params {
    pub text_document: TextDocumentIdentifier,
    #[serde(default)]
    position: Position,
    #[serde(default)]
    pub range: Range,
    #[serde(default)]
    pub context: Context,
    #[serde(default)]
    pub new_name: String,
}

/// The `context` parameter of a code action request or a references request.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Context {
    only: Option<Vec<CodeActionKind>>,
    pub include_declaration: Option<bool>,
}

impl Context {
    /// True if the client wants code actions of this kind. Asking for `source` includes
    /// `source.fixAll`.
    pub fn accepts(&self, kind: &CodeActionKind) -> bool {
        let covers = |requested: &CodeActionKind| {
            kind.as_str()
                .strip_prefix(requested.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.only.as_ref().is_none_or(|only| only.iter().any(covers))
    }

    /// True if the client asks for this kind in particular, as it does to fix on save.
    pub fn asks_for(&self, kind: &CodeActionKind) -> bool {
        self.only.is_some() && self.accepts(kind)
    }
}

pub(super) struct Request<'r, 'a> {
    pub documents: &'r Documents,
    cache: &'a Cache<'a>,
    pub open: &'r OpenFile,
    pub buffer: Positions<'r>,
    pub params: Params,
}

impl<'r, 'a> Request<'r, 'a> {
    /// Returns `None` unless the request is about an open Pulumi file.
    pub fn new(documents: &'r Documents, cache: &'a Cache<'a>, params: Params) -> Option<Self> {
        let open = documents.open.get(&params.text_document.uri)?;
        let buffer = documents.positions(documents.workspace.buffers.get(&open.path)?);
        Some(Self { documents, cache, open, buffer, params })
    }

    /// Returns the open file's project, including unsaved changes.
    pub fn cached(&self) -> Option<&'a Loaded<'a>> {
        self.documents.cached(self.cache, &self.open.anchor)
    }

    /// Returns the project without its broken stack files.
    pub fn project(&self) -> Option<&'a AnalysedProject<'a>> {
        self.cached()?.project.as_ref()
    }

    /// Returns the program, or in a plugin the component under the cursor.
    pub fn analysed_at_cursor(&self) -> Option<&'a Analysed<'a>> {
        Some(self.project()?.part_at(&self.open.path, self.cursor()))
    }

    /// Reads the project again, since an edit must rest on what is on disk now.
    pub fn load_for_edit(&self) -> LoadedProject {
        self.documents.check_repositories();
        self.documents.load(&self.open.anchor)
    }

    /// Narrows a plugin's files to the component under the cursor. Other projects are unchanged.
    pub fn part_at_cursor(&self, files: Files) -> Files {
        files.narrow_to_component_at(&self.open.path, self.cursor())
    }

    /// Returns the byte offset of the cursor.
    pub fn cursor(&self) -> usize {
        self.buffer.offset(self.params.position)
    }

    /// Returns the edit that changes each file in `edited` from its text in `files` to its new
    /// text.
    pub fn workspace_edit(&self, files: &Files, edited: &[Arc<Source>]) -> WorkspaceEdit {
        let changes = edited.iter().filter_map(|new| {
            let old = self.documents.positions(&files.find(&new.path)?.source);
            Some((self.documents.uri(&new.path)?, old.edits_to(new)))
        });
        WorkspaceEdit::new(changes.collect())
    }
}
