//! The client capabilities that affect our responses.
//!
//! A client that does not mention a feature gets the feature's usual form. That is why some flags
//! are negative: `false` is always the default.

use crate::report::Markup;
use lsp_types::{ClientCapabilities, MarkupKind};

#[derive(Clone, Copy, Default)]
pub(super) struct Client {
    pub markup: Markup,
    pub lacks_related_information: bool,
    /// The client accepts only commands as code actions, and this server has no commands.
    pub lacks_edits_in_actions: bool,
    /// The client can ask for a code action's edit once the user has chosen the action.
    pub resolves_edits: bool,
    pub supports_nested_symbols: bool,
    pub supports_prepare_rename: bool,
    /// The client can report changes on disk, once the server registers the files to watch.
    pub supports_file_watching: bool,
}

impl Client {
    pub fn new(capabilities: ClientCapabilities) -> Self {
        let document = capabilities.text_document.unwrap_or_default();
        let formats = document.hover.and_then(|hover| hover.content_format);
        let watching = capabilities.workspace.and_then(|options| options.did_change_watched_files);
        let resolved = document.code_action.as_ref().and_then(|it| it.resolve_support.as_ref());
        Self {
            resolves_edits: resolved
                .is_some_and(|support| support.properties.iter().any(|name| name == "edit")),
            supports_file_watching: watching.and_then(|options| options.dynamic_registration)
                == Some(true),
            markup: match formats.as_deref() {
                None | Some([MarkupKind::Markdown, ..]) => Markup::Markdown,
                Some(_) => Markup::Plain,
            },
            lacks_related_information: document
                .publish_diagnostics
                .is_some_and(|options| options.related_information != Some(true)),
            lacks_edits_in_actions: document
                .code_action
                .is_some_and(|options| options.code_action_literal_support.is_none()),
            supports_nested_symbols: document
                .document_symbol
                .and_then(|options| options.hierarchical_document_symbol_support)
                == Some(true),
            supports_prepare_rename: document.rename.and_then(|options| options.prepare_support)
                == Some(true),
        }
    }
}
