//! The gate: what the rules have against this run, and which of that the output mends.

use super::tasks::OutputTasks;
use crate::bind::{Change, Replacement, Spot};
use crate::diagnostic::Finding;
use crate::eval::Access;
use crate::infer::ScalarId;
use crate::lint::{self, Context, Lint};
use crate::plan::{Planner, Priority, Proposal, Task};
use foldhash::{HashMap, HashSet};

pub(super) struct PreDeployCheck<'a> {
    /// Latent findings are left out, and so are those that the output mends.
    pub findings: Vec<Finding>,
    /// The edits of the output that rules ask for.
    fixes: Vec<(Proposal<'a>, Priority)>,
}

impl<'a> PreDeployCheck<'a> {
    /// `stuck` are the lints for the sites that can be neither inlined nor bound.
    pub fn new(context: &Context<'_, 'a>, unresolvable: Vec<Lint<'a>>) -> Self {
        let lints = lint::check_for_output(context).into_iter().chain(unresolvable);
        let (blocking, others): (Vec<Lint>, Vec<Lint>) = lints.partition(|lint| lint.blocks_output);
        let mut check = Self { findings: Vec::new(), fixes: Vec::new() };
        for Lint { finding, in_output, .. } in
            blocking.into_iter().chain(lint::silence(context.project, others))
        {
            if let Some(proposal) = in_output {
                let priority =
                    if finding.is_error() { Priority::Required } else { Priority::BindingPolicy };
                check.fixes.push((proposal, priority));
            } else if !finding.allows_deployment {
                check.findings.push(finding);
            }
        }
        lint::leave_out_placeholders_in_lost_text(context, &mut check.findings);
        check
    }

    pub fn passes(&self) -> bool {
        !self.findings.iter().any(Finding::is_error)
    }

    /// Adds its mends to the demands. Where a task edits a reference that a mend makes secret, the
    /// task's edit is made secret.
    pub fn add_fixes(&mut self, planner: &Planner<'_, 'a>, output_tasks: &mut OutputTasks<'_, 'a>) {
        if self.fixes.is_empty() {
            return;
        }
        let (analysis, file) = (planner.analysis, planner.analysis.program.project.program);
        let in_variables = analysis.literals.iter().filter(|used| used.is_in_variable);
        let shared: HashSet<Spot> =
            in_variables.map(|used| Spot::Scalar(ScalarId::new(file, used.node.span))).collect();
        let spots = output_tasks
            .tasks
            .iter()
            .map(|task| Some(task.proposals.first()?.changes.first()?.spot()));
        let tasks: HashMap<Spot, usize> =
            spots.zip(0..).filter_map(|(spot, task)| Some((spot?, task))).collect();
        for (fix, mut priority) in self.fixes.drain(..) {
            if let [change @ Change::Replace(_, Replacement::Secret(_))] = &fix.changes[..]
                && let Some(&task) = tasks.get(&change.spot())
            {
                make_secret(&mut output_tasks.tasks[task], fix);
                continue;
            }
            let is_shared = fix.changes.iter().any(|change| shared.contains(&change.spot()));
            // Where the edit in a variable must give way, copies then do its work.
            if priority == Priority::Required || is_shared && planner.may_inline {
                output_tasks.assumptions.uses.extend(fix.serves.iter().copied());
            }
            if is_shared {
                priority = Priority::Replaceable;
            }
            output_tasks.tasks.push(Task { proposals: vec![fix], standing: priority });
        }
    }
}

/// `alone` makes the reference secret as it stands, for when none of the task's own proposals passes.
fn make_secret<'a>(task: &mut Task<'a>, fallback: Proposal<'a>) {
    for change in task.proposals.iter_mut().flat_map(|proposal| &mut proposal.changes) {
        if let Change::Replace(_, planned) = change
            && !keeps_secrecy(planned)
        {
            *planned = Replacement::Secret(Box::new(planned.clone()));
        }
    }
    if task.standing != Priority::Required {
        task.proposals.push(fallback);
        task.standing = Priority::Required;
    }
}

/// Our aliases are as secret as their keys, and a structure that is written out reads each secret by its path.
fn keeps_secrecy(replacement: &Replacement) -> bool {
    match replacement {
        Replacement::Bind(_, Access::Alias(_) | Access::PreservedText)
        | Replacement::Expression(_)
        | Replacement::Secret(_) => true,
        Replacement::SecretLike(inner) => keeps_secrecy(inner),
        _ => false,
    }
}
