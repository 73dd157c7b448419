//! Handles formatting and code action requests. Formatting applies the safe fixes.

use super::request::Request;
use crate::config::Files;
use crate::diagnostic::{Assumption, Finding, Safety};
use crate::editor;
use crate::engine::{self, FixOptions};
use crate::text::{Span, shorten};
use lsp_types::{CodeAction, CodeActionKind, TextEdit, WorkspaceEdit};

pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.pyamlfix");

impl Request<'_> {
    pub fn formatting(&self) -> Option<Vec<TextEdit>> {
        self.safe_edits(&self.load().unless_skipped()?.into_complete_files().ok()?)
    }

    /// Returns the edits that apply all safe fixes to the open file alone.
    fn safe_edits(&self, files: &Files) -> Option<Vec<TextEdit>> {
        Some(self.buffer.edits_to(&*engine::fix_single_file(
            files,
            &self.open.path,
            FixOptions::new(Safety::Safe),
        )?))
    }

    pub fn code_actions(&self) -> Option<Vec<CodeAction>> {
        if self.documents.client.lacks_edits_in_actions {
            return None;
        }
        let (range, context) = (self.params.range, &self.params.context);
        let span = Span::new(self.buffer.offset(range.start), self.buffer.offset(range.end));
        let loaded = self.load().unless_skipped()?.into_complete_files();
        let mut actions = Vec::new();
        if context.accepts(&CodeActionKind::QUICKFIX) {
            actions.extend(match &loaded {
                Ok(files) => self.quick_fixes(files, span),
                Err(errors) => self.quick_fixes_for_load_errors(errors, span),
            });
        }
        if context.accepts(&FIX_ALL)
            && let Ok(files) = &loaded
        {
            actions.extend(self.fix_all(files));
        }
        Some(actions)
    }

    fn quick_fixes(&self, files: &Files, span: Span) -> Vec<CodeAction> {
        let fixes = editor::quick_fixes(files, &self.open.path, span);
        fixes
            .iter()
            .map(|fix| self.quick_fix_action(&fix.finding, self.workspace_edit(files, &fix.edited)))
            .collect()
    }

    fn quick_fixes_for_load_errors(&self, errors: &[Finding], span: Span) -> Vec<CodeAction> {
        let fixes = errors.iter().filter_map(|error| {
            editor::quick_fix_for_load_error(error.clone(), self.buffer.source, span)
        });
        fixes
            .filter_map(|fix| {
                let edits = self.buffer.edits_to(fix.edited.first()?);
                Some(self.quick_fix_action(&fix.finding, self.buffer_edit(edits)))
            })
            .collect()
    }

    /// Wraps edits to the open file in a workspace edit.
    fn buffer_edit(&self, edits: Vec<TextEdit>) -> WorkspaceEdit {
        WorkspaceEdit::new([(self.params.text_document.uri.clone(), edits)].into())
    }

    /// Builds the code action for one fix. The title of an unsafe fix states the risk.
    fn quick_fix_action(&self, finding: &Finding, edit: WorkspaceEdit) -> CodeAction {
        let is_safe = finding.fix == Some(Safety::Safe);
        let (default_subject, risk) = match finding.assumption {
            Assumption::AsWritten => ("this value", "treats it as written"),
            Assumption::AsSuggested => ("this mistake", "changes what is deployed"),
            Assumption::AllReadTheBinding => {
                ("this binding", "assumes that every reference means the binding")
            }
        };
        let subject = finding
            .key
            .as_deref()
            .map_or(default_subject.to_owned(), |key| format!("`{}`", shorten(key)));
        let caution = if is_safe { String::new() } else { format!(", unsafe: {risk}") };
        CodeAction {
            title: match finding.suggestion() {
                Some(intended) => format!("Write `{intended}` ({}{caution})", finding.rule),
                None => format!("Fix {subject} ({}{caution})", finding.rule),
            },
            kind: Some(CodeActionKind::QUICKFIX),
            is_preferred: Some(is_safe),
            diagnostics: Some(vec![self.documents.to_diagnostic(finding)]),
            edit: Some(edit),
            ..CodeAction::default()
        }
    }

    fn fix_all(&self, files: &Files) -> Option<CodeAction> {
        let edits = self.safe_edits(files).filter(|edits| !edits.is_empty())?;
        Some(CodeAction {
            title: "Apply pyamlfix's safe fixes".to_owned(),
            kind: Some(FIX_ALL),
            edit: Some(self.buffer_edit(edits)),
            ..CodeAction::default()
        })
    }
}
