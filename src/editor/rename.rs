//! Renames a config key, variable or resource in every file, and proves that no deployment changes.

use super::mention::{Mention, MentionKind, Symbol, find_name, mentions};
use super::rename_checks::{check_rename, is_name_taken};
use crate::bind::{Change, Purpose, Replacement, Rewrite};
use crate::config::{Files, Key, Layout};
use crate::engine::failures_by_stack;
use crate::engine::read;
use crate::infer::Assumptions;
use crate::program::{Binding, Item, Program, Repair, Resource};
use crate::proof::{EditProof, ProofGoal};
use crate::text::{Edit, Source, splice};
use crate::yaml::{NewEntry, Value};
use std::path::Path;
use std::sync::Arc;

/// Renames the symbol under the cursor to `requested`, and returns the changed files. An error
/// tells the user why the rename was refused.
pub(crate) fn rename(
    files: &Files,
    path: &Path,
    offset: usize,
    requested: &str,
) -> Result<Vec<Arc<Source>>, String> {
    let program =
        read::program(files, None).map_err(|_| "the program cannot be read".to_owned())?;
    if Layout::read(&files.project).has_opaque_program(files) {
        return Err(
            "the program is in another language or comes from another compiler, so pyamlfix cannot find every use of this name".to_owned()
        );
    }
    let all_mentions = mentions(&program);
    let at_cursor = all_mentions.iter().find(|mention| mention.is_at(path, offset));
    let symbol = at_cursor
        .ok_or("only a key, a variable or a resource can be renamed")?
        .symbol
        .resolve_binding(&program);
    let name = match &symbol {
        Symbol::Key(key) => {
            requested.strip_prefix(&format!("{}:", key.namespace())).unwrap_or(requested)
        }
        _ => requested,
    };
    if name == symbol.name(&program) {
        return Ok(Vec::new());
    }
    check_rename(&program, &all_mentions, &symbol, name)?;
    let mut rewrite = Rewrite::new(&program, Purpose::Source);
    let mut new_names = vec![(symbol.clone(), name.to_owned())];
    match &symbol {
        Symbol::Key(key) => new_names.extend(new_binding_names(&program, &all_mentions, key, name)),
        Symbol::Item(Item::Resource(id)) => preserve_urn(&mut rewrite, &program.resources[*id]),
        Symbol::Item(Item::Variable(_)) | Symbol::Alias(_) => {}
    }
    let changes = all_mentions.iter().filter_map(|mention| {
        let (_, name) = new_names.iter().find(|(symbol, _)| *symbol == mention.symbol)?;
        rename_mention(mention, mention.symbol.name(&program), name)
    });
    rewrite.apply(&Vec::from_iter(changes));
    let mut after = files.with_edited(rewrite.finish().map_err(|error| error.message)?);
    if let Symbol::Key(old) = &symbol {
        after.renamed_key = Key::parse(name, old.namespace()).map(|new| [old.clone(), new]);
    }
    EditProof::new(ProofGoal::Identical, &Assumptions::default(), failures_by_stack)
        .prove(&program, &after, |_, _, _| ())
        .map_err(|rejection| rejection.explain(&program))?;
    let edited: Vec<Arc<Source>> =
        files.changed_files(&after).map(|(_, new)| new.source.clone()).collect();
    match edited.iter().find(|source| files.excluded.contains(&source.path)) {
        Some(source) => Err(format!(
            "{} also uses this name, but pyamlfix's settings exclude that file",
            source.file_name()
        )),
        None => Ok(edited),
    }
}

/// Returns new names for the bindings of `key`, which are named after it. Renaming `port` to
/// `listen` turns `portTextRaw` into `listenTextRaw`.
fn new_binding_names(
    program: &Program<'_>,
    all_mentions: &[Mention<'_>],
    key: &Key,
    name: &str,
) -> Vec<(Symbol, String)> {
    let new_name = |symbol: &Symbol| {
        let alias = symbol.binding_alias(program).filter(|alias| alias.key == *key)?;
        let old = symbol.name(program);
        let binding = Binding::from_generated_name(old, &alias)?;
        let suffix = [key.name(), key.full_name()]
            .iter()
            .find_map(|spelling| old.strip_prefix(&binding.name(spelling)))?;
        let first_choice = binding.name(name) + suffix;
        let numbered = (2..).map(|number| format!("{first_choice}{number}"));
        std::iter::once(first_choice.clone())
            .chain(numbered)
            .find(|new| !is_name_taken(program, all_mentions, new))
    };
    let defined = all_mentions.iter().filter(|mention| mention.is_definition());
    defined
        .filter_map(|mention| Some((mention.symbol.clone(), new_name(&mention.symbol)?)))
        .collect()
}

/// Sets a resource's `name` field to its old name, so that Pulumi does not replace the resource.
/// Does nothing if the field already has a value.
fn preserve_urn<'a>(rewrite: &mut Rewrite<'a>, resource: &Resource<'a>) {
    let name = Value::string(resource.name.text().unwrap_or_default());
    match resource.node.field("name") {
        None => rewrite.add_entry(resource.node, NewEntry::new("name", name)),
        Some(empty) if empty.text() == Some("") => {
            rewrite.apply(&[Change::ReplaceNode(
                rewrite.program.project.program,
                empty.clone(),
                name,
            )]);
        }
        Some(_) => {}
    }
}

/// Returns the change that replaces `old` with `new` in one mention.
fn rename_mention<'a>(mention: &Mention<'a>, old: &str, new: &str) -> Option<Change<'a>> {
    let replace_name =
        |spelling: &str| splice(spelling, vec![Edit::new(find_name(spelling, old)?, new)]);
    Some(match mention.kind {
        MentionKind::Reference(reference) => {
            Change::Replace(reference, Replacement::Text(replace_name(reference.text())?))
        }
        MentionKind::Definition(node)
        | MentionKind::EntryName(node)
        | MentionKind::AliasTarget(node) => {
            Change::Repair(mention.file, Repair::Rename(node, replace_name(node.text()?)?))
        }
    })
}
