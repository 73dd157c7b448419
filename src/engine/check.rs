//! `check`: every rule, on one stack or all, with the verdict on each fix.

use super::{Outcome, read};
use crate::config::{Files, Shape};
use crate::deliver::Release;
use crate::diagnostic::{Finding, Safety, Severity};
use crate::fix::{Policy, Verdict, judge};
use crate::infer::Survey;
use crate::lint::{self, Context, Coverage, Keys, Lint, Precaution, Stage};
use crate::program::Program;
use crate::render;
use foldhash::{HashMap, HashSet};

pub(crate) fn check(files: &Files, stack: Option<&str>) -> Outcome {
    check_with(files, stack, Precaution::Hidden)
}

/// What the bare command has against a deployment, to one stack or to any. An error that leaves
/// the run right is told as a warning.
pub(crate) fn gate(files: &Files, stack: Option<&str>) -> Outcome {
    let mut outcome = check_with(files, stack, Precaution::ForDeployment);
    for finding in outcome.findings.iter_mut().filter(|it| it.is_latent) {
        finding.severity = Severity::Warning;
    }
    outcome
}

fn check_with(files: &Files, stack: Option<&str>, precaution: Precaution) -> Outcome {
    let mut outcome = Outcome::default();
    files.parts().iter().for_each(|part| outcome.absorb(check_program(part, stack, precaution)));
    outcome
}

fn check_program(files: &Files, stack: Option<&str>, precaution: Precaution) -> Outcome {
    let program = match read::program(files, stack) {
        Ok(program) => program,
        Err(failure) => return failure.into(),
    };
    let survey = Survey::new(&program, program.project.selected(stack), Release::CURRENT);
    let (context, lints) = (Context::new(&survey, Coverage::Surveyed), lints(&survey, precaution));
    let findings = match lints.iter().any(|lint| !lint.proposals.is_empty()) {
        true if context.is_partial() => judged_on_every_stack(&program, lints, precaution),
        true => judged(&survey, lints),
        false => lints.into_iter().map(|lint| lint.finding).collect(),
    };
    Outcome::new(&program, findings, lint::not_checked(&context, Keys::All))
}

/// The lints of every rule, less those that comments silence.
pub(super) fn lints<'a>(survey: &Survey<'a>, precaution: Precaution) -> Vec<Lint<'a>> {
    let context = Context::new(survey, Coverage::Surveyed).with_at_least(precaution);
    let mut lints = lint::check(&context);
    lints.extend(stops_on_the_stated_release(survey, &lints));
    lints.extend(render::findings(survey).into_iter().map(Lint::from));
    // A comment that is idle here may be needed on another stack.
    match context.is_partial() {
        true => lint::silence(context.project, lints),
        false => lint::silence_and_report(context.project, lints),
    }
}

/// Those at places where nothing is reported already. In the other shapes, Pulumi reads another program.
fn stops_on_the_stated_release<'a>(survey: &Survey<'a>, known: &[Lint<'a>]) -> Vec<Lint<'a>> {
    let project = &survey.program.project;
    let Some(release) =
        Release::stated_and_older(project).filter(|_| project.shape == Shape::Plain)
    else {
        return Vec::new();
    };
    let older = Survey::new(survey.program, survey.stacks.clone(), release);
    let reported: HashSet<_> = known
        .iter()
        .filter(|it| it.finding.is_error())
        .map(|it| it.finding.place.order())
        .collect();
    let mut lints = lint::check_stops(&Context::new(&older, Coverage::Surveyed));
    lints.retain(|lint| !reported.contains(&lint.finding.place.order()));
    for lint in &mut lints {
        lint.finding.message += &format!(", under Pulumi {release}");
    }
    lints
}

pub(super) fn every_fix(stage: Stage) -> Policy<'static> {
    Policy { up_to: Safety::Unsafe, only: None, stage }
}

/// Each finding with what the proof says of its fix.
pub(super) fn judged<'a>(survey: &Survey<'a>, lints: Vec<Lint<'a>>) -> Vec<Finding> {
    let mut verdicts = vec![Verdict::default(); lints.len()];
    for stage in Stage::ALL {
        take_verdicts(&mut verdicts, judge(survey, &lints, every_fix(stage)).verdicts);
    }
    with_verdicts(lints, verdicts)
}

/// A lint is judged in one stage, and has an empty verdict in the others.
pub(super) fn take_verdicts(all: &mut [Verdict], of_stage: Vec<Verdict>) {
    for (known, verdict) in all.iter_mut().zip(of_stage) {
        if verdict.kept.is_some() || verdict.objection.is_some() {
            *known = verdict;
        }
    }
}

pub(super) fn with_verdicts(lints: Vec<Lint<'_>>, verdicts: Vec<Verdict>) -> Vec<Finding> {
    lints.into_iter().zip(verdicts).map(|(lint, verdict)| with_verdict(lint, verdict)).collect()
}

/// A fix must hold on every stack, also when only one is checked.
fn judged_on_every_stack<'a>(
    program: &'a Program<'a>,
    partial: Vec<Lint<'a>>,
    precaution: Precaution,
) -> Vec<Finding> {
    let survey = Survey::new(program, program.project.selected(None), Release::CURRENT);
    let all = judged(&survey, lints(&survey, precaution));
    let all: HashMap<_, &Finding> =
        all.iter().map(|it| ((it.rule, it.place.order()), it)).collect();
    let findings = partial.into_iter().map(|Lint { finding, proposals, .. }| {
        match all.get(&(finding.rule, finding.place.order())).filter(|_| !proposals.is_empty()) {
            Some(it) => Finding {
                fix: it.fix,
                withheld: it.withheld.clone(),
                help: it.help.clone(),
                ..finding
            },
            None => finding,
        }
    });
    findings.collect()
}

/// Advice to make an edit is given only when nothing speaks against the edit.
pub(super) fn with_verdict(lint: Lint<'_>, Verdict { kept, objection }: Verdict) -> Finding {
    let Lint { finding, mut proposals, .. } = lint;
    let fix = kept.map(|(_, safety)| safety);
    let finding = match objection.filter(|_| fix != Some(Safety::Safe)) {
        Some(why) => finding.withheld_since(&why),
        None => finding,
    };
    let advice = kept
        .filter(|_| finding.withheld.is_none())
        .and_then(|(index, _)| proposals.get_mut(index)?.advice.take());
    Finding { fix, help: advice.or(finding.help), ..finding }
}
