//! The pre-deploy check: runs the lint rules before rendering, and separates the findings to report
//! from those that the output can fix.

use super::tasks::OutputTasks;
use crate::bind::{Change, ChangeTarget, Replacement};
use crate::diagnostic::Finding;
use crate::eval::Access;
use crate::infer::ScalarId;
use crate::lint::{self, Context, Lint};
use crate::plan::{Planner, Priority, Proposal, Task};
use foldhash::{HashMap, HashSet};

pub(super) struct PreDeployCheck<'a> {
    /// The findings to report. Excludes those that the output fixes, and those that do not affect
    /// this deployment.
    pub findings: Vec<Finding>,
    /// The fixes that rules propose for the output.
    fixes: Vec<(Proposal<'a>, Priority)>,
}

impl<'a> PreDeployCheck<'a> {
    /// Sorts the `lints` of the rules. `unresolvable` reports the references that can be neither
    /// inlined nor bound.
    pub fn new(
        context: &Context<'_, 'a>,
        lints: Vec<Lint<'a>>,
        unresolvable: Vec<Lint<'a>>,
    ) -> Self {
        // `pulumi_failures` reports these, once it is known whether the output fails too.
        let lints = lints.into_iter().filter(|lint| !lint.is_fatal_structure_error());
        let lints = lints.chain(unresolvable);
        let (blocking, others): (Vec<Lint>, Vec<Lint>) = lints.partition(|lint| lint.blocks_output);
        let mut check = Self { findings: Vec::new(), fixes: Vec::new() };
        for Lint { finding, output_fix, .. } in
            blocking.into_iter().chain(lint::silence(context.project, others))
        {
            if let Some(proposal) = output_fix {
                let priority =
                    if finding.is_error() { Priority::Required } else { Priority::Precaution };
                check.fixes.push((proposal, priority));
            } else if !finding.allows_deployment {
                check.findings.push(finding);
            }
        }
        lint::drop_placeholders_in_misread_text(context, &mut check.findings);
        check
    }

    /// True if no error blocks the output.
    pub fn passes(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }

    /// Adds the rules' fixes to `output_tasks`. If a fix wraps a reference in `fn::secret` and a
    /// task already edits that reference, the two are merged into one task.
    pub fn add_fixes(&mut self, planner: &Planner<'_, 'a>, output_tasks: &mut OutputTasks<'_, 'a>) {
        if self.fixes.is_empty() {
            return;
        }
        let (analysis, file) = (planner.analysis, planner.analysis.program.project.program);
        let in_variables = analysis.literals.iter().filter(|used| used.is_in_variable);
        let shared: HashSet<ChangeTarget> = in_variables
            .map(|used| ChangeTarget::Scalar(ScalarId::new(file, used.node.span)))
            .collect();
        let spots = output_tasks
            .tasks
            .iter()
            .map(|task| Some(task.proposals.first()?.changes.first()?.target()));
        let tasks: HashMap<ChangeTarget, usize> =
            spots.zip(0..).filter_map(|(spot, task)| Some((spot?, task))).collect();
        for (fix, mut priority) in self.fixes.drain(..) {
            if let [change @ Change::Replace(_, Replacement::Secret(_))] = &fix.changes[..]
                && let Some(&task) = tasks.get(&change.target())
            {
                make_secret(&mut output_tasks.tasks[task], fix);
                continue;
            }
            let is_shared = fix.changes.iter().any(|change| shared.contains(&change.target()));
            // The proof demands the fix's result, so if an edit inside a variable is rejected, the
            // variable's readers get copies of the value instead.
            if priority == Priority::Required || is_shared && planner.may_inline {
                output_tasks.assumptions.uses.extend(fix.fixed_uses.iter().copied());
            }
            if is_shared {
                priority = Priority::Replaceable;
            }
            output_tasks.tasks.push(Task { proposals: vec![fix], priority });
        }
    }
}

/// Returns the errors among the `lints` of a program on which Pulumi would fail. They block the
/// deployment unless the output no longer fails.
pub(super) fn pulumi_failures<'a>(context: &Context<'_, 'a>, lints: Vec<Lint<'a>>) -> Vec<Finding> {
    let findings = lint::silence(context.project, lints).into_iter().map(|lint| lint.finding);
    findings.filter(|finding| finding.is_error() && !finding.allows_deployment).collect()
}

/// Makes every proposal of `task` keep its value secret, and makes the task required. `fallback`
/// only wraps the reference in `fn::secret`, and is tried last if the task was optional.
fn make_secret<'a>(task: &mut Task<'a>, fallback: Proposal<'a>) {
    for change in task.proposals.iter_mut().flat_map(|proposal| &mut proposal.changes) {
        if let Change::Replace(_, planned) = change
            && !keeps_secrecy(planned)
        {
            *planned = Replacement::Secret(Box::new(planned.clone()));
        }
    }
    if task.priority != Priority::Required {
        task.proposals.push(fallback);
        task.priority = Priority::Required;
    }
}

/// True if a secret stays secret under this replacement. Generated aliases are secret whenever
/// their keys are, and an expanded structure reads each of its secrets by reference.
fn keeps_secrecy(replacement: &Replacement) -> bool {
    match replacement {
        Replacement::Bind(_, Access::Alias(_) | Access::PreservedText)
        | Replacement::Expression(_)
        | Replacement::Secret(_) => true,
        Replacement::KeepSecrecy(inner) => keeps_secrecy(inner),
        _ => false,
    }
}
