//! Checks the top level of a program. Other tools keep their own keys there, so an unknown key is
//! an error only if its name or content shows that it was intended for Pulumi.

use super::fields::is_call;
use super::harmless::is_harmless;
use super::records::{
    RecordChecker, is_certainly_a_resource, looks_like_resource, may_be_deployed,
};
use super::{StructureError, StructureErrorKind, indentation};
use crate::config::{File, Role, Type};
use crate::grammar::{
    COMPONENT, DECLARATION, Field, FieldContent, PROJECT, PulumiReaction, ReadBy, Record,
};
use crate::parallel;
use crate::program::{Program, TemplatePart, template_parts};
use crate::text::{OrderedMap, is_typo_of, shorten};
use crate::yaml::{Entry, MoveTarget, Node};
use foldhash::HashSet;
use std::cell::LazyCell;

/// The names that other languages use for Pulumi's sections.
const SYNONYMS_OF_SECTIONS: [&str; 7] =
    ["vars", "var", "locals", "parameters", "params", "inputs", "constants"];

/// Checks the non-empty sections and the indentation of a program file. This needs only the file,
/// so it can run while the program is parsed. `weight` is the size estimate for `parallel::join`.
pub(crate) fn check_section_contents(file: &File, weight: usize) -> Vec<StructureError<'_>> {
    let (record, root, mut errors) = (top_level_record(file), file.root(), Vec::new());
    let (mut checker, mut indentation_errors) = (RecordChecker::new(file, &mut errors), Vec::new());
    let has_content = |field: &Field| is_read_in(file, field) && !is_empty(root, field);
    parallel::join(
        weight,
        || checker.check_known_fields(record, root, &[], has_content),
        || indentation::check_indentation(file, record, &mut indentation_errors),
    );
    errors.append(&mut indentation_errors);
    errors
}

fn top_level_record(file: &File) -> &'static Record {
    if matches!(file.role, Role::Component(_)) { &COMPONENT } else { &PROJECT }
}

/// True if Pulumi reads the field in this file. CLI-only fields do not count in a file that only
/// the host reads.
fn is_read_in(file: &File, field: &Field) -> bool {
    !file.is_host_only() || field.read_by != ReadBy::Cli
}

fn is_empty(root: &Node, section: &Field) -> bool {
    root.field(section.name).is_some_and(Node::is_null)
}

/// Reports top-level entries that are not sections, resources that are in the wrong section, and
/// sections that are empty.
pub(crate) fn check_top_level<'a>(
    program: &Program<'a>,
    file: &'a File,
    errors: &mut Vec<StructureError<'a>>,
) {
    let (record, root, mut checker) =
        (top_level_record(file), file.root(), RecordChecker::new(file, errors));
    let is_component = matches!(file.role, Role::Component(_));
    let is_read = |field: &Field| is_read_in(file, field);
    let unresolved = LazyCell::new(|| unresolved_names(program));
    let mut to_move: OrderedMap<&'static str, Vec<&Entry>> = OrderedMap::default();
    let mut last_section = None;
    for (name, entry) in root.entries() {
        // A resource may have the name of a field, such as `website` or `backend`.
        if looks_like_resource(&entry.value)
            && record
                .field(name)
                .is_some_and(|field| matches!(field.content, FieldContent::Anything))
        {
            checker.report_under_indented(record, root, vec![entry], "resources");
        } else if let Some(field) = record.field(name) {
            last_section = Some(field.name);
        } else if let Some(under) =
            intended_section(program, name, &entry.value, last_section, &unresolved)
                .filter(|_| find_misspelt_field(record, name, is_read).is_none())
        {
            let under = if is_component && under == "config" { "inputs" } else { under };
            to_move.entry(under).or_default().push(entry);
        } else {
            let has_referenced_entries =
                entry.value.entries().any(|(name, _)| unresolved.contains(name));
            checker.check_unknown_section(
                record,
                entry,
                is_read,
                has_referenced_entries.then(|| section_by_content(&entry.value)),
            );
        }
    }
    let move_targets: Vec<&str> = to_move.keys().copied().collect();
    to_move
        .into_iter()
        .for_each(|(under, entries)| checker.report_under_indented(record, root, entries, under));
    checker.check_known_fields(record, root, &move_targets, |field| {
        is_read(field) && is_empty(root, field)
    });
    ["name", "description", "version"]
        .iter()
        .filter_map(|name| root.field_entry(name))
        .filter(|entry| !is_filled_in_by_pulumi_new(root, entry))
        .for_each(|entry| checker.check_literal_text(entry));
    ["variables", "outputs", "config", "packages", "plugins", "backend", "template"]
        .iter()
        .filter_map(|name| root.field_entry(name))
        .for_each(|block| checker.check_nested_resources(program, block));
    if is_component {
        checker.check_input_types();
    }
}

