//! Checks the `resources:` section, mostly for lines with the wrong indent, and for fields of one
//! resource that conflict.

use super::fields::{has_reference, is_reference};
use super::records::{RecordChecker, is_certainly_a_resource, looks_like_resource};
use super::{StructureError, StructureErrorKind};
use crate::grammar::{FieldContent, OPTIONS, PROJECT, PulumiReaction, RESOURCE, Record};
use crate::text::shorten;
use crate::yaml::{Entry, MoveTarget, Node};

/// Option names that no provider uses inside a property called `options`.
const DISTINCTIVE_OPTIONS: [&str; 7] = [
    "dependsOn",
    "protect",
    "ignoreChanges",
    "deleteBeforeReplace",
    "retainOnDelete",
    "additionalSecretOutputs",
    "replaceOnChanges",
];

impl<'a> RecordChecker<'_, 'a> {
    pub(super) fn check_resources(&mut self, block: &'a Entry) {
        let Some(entries) = block.value.mapping() else { return self.report_not_a_map(block) };
        let mut entries: Vec<&Entry> = entries.iter().collect();
        let outputs = entries.iter().rev().take_while(|entry| looks_like_output(entry)).count();
        if self.file.root().field("outputs").is_none() && outputs > 0 {
            let outputs = entries.split_off(entries.len() - outputs);
            self.report_outputs_among_resources(&block.value, outputs);
        }
        // Group each resource with the following entries that are really its unindented fields.
        for group in entries.chunk_by(|_, next| is_stray_field(next)) {
            match group {
                [only] if !is_stray_field(only) => self.check_resource(&block.value, only),
                [named, strays @ ..] if !is_stray_field(named) => {
                    self.report_stray_fields(&block.value, Some(named), strays)
                }
                strays => self.report_stray_fields(&block.value, None, strays),
            }
        }
    }

    fn report_outputs_among_resources(&mut self, resources: &'a Node, outputs: Vec<&'a Entry>) {
        let Some(first) = outputs.first() else { return };
        let message =
            format!("`{}` is under `resources`, but is not a resource", shorten(first.key_text()));
        let help = "if it is an output, add the line `outputs:` above it";
        let to = MoveTarget::under(self.file.root(), "outputs");
        self.errors
            .push(StructureError::misplaced(self.file, outputs, resources, to, message, help));
    }

    /// Checks one entry of `resources:`, which may turn out to be a section that is indented by
    /// mistake.
    fn check_resource(&mut self, resources: &'a Node, entry: &'a Entry) {
        let node = &entry.value;
        let section = PROJECT.field(entry.key_text()).filter(|field| {
            matches!(
                field.content,
                FieldContent::Map | FieldContent::Declarations | FieldContent::ResourceMap
            )
        });
        if let Some(section) = section
            && node.field("type").is_none_or(|ty| ty.scalar().is_none())
        {
            let message = format!(
                "`{}` is under `resources`, so Pulumi reads it as a resource",
                section.name
            );
            let help = "it belongs at the top level, with no indent";
            let to = MoveTarget::In(self.file.root());
            let error =
                StructureError::misplaced(self.file, vec![entry], resources, to, message, help);
            return self.errors.push(error);
        }
        self.check_record(&RESOURCE, entry);
        self.check_options_among_inputs(node, "properties", &OPTIONS);
        self.check_resources_among_properties(resources, node);
        self.check_get(node);
    }

    /// Reports resource fields, such as `type`, that are directly under `resources:`. Either they
    /// belong to the preceding resource `named`, or the line with their resource's name is missing.
    fn report_stray_fields(
        &mut self,
        resources: &'a Node,
        named: Option<&'a Entry>,
        strays: &[&'a Entry],
    ) {
        let Some(first) = strays.first() else { return };
        let field = shorten(first.key_text());
        let owner = named.filter(|named| named.value.field(&field).is_none());
        let error = match owner {
            Some(owner) => {
                let message = format!(
                    "`{field}` is at the same indent as the resource `{}`, so Pulumi reads it as another resource",
                    shorten(owner.key_text())
                );
                let to = if owner.value.is_null() {
                    MoveTarget::UnderEmpty(owner)
                } else {
                    MoveTarget::In(&owner.value)
                };
                let help = "indent it under that resource";
                StructureError::misplaced(self.file, strays.to_vec(), resources, to, message, help)
            }
            None => {
                named.into_iter().for_each(|named| self.check_resource(resources, named));
                let help = "add a line with the resource's name above it, and indent its fields";
                StructureError::new(
                    StructureErrorKind::MisplacedField,
                    self.file,
                    first.key.span,
                    format!("this resource has no name, so Pulumi reads `{field}` as its name"),
                    help,
                )
            }
        };
        self.errors.push(StructureError { misread_entries: strays.to_vec(), ..error });
    }

    /// Reports an `options:` block that is indented into `inputs_field` (`properties` or
    /// `arguments`).
    pub(super) fn check_options_among_inputs(
        &mut self,
        owner: &'a Node,
        inputs_field: &str,
        options: &Record,
    ) {
        let Some(inputs) = owner.field(inputs_field) else { return };
        let Some(entry) = inputs.field_entry("options") else { return };
        let is_distinctive = |(name, option): (&str, &Entry)| {
            DISTINCTIVE_OPTIONS.contains(&name)
                || ["provider", "parent"].contains(&name) && is_bare_reference(&option.value)
        };
        if entry.value.entries().all(|(name, _)| options.field(name).is_some())
            && entry.value.entries().any(is_distinctive)
        {
            let message = format!("`options` is indented too far, among the {inputs_field}");
            let help = format!("it belongs beside `{inputs_field}`, with less indent");
            let to = MoveTarget::In(owner);
            let error =
                StructureError::misplaced(self.file, vec![entry], inputs, to, message, help);
            // The host checks the names of properties, and not those of arguments.
            let reaction = if inputs_field == "properties" {
                PulumiReaction::Fails
            } else {
                PulumiReaction::Ignores
            };
            self.errors.push(error.with_reaction(reaction));
        }
    }

    fn check_resources_among_properties(&mut self, resources: &'a Node, resource: &'a Node) {
        let Some(properties) = resource.field("properties") else { return };
        for (name, entry) in properties.entries() {
            if entry.value.get("properties").is_some()
                && is_certainly_a_resource(&entry.value, |_| false)
            {
                let message = format!(
                    "the resource `{}` is among the properties of another resource",
                    shorten(name)
                );
                let help = "it belongs under `resources:`, with less indent";
                let to = MoveTarget::In(resources);
                let error = StructureError::misplaced(
                    self.file,
                    vec![entry],
                    properties,
                    to,
                    message,
                    help,
                );
                self.errors.push(error);
            }
        }
    }

    /// Reports a `get` that is combined with `properties`, or that has `state` but no `id`.
    fn check_get(&mut self, resource: &'a Node) {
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
            self.errors.push(conflict(
                "a resource has either `get` or `properties`",
                "delete `get` to create it, or move the properties under `state:` to read it",
            ));
        } else if has_state && get.value.entries().count() == 1 {
            let error = conflict(
                "`get` has no `id`, so Pulumi creates this resource with no inputs",
                "add the `id` of the resource to read, or write `properties` to create one",
            );
            self.errors.push(error.with_reaction(PulumiReaction::Ignores));
        }
    }
}

fn looks_like_output(entry: &Entry) -> bool {
    has_reference(&entry.value) && !is_stray_field(entry)
}

/// True for a reference with no path, such as `${east}`.
fn is_bare_reference(node: &Node) -> bool {
    is_reference(node) && node.text().is_some_and(|text| !text.contains(['.', '[']))
}

/// True if an entry of `resources:` is a resource's field, and not a resource named like a field.
fn is_stray_field(entry: &Entry) -> bool {
    let has_a_type =
        entry.value.field("type").and_then(Node::text).is_some_and(|ty| ty.contains(':'));
    entry.key.text().is_some_and(|name| RESOURCE.field(name).is_some())
        && !has_a_type
        && !looks_like_resource(&entry.value)
}
