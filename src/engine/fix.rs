//! `fix`: applies the proposals that can be proven, until none is left. The CLI and the server
//! share it.

use super::causes::applied_by_cause;
use super::check::{check, every_fix, judged, lints, take_verdicts, with_verdict, with_verdicts};
use super::redact::Redactor;
use super::{Failure, Outcome, Remedy, deprecation, read};
use crate::config::{File, Files, Role};
use crate::deliver::Release;
use crate::diagnostic::{Finding, INVALID_FILE, Safety};
use crate::fix::{Judgement, Policy, Verdict, judge};
use crate::infer::Survey;
use crate::lint::{self, Context, Coverage, Effect, Keys, Lint, Precaution, Stage};
use crate::text::{Source, Span};

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// A fix can uncover another, as quotes do for a binding. No chain is this long.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Copy)]
pub(crate) struct FixOptions<'a> {
    pub allow: Safety,
    /// Leaves out fixes that touch any other file.
    pub only: Option<&'a Path>,
    pub precaution: Precaution,
}

impl FixOptions<'_> {
    pub fn new(allow: Safety) -> Self {
        Self { allow, only: None, precaution: Precaution::Hidden }
    }
}

pub(crate) struct Applied {
    pub finding: Finding,
    pub effects: Vec<Effect>,
}

pub(crate) struct Fixed {
    pub files: Files,
    pub applied: Vec<Applied>,
    /// What is still wrong afterwards.
    pub outcome: Outcome,
    pub remedies: BTreeSet<Remedy>,
}

enum Round {
    Edited(Box<Files>, Vec<Applied>),
    Settled(Outcome),
}

pub(crate) fn fix(original: &Files, options: FixOptions<'_>) -> Result<Fixed, Failure> {
    match original.component_count() {
        0 => fix_program(original, options),
        count => fix_components(original, count, options),
    }
}

/// The components share one file, so each starts from the text that the last one left, and the
/// places of what is still wrong are known only at the end.
fn fix_components(
    original: &Files,
    count: usize,
    options: FixOptions<'_>,
) -> Result<Fixed, Failure> {
    let (mut files, mut applied) = (original.clone(), Vec::new());
    for index in 0..count {
        let fixed = fix_program(&files.component(index), options)?;
        files.project = fixed.files.project.in_role(Role::Project);
        applied.extend(fixed.applied);
    }
    Ok(Fixed { outcome: check(&files, None), files, applied, remedies: BTreeSet::new() })
}

