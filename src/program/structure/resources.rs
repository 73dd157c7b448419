//! Slips in the map of resources, and between the fields of one resource.

use super::fields::{has_reference, is_reference};
use super::records::{RecordCheck, is_a_resource, is_surely_a_resource};
use super::{Repair, StructureError, StructureErrorKind};
use crate::grammar::{FieldContent, OPTIONS, PROJECT, PulumiReaction, RESOURCE, Record};
use crate::text::shorten;
use crate::yaml::{Entry, Landing, Node};

/// No provider has properties of these names under one called `options`.
const TELLING_OPTIONS: [&str; 7] = [
    "dependsOn",
    "protect",
    "ignoreChanges",
    "deleteBeforeReplace",
    "retainOnDelete",
    "additionalSecretOutputs",
    "replaceOnChanges",
];

impl<'a> RecordCheck<'_, 'a> {
    pub(super) fn resources(&mut self, block: &'a Entry) {
        let Some(entries) = block.value.mapping() else { return self.must_be_a_map(block) };
        let mut entries: Vec<&Entry> = entries.iter().collect();
        let outputs = entries.iter().rev().take_while(|entry| is_an_output(entry)).count();
        if self.file.root().field("outputs").is_none() && outputs > 0 {
            let outputs = entries.split_off(entries.len() - outputs);
            self.outputs_among_resources(&block.value, outputs);
        }
        // Each resource comes with the fields that have lost their indent after it.
        for group in entries.chunk_by(|_, next| is_a_stray_field(next)) {
            match group {
                [only] if !is_a_stray_field(only) => self.resource(&block.value, only),
                [named, strays @ ..] if !is_a_stray_field(named) => {
                    self.stray_fields(&block.value, Some(named), strays)
                }
                strays => self.stray_fields(&block.value, None, strays),
            }
        }
    }

    fn outputs_among_resources(&mut self, resources: &'a Node, outputs: Vec<&'a Entry>) {
        let Some(first) = outputs.first() else { return };
        let message = format!(
            "`{}` stands under `resources`, and is no resource",
            shorten(first.key.text().unwrap_or_default())
        );
        let structure_error = StructureError::new(
            StructureErrorKind::MisplacedField,
            self.file,
            first.key.span,
            message,
            "if it is an output, add the line `outputs:` above it",
        );
        let repair = Repair::Move {
            from: resources,
            entries: outputs.clone(),
            to: Landing::under(self.file.root(), "outputs"),
        };
        self.structure_errors
            .push(StructureError { lost: outputs, ..structure_error }.repaired_by(repair));
    }

    fn resource(&mut self, resources: &'a Node, entry: &'a Entry) {
        let node = &entry.value;
        let section = PROJECT.field(entry.key.text().unwrap_or_default()).filter(|field| {
            matches!(
                field.holds,
                FieldContent::Map | FieldContent::Declarations | FieldContent::ResourceMap
            )
        });
        if let Some(section) = section
            && node.field("type").is_none_or(|ty| ty.scalar().is_none())
        {
            let message = format!(
                "`{}` stands under `resources`, so Pulumi takes it for a resource",
                section.name
            );
            let structure_error = StructureError::of_entry(
                StructureErrorKind::MisplacedField,
                self.file,
                entry,
                message,
                "it belongs at the top level, with no indent",
            );
            let repair = Repair::Move {
                from: resources,
                entries: vec![entry],
                to: Landing::In(self.file.root()),
            };
            return self.structure_errors.push(structure_error.repaired_by(repair));
        }
        self.record(&RESOURCE, entry);
        self.options_too_deep(node, "properties", &OPTIONS);
        self.resources_among_properties(resources, node);
        self.get_beside_properties(node);
    }

    fn stray_fields(
        &mut self,
        resources: &'a Node,
        named: Option<&'a Entry>,
        strays: &[&'a Entry],
    ) {
        let Some(first) = strays.first() else { return };
        let field = shorten(first.key.text().unwrap_or_default());
        let owner = named.filter(|named| named.value.field(&field).is_none());
        let structure_error = match owner {
            Some(owner) => {
                let message = format!(
                    "`{field}` stands beside the resource `{}`, so Pulumi takes it for another",
                    shorten(owner.key.text().unwrap_or_default())
                );
                let to = if owner.value.is_blank() {
                    Landing::UnderEmpty(owner)
                } else {
                    Landing::In(&owner.value)
                };
                let structure_error = StructureError::new(
                    StructureErrorKind::MisplacedField,
                    self.file,
                    first.key.span,
                    message,
                    "indent it, so that it stands under that resource",
                );
                structure_error.repaired_by(Repair::Move {
                    from: resources,
                    entries: strays.to_vec(),
                    to,
                })
            }
            None => {
                named.into_iter().for_each(|named| self.resource(resources, named));
                let help = "add a line with the resource's name above it, and indent its fields";
                StructureError::new(
                    StructureErrorKind::MisplacedField,
                    self.file,
                    first.key.span,
                    format!("this resource has no name, so Pulumi takes `{field}` for one"),
                    help,
                )
            }
        };
        self.structure_errors.push(StructureError { lost: strays.to_vec(), ..structure_error });
    }

    /// The options of a resource or a call that have slid in among its inputs.
    pub(super) fn options_too_deep(
        &mut self,
        owner: &'a Node,
        inputs_field: &str,
        options: &Record,
    ) {
        let Some(inputs) = owner.field(inputs_field) else { return };
        let Some(entry) = inputs.field_entry("options") else { return };
        let is_telling = |(name, option): (&str, &Entry)| {
            TELLING_OPTIONS.contains(&name)
                || ["provider", "parent"].contains(&name) && is_a_bare_reference(&option.value)
        };
        if entry.value.entries().all(|(name, _)| options.field(name).is_some())
            && entry.value.entries().any(is_telling)
        {
            let message = format!("`options` stands too deep, among the {inputs_field}");
            let help = format!("it belongs beside `{inputs_field}`, with less indent");
            let structure_error = StructureError::of_entry(
                StructureErrorKind::MisplacedField,
                self.file,
                entry,
                message,
                help,
            );
            // The host checks the names of properties, and not those of arguments.
            let reaction = if inputs_field == "properties" {
                PulumiReaction::Fails
            } else {
                PulumiReaction::Ignores
            };
            let repair =
                Repair::Move { from: inputs, entries: vec![entry], to: Landing::In(owner) };
            self.structure_errors.push(structure_error.with(reaction).repaired_by(repair));
        }
    }

    fn resources_among_properties(&mut self, resources: &'a Node, resource: &'a Node) {
        let Some(properties) = resource.field("properties") else { return };
        for (name, entry) in properties.entries() {
            if entry.value.get("properties").is_some()
                && is_surely_a_resource(&entry.value, |_| false)
            {
                let message = format!(
                    "the resource `{}` stands among the properties of another",
                    shorten(name)
                );
                let help = "it belongs under `resources:`, with less indent";
                let repair = Repair::Move {
                    from: properties,
                    entries: vec![entry],
                    to: Landing::In(resources),
                };
                self.structure_errors.push(
                    StructureError::of_entry(
                        StructureErrorKind::MisplacedField,
                        self.file,
                        entry,
                        message,
                        help,
                    )
                    .repaired_by(repair),
                );
            }
        }
    }

    fn get_beside_properties(&mut self, resource: &'a Node) {
        let Some(get) = resource.field_entry("get") else { return };
        let has_entries =
            |node: Option<&Node>| node.is_some_and(|node| node.entries().next().is_some());
        let (has_id, has_state) =
            (get.value.field("id").is_some(), has_entries(get.value.field("state")));
        let conflict = |message, help| {
            StructureError::new(
                StructureErrorKind::ConflictingFields,
                self.file,
                get.key.span,
                message,
                help,
            )
        };
        if has_entries(resource.field("properties")) && (has_id || has_state) {
            self.structure_errors.push(conflict(
                "a resource has either `get` or `properties`",
                "delete `get` to create it, or move the properties under `state:` to read it",
            ));
        } else if has_state && get.value.entries().count() == 1 {
            let structure_error = conflict(
                "`get` has no `id`, so Pulumi creates this resource with no inputs",
                "add the `id` of the resource to read, or write `properties` to create one",
            );
            self.structure_errors.push(structure_error.with(PulumiReaction::Ignores));
        }
    }
}

fn is_an_output(entry: &Entry) -> bool {
    has_reference(&entry.value) && !is_a_stray_field(entry)
}

/// Such as `${east}`, with no path.
fn is_a_bare_reference(node: &Node) -> bool {
    is_reference(node) && node.text().is_some_and(|text| !text.contains(['.', '[']))
}

/// Whether an entry of `resources` is a field of a resource, and no resource of that name.
fn is_a_stray_field(entry: &Entry) -> bool {
    let has_a_type =
        entry.value.field("type").and_then(Node::text).is_some_and(|ty| ty.contains(':'));
    entry.key.text().is_some_and(|name| RESOURCE.field(name).is_some())
        && !has_a_type
        && !is_a_resource(&entry.value)
}
