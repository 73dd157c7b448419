//! The program that Pulumi runs on a stack. In a hooked or rendered project, that is not the source.

use super::Outcome;
use crate::config::{Files, Release, Shape, Stack};
use crate::diagnostic::Finding;
use crate::eval::{Evaluation, FailureCause, evaluate};
use crate::program::Program;
use crate::render::{Destination, resolve};

/// The files of a hooked or rendered project as Pulumi reads them on one stack, or the errors for
/// which `render` or the hook would stop.
pub(super) fn preprocessed_files<'a>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
) -> Result<Files, Vec<Finding>> {
    let destination = Destination::for_inspection(source.project.shape);
    let resolved = resolve(source, stack, destination);
    let Some(output) = resolved.output else {
        let findings = Outcome::new(source, resolved.findings, Vec::new()).findings;
        return Err(findings.into_iter().filter(Finding::is_error).collect());
    };
    Ok(destination.files(&source.project, output))
}

/// Evaluates the program that Pulumi runs on a stack, and passes the result to `look`.
pub(super) fn with_deployment<'a, T>(
    source: &'a Program<'a>,
    stack: &'a Stack<'a>,
    release: Release,
    inspect: impl FnOnce(&Evaluation<'_>) -> T,
) -> Result<T, Vec<Finding>> {
    let resolved;
    let files = match source.project.shape {
        Shape::Plain if source.references.iter().any(|reference| reference.is_placeholder()) => {
            source.project.files
        }
        Shape::Plain | Shape::Foreign | Shape::Component => {
            return Ok(inspect(&evaluate(source, stack, release)));
        }
        Shape::Hooked | Shape::Rendered => {
            resolved = preprocessed_files(source, stack)?;
            &resolved
        }
    };
    Ok(inspect(&evaluate(&source.read_natively(files), stack, release)))
}

/// For each stack, the first reason why it would not deploy. A missing key is none, since it may
/// yet come from `--config`.
pub(crate) fn failures(program: &Program<'_>) -> Vec<Option<String>> {
    let first_failure = |evaluation: &Evaluation<'_>| {
        let failure = evaluation
            .failures
            .iter()
            .find(|failure| failure.is_fatal() && failure.cause != FailureCause::Missing)?;
        Some(failure.shown_reason(&mut evaluation.program.excerpts()))
    };
    let project = &program.project;
    crate::parallel::map(&project.stacks, program.references.len(), |stack| {
        with_deployment(program, stack, project.releases.primary, first_failure)
            .unwrap_or_else(|errors| errors.into_iter().next().map(|error| error.message))
    })
}
