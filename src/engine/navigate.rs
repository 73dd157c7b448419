//! Questions that an editor asks about a place in a file.

use super::explain::{Explained, explained};
use super::session::{Reach, analyse};
use crate::pulumi::{Address, Files, Lookup};
use crate::resolve::{Analysis, OPENER, TYPE_NAMES, Use};
use crate::text::{Location, Source, Span};
use std::path::Path;

/// Answers about the key under the cursor: a use in the program, or an entry of a stack file.
fn about_key<T>(
    files: &Files,
    path: &Path,
    offset: usize,
    answer: impl for<'a> FnOnce(&Analysis<'a>, &Address, Option<&Use<'a>>, Span) -> T,
) -> Option<T> {
    let found = analyse(files, None, Reach::KnownPrograms, |analysis| {
        let project = analysis.project;
        let in_program = project.program.source.path == path;
        if let Some(used) =
            analysis.uses.iter().find(|used| in_program && used.mention.span.touches(offset))
        {
            return Ok(Some(answer(analysis, &used.address, Some(used), used.mention.span)));
        }
        let settings = project
            .stacks
            .iter()
            .flat_map(|stack| &stack.settings)
            .map(|(key, it)| (key, it.file, it.entry));
        let declared = project
            .declarations
            .iter()
            .flat_map(|(key, all)| all.iter().map(move |it| (key, it.file, it.entry)));
        let mut entries = settings.chain(declared).filter(|(_, file, _)| file.source.path == path);
        let entry = entries
            .find(|(.., entry)| entry.key.span.touches(offset) || entry.value.span.touches(offset));
        Ok(entry.map(|(key, _, entry)| {
            let address = Address::whole(key);
            answer(
                analysis,
                &address,
                analysis.uses.iter().find(|used| used.address == address),
                entry.key.span,
            )
        }))
    });
    found.ok().flatten()
}

pub(crate) fn explain_at(files: &Files, path: &Path, offset: usize) -> Option<(Span, Explained)> {
    about_key(files, path, offset, |analysis, address, used, span| {
        (span, explained(analysis, address, used.as_slice(), None))
    })
}

/// Every place that sets or declares the key under the cursor.
pub(crate) fn definitions(files: &Files, path: &Path, offset: usize) -> Vec<Location> {
    let places = about_key(files, path, offset, |analysis, address, _, _| {
        let project = analysis.project;
        let set = project.stacks.iter().filter_map(|stack| {
            let setting = stack.settings.get(&address.key)?;
            Some(match project.lookup(stack, address) {
                Lookup::Found(found) if !address.path.is_empty() => found.place(),
                _ => setting.file.at(setting.entry.key.span),
            })
        });
        set.chain(project.declared(&address.key).map(|it| it.file.at(it.entry.key.span))).collect()
    });
    places.unwrap_or_default()
}

pub(crate) struct Completion {
    /// The text that was typed so far.
    pub replace: Span,
    pub is_type: bool,
    pub choices: Vec<String>,
}

/// Keys or types, when the cursor is inside `$<config:`. The buffer itself need not parse.
pub(crate) fn completions(files: &Files, buffer: &Source, offset: usize) -> Option<Completion> {
    let typed = buffer.before(offset).rsplit_once(OPENER)?.1;
    if typed.contains('>') {
        return None;
    }
    let (word, is_type) = typed.split_once('|').map_or((typed, false), |(_, ty)| (ty, true));
    let choices = if is_type { TYPE_NAMES.map(str::to_owned).to_vec() } else { keys(files, word) };
    Some(Completion { replace: Span::new(offset - word.len(), offset), is_type, choices })
}

/// All keys, and the fields of the structure whose path has been typed.
fn keys(files: &Files, typed: &str) -> Vec<String> {
    let keys = analyse(files, None, Reach::KnownPrograms, |analysis| {
        let project = analysis.project;
        let mut keys: Vec<String> =
            project.keys.iter().map(|key| key.short(project.name).to_owned()).collect();
        if let Some((parent, address)) =
            typed.rsplit_once('.').and_then(|(it, _)| Some((it, analysis.address(it)?)))
        {
            for stack in &project.stacks {
                if let Lookup::Found(found) = project.lookup(stack, &address) {
                    keys.extend(found.node.entries().map(|(name, _)| format!("{parent}.{name}")));
                }
            }
        }
        keys.sort();
        keys.dedup();
        Ok(keys)
    });
    keys.unwrap_or_default()
}
