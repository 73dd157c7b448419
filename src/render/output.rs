//! Writes the output for one set of proposals, and proves it.

use super::guard::Guard;
use crate::bind::{Change, Purpose, RELEASE_CHECK, Rewrite};
use crate::config::{File, Files, Project, Shape, Stack};
use crate::diagnostic::FatalError;
use crate::eval::{Evaluation, evaluate};
use crate::infer::{Assumptions, TypeResolver};
use crate::parallel;
use crate::plan::{EditTarget, Inlined, Rejection, Trial};
use crate::program::Program;
use crate::proof::{Baseline, Proof, ProofGoal, Violation};

/// Where the output goes, which decides what is added to it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    /// Printed or returned to a library caller, with no stamp or guard.
    Printed,
    /// Saved as `Pulumi.yaml`, with a stamp and a guard.
    File,
    /// Evaluated to learn what `File` would send. With no stamp or guard, it keeps the source's
    /// line numbers.
    Inspected,
    /// Returned to Pulumi by the hook. It keeps the source's line numbers, and must have a `name`.
    Hook,
}

impl Destination {
    /// Returns the destination for output that is evaluated but never deployed.
    pub fn for_inspection(shape: Shape) -> Self {
        if shape == Shape::Hooked { Self::Hook } else { Self::Inspected }
    }

    pub(super) fn purpose(self) -> Purpose {
        if self == Self::Hook { Purpose::Compiled } else { Purpose::Generated }
    }

    /// Returns the project's files as Pulumi would see them with `output` as the program.
    pub fn files_with_output(self, project: &Project<'_>, output: File) -> Files {
        match self {
            Self::Hook => project.files.with_compiled(output),
            Self::Printed | Self::File | Self::Inspected => project.files.with_edited(vec![output]),
        }
    }
}

/// Writes and proves rendered output. Paired with an optional [`Inspector`], it is the `EditTarget`
/// of a `Plan`.
pub(super) struct OutputTarget<'a> {
    pub program: &'a Program<'a>,
    pub destination: Destination,
    pub goal: ProofGoal,
    /// The stacks on which the output is proven.
    pub stacks: Vec<&'a Stack<'a>>,
    /// The stack whose values may be inlined, which is then the only one in `stacks`. `None` if the
    /// output must work on any stack.
    pub inlined_stack: Option<&'a Stack<'a>>,
}

/// Output that passed the proof, with the assumptions that the proof made.
pub(super) struct ProvenOutput {
    pub file: File,
    pub assumptions: Assumptions,
}

/// Is called with the output's evaluation on the primary release once the proof has passed, which
/// saves reading and evaluating it again.
pub(crate) type Inspector<'i> = &'i dyn Fn(&Evaluation<'_>);

impl<'a> EditTarget<'a> for (&OutputTarget<'a>, Option<Inspector<'_>>) {
    type Output = ProvenOutput;

    fn apply_and_prove(&self, trial: &Trial<'_, 'a>) -> Result<ProvenOutput, Rejection<'a>> {
        self.0.write_and_prove(trial, self.1)
    }
}

impl<'a> OutputTarget<'a> {
    /// Returns the target for output that has the values of one stack.
    pub fn for_stack(
        program: &'a Program<'a>,
        stack: &'a Stack<'a>,
        destination: Destination,
    ) -> Self {
        let goal = ProofGoal::AllIntended;
        Self { program, destination, goal, stacks: vec![stack], inlined_stack: Some(stack) }
    }

    /// Writes and proves the output. If only old releases fail the proof and the hook may require a
    /// newer one, adds a version check and tries again.
    fn write_and_prove(
        &self,
        trial: &Trial<'_, 'a>,
        inspector: Option<Inspector<'_>>,
    ) -> Result<ProvenOutput, Rejection<'a>> {
        let types = TypeResolver::for_stacks(&self.program.project, self.stacks.iter().copied());
        let (file, baseline) = parallel::join(
            self.program.references.len(),
            || finish_program(self.rewrite(trial)),
            || {
                let evaluation = self.inlined_stack.and(trial.analysis.evaluation.as_ref())?;
                Some(Baseline::new(evaluation, &types, &trial.assumptions))
            },
        );
        let mut file = file.map_err(Rejection::Unwritable)?;
        let mut violations = self.violations(&file, &trial.assumptions, baseline, inspector);
        let primary = self.program.project.releases.primary;
        if self.may_require_newer_release()
            && !violations.is_empty()
            && violations.iter().all(|violation| violation.release != primary)
        {
            let mut rewrite = self.rewrite(trial);
            rewrite.binder.add_release_check();
            file = finish_program(rewrite).map_err(Rejection::Unwritable)?;
            violations = self.violations(&file, &trial.assumptions, None, inspector);
        }
        if !violations.is_empty() {
            return Err(Rejection::Violations(violations));
        }
        Ok(ProvenOutput { file, assumptions: trial.assumptions.clone() })
    }

    /// True if the output may contain a version check, which makes old releases fail early.
    fn may_require_newer_release(&self) -> bool {
        self.destination == Destination::Hook && self.program.project.settings.no_deprecated
    }

    /// Applies the trial's changes, with the guard and the version check where they are needed.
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
        // An older language host cannot read a binding under `config:`.
        if self.may_require_newer_release() && rewrite.binder.uses_config_block() {
            rewrite.binder.add_release_check();
        }
        rewrite
    }

    /// Proves `file` against the source program. Output with a version check is proven only on the
    /// primary release.
    fn violations(
        &self,
        file: &File,
        assumptions: &Assumptions,
        baseline: Option<Baseline<'_, 'a>>,
        inspector: Option<Inspector<'_>>,
    ) -> Vec<Violation<'a>> {
        let mut files = self.destination.files_with_output(&self.program.project, file.clone());
        // The output no longer reads the inlined keys, which would trigger a search of the
        // repository for other readers. Only a caller that prints values needs their secrets.
        if inspector.is_none() {
            files = files.without_other_readers();
        }
        let after = self.program.read_natively(&files);
        let has_release_check = after
            .project
            .section("variables")
            .is_some_and(|block| block.get(RELEASE_CHECK).is_some());
        let mut proof = Proof::new(self.program, &after, assumptions, self.goal);
        if has_release_check || self.goal == ProofGoal::NoNewFailure {
            proof = proof.on_the_primary_release_only();
        }
        let primary = self.program.project.releases.primary;
        let evaluation = self.inlined_stack.map(|stack| evaluate(&after, stack, primary));
        let violations = match baseline.zip(evaluation.as_ref()) {
            Some((baseline, evaluation)) => proof.violations_against(baseline, evaluation),
            None => {
                proof.violations(&Vec::from_iter(self.stacks.iter().map(|stack| (*stack, *stack))))
            }
        };
        if let Some(evaluation) = evaluation {
            inspector.filter(|_| violations.is_empty()).inspect(|inspect| inspect(&evaluation));
            parallel::drop_in_background(self.program.references.len(), evaluation.delivered);
        }
        violations
    }
}

/// Finishes the rewrite, and returns the file that contains the program.
pub(super) fn finish_program(rewrite: Rewrite<'_>) -> Result<File, FatalError> {
    let project = &rewrite.program.project;
    let files = project.files.with_edited(rewrite.finish()?);
    Ok(match files.main {
        Some(main) if !project.program.is_same_file(&project.files.project) => main,
        _ => files.project,
    })
}
