//! What the client says that it understands. One that says nothing of a feature gets its usual form.

use crate::report::Markup;
use lsp_types::{ClientCapabilities, MarkupKind};

#[derive(Clone, Copy, Default)]
pub(super) struct Client {
    pub markup: Markup,
    pub lacks_related_places: bool,
    /// It takes only commands for code actions, and we have none.
    pub lacks_edits_in_actions: bool,
    pub nests_symbols: bool,
    pub prepares_renames: bool,
    /// It tells us of changes on disk, once we have said to which files.
    pub watches_files: bool,
}

impl Client {
    pub fn new(capabilities: ClientCapabilities) -> Self {
        let document = capabilities.text_document.unwrap_or_default();
        let formats = document.hover.and_then(|hover| hover.content_format);
        let watching = capabilities.workspace.and_then(|wishes| wishes.did_change_watched_files);
        Self {
            watches_files: watching.and_then(|wishes| wishes.dynamic_registration) == Some(true),
            markup: match formats.as_deref() {
                None | Some([MarkupKind::Markdown, ..]) => Markup::Markdown,
                Some(_) => Markup::Plain,
            },
            lacks_related_places: document
                .publish_diagnostics
                .is_some_and(|wishes| wishes.related_information != Some(true)),
            lacks_edits_in_actions: document
                .code_action
                .is_some_and(|wishes| wishes.code_action_literal_support.is_none()),
            nests_symbols: document
                .document_symbol
                .and_then(|wishes| wishes.hierarchical_document_symbol_support)
                == Some(true),
            prepares_renames: document.rename.and_then(|wishes| wishes.prepare_support)
                == Some(true),
        }
    }
}
