//! Slips at the top level of the files that hold no program, and that the CLI alone reads.

use super::records::RecordCheck;
use super::top_level::near_field;
use super::{StructureError, indents};
use crate::config::{File, Key, Layout, Project};
use crate::grammar::{Field, PROJECT, ReadBy, STACK_FILE};
use crate::yaml::Node;

/// For a project file whose program is elsewhere, or in another language.
pub(crate) fn in_project_file<'a>(file: &'a File, structure_errors: &mut Vec<StructureError<'a>>) {
    let (root, mut check) = (file.root(), RecordCheck::new(file, structure_errors));
    let is_read = |field: &Field| matches!(field.read_by, ReadBy::Cli | ReadBy::Both);
    for (_, entry) in root.entries().filter(|(name, _)| PROJECT.field(name).is_none()) {
        if let Some(intended) = near_field(&PROJECT, entry.key.text().unwrap_or_default(), is_read)
        {
            check.structure_errors.push(check.renamed(&PROJECT, root, entry, intended.name));
        }
    }
    // Other runtimes have other options.
    let is_yaml = Layout::read(file).is_yaml;
    check.known_fields(&PROJECT, root, &[], |field| {
        field.read_by == ReadBy::Cli && (is_yaml || field.name != "runtime")
    });
    indents::in_file(file, &PROJECT, structure_errors);
}

pub(crate) fn in_stack_file<'a>(project: &Project<'a>, file: &'a File) -> Vec<StructureError<'a>> {
    let mut structure_errors = Vec::new();
    let (root, mut check) = (file.root(), RecordCheck::new(file, &mut structure_errors));
    let is_a_key = |name: &str| {
        Key::parse(name, project.name)
            .is_some_and(|key| name.contains(':') || project.keys.contains(&key))
    };
    let follows_an_empty_config = root.get("config").is_some_and(Node::is_blank);
    let mut keys = Vec::new();
    for (name, entry) in root.entries().filter(|(name, _)| STACK_FILE.field(name).is_none()) {
        let other_word = (name == "configuration").then_some("config");
        if let Some(intended) =
            near_field(&STACK_FILE, name, |_| true).map(|field| field.name).or(other_word)
        {
            check.structure_errors.push(check.renamed(&STACK_FILE, root, entry, intended));
        } else if is_a_key(name) || follows_an_empty_config && entry.value.scalar().is_some() {
            keys.push(entry);
        }
    }
    check.belongs_under(&STACK_FILE, root, keys, "config");
    check.known_fields(&STACK_FILE, root, &[], |_| true);
    indents::in_file(file, &STACK_FILE, &mut structure_errors);
    structure_errors
}
