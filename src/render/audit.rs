//! The hook's audit: checks the output again with the hidden values from `PULUMI_CONFIG`.
//!
//! For example, the audit finds that a secret `7300.10` would lose its last digit, which the stack
//! file's ciphertext cannot show.

use super::output::{Destination, ProvenOutput};
use super::reveal::without_revealed_lines;
use crate::config::{File, Stack};
use crate::diagnostic::Finding;
use crate::infer::Analysis;
use crate::lint::{self, Context, Lint, unbindable_value};
use crate::program::Program;
use crate::proof::{Proof, ProofGoal, Violation};

const WHY_NOT_SHOWN: &str = "no file shows this value, so it is not printed";

/// Lints and proves the output on the `revealed` stack. Returns the output if both pass.
pub(super) fn audit<'a>(
    program: &'a Program<'a>,
    output: ProvenOutput,
    revealed: &'a Stack<'a>,
) -> Result<File, Vec<Finding>> {
    let analysis = Analysis::for_stacks(program, vec![revealed]);
    let lints = lint::check_values(&Context::new(&analysis).producing_output());
    // If the user has silenced a finding, inputs may keep the values that Pulumi sends today.
    let goal = if lints.is_empty() { ProofGoal::AllIntended } else { ProofGoal::NoRegression };
    let remaining = lint::silence(&program.project, lints);
    if !remaining.is_empty() {
        return Err(remaining
            .into_iter()
            .map(|lint| without_revealed_lines(lint.finding))
            .collect());
    }
    let files = Destination::Hook.files_with_output(&program.project, output.file.clone());
    let after = program.read_natively(&files);
    let proof =
        Proof::new(program, &after, &output.assumptions, goal).on_the_primary_release_only();
    let wrong = findings_without_values(program, &proof.violations(&[(revealed, revealed)]));
    let wrong = lint::silence(&program.project, wrong.into_iter().map(Lint::from).collect());
    if wrong.is_empty() {
        Ok(output.file)
    } else {
        Err(wrong.into_iter().map(|lint| lint.finding).collect())
    }
}

/// Converts violations to findings that name the input but never quote its value.
fn findings_without_values(program: &Program<'_>, violations: &[Violation<'_>]) -> Vec<Finding> {
    let findings = unbindable_value::report_violations(program, violations, |violation| {
        let input =
            violation.input().map_or("an input".to_owned(), |input| program.describe(input));
        format!("{input} would not receive its value as it is written")
    });
    let help = "give the value a key of its own, or store it in the type that the input takes";
    findings.into_iter().map(|finding| finding.label(WHY_NOT_SHOWN).help(help)).collect()
}
