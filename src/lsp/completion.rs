//! Completion.

use super::request::Request;
use crate::config::Files;
use crate::editor::{self, Choice, ChoiceKind};
use crate::text::Source;
use crate::workspace::Workspace;
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionList, CompletionResponse, Range, TextEdit,
};
use std::sync::Arc;

impl Request<'_> {
    pub fn completions(&self) -> Option<CompletionResponse> {
        let (typed, cursor) = (self.buffer.source, self.cursor());
        let parsing = Arc::new(editor::made_to_parse(typed, cursor)?);
        let files = self.part_at_cursor(self.files_with(parsing.clone())?);
        let mut found = editor::completions(&files, typed, cursor)?;
        let (before, after) = typed.text.split_at_checked(cursor)?;
        if !parsing.text.starts_with(before) || !parsing.text.ends_with(after) {
            // The text that had to be left out may be what makes a key secret.
            found.hide_values();
        } else if found.shows_values()
            && let Some(saved) = Workspace::default().load(&self.open.anchor).files
        {
            found.hide_secrets_of(&saved);
        }
        let range = self.buffer.range(found.replace);
        let items = found
            .choices
            .into_iter()
            .enumerate()
            .map(|(rank, choice)| item(choice, rank, range))
            .collect();
        Some(if found.is_partial {
            CompletionResponse::List(CompletionList { is_incomplete: true, items })
        } else {
            CompletionResponse::Array(items)
        })
    }

    /// The project with this text for the open file. Where another buffer is broken too, its saved file stands in.
    fn files_with(&self, parsing: Arc<Source>) -> Option<Files> {
        let mut workspace = self.documents.workspace.clone();
        workspace.buffers.insert(self.open.path.clone(), parsing);
        workspace.load(&self.open.anchor).files.or_else(|| {
            workspace.buffers.retain(|path, _| *path == self.open.path);
            workspace.load(&self.open.anchor).files
        })
    }
}

fn item(Choice { kind, label, text, detail }: Choice, rank: usize, range: Range) -> CompletionItem {
    // Only the kinds of the protocol's first version, which every client takes.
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
        text_edit: Some(TextEdit::new(range, text.unwrap_or_else(|| label.clone())).into()),
        sort_text: Some(format!("{rank:05}")),
        kind: Some(kind),
        label,
        detail,
        ..CompletionItem::default()
    }
}
