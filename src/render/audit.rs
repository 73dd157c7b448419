//! The hook's audit: its output, judged with the values that only `PULUMI_CONFIG` shows.
//!
//! Those values are put in a stack of their own, the revealed one. No edit is planned from it, and
//! its findings are worded again without any value, so that nothing of a secret can get out.

use super::hook::Sent;
use crate::config::{Address, File, Hidden, Key, Lookup, Project, Role, Stack};
use crate::deliver::{Release, json_node};
use crate::diagnostic::Finding;
use crate::fix::Objection;
use crate::infer::{Survey, sighting};
use crate::lint::{self, Context, Coverage, unbindable_value};
use crate::program::Program;
use crate::text::{Location, Source, Span};
use crate::yaml::quote;

const WHY_NOT_SHOWN: &str = "no file shows this value, so it is not printed";

/// A stack file with the keys that the stack hides. `None` if they are past the limits of one.
pub(super) fn revealing_file(
    project: &Project<'_>,
    stack: &Stack<'_>,
    sent: &Sent<'_>,
) -> Option<File> {
    let is_hidden = |key: &Key| match project.lookup(stack, &Address::whole(key)) {
        // A secret inside a structure is always text, and only the file has the spelling of the rest.
        Lookup::Written(written) if written.hidden == Some(Hidden::Secret) => stack.environment,
        other => other.hidden().is_some(),
    };
    let entry = |(key, text): (&Key, &&str)| {
        // The CLI sends a structure as JSON, which only a file can tell from text that spells one.
        let is_structure =
            project.whole_value(stack, key).written().is_some_and(|it| it.node.scalar().is_none())
                && json_node(text, Span::default()).is_some();
        let value = if is_structure { (*text).to_owned() } else { quote(text) };
        format!("{}: {value}", quote(key.full()))
    };
    let entries: Vec<String> = sent.iter().filter(|(key, _)| is_hidden(key)).map(entry).collect();

    let source =
        Source::new("PULUMI_CONFIG.json", format!("{{\"config\": {{{}}}}}", entries.join(", ")));
    File::parse(Role::Stack(stack.label().to_owned()), source).ok()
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

/// What the rules about values find on the revealed stack.
pub(super) struct Faults {
    pub findings: Vec<Finding>,
    /// Whether the user has silenced any.
    pub are_ignored: bool,
}

pub(super) fn faults<'a>(program: &'a Program<'a>, revealed: &'a Stack<'a>) -> Faults {
    let survey = Survey::new(program, vec![revealed], Release::CURRENT);
    let lints = lint::check_values(&Context::new(&survey, Coverage::Surveyed).resolving());
    let found = lints.len();
    let lints = lint::silence(&program.project, lints);
    Faults {
        are_ignored: lints.len() < found,
        findings: lints.into_iter().map(|it| without_values(it.finding)).collect(),
    }
}

fn without_values(mut finding: Finding) -> Finding {
    finding.related.clear();
    if !finding.is_value_free {
        lint::leave_values_out(&mut finding, WHY_NOT_SHOWN);
    }
    finding
}

/// For an input that the output would still get wrong.
pub(super) fn wrong_input(place: Location, input: &str, objection: &Objection<'_>) -> Finding {
    let why = format!("{input} would not receive its value as it is written");
    unbindable_value::unproven(place, objection.stack, &why)
        .label(WHY_NOT_SHOWN)
        .help("give the value a key of its own, or store it in the type that the input takes")
        .value_free()
}
