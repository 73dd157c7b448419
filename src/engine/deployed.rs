//! Evaluates the program that Pulumi really runs on a stack. In a hooked or rendered project, that
//! is pyamlfix's output and not the source file.

use super::Outcome;
use crate::config::{Files, Release, Shape, Stack};
use crate::diagnostic::Finding;
use crate::eval::{Evaluation, FailureCause, evaluate};
use crate::program::Program;
use crate::render::{Destination, Intent, inspect_for_stack, resolve_for_stack};
use std::cell::Cell;

/// Returns the files that Pulumi would read for one stack of a hooked or rendered project, or the
/// errors that would make `render` or the hook fail.
pub(super) fn preprocessed_files<'a>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
) -> Result<Files, Vec<Finding>> {
    let destination = Destination::for_inspection(source.project.shape);
    let resolved = resolve_for_stack(source, stack, destination);
    let output = resolved.output.ok_or_else(|| errors_among(source, resolved.findings))?;
    Ok(destination.files_with_output(&source.project, output))
}

fn errors_among<'a>(source: &'a Program<'a>, findings: Vec<Finding>) -> Vec<Finding> {
    let findings = Outcome::new(source, findings, Vec::new()).findings;
    findings.into_iter().filter(Finding::is_error).collect()
}

/// Evaluates the program that Pulumi runs on a stack, and passes the result to `inspect`. It uses a
/// callback because the evaluation may borrow from files that are generated here.
pub(super) fn with_deployment<'a, T>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
    inspect: impl FnOnce(&Evaluation<'_>) -> T,
) -> Result<T, Vec<Finding>> {
    match source.project.shape {
        Shape::Plain if source.references.iter().any(|reference| reference.is_placeholder()) => {
            Ok(inspect(&evaluate(&source.read_natively(source.project.files), stack, release)))
        }
        Shape::Plain | Shape::Foreign | Shape::Component => {
            Ok(inspect(&evaluate(source, stack, release)))
        }
        Shape::Hooked | Shape::Rendered => {
            inspect_output(source, stack, release, Intent::Inspect, inspect)
                .map_err(|findings| errors_among(source, findings))
        }
    }
}

/// Like [`with_deployment`] for a hooked or rendered project that has errors. It evaluates the
/// output that pyamlfix would write if they did not block it, where there is one.
pub(super) fn with_preview<'a, T>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
    inspect: impl FnOnce(&Evaluation<'_>) -> T,
) -> Option<T> {
    inspect_output(source, stack, release, Intent::Preview, inspect).ok()
}

fn inspect_output<'a, T>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
    intent: Intent,
    inspect: impl FnOnce(&Evaluation<'_>) -> T,
) -> Result<T, Vec<Finding>> {
    let (inspect, result) = (Cell::new(Some(inspect)), Cell::new(None));
    let inspector = |proven: &Evaluation<'_>| {
        let other = (proven.config.release != release)
            .then(|| evaluate(proven.program, proven.config.stack, release));
        result.set(inspect.take().map(|inspect| inspect(other.as_ref().unwrap_or(proven))))
    };
    let destination = Destination::for_inspection(source.project.shape);
    let resolved = inspect_for_stack(source, stack, destination, intent, &inspector);
    result.take().ok_or(resolved.findings)
}

/// Returns, for each stack, the first reason why its deployment would fail, if any. A missing key
/// does not count, since `--config` may still supply it.
pub(crate) fn failures_by_stack(program: &Program<'_>) -> Vec<Option<String>> {
    let first_failure = |evaluation: &Evaluation<'_>| {
        let failure = evaluation
            .failures
            .iter()
            .find(|failure| failure.is_fatal() && failure.cause != FailureCause::MissingValue)?;
        Some(failure.masked_message(&mut evaluation.program.excerpts()))
    };
    let project = &program.project;
    crate::parallel::map(&project.stacks, program.references.len(), |stack| {
        with_deployment(program, stack, project.releases.primary, first_failure)
            .unwrap_or_else(|errors| errors.into_iter().next().map(|error| error.message))
    })
}
