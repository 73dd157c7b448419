//! Runs the steps of rendering, from a source program to its proven output.

use super::audit;
use super::output::{Destination, Inspector, OutputTarget};
use super::pre_deploy::{PreDeployCheck, pulumi_failures};
use super::tasks::OutputTasks;
use crate::config::{File, Scope, Stack, add_stamp};
use crate::diagnostic::Finding;
use crate::eval::{Failure, evaluate};
use crate::grammar::PulumiReaction;
use crate::infer::{Analysis, StackUse};
use crate::lint::{self, Context, Lint, ListedKeys, NotChecked, unbindable_value};
use crate::plan::{Plan, Planner, Rejection};
use crate::program::Program;
use crate::proof::ProofGoal;
use crate::text::Source;
use foldhash::HashSet;
use std::sync::Arc;

/// The result of rendering.
pub(crate) struct Resolved {
    /// `None` when there are errors.
    pub output: Option<File>,
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
}

impl Resolved {
    /// Returns the text of the output, with a stamp if the destination is a file.
    pub fn output_source(&self, scope: &Scope, destination: Destination) -> Option<Arc<Source>> {
        let source = &self.output.as_ref()?.source;
        Some(if destination == Destination::File {
            Arc::new(add_stamp(source, scope))
        } else {
            source.clone()
        })
    }
}

/// Why a program is rendered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Intent {
    /// Pulumi will run the output, so output on which it would fail is refused.
    Deploy,
    /// The caller evaluates or compares the output, and reports any failure of Pulumi's itself.
    Inspect,
    /// The caller shows what would be sent if the project's errors did not block the output. The
    /// output is never deployed, so it need only not add a failure.
    Preview,
}

/// Renders the program for one stack, or for any stack if `scope` is portable.
pub(crate) fn resolve_for_scope<'a>(
    program: &'a Program<'a>,
    scope: &Scope,
    destination: Destination,
    intent: Intent,
) -> Resolved {
    let stacks = program.project.select_stacks(scope.stack());
    let inlined_stack = if *scope == Scope::Portable { None } else { stacks.first().copied() };
    let output =
        OutputTarget { program, destination, goal: ProofGoal::AllIntended, stacks, inlined_stack };
    Resolver { output, intent, revealed: None }.run(None)
}

/// Renders the program for `stack`, whose values may be inlined, in order to inspect the output.
pub(crate) fn resolve_for_stack<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    destination: Destination,
) -> Resolved {
    resolve_audited(program, stack, destination, Intent::Inspect, None)
}

/// Like `resolve_for_stack`. `inspector` is called once if there is output, and otherwise never.
pub(crate) fn inspect_for_stack<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    destination: Destination,
    intent: Intent,
    inspector: Inspector<'_>,
) -> Resolved {
    let mut output = OutputTarget::for_stack(program, stack, destination);
    if intent == Intent::Preview {
        output.goal = ProofGoal::NoNewFailure;
    }
    Resolver { output, intent, revealed: None }.run(Some(inspector))
}

/// Like `resolve_for_stack`, but also audits the output against `revealed`: the same stack with its
/// hidden values filled in, which only the hook can supply.
pub(super) fn resolve_audited<'a>(
    program: &'a Program<'a>,
    stack: &'a Stack<'a>,
    destination: Destination,
    intent: Intent,
    revealed: Option<&'a Stack<'a>>,
) -> Resolved {
    let output = OutputTarget::for_stack(program, stack, destination);
    Resolver { output, intent, revealed }.run(None)
}

struct Resolver<'a> {
    output: OutputTarget<'a>,
    intent: Intent,
    revealed: Option<&'a Stack<'a>>,
}

