//! `fix`: applies the proposals that can be proven, until none is left. The CLI and the server
//! share it.

use super::check::{add_fix_statuses, check, lints, select_lint_fixes, with_fix_status};
use super::deployed::failures;
use super::merge_findings::merge_by_cause;
use super::outcome::redact;
use super::{DeprecationRemedy, Outcome, deprecation, read};
use crate::config::{Files, Role};
use crate::diagnostic::{FatalError, Finding, Safety};
use crate::infer::Analysis;
use crate::lint::{self, BindingPolicy, Context, Keys};
use crate::plan::{FixSelection, FixStatus, Policy, Stage};
use crate::program::Program;
use crate::text::{Command, Source, Span, help};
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
    pub binding_policy: BindingPolicy,
}

impl FixOptions<'_> {
    pub fn new(allow: Safety) -> Self {
        Self { allow, only: None, binding_policy: BindingPolicy::Hidden }
    }
}

pub(crate) struct Fixed {
    pub files: Files,
    pub applied: Vec<Finding>,
    /// What is still wrong afterwards.
    pub outcome: Outcome,
    pub remedies: BTreeSet<DeprecationRemedy>,
}

enum Round {
    Edited(Box<Files>, Vec<Finding>),
    Done(Outcome),
}

pub(crate) fn fix(original: &Files, options: FixOptions<'_>) -> Result<Fixed, FatalError> {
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
) -> Result<Fixed, FatalError> {
    let (mut files, mut applied) = (original.clone(), Vec::new());
    for index in 0..count {
        let fixed = fix_program(&files.component(index), options)?;
        files.project = fixed.files.project.in_role(Role::Project);
        applied.extend(fixed.applied);
    }
    Ok(Fixed { outcome: check(&files, None), files, applied, remedies: BTreeSet::new() })
}

fn fix_program(original: &Files, options: FixOptions<'_>) -> Result<Fixed, FatalError> {
    let (mut files, mut applied) = (original.clone(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        match run_round(&files, options)? {
            Round::Done(outcome) => {
                return Ok(Fixed {
                    remedies: deprecation::remedies(original, &files),
                    files,
                    applied: merge_by_cause(applied),
                    outcome,
                });
            }
            Round::Edited(edited, newly_applied) => {
                files = *edited;
                applied.extend(newly_applied);
            }
        }
    }
    let finding = Finding::cannot_run(files.project.at(Span::at(0)), "the fixes do not settle");
    Err(Box::new(finding.help(help![
        "nothing was written; mend the findings of ",
        Command::CHECK,
        " by hand"
    ])))
}

/// Applies the fixes of the first stage that has any.
fn run_round(files: &Files, options: FixOptions<'_>) -> Result<Round, FatalError> {
    let program = read::program(files, None)?;
    let analysis = Analysis::of(&program, None);
    let lints = lints(&analysis, options.binding_policy);
    let mut findings: Vec<Finding> = lints.iter().map(|lint| lint.finding.clone()).collect();
    for stage in Stage::ALL {
        let policy = Policy { up_to: options.allow, only: options.only, stage, failures };
        let FixSelection { statuses, edited } = select_lint_fixes(&analysis, &lints, policy);
        match edited {
            Some(edited) => {
                return Ok(Round::Edited(
                    Box::new(edited),
                    applied_findings(&program, findings, statuses),
                ));
            }
            None => add_fix_statuses(&mut findings, statuses),
        }
    }
    // What is left is judged once more, to say which fixes `--unsafe-fixes` would release.
    let has_guesses =
        lints.iter().flat_map(|lint| &lint.proposals).any(|proposal| proposal.is_guess);
    if options.allow == Safety::Safe && has_guesses && options.only.is_none() {
        findings = with_fix_status(&analysis, &lints);
    }
    let not_checked = lint::not_checked(&Context::new(&analysis), Keys::All);
    Ok(Round::Done(Outcome::new(&program, findings, not_checked)))
}

fn applied_findings<'a>(
    program: &'a Program<'a>,
    findings: Vec<Finding>,
    statuses: Vec<FixStatus<'_, '_>>,
) -> Vec<Finding> {
    let mut excerpts = program.excerpts();
    let kept = findings.into_iter().zip(statuses).filter(|(_, status)| status.kept.is_some());
    let mut applied = Vec::from_iter(kept.map(|(finding, _)| finding));
    applied.iter_mut().for_each(|finding| redact(&mut excerpts, finding));
    applied
}

/// One file with the fixes that need no other file, as an editor saves it.
pub(crate) fn fix_one(files: &Files, path: &Path, options: FixOptions<'_>) -> Option<Arc<Source>> {
    files.find(path)?;
    let fixed = fix(files, FixOptions { only: Some(path), ..options }).ok()?;
    Some(fixed.files.find(path)?.source.clone())
}
