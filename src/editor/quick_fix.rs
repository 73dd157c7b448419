//! Quick fixes: the fix for one finding at a time. Listing them is cheap, and each is proven alone.

use super::analysed::{Analysed, AnalysedProject};
use super::suggestion::apply_suggestion;
use crate::config::File;
use crate::diagnostic::{Assumption, Finding, Safety};
use crate::engine::{
    add_fix_status, all_fixes_policy, failures_by_stack, redact, select_lint_fixes,
};
use crate::infer::{Analysis, Assumptions};
use crate::lint::Lint;
use crate::plan::Stage;
use crate::program::Program;
use crate::proof::{EditProof, ProofGoal};
use crate::text::{Source, Span};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

const MAX_FIXES: usize = 16;
const UNPROVEN: &str = "the fix is withheld, since it could not be proven harmless";

/// A finding, with the new text of each file that its fix changes.
pub(crate) struct QuickFix {
    pub finding: Finding,
    pub edited: Vec<Arc<Source>>,
}

/// A fix that has not been proven yet.
pub(crate) struct Candidate<'a> {
    /// The finding, whose `fix` is the safety to expect.
    pub finding: Finding,
    part: &'a Analysed<'a>,
    lint: &'a Lint<'a>,
}

/// Returns the possible fixes for the findings that overlap `selection` in the file at `path`. A
/// finding with no proposal may still offer its "did you mean".
pub(crate) fn fix_candidates<'a>(
    project: &'a AnalysedProject<'a>,
    path: &Path,
    selection: Span,
) -> Vec<Candidate<'a>> {
    let all = project.checked_parts().flat_map(|part| {
        part.lints().iter().zip(part.findings()).map(move |(lint, shown)| (part, lint, shown))
    });
    // Every component of a plugin reports a mistake in the text around the components.
    let mut seen = BTreeSet::new();
    let selected = all.filter(|&(_, _, shown)| {
        overlaps(shown, path, selection)
            && seen.insert((shown.rule, shown.place.span, &shown.message))
    });
    let candidates = selected.filter_map(|(part, lint, shown)| {
        let finding = if lint.proposals.is_empty() {
            shown.suggestion().map(|_| as_suggested(shown.clone()))?
        } else {
            Finding { fix: Some(expected_safety(lint)), ..shown.clone() }
        };
        Some(Candidate { finding, part, lint })
    });
    candidates.take(MAX_FIXES).collect()
}

/// True if a finding in the file at `path` has a fix that is safe if it passes the proof.
pub(crate) fn may_have_safe_fixes<'a>(project: &'a AnalysedProject<'a>, path: &Path) -> bool {
    project.checked_parts().flat_map(Analysed::lints).any(|lint| {
        !lint.proposals.is_empty()
            && expected_safety(lint) == Safety::Safe
            && lint.finding.place.source.path == path
    })
}

fn expected_safety(lint: &Lint<'_>) -> Safety {
    let mut proposals = lint.proposals.iter();
    let is_guess = proposals.any(|proposal| proposal.is_guess || proposal.stage == Stage::Typos);
    if is_guess { Safety::Unsafe } else { Safety::Safe }
}

impl Candidate<'_> {
    /// Runs the proof. An error tells the user why the fix is withheld.
    pub fn prove(&self) -> Result<QuickFix, String> {
        let analysis = self.part.analysis().ok_or(UNPROVEN)?;
        if !self.lint.proposals.is_empty() {
            return proven_fix(analysis, self.lint, self.part.lints());
        }
        let file = self.part.files.find(&self.finding.place.source.path).ok_or(UNPROVEN)?;
        let fix = suggested_fix(&file.source, self.finding.clone());
        Ok(fix.filter(|fix| passes_proof(analysis.program, file, fix)).ok_or(UNPROVEN)?)
    }
}

fn overlaps(Finding { place, .. }: &Finding, path: &Path, selection: Span) -> bool {
    place.span.start <= selection.end
        && selection.start <= place.span.end
        && place.source.path == path
}

/// Returns the fix for an error that prevents a file from loading, such as a misspelt setting.
pub(crate) fn quick_fix_for_load_error(
    error: Finding,
    source: &Source,
    selection: Span,
) -> Option<QuickFix> {
    if overlaps(&error, &source.path, selection) { suggested_fix(source, error) } else { None }
}

fn as_suggested(finding: Finding) -> Finding {
    Finding { fix: Some(Safety::Unsafe), assumption: Assumption::AsSuggested, ..finding }
}

/// Turns a finding's "did you mean" into an unsafe fix. `source` is the finding's file, unmasked.
fn suggested_fix(source: &Source, finding: Finding) -> Option<QuickFix> {
    let edited = vec![Arc::new(apply_suggestion(source, &finding)?)];
    Some(QuickFix { finding: as_suggested(finding), edited })
}

/// Returns the fix for `lint` if it passes the proof. If a binding needs a stack value to be
/// quoted, the fix that adds the quotes is taken from `all` and included.
fn proven_fix<'a>(
    analysis: &Analysis<'a>,
    lint: &Lint<'a>,
    all: &[Lint<'a>],
) -> Result<QuickFix, String> {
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
    let policy = all_fixes_policy(lint.proposals.first().ok_or(UNPROVEN)?.stage);
    let selected = select_lint_fixes(analysis, &group, policy);
    let status = selected.statuses.into_iter().next().ok_or(UNPROVEN)?;
    let after = selected.edited.filter(|_| status.accepted.is_some());
    let mut finding = lint.finding.clone();
    add_fix_status(&mut finding, status);
    redact(&mut analysis.program.excerpts(), &mut finding);
    let Some(after) = after else {
        return Err(finding.withheld.unwrap_or_else(|| UNPROVEN.to_owned()));
    };
    let edited = analysis.program.project.files.changed_files(&after);
    Ok(QuickFix { finding, edited: edited.map(|(_, new)| new.source.clone()).collect() })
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
