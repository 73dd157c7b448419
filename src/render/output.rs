//! Writes the output for one set of edits, and has it proven.

use super::guard::Guard;
use crate::bind::{Change, Purpose, RELEASE_CHECK, Rewrite};
use crate::config::{File, Files, Project, Shape, Stack};
use crate::diagnostic::FatalError;
use crate::infer::{Assumptions, TypeResolver};
use crate::parallel;
use crate::plan::{EditTarget, Inlined, Rejection, Trial};
use crate::program::Program;
use crate::proof::{Baseline, Proof, ProofGoal, Violation};

/// What the output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    Printed,
    /// It gets a stamp, and a guard against other stacks.
    File,
    /// What `File` would send. It has no stamp or guard, and so the lines of its source.
    Inspected,
    /// A compiler's output keeps the source's line numbers, and must have a `name`.
    Hook,
}

impl Destination {
    /// For output that is only looked at.
    pub fn for_inspection(shape: Shape) -> Self {
        if shape == Shape::Hooked { Self::Hook } else { Self::Inspected }
    }

    pub(super) fn purpose(self) -> Purpose {
        if self == Self::Hook { Purpose::Compiled } else { Purpose::Generated }
    }

    /// The project's files, as Pulumi sees them with this output.
    pub fn files(self, project: &Project<'_>, output: File) -> Files {
        match self {
            Self::Hook => project.files.with_compiled(output),
            Self::Printed | Self::File | Self::Inspected => project.files.with_edited(vec![output]),
        }
    }
}

pub(super) struct OutputTarget<'a> {
    pub program: &'a Program<'a>,
    pub destination: Destination,
    pub goal: ProofGoal,
    /// The stacks that it is proven on.
    pub stacks: Vec<&'a Stack<'a>>,
    /// The stack whose values may stand in it. It is then the only one.
    pub inlined_stack: Option<&'a Stack<'a>>,
}

/// Output that has passed, with what its proof took for granted.
pub(super) struct ProvenOutput {
    pub file: File,
    pub assumptions: Assumptions,
}

impl<'a> EditTarget<'a> for OutputTarget<'a> {
    type Written = ProvenOutput;

    /// A hook that may stop on an older release does so where only that release would go wrong.
    fn try_out(&self, trial: &Trial<'_, 'a>) -> Result<ProvenOutput, Rejection<'a>> {
        let types = TypeResolver::on(&self.program.project, self.stacks.iter().copied());
        let (file, baseline) = parallel::join(
            self.program.references.len(),
            || finish_program(self.rewrite(trial)),
            || {
                let evaluation = self.inlined_stack.and(trial.analysis.evaluation.as_ref())?;
                Some(Baseline::new(evaluation, &types, &trial.assumptions))
            },
        );
        let mut file = file.map_err(Rejection::Unwritable)?;
        let mut violations = self.violations(&file, &trial.assumptions, baseline);
        let primary = self.program.project.releases.primary;
        if self.may_require_newer_release()
            && !violations.is_empty()
            && violations.iter().all(|violation| violation.release != primary)
        {
            let mut rewrite = self.rewrite(trial);
            rewrite.binder.add_release_check();
            file = finish_program(rewrite).map_err(Rejection::Unwritable)?;
            violations = self.violations(&file, &trial.assumptions, None);
        }
        if !violations.is_empty() {
            return Err(Rejection::Violations(violations));
        }
        Ok(ProvenOutput { file, assumptions: trial.assumptions.clone() })
    }
}

impl<'a> OutputTarget<'a> {
    fn may_require_newer_release(&self) -> bool {
        self.destination == Destination::Hook && self.program.project.settings.no_deprecated
    }

    fn rewrite(&self, trial: &Trial<'_, 'a>) -> Rewrite<'a> {
        let mut rewrite = Rewrite::new(self.program, self.destination.purpose());
        match (self.destination, self.inlined_stack) {
            (Destination::File | Destination::Inspected, Some(stack)) => {
                let changes: Vec<Change> = trial.changes().cloned().collect();
                let inlined: Vec<Inlined> = trial
                    .proposals
                    .iter()
                    .flat_map(|proposal| &proposal.inlined)
                    .cloned()
                    .collect();
                let guard = Guard { stack, inlined: &inlined };
                if self.destination == Destination::File {
                    guard.apply(&mut rewrite, &changes)
                } else {
                    guard.apply_secrecy_only(&mut rewrite, &changes)
                }
            }
            _ => rewrite.apply(trial.changes()),
        }
        // An older host cannot read a binding under `config:`.
        if self.may_require_newer_release() && rewrite.binder.uses_config_block() {
            rewrite.binder.add_release_check();
        }
        rewrite
    }

    fn violations(
        &self,
        file: &File,
        assumptions: &Assumptions,
        baseline: Option<Baseline<'_, 'a>>,
    ) -> Vec<Violation<'a>> {
        // Every key that has been inlined is unread here, which must not start a search of the repository.
        let files = self.destination.files(&self.program.project, file.clone()).on_its_own();
        let after = self.program.read_natively(&files);
        let has_release_check = after
            .project
            .section("variables")
            .is_some_and(|block| block.get(RELEASE_CHECK).is_some());
        let mut proof = Proof::new(self.program, &after, assumptions, self.goal);
        if has_release_check || self.goal == ProofGoal::NoNewFailure {
            proof = proof.on_the_primary_release_only();
        }
        match baseline {
            Some(baseline) => proof.violations_against(baseline),
            None => {
                proof.violations(&Vec::from_iter(self.stacks.iter().map(|stack| (*stack, *stack))))
            }
        }
    }
}

pub(super) fn finish_program(rewrite: Rewrite<'_>) -> Result<File, FatalError> {
    let project = &rewrite.program.project;
    let files = project.files.with_edited(rewrite.finish()?);
    Ok(match files.main {
        Some(main) if !project.program.is(&project.files.project) => main,
        _ => files.project,
    })
}
