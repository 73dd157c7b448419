//! The fix of a single finding, as an editor offers it.

use super::suggestion::with_suggestion;
use crate::config::{File, Files};
use crate::diagnostic::{Assumption, Finding, Safety};
use crate::engine::failures;
use crate::engine::read;
use crate::engine::redact;
use crate::engine::{add_fix_status, every_fix, lints, select_lint_fixes};
use crate::infer::{Analysis, Assumptions};
use crate::lint::{BindingPolicy, Lint};
use crate::program::Program;
use crate::proof::{EditProof, ProofGoal};
use crate::text::{Source, Span};
use std::path::Path;
use std::sync::Arc;

const MOST_FIXES: usize = 16;

/// One finding's fix, and the files as it would leave them.
pub(crate) struct QuickFix {
    pub finding: Finding,
    pub edited: Vec<Arc<Source>>,
}

/// The fixes of the findings on a part of a file.
pub(crate) fn quick_fixes(files: &Files, path: &Path, within: Span) -> Vec<QuickFix> {
    files.parts().iter().flat_map(|part| fixes_in_program(part, path, within)).collect()
}

fn is_within(Finding { place, .. }: &Finding, path: &Path, within: Span) -> bool {
    place.source.path == path && place.span.start <= within.end && within.start <= place.span.end
}

/// The fix of a finding that keeps a file from being loaded, as a misspelt setting does.
pub(crate) fn quick_fix_for_unloaded(
    failure: Finding,
    source: &Source,
    within: Span,
) -> Option<QuickFix> {
    if is_within(&failure, &source.path, within) { suggested_fix(source, failure) } else { None }
}

/// `source` is the file of the finding, with no secret masked.
fn suggested_fix(source: &Source, finding: Finding) -> Option<QuickFix> {
    let edited = vec![Arc::new(with_suggestion(source, &finding)?)];
    let finding =
        Finding { fix: Some(Safety::Unsafe), assumption: Assumption::AsSuggested, ..finding };
    Some(QuickFix { finding, edited })
}

/// The fix of each finding here. A finding that has none may still have a "did you mean" to apply.
fn fixes_in_program(files: &Files, path: &Path, within: Span) -> Vec<QuickFix> {
    let (Ok(program), Some(file)) = (read::program(files, None), files.find(path)) else {
        return Vec::new();
    };
    let analysis = Analysis::of(&program, None);
    let lints = lints(&analysis, BindingPolicy::Hidden);
    let is_here = |lint: &&Lint| is_within(&lint.finding, path, within);
    let may_have_a_fix =
        |lint: &&Lint| !lint.proposals.is_empty() || lint.finding.suggestion().is_some();
    let mut excerpts = program.excerpts();
    let mut fixes = Vec::new();
    for lint in lints.iter().filter(is_here).filter(may_have_a_fix).take(MOST_FIXES) {
        if lint.proposals.is_empty() {
            let mut finding = lint.finding.clone();
            redact(&mut excerpts, &mut finding);
            fixes.extend(
                suggested_fix(&file.source, finding).filter(|fix| is_harmless(&program, file, fix)),
            );
        } else if let Some(mut fix) = proven_fix(&analysis, lint, &lints) {
            redact(&mut excerpts, &mut fix.finding);
            fixes.push(fix);
        }
    }
    fixes
}

/// A binding brings the quotes that it needs with it.
fn proven_fix<'a>(analysis: &Analysis<'a>, lint: &Lint<'a>, all: &[Lint<'a>]) -> Option<QuickFix> {
    let quotes: Vec<_> = lint
        .proposals
        .iter()
        .flat_map(|proposal| &proposal.once_quoted)
        .map(|written| written.place())
        .collect();
    let is_needed =
        |other: &&Lint| quotes.iter().any(|place| place.order() == other.finding.place.order());
    let together: Vec<Lint> =
        std::iter::once(lint).chain(all.iter().filter(is_needed)).cloned().collect();
    let judgement =
        select_lint_fixes(analysis, &together, every_fix(lint.proposals.first()?.stage));
    let verdict = judgement.statuses.into_iter().next().filter(|verdict| verdict.kept.is_some())?;
    let (before, after) = (analysis.program.project.files, judgement.edited?);
    let edited = before.changed_in(&after);
    let mut finding = lint.finding.clone();
    add_fix_status(&mut finding, verdict);

    Some(QuickFix { finding, edited: edited.map(|(_, new)| new.source.clone()).collect() })
}

/// Whether a suggested edit to one file passes the proof for the correction of a typo.
fn is_harmless(program: &Program<'_>, file: &File, fix: &QuickFix) -> bool {
    let parsed = fix
        .edited
        .iter()
        .map(|source| File::parse(file.role.clone(), source.with_text(source.text.clone())));
    let Ok(edited) = parsed.collect() else { return false };
    let nothing = Assumptions::default();
    let proof = EditProof::new(ProofGoal::Repaired, &nothing, failures);
    proof.prove(program, &program.project.files.with_edited(edited), |_, _, _| ()).is_ok()
}
