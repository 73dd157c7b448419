//! Builds the revealed stack.

use crate::config::{File, HiddenReason, Key, KeyPath, Lookup, Project, Role, Stack, json_node};
use crate::diagnostic::Finding;
use crate::infer::sighting;
use crate::text::{Source, Span};
use crate::yaml::quote;
use foldhash::HashMap;

const REVEALED_FILE_NAME: &str = "PULUMI_CONFIG.json";

pub(super) type SentConfig<'h> = HashMap<Key, &'h str>;

/// A stack file with the keys that the stack hides. `None` if they are past the limits of one.
pub(super) fn revealed_values_file(
    project: &Project<'_>,
    stack: &Stack<'_>,
    sent: &SentConfig<'_>,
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

    let source =
        Source::new(REVEALED_FILE_NAME, format!("{{\"config\": {{{}}}}}", entries.join(", ")));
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

/// The file of revealed values exists only in memory, and none of its lines may be printed.
pub(super) fn without_revealed_lines(mut finding: Finding) -> Finding {
    finding.related.retain(|(place, _)| !place.source.path.ends_with(REVEALED_FILE_NAME));
    finding
}
