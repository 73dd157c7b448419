//! The fix loop, shared by the CLI and the language server. Each round runs the rules and applies
//! the fixes that pass the proof, until a round finds nothing to apply.

use super::check::{add_fix_statuses, check, run_lints, select_lint_fixes, with_fix_status};
use super::deployed::failures_by_stack;
use super::merge_findings::merge_by_cause;
use super::outcome::redact;
use super::plugin::Plugin;
use super::{DeprecationRemedy, Outcome, deprecation, read};
use crate::config::Files;
use crate::diagnostic::{FatalError, Finding, Safety};
use crate::infer::Analysis;
use crate::lint::{self, BindingPolicy, Context, ListedKeys};
use crate::plan::{FixPolicy, FixSelection, FixStatus, Stage};
use crate::program::Program;
use crate::schema::Schema;
use crate::text::{Command, Source, help};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

/// One fix can enable another: quoting a value may allow a binding. No real chain is this long.
const MAX_ROUNDS: usize = 12;

#[derive(Clone, Copy)]
pub(crate) struct FixOptions<'a> {
    /// The least safe kind of fix to apply.
    pub allow: Safety,
    /// If set, fixes that edit any other file are skipped.
    pub only: Option<&'a Path>,
    pub binding_policy: BindingPolicy,
}

impl FixOptions<'_> {
    pub fn new(allow: Safety) -> Self {
        Self { allow, only: None, binding_policy: BindingPolicy::HiddenValues }
    }
}

/// The fixed files, in memory, and what to report about them.
pub(crate) struct FixResult {
    pub files: Files,
    pub applied: Vec<Finding>,
    /// The findings that remain after the fixes.
    pub outcome: Outcome,
    /// Ways to avoid Pulumi's deprecation warning, if the fixes cause it.
    pub remedies: BTreeSet<DeprecationRemedy>,
}

enum Round {
    /// The edited files, and the findings that the round fixed.
    Edited(Box<Files>, Vec<Finding>),
    /// No fix applies any more. Contains the remaining findings.
    Done(Outcome),
}

/// Applies every fix that `options` allows and the proof accepts. Writes nothing to disk.
pub(crate) fn fix(original: &Files, options: FixOptions<'_>) -> Result<FixResult, FatalError> {
    let Some(plugin) = Plugin::split(original) else { return fix_program(original, options, None) };
    let (files, applied) = plugin.fix(|files, schema| {
        fix_program(files, options, Some(schema)).map(|fixed| (fixed.files, fixed.applied))
    })?;
    // A final check gives the remaining findings their locations in the fixed files.
    Ok(FixResult { outcome: check(&files, None), files, applied, remedies: BTreeSet::new() })
}

fn fix_program(
    original: &Files,
    options: FixOptions<'_>,
    plugin_schema: Option<&Schema>,
) -> Result<FixResult, FatalError> {
    let (mut files, mut applied) = (original.clone(), Vec::new());
    for _ in 0..MAX_ROUNDS {
        match run_round(&files, options, plugin_schema)? {
            Round::Done(outcome) => {
                return Ok(FixResult {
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
    let help = help!["nothing was written; fix the findings of ", Command::CHECK, " by hand"];
    Err(files.cannot_run("the fixes keep producing new findings to fix", help))
}

/// Applies the fixes of the first stage that has any.
fn run_round(
    files: &Files,
    options: FixOptions<'_>,
    plugin_schema: Option<&Schema>,
) -> Result<Round, FatalError> {
    let program = read::program_sharing(files, None, plugin_schema)?;
    let analysis = Analysis::for_named_or_all_stacks(&program, None);
    let lints = run_lints(&analysis, options.binding_policy);
    let mut findings: Vec<Finding> = lints.iter().map(|lint| lint.finding.clone()).collect();
    for stage in Stage::ALL {
        let policy = FixPolicy {
            max_safety: options.allow,
            only_file: options.only,
            stage,
            failures: failures_by_stack,
        };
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
    // Run the proof again with unsafe fixes allowed, to report what `--unsafe-fixes` would apply.
    let has_guesses =
        lints.iter().flat_map(|lint| &lint.proposals).any(|proposal| proposal.is_guess);
    if options.allow == Safety::Safe && has_guesses && options.only.is_none() {
        findings = with_fix_status(&analysis, &lints);
    }
    let not_checked = lint::list_hidden_values(&Context::new(&analysis), ListedKeys::All);
    Ok(Round::Done(Outcome::new(&program, findings, not_checked)))
}

/// Returns the findings whose fix was applied, with their secrets masked.
fn applied_findings<'a>(
    program: &'a Program<'a>,
    findings: Vec<Finding>,
    statuses: Vec<FixStatus<'_, '_>>,
) -> Vec<Finding> {
    let mut excerpts = program.excerpts();
    let kept = findings.into_iter().zip(statuses).filter(|(_, status)| status.accepted.is_some());
    let mut applied = Vec::from_iter(kept.map(|(finding, _)| finding));
    applied.iter_mut().for_each(|finding| redact(&mut excerpts, finding));
    applied
}

/// Returns the file at `path` after the fixes that edit no other file, as for an editor's fix on
/// save. `None` if the file is not in the project, or the project cannot be fixed.
pub(crate) fn fix_single_file(
    files: &Files,
    path: &Path,
    options: FixOptions<'_>,
) -> Option<Arc<Source>> {
    files.find(path)?;
    let fixed = fix(files, FixOptions { only: Some(path), ..options }).ok()?;
    Some(fixed.files.find(path)?.source.clone())
}
