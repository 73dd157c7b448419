//! `fix`: applies the proposals that can be proven, until none is left. The CLI and the server
//! share it.

use super::check::{lints, with_verdict};
use super::redact::Redactor;
use super::{Failure, Outcome, read};
use crate::config::{File, Files, Project};
use crate::deliver::Release;
use crate::diagnostic::{Finding, INVALID_FILE, Safety};
use crate::fix::{Policy, Verdict, judge};
use crate::infer::Survey;
use crate::lint::{self, Context, Coverage, Effect, Keys, Lint};
use crate::text::{Source, Span};
use std::path::Path;
use std::sync::Arc;

/// A fix can uncover another, as quotes do for a binding. No chain is this long.
const MAX_ROUNDS: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct FixOptions<'a> {
    pub allow: Safety,
    /// Leaves out fixes that touch any other file.
    pub only: Option<&'a Path>,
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
}

enum Round {
    Edited(Box<Files>, Vec<Applied>),
    Settled(Outcome),
}

pub(crate) fn fix(files: &Files, options: FixOptions<'_>) -> Result<Fixed, Failure> {
    let (mut files, mut applied) = (files.clone(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        match round(&files, options)? {
            Round::Settled(outcome) => return Ok(Fixed { files, applied, outcome }),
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

fn round(files: &Files, FixOptions { allow, only }: FixOptions<'_>) -> Result<Round, Failure> {
    let program = read::program(files, None)?;
    let survey = Survey::new(&program, program.project.selected(None), Release::CURRENT);
    let (context, mut lints) = (Context::new(&survey, Coverage::Surveyed), lints(&survey));
    let reported = lints.len();
    if allow == Safety::Unsafe {
        lints.extend(lint::silence(context.project, lint::bind_hidden(&context)));
    }
    let judgement = judge(&survey, &lints, Policy { up_to: allow, only });
    if let Some(edited) = judgement.edited {
        let mut applied: Vec<Applied> =
            lints.into_iter().zip(judgement.verdicts).filter_map(applied).collect();
        let mut redactor = Redactor::new(context.project);
        applied.iter_mut().for_each(|it| redactor.change(&mut it.finding, &mut it.effects));
        return Ok(Round::Edited(Box::new(edited), applied));
    }
    // What is left is judged once more, to say which fixes `--unsafe-fixes` would release.
    lints.truncate(reported);
    let has_guesses = lints.iter().flat_map(|lint| &lint.proposals).any(|it| it.is_guess);
    let verdicts = match allow == Safety::Safe && has_guesses && only.is_none() {
        true => judge(&survey, &lints, Policy { up_to: Safety::Unsafe, only }).verdicts,
        false => judgement.verdicts,
    };
    let findings =
        lints.into_iter().zip(verdicts).map(|(lint, verdict)| with_verdict(lint, verdict));
    Ok(Round::Settled(Outcome::new(
        context.project,
        findings.collect(),
        lint::not_checked(&context, Keys::All),
    )))
}

fn applied((lint, verdict): (Lint<'_>, Verdict)) -> Option<Applied> {
    let proposal = lint.proposals.into_iter().nth(verdict.kept?.0)?;
    Some(Applied { finding: lint.finding, effects: proposal.effects })
}

/// One finding's fix, and the files as it would leave them.
pub(crate) struct QuickFix {
    pub finding: Finding,
    pub edited: Vec<Arc<Source>>,
}

/// The fixes of the findings on a part of a file.
pub(crate) fn quick_fixes(files: &Files, path: &Path, within: Span) -> Vec<QuickFix> {
    const MOST: usize = 16;
    let Ok(program) = read::program(files, None) else { return Vec::new() };
    let survey = Survey::new(&program, program.project.selected(None), Release::CURRENT);
    let lints = lints(&survey);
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
    let judgement = judge(survey, &together, Policy { up_to: Safety::Unsafe, only: None });
    let verdict = judgement.verdicts.into_iter().next().filter(|it| it.kept.is_some())?;
    let (before, after) = (survey.program.project.files, judgement.edited?);
    let edited = before.iter().zip(after.iter()).filter(|(old, new)| !old.is(new));
    let mut finding = with_verdict(lint.clone(), verdict);
    Redactor::new(&survey.program.project).finding(&mut finding);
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
        let (before, after) = (Project::read(original, None), Project::read(&self.files, None));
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
pub(crate) fn fix_one(files: &Files, path: &Path, allow: Safety) -> Option<Arc<Source>> {
    files.find(path)?;
    let fixed = fix(files, FixOptions { allow, only: Some(path) }).ok()?;
    Some(fixed.files.find(path)?.source.clone())
}
