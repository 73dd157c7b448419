//! Gives a key, a variable or a resource another name, in every file.

use super::mention::{Mention, Mentioned, Symbol, mentions, name_within};
use super::rename_proof::prove;
use crate::bind::{Change, Purpose, Replacement, Rewrite};
use crate::config::{Files, Key, Shape};
use crate::engine::read;
use crate::program::{Binding, Item, Program, Repair, Resource};
use crate::text::{Edit, Source, shorten, splice};
use crate::yaml::{Addition, Value};
use std::path::Path;
use std::sync::Arc;

/// The files that change. The error is a sentence that says why the rename is refused.
pub(crate) fn rename(
    files: &Files,
    path: &Path,
    offset: usize,
    wanted: &str,
) -> Result<Vec<Arc<Source>>, String> {
    let program =
        read::program(files, None).map_err(|_| "the program cannot be read".to_owned())?;
    if program.project.shape == Shape::Foreign {
        return Err("not every reader of this name is in a YAML program".to_owned());
    }
    let all = mentions(&program);
    let here = all.iter().find(|mention| mention.is_at(path, offset));
    let symbol = here
        .ok_or("only a key, a variable or a resource can be renamed")?
        .symbol
        .through_binding(&program);
    let name = match &symbol {
        Symbol::Key(key) => wanted.strip_prefix(&format!("{}:", key.namespace())).unwrap_or(wanted),
        _ => wanted,
    };
    if name == symbol.name(&program) {
        return Ok(Vec::new());
    }
    refuse_name(&program, &all, name)?;
    let mut rewrite = Rewrite::new(&program, Purpose::Source);
    let mut new_names = vec![(symbol.clone(), name.to_owned())];
    match &symbol {
        Symbol::Key(key) => {
            refuse_key(&program, &all, key)?;
            new_names.extend(binding_names(&program, &all, key, name));
        }
        Symbol::Item(Item::Resource(id)) => {
            refuse_resource(&program.resources[*id])?;
            keep_identity(&mut rewrite, &program.resources[*id]);
        }
        _ => {}
    }
    let changes = all.iter().filter_map(|mention| {
        let (_, name) = new_names.iter().find(|(symbol, _)| *symbol == mention.symbol)?;
        renamed(mention, mention.symbol.name(&program), name)
    });
    rewrite.apply(&Vec::from_iter(changes));
    let after = files.with_edited(rewrite.finish().map_err(|failure| failure.message)?);
    prove(&program, &after, [symbol.name(&program), name])?;
    let edited: Vec<Arc<Source>> =
        files.changed_in(&after).map(|(_, new)| new.source.clone()).collect();
    match edited.iter().find(|source| files.excluded.contains(&source.path)) {
        Some(source) => {
            Err(format!("{} has the name too, and the settings exclude it", source.name()))
        }
        None => Ok(edited),
    }
}

fn is_a_name(name: &str) -> bool {
    name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_')
        && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
}

fn is_taken(program: &Program<'_>, all: &[Mention<'_>], name: &str) -> bool {
    let has_it = |mention: &Mention| match &mention.symbol {
        Symbol::Key(key) if program.is_providers_setting(key) => false,
        symbol => symbol.name(program) == name,
    };
    name == "pulumi" || all.iter().any(has_it)
}

fn refuse_name(program: &Program<'_>, all: &[Mention<'_>], name: &str) -> Result<(), String> {
    if !is_a_name(name) {
        Err("a name starts with a letter, and has only letters, digits, `-` and `_`".to_owned())
    } else if is_taken(program, all, name) {
        Err(format!("the project already uses the name `{}`", shorten(name)))
    } else {
        Ok(())
    }
}

