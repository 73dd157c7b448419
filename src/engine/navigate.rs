//! Questions that an editor asks about a place in a file.

use super::explain::{Explained, Explainer};
use super::read;
use super::redact::Redactor;
use crate::config::{Address, File, Files, Project, TYPE_NAMES};
use crate::infer::{Site, Survey};
use crate::program::OPENER;
use crate::text::{Location, Source, Span};
use crate::yaml::Entry;
use std::path::Path;

/// The key under the cursor: a site in the program, or an entry of a stack file.
struct Subject<'s, 'a> {
    address: Address,
    site: Option<Site<'s, 'a>>,
    span: Span,
}

fn subject<'s, 'a>(survey: &'s Survey<'a>, path: &Path, offset: usize) -> Option<Subject<'s, 'a>> {
    let project = &survey.program.project;
    if let Some(offset) = project.program.offset_of(path, offset) {
        for site in survey.sites() {
            if let Some(span) = [site.reference().span, site.first.origin.span]
                .into_iter()
                .find(|span| span.touches(offset))
            {
                return Some(Subject {
                    address: site.first.address.clone(),
                    site: Some(site),
                    span: project.program.at(span).span,
                });
            }
        }
    }
    let settings = project.stacks.iter().flat_map(|stack| &stack.settings);
    let settings =
        settings.map(|(key, setting)| (Address::whole(key), setting.file, setting.entry));
    let declared = project.declarations.iter().filter_map(|declaration| {
        Some((project.address_of(declaration)?, declaration.file, declaration.entry))
    });
    let is_under_cursor = |(_, file, entry): &(Address, &File, &Entry)| {
        file.offset_of(path, offset).is_some_and(|offset| {
            entry.key.span.touches(offset) || entry.value.span.touches(offset)
        })
    };
    let (address, file, entry) = settings.chain(declared).find(is_under_cursor)?;
    let site = survey.sites().find(|site| site.first.address == address);
    Some(Subject { address, site, span: file.at(entry.key.span).span })
}

pub(crate) fn explain_at(files: &Files, path: &Path, offset: usize) -> Option<(Span, Explained)> {
    let program = read::program(files, None).ok()?;
    let survey = Survey::under(&program, program.project.selected(None), program.shown_release());
    let Subject { address, site, span } = subject(&survey, path, offset)?;
    Some((
        span,
        Explainer::new(&survey, Redactor::new(&program)).explain(&address, site.as_slice()),
    ))
}

/// Every place that sets or declares the key under the cursor.
pub(crate) fn definitions(files: &Files, path: &Path, offset: usize) -> Option<Vec<Location>> {
    let program = read::program(files, None).ok()?;
    let project = &program.project;
    let address = subject(&Survey::of(&program, None), path, offset)?.address;
    let set = project.stacks.iter().filter_map(|stack| {
        let setting = stack.settings.get(&address.key)?;
        let inside = project.lookup(stack, &address).written().map(|written| written.place());
        match inside {
            Some(place) if !address.path.is_empty() => Some(place),
            _ => Some(setting.file.at(setting.entry.key.span)),
        }
    });
    Some(
        set.chain(
            project
                .declared(&address.key)
                .map(|declaration| declaration.file.at(declaration.entry.key.span)),
        )
        .collect(),
    )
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
    let project = Project::read(files, None);
    let mut keys: Vec<String> =
        project.keys.iter().map(|key| key.short(project.name).to_owned()).collect();
    if let Some((parent, _)) = typed.rsplit_once('.')
        && let Some(address) = project.address(parent)
    {
        for stack in &project.stacks {
            if let Some(written) = project.lookup(stack, &address).written() {
                keys.extend(written.node.entries().map(|(name, _)| format!("{parent}.{name}")));
            }
        }
    }
    keys.sort();
    keys.dedup();
    keys
}
