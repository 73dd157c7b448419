//! Answers to the editor's requests.

use super::convert::{self, Positions};
use super::documents::{Documents, OpenFile};
use crate::config::Files;
use crate::diagnostic::{Assumption, Safety};
use crate::engine;
use crate::engine::{FixOptions, QuickFix};
use crate::report;
use crate::text::{Span, shorten};
use crate::workspace::Loaded;
use lsp_server::ErrorCode;
use lsp_types::request::{
    CodeActionRequest, Completion, Formatting, GotoDefinition, HoverRequest, Request as _,
};
use lsp_types::{
    CodeAction, CodeActionKind, CompletionItem, CompletionItemKind, Hover, HoverContents,
    MarkupContent, MarkupKind, Position, Range, TextDocumentIdentifier, TextEdit, WorkspaceEdit,
};
use serde::Deserialize;
use serde_json::Value as Json;

pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.pyamlfix");

/// What we read of any request. Some clients leave out the other fields.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Params {
    text_document: TextDocumentIdentifier,
    #[serde(default)]
    position: Position,
    #[serde(default)]
    range: Range,
    #[serde(default)]
    context: Wishes,
}

#[derive(Default, Deserialize)]
struct Wishes {
    only: Option<Vec<CodeActionKind>>,
}

impl Wishes {
    /// `source` covers `source.fixAll`.
    fn cover(&self, kind: &CodeActionKind) -> bool {
        let covers = |wish: &CodeActionKind| {
            kind.as_str()
                .strip_prefix(wish.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.only.as_ref().is_none_or(|only| only.iter().any(covers))
    }
}

pub(super) fn answer(documents: &Documents, method: &str, params: Json) -> Result<Json, ErrorCode> {
    let handler: fn(&Request) -> serde_json::Result<Json> = match method {
        Formatting::METHOD => |request| serde_json::to_value(request.formatting()),
        CodeActionRequest::METHOD => |request| serde_json::to_value(request.code_actions()),
        HoverRequest::METHOD => |request| serde_json::to_value(request.hover()),
        GotoDefinition::METHOD => |request| serde_json::to_value(request.definitions()),
        Completion::METHOD => |request| serde_json::to_value(request.completions()),
        _ => return Err(ErrorCode::MethodNotFound),
    };
    let params: Params = serde_json::from_value(params).or(Err(ErrorCode::InvalidParams))?;
    let open = documents.open.get(&params.text_document.uri);
    let Some((open, buffer)) =
        open.and_then(|open| Some((open, documents.workspace.buffers.get(&open.path)?)))
    else {
        return Ok(Json::Null);
    };
    handler(&Request { documents, open, buffer: documents.positions(buffer), params })
        .or(Err(ErrorCode::InternalError))
}

struct Request<'a> {
    documents: &'a Documents,
    open: &'a OpenFile,
    buffer: Positions<'a>,
    params: Params,
}

impl Request<'_> {
    fn load(&self) -> Loaded {
        self.documents.workspace.load(&self.open.anchor)
    }

    fn cursor(&self) -> usize {
        self.buffer.offset(self.params.position)
    }

    fn formatting(&self) -> Option<Vec<TextEdit>> {
        self.safe_edits(&self.load().included()?.whole().ok()?)
    }

    fn safe_edits(&self, files: &Files) -> Option<Vec<TextEdit>> {
        Some(self.buffer.edits(&*engine::fix_one(
            files,
            &self.open.path,
            FixOptions::new(Safety::Safe),
        )?))
    }

    fn code_actions(&self) -> Option<Vec<CodeAction>> {
        let (files, Params { range, context, .. }) =
            (self.load().included()?.whole().ok()?, &self.params);
        let mut actions = Vec::new();
        if context.cover(&CodeActionKind::QUICKFIX) {
            let span = Span::new(self.buffer.offset(range.start), self.buffer.offset(range.end));
            actions.extend(
                engine::quick_fixes(&files, &self.open.path, span)
                    .iter()
                    .map(|fix| self.quick_fix(&files, fix)),
            );
        }
        if context.cover(&FIX_ALL) {
            actions.extend(self.fix_all(&files));
        }
        Some(actions)
    }

    fn quick_fix(&self, files: &Files, QuickFix { finding, edited }: &QuickFix) -> CodeAction {
        let changes = edited.iter().filter_map(|new| {
            let old = self.documents.positions(&files.find(&new.path)?.source);
            Some((self.documents.uri(&new.path)?, old.edits(new)))
        });
        let is_safe = finding.fix == Some(Safety::Safe);
        let (unnamed, guess) = match finding.assumption {
            Assumption::AsWritten => ("this value", "treats it as written"),
            Assumption::AsSuggested => ("this slip", "changes what is deployed"),
        };
        let subject =
            finding.key.as_deref().map_or(unnamed.to_owned(), |key| format!("`{}`", shorten(key)));
        let caution = if is_safe { String::new() } else { format!(", unsafe: {guess}") };
        CodeAction {
            title: format!("Fix {subject} ({}{caution})", finding.rule),
            kind: Some(CodeActionKind::QUICKFIX),
            is_preferred: Some(is_safe),
            diagnostics: Some(vec![convert::diagnostic(finding, self.documents)]),
            edit: Some(WorkspaceEdit::new(changes.collect())),
            ..CodeAction::default()
        }
    }

    fn fix_all(&self, files: &Files) -> Option<CodeAction> {
        let edits = self.safe_edits(files).filter(|edits| !edits.is_empty())?;
        Some(CodeAction {
            title: "Apply pyamlfix's safe fixes".to_owned(),
            kind: Some(FIX_ALL),
            edit: Some(WorkspaceEdit::new([(self.params.text_document.uri.clone(), edits)].into())),
            ..CodeAction::default()
        })
    }

    fn hover(&self) -> Option<Hover> {
        let (span, explained) =
            engine::explain_at(&self.load().files?, &self.open.path, self.cursor())?;
        let markup = MarkupContent {
            kind: MarkupKind::Markdown,
            value: report::explain_markdown(&explained),
        };
        Some(Hover {
            contents: HoverContents::Markup(markup),
            range: Some(self.buffer.range(span)),
        })
    }

    fn definitions(&self) -> Option<Vec<lsp_types::Location>> {
        let places = engine::definitions(&self.load().files?, &self.open.path, self.cursor());
        Some(places.iter().flatten().filter_map(|place| self.documents.location(place)).collect())
    }

    fn completions(&self) -> Option<Vec<CompletionItem>> {
        // A half-typed buffer may not parse; the keys of the saved file do as well.
        let saved = || {
            let mut workspace = self.documents.workspace.clone();
            workspace.buffers.remove(&self.open.path);
            workspace.load(&self.open.anchor).files
        };
        let found = engine::completions(
            &self.load().files.or_else(saved)?,
            self.buffer.source,
            self.cursor(),
        )?;
        let kind = if found.is_type {
            CompletionItemKind::TYPE_PARAMETER
        } else {
            CompletionItemKind::VARIABLE
        };
        let items = found.choices.into_iter().map(|choice| CompletionItem {
            text_edit: Some(TextEdit::new(self.buffer.range(found.replace), choice.clone()).into()),
            label: choice,
            kind: Some(kind),
            ..CompletionItem::default()
        });
        Some(items.collect())
    }
}
