//! A request about an open file.

use super::documents::{Documents, OpenFile};
use super::positions::Positions;
use crate::config::Files;
use crate::text::Source;
use crate::workspace::Loaded;
use lsp_types::{CodeActionKind, Position, Range, TextDocumentIdentifier, WorkspaceEdit};
use serde::Deserialize;
use std::sync::Arc;

/// What we read of any request. Some clients leave out the other fields.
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

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Context {
    only: Option<Vec<CodeActionKind>>,
    pub include_declaration: Option<bool>,
}

impl Context {
    /// `source` covers `source.fixAll`.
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
    /// `None` for a file that is not an open Pulumi file.
    pub fn new(documents: &'a Documents, params: Params) -> Option<Self> {
        let open = documents.open.get(&params.text_document.uri)?;
        let buffer = documents.positions(documents.workspace.buffers.get(&open.path)?);
        Some(Self { documents, open, buffer, params })
    }

    pub fn load(&self) -> Loaded {
        self.documents.workspace.load(&self.open.anchor)
    }

    /// The project. In a plugin, that is the component under the cursor.
    pub fn part_at_cursor(&self, files: Files) -> Files {
        files.part_at(&self.open.path, self.cursor())
    }

    /// The same, from the files that can be loaded.
    pub fn files_at_cursor(&self) -> Option<Files> {
        Some(self.part_at_cursor(self.load().files?))
    }

    pub fn cursor(&self) -> usize {
        self.buffer.offset(self.params.position)
    }

    /// The edits that turn some of a project's files into these.
    pub fn workspace_edit(&self, files: &Files, edited: &[Arc<Source>]) -> WorkspaceEdit {
        let changes = edited.iter().filter_map(|new| {
            let old = self.documents.positions(&files.find(&new.path)?.source);
            Some((self.documents.uri(&new.path)?, old.edits_to(new)))
        });
        WorkspaceEdit::new(changes.collect())
    }
}
