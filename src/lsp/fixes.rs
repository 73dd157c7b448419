//! Handles formatting and code action requests. Formatting applies the safe fixes.
//!
//! Editors ask for code actions whenever the cursor moves. A client that can resolve an action gets
//! a list with no edits, and the proof runs for the one that the user chooses.

use super::cache::{Cache, Loaded};
use super::documents::Documents;
use super::request::Request;
use crate::config::Files;
use crate::diagnostic::{Assumption, Finding, Safety};
use crate::editor::{self, AnalysedProject, Candidate, QuickFix};
use crate::engine::{self, FixOptions};
use crate::text::{Span, shorten};
use lsp_types::{CodeAction, CodeActionKind, TextEdit, WorkspaceEdit};
use serde_json::{Value as Json, json};

pub(super) const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.pyamlfix");
const OUTDATED: &str = "the files have changed since this fix was offered; ask for it again";

/// Proves a listed action and adds its edit. An error tells the user why there is none.
pub(super) fn resolve<'a>(
    documents: &Documents,
    cache: &'a Cache<'a>,
    action: CodeAction,
) -> Result<CodeAction, String> {
    let Some(data) = action.data.as_ref().filter(|_| action.edit.is_none()) else {
        return Ok(action);
    };
    let params = serde_json::from_value(data.clone()).or(Err(OUTDATED))?;
    let request = Request::new(documents, cache, params).ok_or(OUTDATED)?;
    let edit = match data.get("index").and_then(Json::as_u64) {
        Some(index) => request.resolve_quick_fix(&action, index as usize)?,
        None => request.fix_all_edit().ok_or("no fix of this file alone passes the proof")?,
    };
    Ok(CodeAction { edit: Some(edit), ..action })
}

impl<'a> Request<'_, 'a> {
    pub fn formatting(&self) -> Option<Vec<TextEdit>> {
        if !self.cached()?.checked()?.has_proposals() {
            return Some(Vec::new());
        }
        self.safe_edits(&self.load_for_edit().unless_skipped()?.into_complete_files().ok()?)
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
        let (loaded, context) = (self.cached().filter(|it| !it.is_skipped)?, &self.params.context);
        let mut actions = Vec::new();
        if context.accepts(&CodeActionKind::QUICKFIX) {
            actions.extend(match loaded.checked() {
                Some(project) => self.quick_fixes(&self.candidates(project)),
                None => self.quick_fixes_for_load_errors(&loaded.failures, self.selection()),
            });
        }
        let fix_all = CodeAction {
            title: "Apply pyamlfix's safe fixes".to_owned(),
            kind: Some(FIX_ALL),
            ..CodeAction::default()
        };
        if context.asks_for(&FIX_ALL) {
            actions
                .extend(self.fix_all_edit().map(|edit| CodeAction { edit: Some(edit), ..fix_all }));
        } else if context.accepts(&FIX_ALL)
            && self.documents.client.resolves_edits
            && let Some(project) = loaded.checked()
            && editor::may_have_safe_fixes(project, &self.open.path)
        {
            actions.push(CodeAction { data: Some(self.action_data(None)), ..fix_all });
        }
        Some(actions)
    }

    fn selection(&self) -> Span {
        let range = self.params.range;
        Span::new(self.buffer.offset(range.start), self.buffer.offset(range.end))
    }

    fn candidates<'p>(&self, project: &'p AnalysedProject<'p>) -> Vec<Candidate<'p>> {
        editor::fix_candidates(project, &self.open.path, self.selection())
    }

    /// Returns what `resolve` needs to find an action again: this request, and a candidate's index.
    fn action_data(&self, index: Option<usize>) -> Json {
        json!({"textDocument": self.params.text_document, "range": self.params.range, "index": index})
    }

    fn quick_fixes(&self, candidates: &[Candidate<'_>]) -> Vec<CodeAction> {
        if self.documents.client.resolves_edits || candidates.is_empty() {
            let listed = |(index, candidate): (usize, &Candidate<'_>)| CodeAction {
                data: Some(self.action_data(Some(index))),
                ..self.quick_fix_action(&candidate.finding, None)
            };
            return candidates.iter().enumerate().map(listed).collect();
        }
        let fresh = Loaded::new(self.load_for_edit());
        match self.cached_if_same(&fresh) {
            Some(project) => self.proven_actions(project),
            None => fresh.checked().map(|project| self.proven_actions(project)).unwrap_or_default(),
        }
    }

    /// Returns the cached project, whose analysis is done, if it can stand for `fresh`.
    fn cached_if_same(&self, fresh: &Loaded<'_>) -> Option<&'a AnalysedProject<'a>> {
        self.cached().filter(|cached| cached.stands_for(fresh))?.checked()
    }

    fn proven_actions<'p>(&self, project: &'p AnalysedProject<'p>) -> Vec<CodeAction> {
        let action = |QuickFix { finding, edited }| {
            self.quick_fix_action(&finding, Some(self.workspace_edit(project.files(), &edited)))
        };
        self.candidates(project).iter().flat_map(Candidate::prove).map(action).collect()
    }

    fn resolve_quick_fix(
        &self,
        listed: &CodeAction,
        index: usize,
    ) -> Result<WorkspaceEdit, String> {
        let fresh = Loaded::new(self.load_for_edit());
        match self.cached_if_same(&fresh) {
            Some(project) => self.prove_listed(project, listed, index),
            None => self.prove_listed(fresh.checked().ok_or(OUTDATED)?, listed, index),
        }
    }

    fn prove_listed<'p>(
        &self,
        project: &'p AnalysedProject<'p>,
        listed: &CodeAction,
        index: usize,
    ) -> Result<WorkspaceEdit, String> {
        let range = |action: &CodeAction| Some(action.diagnostics.as_ref()?.first()?.range);
        let candidate = self.candidates(project).into_iter().nth(index).filter(|candidate| {
            let now = self.quick_fix_action(&candidate.finding, None);
            now.title == listed.title && range(&now) == range(listed)
        });
        let candidate = candidate.ok_or(OUTDATED)?;
        let fix = candidate.prove()?;
        if fix.finding.fix > candidate.finding.fix {
            return Err("this fix turned out to be unsafe; `pyamlfix check` says why".to_owned());
        }
        Ok(self.workspace_edit(project.files(), &fix.edited))
    }

    fn quick_fixes_for_load_errors(&self, errors: &[Finding], span: Span) -> Vec<CodeAction> {
        let fixes = errors.iter().filter_map(|error| {
            editor::quick_fix_for_load_error(error.clone(), self.buffer.source, span)
        });
        fixes
            .filter_map(|fix| {
                let edits = self.buffer.edits_to(fix.edited.first()?);
                Some(self.quick_fix_action(&fix.finding, Some(self.buffer_edit(edits))))
            })
            .collect()
    }

    /// Wraps edits to the open file in a workspace edit.
    fn buffer_edit(&self, edits: Vec<TextEdit>) -> WorkspaceEdit {
        WorkspaceEdit::new([(self.params.text_document.uri.clone(), edits)].into())
    }

    /// Builds the code action for one fix. The title of an unsafe fix states the risk.
    fn quick_fix_action(&self, finding: &Finding, edit: Option<WorkspaceEdit>) -> CodeAction {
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
            edit,
            ..CodeAction::default()
        }
    }

    fn fix_all_edit(&self) -> Option<WorkspaceEdit> {
        self.formatting().filter(|edits| !edits.is_empty()).map(|edits| self.buffer_edit(edits))
    }
}
