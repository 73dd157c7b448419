//! Finds what works in a stack file, but not in a program or a project file: the merge key `<<`,
//! and `environment`.

use super::fields::is_reference;
use super::{StructureError, StructureErrorKind};
use crate::config::{File, Role};
use crate::grammar::{PROJECT, PulumiReaction, is_program_section};
use crate::program::template::is_whole_placeholder;
use crate::text::Location;
use crate::yaml::{Entry, Node, load_with};
use foldhash::HashMap;

const NOT_MERGED: &str = "Pulumi does not merge `<<` in a program, and reads it as an ordinary key";
const WRITE_OUT: &str =
    "write the entries directly in this map, or quote `<<` if it is meant as a key";

/// Reports each `<<` that is meant as a merge, which to the host is an ordinary key. This replaces
/// the other errors about that key, such as that it is no field, and keeps their reaction.
pub(crate) fn check_merge_keys<'a>(program: &'a File, errors: &mut Vec<StructureError<'a>>) {
    let mut merges = Vec::new();
    for file in program.real_files().filter(|file| file.source.text.contains("<<")) {
        errors.extend(check_merge_among_declarations(file));
        let is_read = |name: &str| {
            is_program_section(name) || file.is_host_only() && ["config", "inputs"].contains(&name)
        };
        for (name, entry) in file.root().entries() {
            if is_read(name) {
                find_merges(&entry.value, &mut |entry| merges.push((file, entry)));
            } else if entry.has_merge_key()
                && entry.entries_to_merge().any(|(name, _)| is_read(name))
            {
                merges.push((file, entry));
            }
        }
    }
    if merges.is_empty() {
        return;
    }
    let mut reactions: HashMap<Location, PulumiReaction> = merges
        .iter()
        .map(|(file, entry)| (file.locate(entry.key.span), reaction_to_merge(file, entry)))
        .collect();
    errors.retain(|error| {
        let mut places = [error.span].into_iter().chain(error.owner_span);
        let place = places.find(|span| reactions.contains_key(&error.file.locate(*span)));
        if let Some(span) = place
            && matches!(error.reaction, PulumiReaction::Fails | PulumiReaction::Deletes)
        {
            reactions.insert(error.file.locate(span), error.reaction);
        }
        place.is_none()
    });
    errors.extend(merges.into_iter().map(|(file, entry)| {
        let error = StructureError::at_entry(
            StructureErrorKind::MalformedField,
            file,
            entry,
            NOT_MERGED,
            WRITE_OUT,
        );
        let reaction = reactions.get(&error.place()).copied().unwrap_or(PulumiReaction::Ignores);
        error.with_reaction(reaction)
    }));
}

/// The CLI parses all of a project file, and refuses to merge text, such as a reference.
fn reaction_to_merge(file: &File, entry: &Entry) -> PulumiReaction {
    let mut values = entry.value.items().iter().chain([&entry.value]);
    if file.role == Role::Project && values.any(|value| value.scalar().is_some()) {
        PulumiReaction::Fails
    } else {
        PulumiReaction::Ignores
    }
}

/// Reports a `<<` directly under a project file's `config`. The CLI merges it, so it is not in the
/// file's tree, but the host then fails on a declaration of that name. The same goes for the hook's
/// output, whose tree is that of a project file.
fn check_merge_among_declarations(file: &File) -> Option<StructureError<'_>> {
    let is_in_tree = file.root().get("config")?.entries().any(|(_, entry)| entry.has_merge_key());
    if file.role != Role::Project && (file.role != Role::Main || is_in_tree) {
        return None;
    }
    let as_host = load_with(&file.source.text, file.is_json, Some(|_| true)).ok()?.root;
    let (_, entry) = as_host.get("config")?.entries().find(|(_, entry)| entry.has_merge_key())?;
    let kind = StructureErrorKind::MalformedField;
    entry
        .value
        .scalar()
        .is_none()
        .then(|| StructureError::new(kind, file, entry.key.span, NOT_MERGED, WRITE_OUT))
}

fn find_merges<'a>(node: &'a Node, found: &mut impl FnMut(&'a Entry)) {
    let may_be_a_map =
        |node: &Node| node.mapping().is_some() || is_reference(node) || is_whole_placeholder(node);
    for (_, entry) in node.entries().filter(|(_, entry)| entry.has_merge_key()) {
        if may_be_a_map(&entry.value) || entry.value.items().iter().any(may_be_a_map) {
            found(entry);
        }
    }
    node.children().for_each(|child| find_merges(child, found));
}

/// Reports ESC environments at the top level of a file that is not a stack file. An `environment`
/// of any other form, such as `production`, may belong to another tool.
pub(crate) fn check_environment<'a>(file: &'a File, errors: &mut Vec<StructureError<'a>>) {
    let is_for_esc = |(name, entry): &(&str, &Entry)| {
        let value = &entry.value;
        ["environment", "environments"].iter().any(|word| name.eq_ignore_ascii_case(word))
            && (value.items().iter().chain([value]).filter_map(Node::text).any(is_esc_name)
                || name.eq_ignore_ascii_case("environment")
                    && value.items().iter().any(|item| item.text().is_some())
                || value.get("imports").or(value.get("values")).is_some())
    };
    let Some((name, entry)) = file.root().entries().find(is_for_esc) else { return };
    let error = StructureError::at_entry(
        StructureErrorKind::MisplacedField,
        file,
        entry,
        format!("`{name}` is not a field of {}, so no stack gets its values", PROJECT.name),
        "move it to each `Pulumi.STACK.yaml` that needs it, as `environment`",
    );
    if !errors.iter().any(|other| other.place() == error.place()) {
        errors.push(error.with_reaction(PulumiReaction::Ignores));
    }
}

/// True for text of the form `project/environment`.
fn is_esc_name(text: &str) -> bool {
    text.matches('/').count() == 1 && !text.starts_with(['.', '/']) && !text.contains(' ')
}
