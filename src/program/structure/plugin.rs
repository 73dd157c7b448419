//! Checks the files of a plugin, which the host merges into one.

use super::fields::has_reference;
use super::{StructureError, StructureErrorKind};
use crate::config::{File, components};
use crate::text::{Span, shorten};
use crate::yaml::{Entry, Node};
use foldhash::HashSet;

const PROGRAM_SECTIONS: [&str; 5] =
    ["configuration", "config", "variables", "resources", "outputs"];

/// Reports a missing `name`, misplaced sections, and duplicate fields and components. `files` must
/// be in the order in which the host reads them.
pub(super) fn check_plugin_files<'a>(
    plugin: &'a File,
    files: &'a [File],
) -> Vec<StructureError<'a>> {
    let mut errors = Vec::new();
    if !files.is_empty() && files.iter().all(|file| file.root().field("name").is_none()) {
        let start = Span::at(plugin.source.content_start());
        errors.push(StructureError::new(
            StructureErrorKind::MalformedField,
            plugin,
            start,
            "the plugin has no `name`",
            "add `name: NAME` at the top level",
        ));
    }
    errors.extend(files.iter().skip(1).flat_map(check_program_sections));
    errors.extend(files.iter().filter_map(check_not_empty));
    errors.extend(check_duplicate_fields(files));
    errors.extend(check_duplicate_components(files));
    errors
}

/// Reports each default that is not a plain string, number or boolean. The host panics at it when
/// it builds the plugin's schema, even if no project uses the component.
pub(super) fn check_input_defaults(component: &File) -> impl Iterator<Item = StructureError<'_>> {
    let inputs = component.root().field("inputs").into_iter().flat_map(Node::entries);
    inputs.filter_map(move |(name, input)| {
        let Entry { key, value } = input.value.field_entry("default")?;
        if value.scalar().is_some() && !value.is_null() && !has_reference(value) {
            return None;
        }
        let message = format!(
            "the language host crashes on the default of `{}`, which is not a plain string, number or boolean",
            shorten(name)
        );
        let help = if input.value.field("type").and_then(Node::text) == Some("array") {
            "an `array` input can have no default; delete `default`, and set the input in every caller"
        } else {
            "write the value itself, or delete `default` and set the input in every caller"
        };
        let kind = StructureErrorKind::MalformedField;
        let error = StructureError::at_entry(kind, component, input, message, help);
        Some(StructureError { span: key.span, ..error })
    })
}

fn check_not_empty(file: &File) -> Option<StructureError<'_>> {
    file.root().mapping().is_none().then(|| {
        StructureError::new(
            StructureErrorKind::MalformedField,
            file,
            Span::at(file.source.content_start()),
            "the language host cannot load a plugin that has an empty file",
            "delete the file, or write `components: {}` in it",
        )
    })
}

/// Reports the fields that describe the whole plugin, in each file after the first that has them.
fn check_duplicate_fields(files: &[File]) -> Vec<StructureError<'_>> {
    let mut errors = Vec::new();
    for name in ["name", "description", "namespace"] {
        let mut found =
            files.iter().filter_map(|file| Some((file, file.root().field_entry(name)?)));
        let Some((first, _)) = found.next() else { continue };
        errors.extend(found.map(|(file, entry)| {
            StructureError::new(
                StructureErrorKind::DuplicateName,
                file,
                entry.key.span,
                format!("the plugin's `{name}` is also in {}", first.source.file_name()),
                "keep it in one file, or move a file that is not part of the plugin out of its folder",
            )
        }));
    }
    errors
}

/// Reports program sections at the top level of a plugin file. The host tolerates them only in the
/// first file, so the caller skips that file.
fn check_program_sections(file: &File) -> impl Iterator<Item = StructureError<'_>> {
    let sections = PROGRAM_SECTIONS.iter().filter_map(|name| file.root().field_entry(name));
    sections.filter(|section| section.value.entries().next().is_some()).map(move |section| {
        let message =
            format!("a plugin cannot have `{}` at the top level of a file", section.key_text());
        let help = "move it into a component, or move this file out of the plugin's folder";
        StructureError::at_entry(StructureErrorKind::MisplacedField, file, section, message, help)
    })
}

fn check_duplicate_components(files: &[File]) -> Vec<StructureError<'_>> {
    let (mut names, mut errors) = (HashSet::default(), Vec::new());
    for file in files {
        for name in components(file.root()).map(|component| &component.key) {
            let text = Node::text(name).unwrap_or_default();
            if !names.insert(text) {
                let message = format!("the plugin has another component named `{}`", shorten(text));
                errors.push(StructureError::new(
                    StructureErrorKind::DuplicateName,
                    file,
                    name.span,
                    message,
                    "rename one of the two",
                ));
            }
        }
    }
    errors
}
