//! Checks the top level of the files that contain no program, and that only the CLI reads.

use super::records::RecordChecker;
use super::top_level::find_misspelt_field;
use super::{StructureError, indentation};
use crate::config::{File, Key, Layout, Project};
use crate::grammar::{Field, PROJECT, ReadBy, STACK_FILE};
use crate::yaml::Node;

/// Checks a project file whose program is in another file, or in another language.
pub(crate) fn check_project_file<'a>(file: &'a File, errors: &mut Vec<StructureError<'a>>) {
    let (root, mut checker) = (file.root(), RecordChecker::new(file, errors));
    let is_read = |field: &Field| matches!(field.read_by, ReadBy::Cli | ReadBy::Both);
    for (_, entry) in root.entries().filter(|(name, _)| PROJECT.field(name).is_none()) {
        if let Some(intended) = find_misspelt_field(&PROJECT, entry.key_text(), is_read) {
            checker.errors.push(checker.typo_error(&PROJECT, root, entry, intended.name));
        }
    }
    // Other runtimes have other options.
    let is_yaml = Layout::read(file).is_yaml;
    checker.check_known_fields(&PROJECT, root, &[], |field| {
        field.read_by == ReadBy::Cli && (is_yaml || field.name != "runtime")
    });
    indentation::check_indentation(file, &PROJECT, errors);
}

/// Checks a stack file for misspelt fields, and for config keys that are not under `config:`.
pub(crate) fn check_stack_file<'a>(
    project: &Project<'a>,
    file: &'a File,
) -> Vec<StructureError<'a>> {
    let mut errors = Vec::new();
    let (root, mut checker) = (file.root(), RecordChecker::new(file, &mut errors));
    let is_a_key = |name: &str| {
        Key::parse(name, project.name)
            .is_some_and(|key| name.contains(':') || project.keys.contains(&key))
    };
    let follows_an_empty_config = root.get("config").is_some_and(Node::is_null);
    let mut keys = Vec::new();
    for (name, entry) in root.entries().filter(|(name, _)| STACK_FILE.field(name).is_none()) {
        let synonym = (name == "configuration").then_some("config");
        if let Some(intended) =
            find_misspelt_field(&STACK_FILE, name, |_| true).map(|field| field.name).or(synonym)
        {
            checker.errors.push(checker.typo_error(&STACK_FILE, root, entry, intended));
        } else if is_a_key(name) || follows_an_empty_config && entry.value.scalar().is_some() {
            keys.push(entry);
        }
    }
    checker.report_under_indented(&STACK_FILE, root, keys, "config");
    checker.check_known_fields(&STACK_FILE, root, &[], |_| true);
    indentation::check_indentation(file, &STACK_FILE, &mut errors);
    errors
}
