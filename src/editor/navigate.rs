//! Go to definition, find references, and the document outline.

use super::analysed::{Analysed, AnalysedProject};
use super::mention::{Mention, MentionKind, Symbol};
use super::other_files;
use crate::config::KeyPath;
use crate::program::{Item, Program};
use crate::text::Location;
use std::path::Path;

/// Returns every location that sets or declares the symbol under the cursor.
pub(crate) fn definitions<'a>(
    part: &'a Analysed<'a>,
    path: &Path,
    offset: usize,
) -> Option<Vec<Location>> {
    let elsewhere = other_files::definitions(part, path, offset);
    if !elsewhere.is_empty() {
        return Some(elsewhere);
    }
    let (program, all_mentions) = (part.program()?, part.mentions());
    let at_cursor = part.mention_at(path, offset)?;
    let symbol = at_cursor.symbol.resolve_binding(program);
    let definitions =
        all_mentions.iter().filter(|mention| mention.is_definition() && mention.symbol == symbol);
    Some(
        definitions
            .map(|definition| {
                nested_field_location(program, definition, at_cursor).unwrap_or(definition.place())
            })
            .collect(),
    )
}

/// For a reference with a path, such as `${db.port}`, returns the location of that field in the
/// stack file that contains `definition`.
fn nested_field_location(
    program: &Program<'_>,
    definition: &Mention<'_>,
    reader: &Mention<'_>,
) -> Option<Location> {
    let (Symbol::Key(key), MentionKind::Reference(reference)) = (&reader.symbol, reader.kind)
    else {
        return None;
    };
    reference.path.first()?;
    let (project, name) = (&program.project, definition.file.stack_name()?);
    let stack = project.stacks.iter().find(|stack| stack.name == Some(name))?;
    Some(project.lookup(stack, &KeyPath::whole(key).join(&reference.path)).written_value()?.place())
}

/// A place that names a key, a variable or a resource.
pub(crate) struct Occurrence {
    pub place: Location,
    pub is_definition: bool,
}

/// Returns every occurrence of the symbol under the cursor. A reference to a binding counts as an
/// occurrence of the binding's key.
pub(crate) fn references<'a>(
    part: &'a Analysed<'a>,
    path: &Path,
    offset: usize,
) -> Option<Vec<Occurrence>> {
    let (program, all_mentions) = (part.program()?, part.mentions());
    let symbol = part.mention_at(path, offset)?.symbol.resolve_binding(program);
    let matching = all_mentions.iter().filter(|mention| {
        mention.symbol == symbol
            || !mention.is_definition() && mention.symbol.resolve_binding(program) == symbol
    });
    let occurrence = |mention: &Mention| Occurrence {
        place: mention.name_location(program),
        is_definition: mention.is_definition(),
    };
    Some(matching.map(occurrence).collect())
}

/// Returns the location of the name under the cursor, and the name that a rename would change. On a
/// binding, the name to change is its key's.
pub(crate) fn name_at<'a>(
    part: &'a Analysed<'a>,
    path: &Path,
    offset: usize,
) -> Option<(Location, String)> {
    let (program, at_cursor) = (part.program()?, part.mention_at(path, offset)?);
    Some((
        at_cursor.name_location(program),
        at_cursor.symbol.resolve_binding(program).name(program).to_owned(),
    ))
}

#[derive(Clone, Copy)]
pub(crate) enum OutlineKind {
    Key,
    Variable,
    Resource,
    Output,
}

pub(crate) struct OutlineItem {
    pub kind: OutlineKind,
    pub name: String,
    pub place: Location,
    /// A resource's type.
    pub detail: Option<String>,
}

/// Lists the project's keys, variables, resources and outputs in file order, omitting bindings.
pub(crate) fn outline<'a>(project: &'a AnalysedProject<'a>) -> Vec<OutlineItem> {
    project.parts().iter().flat_map(outline_of_program).collect()
}

fn outline_of_program<'a>(part: &'a Analysed<'a>) -> Vec<OutlineItem> {
    let Some(program) = part.program() else { return Vec::new() };
    let definitions = part.mentions().iter().filter(|mention| {
        mention.is_definition() && mention.symbol.resolve_binding(program) == mention.symbol
    });
    let mut items: Vec<OutlineItem> =
        definitions.map(|mention| outline_item(program, mention)).collect();
    let outputs = program.project.section("outputs").into_iter().flat_map(|block| block.entries());
    items.extend(outputs.map(|(name, entry)| OutlineItem {
        kind: OutlineKind::Output,
        name: name.to_owned(),
        place: program.place(entry.key.span),
        detail: None,
    }));
    items.retain(|item| !item.name.trim().is_empty());
    items.sort_by(|one, other| one.place.sort_key().cmp(&other.place.sort_key()));
    items
}

fn outline_item(program: &Program<'_>, definition: &Mention<'_>) -> OutlineItem {
    let (kind, token) = match definition.symbol {
        Symbol::Key(_) | Symbol::Alias(_) => (OutlineKind::Key, None),
        Symbol::Item(Item::Variable(_)) => (OutlineKind::Variable, None),
        Symbol::Item(Item::Resource(id)) => (OutlineKind::Resource, program.resources[id].token),
    };
    let name = match &definition.symbol {
        Symbol::Key(key) => key.short_name(program.project.name),
        other => other.name(program),
    };
    OutlineItem {
        kind,
        name: name.to_owned(),
        place: definition.place(),
        detail: token.map(|token| token.text.to_owned()),
    }
}