/// True if the entry contains a template's `${PROJECT}` or `${DESCRIPTION}`, which `pulumi new`
/// replaces.
fn is_filled_in_by_pulumi_new(root: &Node, entry: &Entry) -> bool {
    let has_a_marker = |node: &Node| {
        node.text()
            .is_some_and(|text| text.contains("${PROJECT}") || text.contains("${DESCRIPTION}"))
    };
    has_a_marker(&entry.value)
        && (root.get("template").is_some() || root.get("name").is_some_and(has_a_marker))
}

/// Returns the field that `name` is a typo of. Only fields that affect the deployment are
/// considered.
pub(super) fn find_misspelt_field(
    record: &Record,
    name: &str,
    is_read: impl Fn(&Field) -> bool,
) -> Option<&'static Field> {
    let matters = |field: &&Field| {
        field.read_by != ReadBy::Neither
            && !matches!(
                (field.read_by, field.content),
                (ReadBy::Host, FieldContent::Text | FieldContent::OnlyInPlugins)
            )
    };
    // Changing one letter of a short name often gives a real word, such as `mail` for `main`.
    let is_near = |field: &&Field| {
        is_typo_of(name, field.name)
            && (field.name.len() > 4 || name.len() != field.name.len() || field.name == "name")
    };
    record.fields.iter().filter(matters).filter(|field| is_read(field)).find(is_near)
}

/// Returns the names that are referenced but not defined anywhere.
fn unresolved_names<'p>(program: &'p Program<'_>) -> HashSet<&'p str> {
    let unresolved =
        program.references.iter().filter(|reference| !program.is_defined(&reference.candidates));
    unresolved.map(|reference| reference.name.as_str()).collect()
}

/// Guesses which section an unknown top-level entry belongs in, from its value, the references to
/// its name, and `last_section`, the nearest section above it.
fn intended_section<'p>(
    program: &Program<'_>,
    name: &str,
    value: &Node,
    last_section: Option<&'static str>,
    unresolved: &LazyCell<HashSet<&'p str>, impl FnOnce() -> HashSet<&'p str>>,
) -> Option<&'static str> {
    let follows_empty_section = last_section
        .and_then(|section| program.project.section(section))
        .is_some_and(Node::is_null);
    let is_computed =
        || value.any_node(&|node| is_call(node) || references_defined_name(program, node));
    match last_section {
        _ if looks_like_resource(value) => Some("resources"),
        Some(section @ ("config" | "configuration" | "inputs"))
            if looks_like_declaration(value) || unresolved.contains(name) =>
        {
            Some(section)
        }
        Some(section @ ("variables" | "outputs")) if follows_empty_section => Some(section),
        _ if looks_like_declaration(value)
            && program.references.iter().any(|reference| reference.name == name) =>
        {
            Some("config")
        }
        _ if unresolved.contains(name) && !value.children().any(looks_like_resource) => {
            Some("variables")
        }
        Some(section @ ("variables" | "outputs")) if is_computed() => Some(section),
        _ => None,
    }
}

/// Guesses the real name of an unknown section, such as `vars`, from its entries.
fn section_by_content(section: &Node) -> &'static str {
    if section.children().all(looks_like_resource) {
        "resources"
    } else if section.children().all(looks_like_declaration) {
        "config"
    } else {
        "variables"
    }
}

fn looks_like_declaration(node: &Node) -> bool {
    let has_a_type =
        node.get("type").and_then(Node::text).and_then(Type::from_pulumi_name).is_some();
    (has_a_type || node.get("default").is_some())
        && node.entries().all(|(name, _)| DECLARATION.field(name).is_some())
}

/// True if the node is a string with a reference to a name that the project defines.
fn references_defined_name(program: &Program<'_>, node: &Node) -> bool {
    let is_known = |name: &str| program.is_defined(&program.resolve(name));
    template_parts(node.text().unwrap_or_default())
        .any(|(_, part)| matches!(part, TemplatePart::Reference(path) if is_known(&path.root)))
}