fn fix_program(original: &Files, options: FixOptions<'_>) -> Result<Fixed, Failure> {
    let (mut files, mut applied) = (original.clone(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        match round(&files, options)? {
            Round::Settled(outcome) => {
                return Ok(Fixed {
                    remedies: deprecation::remedies(original, &files),
                    files,
                    applied: applied_by_cause(applied),
                    outcome,
                });
            }
            Round::Edited(edited, more) => {
                files = *edited;
                applied.extend(more);
            }
        }
    }
    let finding =
        Finding::error(INVALID_FILE, files.project.at(Span::at(0)), "the fixes do not settle");
    Err(Box::new(
        finding.help("nothing was written; mend the findings of `pyamlfix check` by hand"),
    ))
}

/// Applies the fixes of the first stage that has any.
fn round(files: &Files, options: FixOptions<'_>) -> Result<Round, Failure> {
    let program = read::program(files, None)?;
    let survey = Survey::new(&program, program.project.selected(None), Release::CURRENT);
    let (context, lints) =
        (Context::new(&survey, Coverage::Surveyed), lints(&survey, options.precaution));
    let mut verdicts = vec![Verdict::default(); lints.len()];
    for stage in Stage::ALL {
        match try_lints(&survey, &lints, Policy { up_to: options.allow, only: options.only, stage })
        {
            Ok(round) => return Ok(round),
            Err(of_stage) => take_verdicts(&mut verdicts, of_stage),
        }
    }
    // What is left is judged once more, to say which fixes `--unsafe-fixes` would release.
    let has_guesses = lints.iter().flat_map(|lint| &lint.proposals).any(|it| it.is_guess);
    let findings = if options.allow == Safety::Safe && has_guesses && options.only.is_none() {
        judged(&survey, lints)
    } else {
        with_verdicts(lints, verdicts)
    };
    Ok(Round::Settled(Outcome::new(&program, findings, lint::not_checked(&context, Keys::All))))
}

/// The edited project, or else the verdict on each lint.
fn try_lints<'a>(
    survey: &Survey<'a>,
    lints: &[Lint<'a>],
    policy: Policy<'_>,
) -> Result<Round, Vec<Verdict>> {
    let Judgement { verdicts, edited } = judge(survey, lints, policy);
    let Some(edited) = edited else { return Err(verdicts) };
    let mut redactor = Redactor::new(survey.program);
    let applied = lints.iter().zip(verdicts).filter_map(|(lint, verdict)| {
        let (mut finding, mut effects) =
            (lint.finding.clone(), lint.proposals.get(verdict.kept?.0)?.effects.clone());
        redactor.change(&mut finding, &mut effects);
        Some(Applied { finding, effects })
    });
    Ok(Round::Edited(Box::new(edited), applied.collect()))
}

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
    let survey = Survey::new(&program, program.project.selected(None), Release::CURRENT);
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
    let quotes: Vec<_> =
        lint.proposals.iter().flat_map(|it| &it.once_quoted).map(|it| it.place()).collect();
    let is_needed =
        |other: &&Lint| quotes.iter().any(|it| it.order() == other.finding.place.order());
    let together: Vec<Lint> =
        std::iter::once(lint).chain(all.iter().filter(is_needed)).cloned().collect();
    let judgement = judge(survey, &together, every_fix(lint.proposals.first()?.stage));
    let verdict = judgement.verdicts.into_iter().next().filter(|it| it.kept.is_some())?;
    let (before, after) = (survey.program.project.files, judgement.edited?);
    let edited = before.iter().zip(after.iter()).filter(|(old, new)| !old.is(new));
    let mut finding = with_verdict(lint.clone(), verdict);
    Redactor::new(survey.program).finding(&mut finding);
    Some(QuickFix { finding, edited: edited.map(|(_, new)| new.source.clone()).collect() })
}

impl Fixed {
    /// Each changed file, before and after, in the order in which they must be written.
    pub fn changed<'a>(
        &'a self,
        original: &'a Files,
    ) -> impl Iterator<Item = (&'a File, &'a File)> {
        original.iter().zip(self.files.iter()).filter(|(old, new)| !old.is(new))
    }
}

/// One changed file, fit to be shown.
pub(crate) struct Difference {
    pub old: Arc<Source>,
    pub new: Arc<Source>,
    pub has_secrets: bool,
}

impl Fixed {
    pub fn differences(&self, original: &Files) -> Vec<Difference> {
        let (before, after) = (read::untyped_program(original), read::untyped_program(&self.files));
        let (mut before, mut after) = (Redactor::new(&before), Redactor::new(&after));
        let differences = self.changed(original).map(|(old, new)| {
            let (masked_old, masked_new) =
                (before.source(&old.source.path), after.source(&new.source.path));
            Difference {
                has_secrets: masked_old.is_some(),
                old: masked_old.unwrap_or(old.source.clone()),
                new: masked_new.unwrap_or(new.source.clone()),
            }
        });
        differences.collect()
    }
}

/// One file with the fixes that need no other file, as an editor saves it.
pub(crate) fn fix_one(files: &Files, path: &Path, options: FixOptions<'_>) -> Option<Arc<Source>> {
    files.find(path)?;
    let fixed = fix(files, FixOptions { only: Some(path), ..options }).ok()?;
    Some(fixed.files.find(path)?.source.clone())
}
