//! Handles completion requests.

use super::request::Request;
use crate::config::Files;
use crate::editor::{self, Choice, ChoiceKind};
use crate::text::Source;
use crate::workspace::Workspace;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionResponse, Range, TextEdit,
};
use std::sync::Arc;

impl Request<'_, '_> {
    pub fn completions(&self) -> Option<CompletionResponse> {
        let (buffer, cursor) = (self.buffer.source, self.cursor());
        let parseable = Arc::new(editor::make_parseable(buffer, cursor)?);
        let files = self.part_at_cursor(self.load_with_buffer(parseable.clone())?);
        let mut completion = editor::completions(&files, buffer, cursor)?;
        let (before, after) = buffer.text.split_at_checked(cursor)?;
        if !parseable.text.starts_with(before) || !parseable.text.ends_with(after) {
            // The repair dropped some text, which may be what marks a key as secret.
            completion.hide_values();
        } else if completion.shows_values()
            && let Some(saved) = self.load_variant(&Workspace::default())
        {
            completion.hide_saved_secrets(&saved);
        }
        let range = self.buffer.range(completion.replace);
        let items = completion
            .choices
            .into_iter()
            .enumerate()
            .map(|(rank, choice)| to_completion_item(choice, rank, range))
            .collect();
        Some(if completion.is_incomplete {
            CompletionResponse::List(CompletionList { is_incomplete: true, items })
        } else {
            CompletionResponse::Array(items)
        })
    }

    /// Loads the project with `parseable` as the text of the open file. If that fails because
    /// another buffer is broken too, retries with the saved version of every other file.
    fn load_with_buffer(&self, parseable: Arc<Source>) -> Option<Files> {
        let mut workspace = self.documents.workspace.clone();
        workspace.buffers.insert(self.open.path.clone(), parseable);
        self.load_variant(&workspace).or_else(|| {
            workspace.buffers.retain(|path, _| *path == self.open.path);
            self.load_variant(&workspace)
        })
    }

    fn load_variant(&self, workspace: &Workspace) -> Option<Files> {
        self.documents.repositories.borrow().load_variant(workspace, &self.open.anchor).files
    }
}

fn to_completion_item(
    Choice { kind, label, insert_text, detail }: Choice,
    rank: usize,
    range: Range,
) -> CompletionItem {
    // Use only kinds from the first version of the protocol, which every client supports.
    let kind = match kind {
        ChoiceKind::Field => CompletionItemKind::FIELD,
        ChoiceKind::Key => CompletionItemKind::PROPERTY,
        ChoiceKind::Variable => CompletionItemKind::VARIABLE,
        ChoiceKind::Resource => CompletionItemKind::REFERENCE,
        ChoiceKind::Package => CompletionItemKind::MODULE,
        ChoiceKind::Type => CompletionItemKind::CLASS,
        ChoiceKind::Function => CompletionItemKind::FUNCTION,
        ChoiceKind::Value => CompletionItemKind::VALUE,
    };
    CompletionItem {
        text_edit: Some(TextEdit::new(range, insert_text.unwrap_or_else(|| label.clone())).into()),
        sort_text: Some(format!("{rank:05}")),
        kind: Some(kind),
        label,
        detail,
        ..CompletionItem::default()
    }
}
