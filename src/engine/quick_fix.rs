//! The fix of a single finding, as an editor offers it.

use super::check::{add_verdict, every_fix, judge_lints, lints};
use super::read;
use super::redact::Redactor;
use crate::config::Files;
use crate::diagnostic::Finding;
use crate::infer::Survey;
use crate::lint::{Lint, Precaution};
use crate::text::{Source, Span};
use std::path::Path;
use std::sync::Arc;

/// One finding's fix, and the files as it would leave them.
pub(crate) struct QuickFix {
    pub finding: Finding,
    pub edited: Vec<Arc<Source>>,
}

/// The fixes of the findings on a part of a file.
pub(crate) fn quick_fixes(files: &Files, path: &Path, within: Span) -> Vec<QuickFix> {
    files.parts().iter().flat_map(|part| quick_fixes_in_program(part, path, within)).collect()
}

fn quick_fixes_in_program(files: &Files, path: &Path, within: Span) -> Vec<QuickFix> {
    const MOST: usize = 16;
    let Ok(program) = read::program(files, None) else { return Vec::new() };
    let survey = Survey::of(&program, None);
    let lints = lints(&survey, Precaution::Hidden);
    let here = lints.iter().filter(|lint| {
        let place = &lint.finding.place;
        let overlaps = place.span.start <= within.end && within.start <= place.span.end;
        overlaps && place.source.path == path && !lint.proposals.is_empty()
    });
    here.take(MOST).filter_map(|lint| quick_fix(&survey, lint, &lints)).collect()
}

/// A binding brings the quotes that it needs with it.
fn quick_fix<'a>(survey: &Survey<'a>, lint: &Lint<'a>, all: &[Lint<'a>]) -> Option<QuickFix> {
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
    let judgement = judge_lints(survey, &together, every_fix(lint.proposals.first()?.stage));
    let verdict = judgement.verdicts.into_iter().next().filter(|verdict| verdict.kept.is_some())?;
    let (before, after) = (survey.program.project.files, judgement.edited?);
    let edited = before.iter().zip(after.iter()).filter(|(old, new)| !old.is(new));
    let mut finding = lint.finding.clone();
    add_verdict(&mut finding, verdict);
    Redactor::new(survey.program).finding(&mut finding);
    Some(QuickFix { finding, edited: edited.map(|(_, new)| new.source.clone()).collect() })
}
