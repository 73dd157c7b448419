//! Checks the files of a plugin, which the host merges into one.

use super::{StructureError, StructureErrorKind};
use crate::config::{File, components};
use crate::text::{Span, shorten};
use crate::yaml::Node;
use foldhash::HashSet;

const PROGRAM_SECTIONS: [&str; 5] =
    ["configuration", "config", "variables", "resources", "outputs"];

/// Reports a missing `name`, misplaced sections and duplicate components. `files` must be in the
/// order in which the host reads them.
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
    errors.extend(check_duplicate_components(files));
    errors
}

/// Reports program sections at the top level of a plugin file. The host tolerates them only in the
/// first file, so the caller skips that file.
fn check_program_sections(file: &File) -> impl Iterator<Item = StructureError<'_>> {
    let sections = PROGRAM_SECTIONS.iter().filter_map(|name| file.root().field_entry(name));
    sections.filter(|section| section.value.entries().next().is_some()).map(move |section| {
        let message = format!(
            "a plugin cannot have `{}` at the top level of a file",
            section.key.text().unwrap_or_default()
        );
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
