//! Definitions, references and the outline.

use super::mention::{Mention, Mentioned, Symbol, mentions};
use crate::config::{Files, KeyPath};
use crate::engine::read;
use crate::program::{Item, Program};
use crate::text::Location;
use std::path::Path;

/// Every place that sets or declares what is under the cursor.
pub(crate) fn definitions(files: &Files, path: &Path, offset: usize) -> Option<Vec<Location>> {
    let program = read::program(files, None).ok()?;
    let all = mentions(&program);
    let here = all.iter().find(|mention| mention.is_at(path, offset))?;
    let symbol = here.symbol.through_binding(&program);
    let defining = all.iter().filter(|mention| mention.is_definition() && mention.symbol == symbol);
    Some(
        defining
            .map(|definition| {
                place_inside(&program, definition, here).unwrap_or(definition.place())
            })
            .collect(),
    )
}

/// For `${db.port}`, the field in a stack file.
fn place_inside(
    program: &Program<'_>,
    definition: &Mention<'_>,
    reader: &Mention<'_>,
) -> Option<Location> {
    let (Symbol::Key(key), Mentioned::Reference(reference)) = (&reader.symbol, reader.spelling)
    else {
        return None;
    };
    reference.path.first()?;
    let (project, name) = (&program.project, definition.file.stack_name()?);
    let stack = project.stacks.iter().find(|stack| stack.name == Some(name))?;
    Some(project.lookup(stack, &KeyPath::whole(key).join(&reference.path)).written()?.place())
}

/// A place that names a key, a variable or a resource.
pub(crate) struct Occurrence {
    pub place: Location,
    pub is_definition: bool,
}

/// A key is also named by each reader of its bindings.
pub(crate) fn references(files: &Files, path: &Path, offset: usize) -> Option<Vec<Occurrence>> {
    let program = read::program(files, None).ok()?;
    let all = mentions(&program);
    let symbol =
        all.iter().find(|mention| mention.is_at(path, offset))?.symbol.through_binding(&program);
    let naming = all.iter().filter(|mention| {
        mention.symbol == symbol
            || !mention.is_definition() && mention.symbol.through_binding(&program) == symbol
    });
    let occurrence = |mention: &Mention| Occurrence {
        place: mention.place_of_name(&program),
        is_definition: mention.is_definition(),
    };
    Some(naming.map(occurrence).collect())
}

/// The place of the name under the cursor, and the name that a rename there would change.
pub(crate) fn name_at(files: &Files, path: &Path, offset: usize) -> Option<(Location, String)> {
    let program = read::program(files, None).ok()?;
    let here = mentions(&program).into_iter().find(|mention| mention.is_at(path, offset))?;
    Some((
        here.place_of_name(&program),
        here.symbol.through_binding(&program).name(&program).to_owned(),
    ))
}

#[derive(Clone, Copy)]
pub(crate) enum ListedKind {
    Key,
    Variable,
    Resource,
    Output,
}

/// One line of an outline.
pub(crate) struct Listed {
    pub kind: ListedKind,
    pub name: String,
    pub place: Location,
    /// A resource's type.
    pub detail: Option<String>,
}

/// What the files of a project define, apart from bindings, in the order of each file.
pub(crate) fn outline(files: &Files) -> Vec<Listed> {
    files.parts().iter().flat_map(|part| outline_of_program(part)).collect()
}

fn outline_of_program(files: &Files) -> Vec<Listed> {
    let Ok(program) = read::program(files, None) else { return Vec::new() };
    let defining = mentions(&program).into_iter().filter(|mention| {
        mention.is_definition() && mention.symbol.through_binding(&program) == mention.symbol
    });
    let mut listed: Vec<Listed> = defining.map(|mention| listed(&program, &mention)).collect();
    let outputs = program.project.section("outputs").into_iter().flat_map(|block| block.entries());
    listed.extend(outputs.map(|(name, entry)| Listed {
        kind: ListedKind::Output,
        name: name.to_owned(),
        place: program.place(entry.key.span),
        detail: None,
    }));
    listed.retain(|line| !line.name.trim().is_empty());
    listed.sort_by(|one, other| one.place.order().cmp(&other.place.order()));
    listed
}

fn listed(program: &Program<'_>, definition: &Mention<'_>) -> Listed {
    let (kind, token) = match definition.symbol {
        Symbol::Key(_) | Symbol::Alias(_) => (ListedKind::Key, None),
        Symbol::Item(Item::Variable(_)) => (ListedKind::Variable, None),
        Symbol::Item(Item::Resource(id)) => (ListedKind::Resource, program.resources[id].token),
    };
    let name = match &definition.symbol {
        Symbol::Key(key) => key.short(program.project.name),
        other => other.name(program),
    };
    Listed {
        kind,
        name: name.to_owned(),
        place: definition.place(),
        detail: token.map(|token| token.text.to_owned()),
    }
}