impl<'a> RecordChecker<'_, 'a> {
    /// Reports an unknown top-level entry if it seems intended for Pulumi. `read_as` is the section
    /// that its content suggests, and is set only if the program refers to names inside it.
    fn check_unknown_section(
        &mut self,
        record: &'static Record,
        entry: &'a Entry,
        is_read: impl Fn(&Field) -> bool,
        read_as: Option<&'static str>,
    ) {
        let (root, name, value) = (self.file.root(), entry.key_text(), &entry.value);
        let holds_resources = value
            .children()
            .any(|child| looks_like_resource(child) && child.get("properties").is_some());
        let by_content =
            (holds_resources && root.field("resources").is_none()).then_some("resources");
        let by_content = by_content.or(read_as.filter(|_| SYNONYMS_OF_SECTIONS.contains(&name)));
        if let Some(intended) =
            find_misspelt_field(record, name, is_read).map(|field| field.name).or(by_content)
        {
            let reaction = if intended == "resources" {
                PulumiReaction::Deletes
            } else {
                PulumiReaction::Ignores
            };
            self.errors
                .push(self.typo_error(record, root, entry, intended).with_reaction(reaction));
        } else if name == "properties" && root.field("resources").is_some() {
            let error = StructureError::at_entry(
                StructureErrorKind::MisplacedField,
                self.file,
                entry,
                "`properties` is at the top level",
                "indent it under its resource",
            );
            self.errors.push(error.with_reaction(PulumiReaction::Ignores));
        } else if matches!(self.file.role, Role::Component(_)) {
            let error = self.unknown_field_error(record, entry, "correct the name, or delete it");
            self.errors
                .push(error.harmless_if(read_as.is_none() && is_harmless(record, root, entry)));
        }
    }

    /// Reports the `resources` section, or single resources, indented into the section `block`.
    fn check_nested_resources(&mut self, program: &Program<'_>, block: &'a Entry) {
        let (root, section) = (self.file.root(), block.key_text());
        let uses_package = |package: &str| program.uses_package(package);
        let read_names = LazyCell::new(|| {
            program
                .references
                .iter()
                .map(|reference| reference.name.as_str())
                .collect::<HashSet<_>>()
        });
        // An output may list a resource by its type and name, or repeat one that the program has.
        let describes_a_resource = |name: &str, node: &Node| {
            let own_name = node.get("name").and_then(Node::text);
            let exists =
                |name: &str| root.field("resources").is_some_and(|all| all.get(name).is_some());
            let is_label = own_name.is_some() && node.entries().count() == 2;
            section == "outputs"
                && (exists(name)
                    || own_name.is_some_and(exists)
                    || is_label && !read_names.contains(name))
        };
        let is_stray = |(name, entry): &(&str, &Entry)| {
            // A variable that the program reads is data, unless the line `resources:` is missing.
            let is_data = || {
                section == "variables"
                    && root.field("resources").is_some()
                    && read_names.contains(name)
            };
            is_certainly_a_resource(&entry.value, uses_package)
                && !is_data()
                && !describes_a_resource(name, &entry.value)
        };
        let inner_section = block.value.field_entry("resources").filter(|entry| {
            let is_resource = |name: &str, node: &Node| {
                may_be_deployed(node) && !describes_a_resource(name, node)
            };
            entry.value.entries().any(|(name, inner)| is_resource(name, &inner.value))
        });
        let strays: Vec<&Entry> =
            block.value.entries().filter(is_stray).map(|(_, entry)| entry).collect();
        let (entries, help, to) = match inner_section {
            Some(entry) => {
                (vec![entry], "it belongs at the top level, with no indent", MoveTarget::In(root))
            }
            None => (strays, "it belongs under `resources:`", MoveTarget::under(root, "resources")),
        };
        let Some(first) = entries.first() else { return };
        let message = format!(
            "`{}` is under `{section}`, so Pulumi deploys nothing for it",
            shorten(first.key_text())
        );
        let error = StructureError::misplaced(self.file, entries, &block.value, to, message, help);
        // Only these two sections accept arbitrary data, so Pulumi fails in any other.
        let accepts_any_data =
            ["variables", "outputs"].contains(&section.to_ascii_lowercase().as_str());
        let reaction =
            if accepts_any_data { PulumiReaction::Deletes } else { PulumiReaction::Fails };
        self.errors.push(error.with_reaction(reaction));
    }

    /// Reports each input of a component that has no supported type. The host needs the types to
    /// build the component's schema.
    fn check_input_types(&mut self) {
        fn has_a_type(node: &Node) -> bool {
            match node.field("type").and_then(Node::text) {
                Some("array") => node.field("items").is_some_and(has_a_type),
                other => matches!(other, Some("string" | "integer" | "boolean")),
            }
        }
        let inputs = self.file.root().field("inputs").into_iter().flat_map(Node::entries);
        for (name, entry) in inputs.filter(|(_, entry)| !has_a_type(&entry.value)) {
            let help = "write `type: string`, `integer` or `boolean`, or `array` with `items`";
            self.errors.push(StructureError::at_entry(
                StructureErrorKind::MalformedField,
                self.file,
                entry,
                format!("the input `{}` has no type that a component takes", shorten(name)),
                help,
            ));
        }
    }
}