impl<'a> Resolver<'a> {
    /// Returns the proven output, or else all the findings that prevent it.
    fn run(&self, inspector: Option<Inspector<'_>>) -> Resolved {
        let analysis = Analysis::for_stacks(self.output.program, self.output.stacks.clone());
        let context = self.context(&analysis).deferring_failures();
        // Portable output must exist before `pulumi config set` can correct a value.
        let must_run = self.intent == Intent::Deploy && self.output.inlined_stack.is_some();
        let (failures, lints) =
            if must_run && analysis.failures.iter().any(|(_, failure)| failure.is_fatal()) {
                let (all, immediate) =
                    lint::check_for_failing_output(&self.context(&analysis), &context);
                (pulumi_failures(&context, all), immediate)
            } else {
                (Vec::new(), lint::check_for_output(&context))
            };
        let mut planner = Planner::new(&analysis, self.output.destination.purpose());
        if self.output.inlined_stack.is_some() {
            planner = planner.with_inlining();
        }
        let mut output_tasks = OutputTasks::collect(&planner);
        let unresolvable = self.report_unresolvable(&context, &mut output_tasks);
        let mut pre_deploy = PreDeployCheck::new(&context, lints, unresolvable);
        pre_deploy.add_fixes(&planner, &mut output_tasks);
        let mut output = None;
        if pre_deploy.passes() || self.intent == Intent::Preview {
            match self
                .plan_and_prove(&analysis, output_tasks, inspector)
                .and_then(|file| self.reject_if_still_failing(file, failures))
            {
                Ok(file) => output = Some(file),
                Err(findings) => pre_deploy.findings.extend(findings),
            }
        }
        Resolved {
            output,
            findings: pre_deploy.findings,
            not_checked: lint::list_hidden_values(&context, ListedKeys::Used),
        }
    }

    fn context<'s>(&self, analysis: &'s Analysis<'a>) -> Context<'s, 'a> {
        let context = Context::new(analysis).producing_output();
        if self.output.inlined_stack.is_none() { context.for_future_stacks_too() } else { context }
    }

    /// Reports the references that can be neither inlined nor bound. In the hook, a hidden value
    /// may arrive intact without a binding, so it is left for the audit to check.
    fn report_unresolvable(
        &self,
        context: &Context<'_, 'a>,
        output_tasks: &mut OutputTasks<'_, 'a>,
    ) -> Vec<Lint<'a>> {
        let mut lints = Vec::new();
        for (site, why) in std::mem::take(&mut output_tasks.unresolvable) {
            if self.revealed.is_none()
                || site.is_placeholder()
                || site.stack_uses().any(StackUse::is_wrong)
            {
                lints.push(unbindable_value::report_site(context, site, &why));
                output_tasks.leave_unchanged(site);
            }
        }
        lints
    }

    /// Returns the source's `failures` as the error if the output fails too. Rendering may have
    /// fixed them, in which case `file` is returned.
    fn reject_if_still_failing(
        &self,
        file: File,
        failures: Vec<Finding>,
    ) -> Result<File, Vec<Finding>> {
        let OutputTarget { program, destination, inlined_stack, .. } = self.output;
        let (Some(stack), false) = (inlined_stack, failures.is_empty()) else { return Ok(file) };
        let files = destination.files_with_output(&program.project, file.clone());
        let after = program.read_natively(&files);
        let remaining = evaluate(&after, stack, program.project.releases.primary).failures;
        // The CLI reads a hooked project's source too, so an error that is fatal there still counts
        // if the output has it in a milder form.
        let unrepaired: HashSet<&str> =
            after.structure_errors.iter().map(|error| error.message.as_str()).collect();
        let has_unrepaired_error = program.structure_errors.iter().any(|error| {
            error.reaction == PulumiReaction::Fails && unrepaired.contains(error.message.as_str())
        });
        if has_unrepaired_error || remaining.iter().any(Failure::is_fatal) {
            Err(failures)
        } else {
            Ok(file)
        }
    }

    /// Finds a set of proposals that passes the proof, and in the hook the audit too.
    fn plan_and_prove(
        &self,
        analysis: &Analysis<'a>,
        output_tasks: OutputTasks<'_, 'a>,
        inspector: Option<Inspector<'_>>,
    ) -> Result<File, Vec<Finding>> {
        let (program, target) = (analysis.program, (&self.output, inspector));
        let mut plan = Plan::new(analysis, &target, output_tasks.assumptions);
        if self.output.inlined_stack.is_some() {
            plan = plan.with_copies();
        }
        match (plan.run(&output_tasks.tasks), self.revealed) {
            (Ok(proven), Some(revealed)) => audit::audit(program, proven, revealed),
            (Ok(proven), None) => Ok(proven.file),
            (Err(Rejection::Violations(violations)), _) => {
                Err(unbindable_value::report_violations(program, &violations, |violation| {
                    violation.explain(program)
                }))
            }
            (Err(Rejection::Unwritable(finding)), _) => Err(vec![*finding]),
            (Err(Rejection::Refused { reason, .. }), _) => Err(vec![Finding::cannot_run(
                program.place(program.project.program.root().span),
                reason,
            )]),
        }
    }
}
