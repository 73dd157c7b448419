//! The hook's audit: checks the output again with the hidden values from `PULUMI_CONFIG`.
//!
//! For example, the audit finds that a secret `7300.10` would lose its last digit, which the stack
//! file's ciphertext cannot show.

use super::output::{Destination, ProvenOutput};
use super::reveal::{SentConfig, reveal, revealed_values_file, without_revealed_lines};
use crate::config::{File, HiddenReason, KeyPath, Lookup, Stack};
use crate::diagnostic::Finding;
use crate::infer::Analysis;
use crate::lint::{self, Context, Lint, unbindable_value, unconvertible_value};
use crate::program::Program;
use crate::proof::{Proof, ProofGoal, Violation};
use foldhash::HashSet;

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

/// Checks the secrets inside structures against `pyamlfix.types`. The revealed stack leaves them
/// encrypted, since only the stack file has the exact spelling of the parts beside them.
pub(super) fn check_nested_secrets<'a>(
    program: &'a Program<'a>,
    stack: &Stack<'a>,
    sent: &SentConfig<'_>,
) -> Vec<Finding> {
    let project = &program.project;
    let is_nested_secret = |key_path: &&KeyPath| {
        project.lookup_key(stack, &key_path.key).written_value().is_some()
            && matches!(project.lookup(stack, key_path), Lookup::Hidden(HiddenReason::Secret))
    };
    let secrets = Vec::from_iter(project.pinned.types.keys().filter(is_nested_secret));
    if secrets.is_empty() {
        return Vec::new();
    }
    let names: HashSet<String> = secrets.iter().map(|path| path.text(project.name)).collect();
    // With ESC, the sent value of such a structure is revealed as a whole.
    let mut stack = Stack { may_have_esc_values: true, ..stack.clone() };
    let Some(file) = revealed_values_file(project, &stack, sent) else { return Vec::new() };
    let revealed = reveal(project, &mut stack, &file);
    let analysis = Analysis::for_stacks(program, vec![&revealed]);
    let lints = lint::check_values(&Context::new(&analysis).producing_output());
    let findings = lint::silence(project, lints).into_iter().map(|lint| lint.finding);
    findings
        .filter(|finding| finding.rule == unconvertible_value::RULE.name && finding.is_error())
        .filter(|finding| finding.key.as_ref().is_some_and(|key| names.contains(key)))
        .map(without_revealed_lines)
        .collect()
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
