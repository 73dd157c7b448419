//! The parameters and context shared by all requests about an open file.

use super::documents::{Documents, OpenFile};
use super::positions::Positions;
use crate::config::Files;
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
}

pub(super) struct Request<'a> {
    pub documents: &'a Documents,
    pub open: &'a OpenFile,
    pub buffer: Positions<'a>,
    pub params: Params,
}

impl<'a> Request<'a> {
    /// Returns `None` unless the request is about an open Pulumi file.
    pub fn new(documents: &'a Documents, params: Params) -> Option<Self> {
        let open = documents.open.get(&params.text_document.uri)?;
        let buffer = documents.positions(documents.workspace.buffers.get(&open.path)?);
        Some(Self { documents, open, buffer, params })
    }

    /// Loads the open file's project, including unsaved changes.
    pub fn load(&self) -> LoadedProject {
        self.documents.workspace.load(&self.open.anchor)
    }

    /// Narrows a plugin's files to the component under the cursor. Other projects are unchanged.
    pub fn part_at_cursor(&self, files: Files) -> Files {
        files.narrow_to_component_at(&self.open.path, self.cursor())
    }

    /// Loads the project, skipping broken stack files, and narrows it with `part_at_cursor`.
    pub fn files_at_cursor(&self) -> Option<Files> {
        Some(self.part_at_cursor(self.load().files?))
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
