//! The hook's audit: its output, judged with the values that only `PULUMI_CONFIG` shows.
//!
//! Those values are put in a stack of their own, the revealed one. No edit is planned from it, and
//! its file is marked as all secret, so that every value that a finding takes from it is masked.

use super::hook::Sent;
use super::output::{Destination, Proven};
use crate::config::{File, HiddenReason, Key, KeyPath, Lookup, Project, Role, Stack, json_node};
use crate::diagnostic::Finding;
use crate::infer::{Analysis, sighting};
use crate::lint::{self, Context, Lint, unbindable_value};
use crate::program::Program;
use crate::proof::{Proof, ProofGoal, Violation};
use crate::text::{Source, Span};
use crate::yaml::quote;

const REVEALING_NAME: &str = "PULUMI_CONFIG.json";
const WHY_NOT_SHOWN: &str = "no file shows this value, so it is not printed";

/// A stack file with the keys that the stack hides. `None` if they are past the limits of one.
pub(super) fn revealing_file(
    project: &Project<'_>,
    stack: &Stack<'_>,
    sent: &Sent<'_>,
) -> Option<File> {
    let is_hidden = |key: &Key| match project.lookup(stack, &KeyPath::whole(key)) {
        // A secret inside a structure is always text, and only the file has the spelling of the rest.
        Lookup::Written(written) if written.hidden == Some(HiddenReason::Secret) => {
            stack.environment
        }
        other => other.hidden().is_some(),
    };
    let entry = |(key, text): (&Key, &&str)| {
        // The CLI sends a structure as JSON, which only a file can tell from text that spells one.
        let is_structure = project
            .whole_value(stack, key)
            .written()
            .is_some_and(|written| written.node.scalar().is_none())
            && json_node(text, Span::default()).is_some();
        let value = if is_structure { (*text).to_owned() } else { quote(text) };
        format!("{}: {value}", quote(key.full()))
    };
    let entries: Vec<String> = sent.iter().filter(|(key, _)| is_hidden(key)).map(entry).collect();

    let source = Source::new(REVEALING_NAME, format!("{{\"config\": {{{}}}}}", entries.join(", ")));
    let file = File::parse(Role::Stack(stack.label().to_owned()), source).ok()?;
    Some(File { is_all_secret: true, ..file })
}

/// The revealed stack. `stack` learns what a plan may know of each of its values.
pub(super) fn reveal<'a>(
    project: &Project<'a>,
    stack: &mut Stack<'a>,
    file: &'a File,
) -> Stack<'a> {
    let mut revealed = Stack { environment: false, hidden: Default::default(), ..stack.clone() };
    for (key, setting) in Stack::read(file, project.name).settings {
        revealed.settings.insert(key.clone(), setting);
        revealed.revealed.insert(key.clone());
        if let Some(written) = project.whole_value(&revealed, &key).written() {
            stack.sightings.insert(key, sighting(written));
        }
    }
    revealed
}

/// Proves the output once more, with the values that the hook can see and the files cannot.
pub(super) fn audit<'a>(
    program: &'a Program<'a>,
    output: Proven,
    revealed: &'a Stack<'a>,
) -> Result<File, Vec<Finding>> {
    let analysis = Analysis::on(program, vec![revealed]);
    let lints = lint::check_values(&Context::new(&analysis).resolving());
    // The output need not be exact where the user has silenced an error.
    let standard = if lints.is_empty() { ProofGoal::Exact } else { ProofGoal::Unharmed };
    let faults = lint::silence(&program.project, lints);
    if !faults.is_empty() {
        return Err(faults.into_iter().map(|lint| without_revealed_lines(lint.finding)).collect());
    }
    let files = Destination::Hook.files(&program.project, output.file.clone());
    let after = program.read_natively(&files);
    let proof =
        Proof::new(program, &after, &output.assumptions, standard).on_the_primary_release_only();
    let wrong = wrong_inputs(program, &proof.violations(&[(revealed, revealed)]));
    let wrong = lint::silence(&program.project, wrong.into_iter().map(Lint::from).collect());
    if wrong.is_empty() {
        Ok(output.file)
    } else {
        Err(wrong.into_iter().map(|lint| lint.finding).collect())
    }
}

/// The file of revealed values exists only in memory, and none of its lines may be printed.
fn without_revealed_lines(mut finding: Finding) -> Finding {
    finding.related.retain(|(place, _)| !place.source.path.ends_with(REVEALING_NAME));
    finding
}

fn wrong_inputs(program: &Program<'_>, violations: &[Violation<'_>]) -> Vec<Finding> {
    let findings = unbindable_value::for_violations(program, violations, |violation| {
        let input =
            violation.input().map_or("an input".to_owned(), |input| program.describe(input));
        format!("{input} would not receive its value as it is written")
    });
    let help = "give the value a key of its own, or store it in the type that the input takes";
    findings.into_iter().map(|finding| finding.label(WHY_NOT_SHOWN).help(help)).collect()
}
