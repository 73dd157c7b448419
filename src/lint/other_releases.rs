//! Finds the failures that the primary release does not have, but another supported one does.

use super::rules::ignored::malformed_field;
use super::run::{check, check_failures};
use super::{Context, Lint};
use crate::config::{Host, Project, Shape};
use crate::infer::Analysis;
use crate::program::StructureError;
use foldhash::HashSet;

/// Reports the failures on the oldest CLI and on the newest language host that the project supports.
/// Skips the places that have an error on the primary release too. `existing` is the result of
/// `check` on `context`.
pub(crate) fn failures_on_other_releases<'a>(
    context: &Context<'_, 'a>,
    existing: &[Lint<'a>],
) -> Vec<Lint<'a>> {
    let mut lints = failures_on_oldest_release(context.analysis);
    lints.extend(failures_on_newest_host(context.project));
    if !lints.is_empty() {
        // An error that only a stricter binding policy adds must not hide a failure.
        let usual = Context::new(context.analysis);
        let rerun = (usual.binding_policy != context.binding_policy).then(|| check(&usual));
        let errors =
            rerun.as_deref().unwrap_or(existing).iter().filter(|lint| lint.finding.is_error());
        let reported: HashSet<_> = errors.map(|lint| lint.finding.place.sort_key()).collect();
        lints.retain(|lint| !reported.contains(&lint.finding.place.sort_key()));
    }
    lints
}

/// Applies only to plain projects, since in the other shapes Pulumi does not read the source as
/// written.
fn failures_on_oldest_release<'a>(analysis: &Analysis<'a>) -> Vec<Lint<'a>> {
    let project = &analysis.program.project;
    if project.releases.oldest_if_different().is_none() || project.shape != Shape::Plain {
        return Vec::new();
    }
    let oldest = analysis.on_oldest_release();
    let mut lints = check_failures(&Context::new(oldest));
    for lint in &mut lints {
        lint.finding.message += &format!(", under Pulumi {}", oldest.release);
    }
    lints
}

/// These errors allow a deployment: an older host runs the program correctly, and a newer one
/// refuses it before it changes anything.
fn failures_on_newest_host<'a>(project: &Project<'a>) -> Vec<Lint<'a>> {
    let refuses = |host: Host| host >= Host::PARSES_DESCRIPTIONS;
    if refuses(project.releases.primary.host) || !refuses(project.releases.newest_host) {
        return Vec::new();
    }
    let lint = |error: StructureError<'_>| {
        let finding = malformed_field::RULE.finding(error.place(), error.message);
        let finding = finding.label("Pulumi 3.278 and later fail here").help(error.help);
        finding.allowing_deployment_if(true).into()
    };
    StructureError::in_descriptions(project).into_iter().map(lint).collect()
}
