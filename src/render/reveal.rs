//! Builds the revealed stack: the current stack with its hidden values, such as secrets, filled in
//! from `PULUMI_CONFIG`.
//!
//! The revealed stack is only checked, and no edit is planned from it. Its values come from an
//! in-memory file that is marked as all secret, so every finding masks them.

use crate::config::{File, HiddenReason, Key, KeyPath, Lookup, Project, Role, Stack, json_node};
use crate::diagnostic::Finding;
use crate::infer::classify_hidden_value;
use crate::text::{Source, Span};
use crate::yaml::quote;
use foldhash::HashMap;

const REVEALED_FILE_NAME: &str = "PULUMI_CONFIG.json";

/// The entries of `PULUMI_CONFIG`, by key.
pub(super) type SentConfig<'h> = HashMap<Key, &'h str>;

/// Returns an in-memory stack file with the sent value of each key that is hidden in `stack`.
/// Returns `None` if the values exceed the limits of a stack file.
pub(super) fn revealed_values_file(
    project: &Project<'_>,
    stack: &Stack<'_>,
    sent: &SentConfig<'_>,
) -> Option<File> {
    let is_hidden = |key: &Key| match project.lookup(stack, &KeyPath::whole(key)) {
        // A secret inside a structure is always a string, and only the stack file has the exact
        // spelling of the other parts. So use the file, unless ESC may change the value.
        Lookup::Written(written) if written.hidden == Some(HiddenReason::Secret) => {
            stack.may_have_esc_values
        }
        other => other.hidden_reason().is_some(),
    };
    let entry = |(key, text): (&Key, &&str)| {
        // The CLI sends a structure as JSON. Only the stack file shows whether the value is a
        // structure or a string that contains JSON.
        let is_structure = project
            .lookup_key(stack, key)
            .written_value()
            .is_some_and(|written| written.node.scalar().is_none())
            && json_node(text, Span::default()).is_some();
        let value = if is_structure { (*text).to_owned() } else { quote(text) };
        format!("{}: {value}", quote(key.full_name()))
    };
    let entries: Vec<String> = sent.iter().filter(|(key, _)| is_hidden(key)).map(entry).collect();

    let source =
        Source::new(REVEALED_FILE_NAME, format!("{{\"config\": {{{}}}}}", entries.join(", ")));
    let file = File::parse(Role::Stack(stack.label().to_owned()), source).ok()?;
    Some(File { is_all_secret: true, ..file })
}

/// Returns a copy of `stack` with the values in `file` filled in. Also records in `stack` a hint
/// about each value, which the planner may use without seeing the value itself.
pub(super) fn reveal<'a>(
    project: &Project<'a>,
    stack: &mut Stack<'a>,
    file: &'a File,
) -> Stack<'a> {
    let mut revealed =
        Stack { may_have_esc_values: false, hidden: Default::default(), ..stack.clone() };
    for (key, setting) in Stack::read(file, project.name).entries {
        revealed.entries.insert(key.clone(), setting);
        revealed.revealed.insert(key.clone());
        if let Some(written) = project.lookup_key(&revealed, &key).written_value() {
            stack.hidden_hints.insert(key, classify_hidden_value(written));
        }
    }
    revealed
}

/// Removes the finding's related locations in the in-memory file, whose lines must not be printed.
pub(super) fn without_revealed_lines(mut finding: Finding) -> Finding {
    finding.related.retain(|(place, _)| !place.source.path.ends_with(REVEALED_FILE_NAME));
    finding
}
