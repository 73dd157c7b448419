//! From a program to its proven output.

use super::audit;
use super::demands::Demands;
use super::gate::Gate;
use super::output::{Destination, Output};
use crate::config::{File, Scope, Stack, stamped};
use crate::deliver::{Cause, deliver};
use crate::diagnostic::Finding;
use crate::infer::{Arrival, Survey};
use crate::lint::{self, Context, Keys, Lint, NotChecked, unbindable_value};
use crate::plan::{Plan, Planner, Setback};
use crate::program::{Program, SlipKind};
use crate::proof::Standard;
use crate::text::Source;
use std::sync::Arc;

pub(crate) struct Resolved {
    /// `None` when there are errors.
    pub output: Option<File>,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
}

impl Resolved {
    /// The text of the output, with its stamp if it is to be a file.
    pub fn source(&self, scope: &Scope, destination: Destination) -> Option<Arc<Source>> {
        let source = &self.output.as_ref()?.source;
        Some(if destination == Destination::File {
            Arc::new(stamped(source, scope))
        } else {
            source.clone()
        })
    }
}

pub(crate) fn for_scope<'a>(
    program: &'a Program<'a>,
    scope: &Scope,
    destination: Destination,
) -> Resolved {
    let stacks = program.project.selected(scope.stack());
    let inlined_stack = if *scope == Scope::Portable { None } else { stacks.first().copied() };
    let output = Output { program, destination, standard: Standard::Exact, stacks, inlined_stack };
    Resolver { output, revealed: None }.run()
}

pub(crate) fn resolve<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    destination: Destination,
) -> Resolved {
    resolve_audited(program, stack, destination, None)
}

/// `revealed` is the same stack with the values that it hides, which only the hook knows.
pub(super) fn resolve_audited<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    destination: Destination,
    revealed: Option<&'a Stack<'a>>,
) -> Resolved {
    let output = Output {
        program,
        destination,
        standard: Standard::Exact,
        stacks: vec![stack],
        inlined_stack: Some(stack),
    };
    Resolver { output, revealed }.run()
}

struct Resolver<'a> {
    output: Output<'a>,
    revealed: Option<&'a Stack<'a>>,
}

impl<'a> Resolver<'a> {
    /// Reports all that stands in the way, or else writes the output.
    fn run(&self) -> Resolved {
        let mut survey = Survey::on(self.output.program, self.output.stacks.clone());
        let stops = self.stops_in_source(&survey);
        // A key may yet come from `--config`.
        survey.stops.retain(|(_, stop)| {
            matches!(stop.cause, Cause::Cycle | Cause::Slip(SlipKind::DroppedResource))
        });
        let context = self.context(&survey);
        let mut planner = Planner::new(&survey, self.output.destination.purpose());
        if self.output.inlined_stack.is_some() {
            planner = planner.inlining();
        }
        let mut demands = Demands::of(&planner);
        let mut gate = Gate::new(&context, self.report_stuck(&context, &mut demands));
        gate.add_mends(&planner, &mut demands);
        let mut output = None;
        if gate.is_open() {
            match self.proven(&survey, demands).and_then(|file| self.unless_refused(file, stops)) {
                Ok(file) => output = Some(file),
                Err(findings) => gate.findings.extend(findings),
            }
        }
        Resolved {
            output,
            findings: gate.findings,
            not_checked: lint::not_checked(&context, Keys::Used),
        }
    }

    fn context<'s>(&self, survey: &'s Survey<'a>) -> Context<'s, 'a> {
        let context = Context::new(survey).resolving();
        if self.output.inlined_stack.is_none() { context.for_future_stacks_too() } else { context }
    }

    /// A hidden value that cannot be bound may be right as it is, and the audit sees whether it is.
    fn report_stuck(
        &self,
        context: &Context<'_, 'a>,
        demands: &mut Demands<'_, 'a>,
    ) -> Vec<Lint<'a>> {
        let mut lints = Vec::new();
        for (site, why) in std::mem::take(&mut demands.stuck) {
            if self.revealed.is_none()
                || site.is_placeholder()
                || site.arrivals().any(Arrival::is_wrong)
            {
                lints.push(unbindable_value::at_site(context, site, &why));
                demands.leave(site);
            }
        }
        lints
    }

    /// What Pulumi would refuse on the stack. The hook leaves that to Pulumi, which runs next, and
    /// portable output must exist before `pulumi config set` can mend a value.
    fn stops_in_source(&self, survey: &Survey<'a>) -> Vec<Finding> {
        if self.output.destination == Destination::Hook || self.output.inlined_stack.is_none() {
            return Vec::new();
        }
        let lints =
            lint::silence(&survey.program.project, lint::check_stops(&self.context(survey)));
        lints.into_iter().map(|lint| lint.finding).collect()
    }

    /// The edits may have mended what Pulumi would refuse in the source.
    fn unless_refused(&self, file: File, stops: Vec<Finding>) -> Result<File, Vec<Finding>> {
        let Output { program, destination, inlined_stack, .. } = self.output;
        let (Some(stack), false) = (inlined_stack, stops.is_empty()) else { return Ok(file) };
        let files = destination.files(&program.project, file.clone());
        let after = program.read_natively(&files);
        let left = deliver(&after, stack, program.project.releases.judged).stops;
        if left.iter().all(|stop| stop.cause == Cause::Missing) { Ok(file) } else { Err(stops) }
    }

    fn proven(&self, survey: &Survey<'a>, demands: Demands<'_, 'a>) -> Result<File, Vec<Finding>> {
        let program = survey.program;
        let mut plan = Plan::new(survey, &self.output, demands.assumptions);
        if self.output.inlined_stack.is_some() {
            plan = plan.with_copies();
        }
        match (plan.carry_out(&demands.tasks), self.revealed) {
            (Ok(proven), Some(revealed)) => audit::audit(program, proven, revealed),
            (Ok(proven), None) => Ok(proven.file),
            (Err(Setback::Objections(objections)), _) => {
                Err(unbindable_value::for_objections(program, &objections, |objection| {
                    objection.explain(program)
                }))
            }
            (Err(Setback::Unwritable(finding)), _) => Err(vec![*finding]),
            (Err(Setback::Refused { reason, .. }), _) => Err(vec![Finding::cannot_run(
                program.place(program.project.program.root().span),
                reason,
            )]),
        }
    }
}
