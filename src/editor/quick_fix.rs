//! Quick fixes: the fix for one finding at a time, as an editor offers it.

use super::suggestion::apply_suggestion;
use crate::config::{File, Files};
use crate::diagnostic::{Assumption, Finding, Safety};
use crate::engine::failures_by_stack;
use crate::engine::read;
use crate::engine::redact;
use crate::engine::{add_fix_status, all_fixes_policy, run_lints, select_lint_fixes};
use crate::infer::{Analysis, Assumptions};
use crate::lint::{BindingPolicy, Lint};
use crate::program::Program;
use crate::proof::{EditProof, ProofGoal};
use crate::text::{Source, Span};
use std::path::Path;
use std::sync::Arc;

const MAX_FIXES: usize = 16;

/// A finding, with the new text of each file that its fix changes.
pub(crate) struct QuickFix {
    pub finding: Finding,
    pub edited: Vec<Arc<Source>>,
}

/// Returns the fixes for the findings that overlap `selection` in the file at `path`.
pub(crate) fn quick_fixes(files: &Files, path: &Path, selection: Span) -> Vec<QuickFix> {
    files
        .split_by_component()
        .iter()
        .flat_map(|part| fixes_in_program(part, path, selection))
        .collect()
}

fn overlaps(Finding { place, .. }: &Finding, path: &Path, selection: Span) -> bool {
    place.source.path == path
        && place.span.start <= selection.end
        && selection.start <= place.span.end
}

/// Returns the fix for an error that prevents a file from loading, such as a misspelt setting.
pub(crate) fn quick_fix_for_load_error(
    error: Finding,
    source: &Source,
    selection: Span,
) -> Option<QuickFix> {
    if overlaps(&error, &source.path, selection) { suggested_fix(source, error) } else { None }
}

/// Turns a finding's "did you mean" into an unsafe fix. `source` is the finding's file, unmasked.
fn suggested_fix(source: &Source, finding: Finding) -> Option<QuickFix> {
    let edited = vec![Arc::new(apply_suggestion(source, &finding)?)];
    let finding =
        Finding { fix: Some(Safety::Unsafe), assumption: Assumption::AsSuggested, ..finding };
    Some(QuickFix { finding, edited })
}

/// Returns the quick fixes in one program. A finding with no proposal may still offer its "did you
/// mean".
fn fixes_in_program(files: &Files, path: &Path, selection: Span) -> Vec<QuickFix> {
    let (Ok(program), Some(file)) = (read::program(files, None), files.find(path)) else {
        return Vec::new();
    };
    let analysis = Analysis::for_named_or_all_stacks(&program, None);
    let lints = run_lints(&analysis, BindingPolicy::HiddenValues);
    let is_selected = |lint: &&Lint| overlaps(&lint.finding, path, selection);
    let may_have_a_fix =
        |lint: &&Lint| !lint.proposals.is_empty() || lint.finding.suggestion().is_some();
    let mut excerpts = program.excerpts();
    let mut fixes = Vec::new();
    for lint in lints.iter().filter(is_selected).filter(may_have_a_fix).take(MAX_FIXES) {
        if lint.proposals.is_empty() {
            let mut finding = lint.finding.clone();
            redact(&mut excerpts, &mut finding);
            fixes.extend(
                suggested_fix(&file.source, finding)
                    .filter(|fix| passes_proof(&program, file, fix)),
            );
        } else if let Some(mut fix) = proven_fix(&analysis, lint, &lints) {
            redact(&mut excerpts, &mut fix.finding);
            fixes.push(fix);
        }
    }
    fixes
}

/// Returns the fix for `lint` if it passes the proof. If a binding needs a stack value to be
/// quoted, the fix that adds the quotes is taken from `all` and included.
fn proven_fix<'a>(analysis: &Analysis<'a>, lint: &Lint<'a>, all: &[Lint<'a>]) -> Option<QuickFix> {
    let to_quote: Vec<_> = lint
        .proposals
        .iter()
        .flat_map(|proposal| &proposal.required_quotes)
        .map(|written| written.place())
        .collect();
    let is_prerequisite = |other: &&Lint| {
        to_quote.iter().any(|place| place.sort_key() == other.finding.place.sort_key())
    };
    let group: Vec<Lint> =
        std::iter::once(lint).chain(all.iter().filter(is_prerequisite)).cloned().collect();
    let selected =
        select_lint_fixes(analysis, &group, all_fixes_policy(lint.proposals.first()?.stage));
    let status = selected.statuses.into_iter().next().filter(|status| status.accepted.is_some())?;
    let (before, after) = (analysis.program.project.files, selected.edited?);
    let edited = before.changed_files(&after);
    let mut finding = lint.finding.clone();
    add_fix_status(&mut finding, status);

    Some(QuickFix { finding, edited: edited.map(|(_, new)| new.source.clone()).collect() })
}

/// True if a "did you mean" edit to `file` passes the proof that typo corrections must pass.
fn passes_proof(program: &Program<'_>, file: &File, fix: &QuickFix) -> bool {
    let parsed = fix
        .edited
        .iter()
        .map(|source| File::parse(file.role.clone(), source.with_text(source.text.clone())));
    let Ok(edited) = parsed.collect() else { return false };
    let assumptions = Assumptions::default();
    let proof = EditProof::new(ProofGoal::StillDeploys, &assumptions, failures_by_stack);
    proof.prove(program, &program.project.files.with_edited(edited), |_, _, _| ()).is_ok()
}
