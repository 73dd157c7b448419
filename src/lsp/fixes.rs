//! Formatting and code actions.

use super::convert;
use super::request::Request;
use crate::config::Files;
use crate::diagnostic::{Assumption, Safety};
use crate::engine::{self, FixOptions, QuickFix};
use crate::text::{Span, shorten};
use lsp_types::{CodeAction, CodeActionKind, TextEdit, WorkspaceEdit};

pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.pyamlfix");

impl Request<'_> {
    pub fn formatting(&self) -> Option<Vec<TextEdit>> {
        self.safe_edits(&self.load().included()?.whole().ok()?)
    }

    fn safe_edits(&self, files: &Files) -> Option<Vec<TextEdit>> {
        Some(self.buffer.edits(&*engine::fix_one(
            files,
            &self.open.path,
            FixOptions::new(Safety::Safe),
        )?))
    }

    pub fn code_actions(&self) -> Option<Vec<CodeAction>> {
        if self.documents.client.lacks_edits_in_actions {
            return None;
        }
        let files = self.load().included()?.whole().ok()?;
        let (range, context) = (self.params.range, &self.params.context);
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
        let is_safe = finding.fix == Some(Safety::Safe);
        let (unnamed, guess) = match finding.assumption {
            Assumption::AsWritten => ("this value", "treats it as written"),
            Assumption::AsSuggested => ("this slip", "changes what is deployed"),
        };
        let subject =
            finding.key.as_deref().map_or(unnamed.to_owned(), |key| format!("`{}`", shorten(key)));
        let caution = if is_safe { String::new() } else { format!(", unsafe: {guess}") };
        CodeAction {
            title: match finding.suggestion() {
                Some(meant) => format!("Write `{meant}` ({}{caution})", finding.rule),
                None => format!("Fix {subject} ({}{caution})", finding.rule),
            },
            kind: Some(CodeActionKind::QUICKFIX),
            is_preferred: Some(is_safe),
            diagnostics: Some(vec![convert::diagnostic(finding, self.documents)]),
            edit: Some(self.edit(files, edited)),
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
}