/// Refuses a key that something outside the project's files reads or sets.
fn refuse_key(program: &Program<'_>, all: &[Mention<'_>], key: &Key) -> Result<(), String> {
    let project = &program.project;
    let mut open_stacks = project.stacks.iter().filter(|stack| stack.environment);
    let may_come_from_esc = open_stacks.find(|stack| {
        stack.settings.get(key).is_none_or(|setting| {
            setting.entry.value.mapping().is_some()
                && !crate::config::is_secret(&setting.entry.value)
        })
    });
    let is_reader = |sharer: &&Files| {
        let other = Program::of_files(sharer);
        let may_read = other.project.shape == Shape::Foreign && key.is_of(other.project.name);
        may_read
            || other.project.declared(key).next().is_some()
            || other.references.iter().any(|reference| reference.key.as_ref() == Some(key))
            || other.aliases().any(|alias| alias.key == *key)
    };
    let is_read_here = all.iter().any(|mention| {
        matches!(mention.spelling, Mentioned::Reference(_))
            && mention.symbol.through_binding(program) == Symbol::Key(key.clone())
    });
    if project.shape == Shape::Component {
        Err("the programs that use this component set the input by its name".to_owned())
    } else if program.is_providers_setting(key) || key.namespace() == "pulumi" {
        Err(format!("`{}` reads this key by its name", shorten(key.namespace())))
    } else if !is_read_here && (!key.is_of(project.name) || project.has_own_plugins()) {
        Err("the program does not read this key, so a plugin may".to_owned())
    } else if let Some(stack) = may_come_from_esc {
        Err(format!(
            "an ESC environment may set this key on {}, under its present name",
            shorten(stack.label())
        ))
    } else if project.files.repository.sharers().iter().any(|sharer| is_reader(&sharer)) {
        Err("another project shares the stack files, and reads this key".to_owned())
    } else {
        Ok(())
    }
}

/// A binding is named after its key, as `portTextRaw` is.
fn binding_names(
    program: &Program<'_>,
    all: &[Mention<'_>],
    key: &Key,
    name: &str,
) -> Vec<(Symbol, String)> {
    let new_name = |symbol: &Symbol| {
        let alias = symbol.binding_alias(program).filter(|alias| alias.key == *key)?;
        let old = symbol.name(program);
        let binding = Binding::named(old, &alias)?;
        let ending = [key.name(), key.full()]
            .iter()
            .find_map(|spelling| old.strip_prefix(&binding.name(spelling)))?;
        let first_choice = binding.name(name) + ending;
        let numbered = (2..).map(|number| format!("{first_choice}{number}"));
        std::iter::once(first_choice.clone())
            .chain(numbered)
            .find(|new| !is_taken(program, all, new))
    };
    let defined = all.iter().filter(|mention| mention.is_definition());
    defined
        .filter_map(|mention| Some((mention.symbol.clone(), new_name(&mention.symbol)?)))
        .collect()
}

fn refuse_resource(resource: &Resource<'_>) -> Result<(), String> {
    let stack_name =
        resource.node.field("properties").and_then(|properties| properties.get("name"));
    if resource.is_a_stack_reference() && stack_name.is_none() {
        return Err(
            "this name says which stack is read; put that under `properties.name` first".to_owned()
        );
    }
    Ok(())
}

/// Gives a resource its old name as its `name`, unless Pulumi knows it by another already.
fn keep_identity<'a>(rewrite: &mut Rewrite<'a>, resource: &Resource<'a>) {
    let name = Value::string(resource.name.text().unwrap_or_default());
    match resource.node.field("name") {
        None => rewrite.add_to(resource.node, Addition::new("name", name)),
        Some(empty) if empty.text() == Some("") => {
            rewrite.apply(&[Change::Respell(rewrite.program.project.program, empty.clone(), name)]);
        }
        Some(_) => {}
    }
}

fn renamed<'a>(mention: &Mention<'a>, old: &str, new: &str) -> Option<Change<'a>> {
    let respelled =
        |spelling: &str| splice(spelling, vec![Edit::new(name_within(spelling, old)?, new)]);
    Some(match mention.spelling {
        Mentioned::Reference(reference) => {
            Change::Replace(reference, Replacement::Text(respelled(reference.text())?))
        }
        Mentioned::Definition(node) | Mentioned::EntryName(node) | Mentioned::AliasTarget(node) => {
            Change::Repair(mention.file, Repair::Rename(node, respelled(node.text()?)?))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_needs_no_quotes_and_no_brackets() {
        assert_eq!(
            ["log-level_2", "", "1st", "a.b", "a:b", "a b"].map(is_a_name),
            [true, false, false, false, false, false]
        );
    }
}
