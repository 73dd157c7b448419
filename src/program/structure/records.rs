//! Checks the field names of a record against the grammar. A record is a map whose names the
//! language fixes, such as a resource. For an unknown name, the checker guesses what was intended:
//!
//! ```yaml
//! bucket:
//!   type: aws:s3:Bucket
//!   propertes: {}     # a typo of `properties`
//!   protect: true     # belongs under `options:`
//! ```

use super::harmless::is_harmless;
use super::{Repair, StructureError, StructureErrorKind};
use crate::config::File;
use crate::grammar::{
    Field, FieldContent, IGNORED_IN_A_RESOURCE, PulumiReaction, RESOURCE, ReadBy, Record,
};
use crate::text::{Help, OrderedMap, best_guess, closest_name, join_names, letters_of, shorten};
use crate::yaml::{Entry, MoveTarget, Node};

/// Names that people write by mistake for a record's catch-all field, such as `properties`.
const SYNONYMS_OF_PROPERTIES: [&str; 8] =
    ["properties", "arguments", "args", "props", "inputs", "input", "parameters", "params"];

/// Walks the records of one file and collects their structure errors.
pub(crate) struct RecordChecker<'s, 'a> {
    pub file: &'a File,
    pub errors: &'s mut Vec<StructureError<'a>>,
    /// The records that enclose the value being checked, outermost first.
    pub(super) enclosing: Vec<(&'static Record, &'a Node)>,
}

impl<'s, 'a> RecordChecker<'s, 'a> {
    pub fn new(file: &'a File, errors: &'s mut Vec<StructureError<'a>>) -> Self {
        Self { file, errors, enclosing: Vec::new() }
    }

    /// Checks the value of `owner` for unknown, malformed and missing fields.
    pub fn check_record(&mut self, record: &'static Record, owner: &'a Entry) {
        let node = &owner.value;
        if node.mapping().is_none() {
            return self.report_not_a_map(owner);
        }
        let first = self.errors.len();
        let move_targets = self.check_unknown_fields(record, node);
        self.check_known_fields(record, node, &move_targets, |_| true);
        for field in record.fields.iter().filter(|field| field.is_required) {
            // After any other error, the field may only be misplaced or badly misspelt.
            let mut others = self.errors.iter().skip(first);
            if node.field(field.name).is_none()
                && others.all(|error| error.reaction == PulumiReaction::Accepts)
            {
                let (name, field) = (shorten(owner.key_text()), field.name);
                let (message, help) = (
                    format!("`{name}` has no `{field}`"),
                    format!("add `{field}`, which {} must have", record.name),
                );
                self.errors.push(StructureError::new(
                    StructureErrorKind::MalformedField,
                    self.file,
                    owner.key.span,
                    message,
                    help,
                ));
            }
        }
        for error in self.errors.iter_mut().skip(first) {
            error.owner_span.get_or_insert(owner.key.span);
        }
    }

    /// Checks the letter case and value of each known field that `reads_existing_resource` selects. The fields in
    /// `move_targets` may be empty, because misplaced entries that belong under them were reported.
    pub(super) fn check_known_fields(
        &mut self,
        record: &'static Record,
        node: &'a Node,
        move_targets: &[&str],
        is_read: impl Fn(&Field) -> bool,
    ) {
        self.enclosing.push((record, node));
        for (name, entry) in node.entries() {
            let Some(field) = record.field(name).filter(|field| is_read(field)) else { continue };
            if name != field.name && field.read_by != ReadBy::Neither {
                self.report_letter_case(field, entry);
            }
            if !(move_targets.contains(&field.name) && entry.value.is_null()) {
                self.check_field(field, entry);
            }
        }
        self.enclosing.pop();
    }

    /// Reports a field in the wrong letter case, which the host accepts but the CLI ignores.
    fn report_letter_case(&mut self, field: &Field, entry: &'a Entry) {
        let written = shorten(entry.key_text());
        let error = if field.read_by == ReadBy::Host || self.file.is_host_only() {
            let message = format!("`{written}` should be spelled `{}`", field.name);
            StructureError::new(
                StructureErrorKind::LetterCase,
                self.file,
                entry.key.span,
                message,
                format!("write `{}`", field.name),
            )
            .with_reaction(PulumiReaction::Accepts)
        } else {
            let message = format!("the Pulumi CLI does not read `{written}` in this letter case");
            StructureError::at_entry(
                StructureErrorKind::UnknownField,
                self.file,
                entry,
                message,
                format!("write `{}`", field.name),
            )
            .with_reaction(PulumiReaction::Ignores)
        };
        self.errors.push(error.with_repair(Repair::Rename(&entry.key, field.name.to_owned())));
    }

    /// Reports each unknown field, and returns the known fields that misplaced entries belong
    /// under.
    pub(super) fn check_unknown_fields(
        &mut self,
        record: &'static Record,
        node: &'a Node,
    ) -> Vec<&'static str> {
        let mut to_move: OrderedMap<&'static str, Vec<&'a Entry>> = OrderedMap::default();
        let mut last_known: Option<(&'static Field, &Entry)> = None;
        for (name, entry) in node.entries() {
            if let Some(field) = record.field(name) {
                last_known = Some((field, entry));
                continue;
            }
            let preceding_empty_field = last_known
                .filter(|(field, entry)| entry.value.is_null() && accepts_entry(field, name))
                .map(|(field, _)| field.name);
            let Some(under) =
                preceding_empty_field.or_else(|| self.find_parent_or_report(record, node, entry))
            else {
                continue;
            };
            to_move.entry(under).or_default().push(entry);
        }
        let move_targets = to_move.keys().copied().collect();
        for (under, entries) in to_move {
            self.report_under_indented(record, node, entries, under);
        }
        move_targets
    }

    /// Returns the field that an unknown entry belongs under, such as `options` for `protect`. If
    /// there is none, reports the entry and returns `None`.
    fn find_parent_or_report(
        &mut self,
        record: &'static Record,
        node: &'a Node,
        entry: &'a Entry,
    ) -> Option<&'static str> {
        let name = entry.key_text();
        let is_inner = |field: &&Field| matches!(field.content, FieldContent::Record(inner) if !std::ptr::eq(inner, record) && inner.field(name).is_some());
        // `id` and `state` are ordinary names of properties too.
        if let Some(field) = record.fields.iter().find(is_inner)
            && (field.name != "get" || node.field("get").is_some())
        {
            return Some(field.name);
        }
        let error = self
            .detect_over_indented(record, node, entry)
            .or_else(|| self.detect_typo(record, node, entry));
        let is_harmless = error.is_none() && is_harmless(record, node, entry);
        if error.is_none() && !is_harmless && record.catch_all.is_some() && name != "condition" {
            return record.catch_all;
        }
        let names: Vec<&str> = record.fields.iter().map(|field| field.name).collect();
        let help = if names.len() > 8 {
            "correct the name, or delete it".to_owned()
        } else {
            format!("its fields are {}", join_names(&names))
        };
        let error = error.unwrap_or_else(|| self.unknown_field_error(record, entry, help));
        self.errors.push(error.harmless_if(is_harmless));
        None
    }

    pub(super) fn unknown_field_error(
        &self,
        record: &Record,
        entry: &'a Entry,
        help: impl Into<Help>,
    ) -> StructureError<'a> {
        let message = format!("`{}` is not a field of {}", shorten(entry.key_text()), record.name);
        StructureError::at_entry(StructureErrorKind::UnknownField, self.file, entry, message, help)
            .with_reaction(reaction_to_unknown_field(record, entry))
    }

    /// Builds the error for an unknown field that should be named `intended`. It offers the rename
    /// unless `node` already has that field.
    pub(super) fn typo_error(
        &self,
        record: &Record,
        node: &Node,
        entry: &'a Entry,
        intended: &'static str,
    ) -> StructureError<'a> {
        if node.field(intended).is_some() {
            return self.unknown_field_error(
                record,
                entry,
                format!("this may be a typo of `{intended}`, which is already here; merge the two"),
            );
        }
        self.unknown_field_error(record, entry, Help::did_you_mean(intended))
            .harmless_if(intended == "description")
            .with_repair(Repair::Rename(&entry.key, intended.to_owned()))
    }

    /// Returns an error if an unknown entry resembles a known field in spelling, meaning or
    /// content.
    fn detect_typo(
        &self,
        record: &'static Record,
        node: &Node,
        entry: &'a Entry,
    ) -> Option<StructureError<'a>> {
        let name = entry.key.text()?;
        let names = record.fields.iter().map(|field| field.name);
        // A guess must not turn a harmless field into an error.
        let guess = || {
            best_guess(&letters_of(name), names.clone().map(|name| (name, name)))
                .filter(|_| !is_harmless(record, node, entry))
        };
        let near = closest_name(name, names.clone()).or_else(guess);
        let is_synonym = SYNONYMS_OF_PROPERTIES.contains(&name) && entry.value.mapping().is_some();
        let synonym = record.catch_all.filter(|field| is_synonym && node.field(field).is_none());
        let by_content = record.fields.iter().find(|field| {
            node.field(field.name).is_none() && looks_like_options(field, &entry.value)
        });
        Some(self.typo_error(
            record,
            node,
            entry,
            near.or(synonym).or(by_content.map(|field| field.name))?,
        ))
    }

    /// Returns an error if the entry is a field of an enclosing record, or a resource nested in a
    /// record.
    fn detect_over_indented(
        &self,
        record: &Record,
        node: &'a Node,
        entry: &'a Entry,
    ) -> Option<StructureError<'a>> {
        let name = entry.key.text()?;
        let has_field = |(outer, _): &&(&Record, &Node)| {
            outer.field(name).is_some_and(|field| {
                !matches!(field.content, FieldContent::Text) || std::ptr::eq(*outer, &RESOURCE)
            })
        };
        let (place, to) = if looks_like_resource(&entry.value) {
            (
                "under `resources:`, with less indent".to_owned(),
                self.file.root().field("resources")?,
            )
        } else {
            let (outer, to) = self.enclosing.iter().rfind(has_field).filter(|(outer, _)| {
                outer.field(name).is_some_and(|field| field.read_by != ReadBy::Neither)
            })?;
            (format!("directly in {}, with less indent", outer.name), *to)
        };
        let message = format!("`{}` is indented too far, in {}", shorten(name), record.name);
        let (to, help) = (MoveTarget::In(to), format!("it belongs {place}"));
        let error = StructureError::misplaced(self.file, vec![entry], node, to, message, help);
        Some(error.with_reaction(reaction_to_unknown_field(record, entry)))
    }

    /// Reports that `entries` belong under the field `under`. They share one error, because a
    /// single missing line or indent misplaced them all.
    pub(super) fn report_under_indented(
        &mut self,
        record: &Record,
        node: &'a Node,
        entries: Vec<&'a Entry>,
        under: &'static str,
    ) {
        if entries.is_empty() {
            return;
        }
        let names: Vec<String> =
            entries.iter().map(|entry| format!("`{}`", shorten(entry.key_text()))).collect();
        let (is, them) =
            if entries.len() == 1 { ("is no field", "it") } else { ("are no fields", "them") };
        let message = format!("{} {is} of {}", join_names(&names), record.name);
        let any_fails = entries
            .iter()
            .any(|entry| reaction_to_unknown_field(record, entry) == PulumiReaction::Fails);
        let reaction = if any_fails {
            PulumiReaction::Fails
        } else if under == "resources" {
            PulumiReaction::Deletes
        } else {
            PulumiReaction::Ignores
        };
        let (to, help) = (MoveTarget::under(node, under), format!("put {them} under `{under}:`"));
        let error = StructureError::misplaced(self.file, entries, node, to, message, help);
        self.errors.push(error.with_reaction(reaction));
    }
}

fn reaction_to_unknown_field(record: &Record, entry: &Entry) -> PulumiReaction {
    let is_ignored = std::ptr::eq(record, &RESOURCE)
        && entry.key.text().is_some_and(|name| IGNORED_IN_A_RESOURCE.contains(&name));
    if is_ignored { PulumiReaction::Ignores } else { record.on_unknown_field }
}

/// True if an entry called `name` is valid under the field.
fn accepts_entry(field: &Field, name: &str) -> bool {
    match field.content {
        FieldContent::Record(inner) => inner.field(name).is_some(),
        holds => matches!(holds, FieldContent::Map | FieldContent::Properties),
    }
}

/// True if `field` is `options` and `node` contains only options, as the value of `opts:` might.
fn looks_like_options(field: &Field, node: &Node) -> bool {
    let FieldContent::Record(inner) = field.content else { return false };
    field.name == "options"
        && node.entries().next().is_some()
        && node.entries().all(|(name, _)| inner.field(name).is_some())
}

/// A stricter `looks_like_resource`, for places that accept arbitrary data. The type must be a
/// provider or end in a capitalised name. Also, either the program uses the type's package, or the
/// node has `properties`, `options` or `get`.
pub(super) fn is_certainly_a_resource(node: &Node, uses_package: impl Fn(&str) -> bool) -> bool {
    let parts: Vec<&str> =
        node.get("type").and_then(Node::text).unwrap_or_default().split(':').collect();
    let ([package, name] | [package, _, name]) = parts[..] else { return false };
    let has_more = ["properties", "options", "get"].iter().any(|field| node.get(field).is_some());
    let is_resource_type =
        name.starts_with(char::is_uppercase) || parts.starts_with(&["pulumi", "providers"]);
    may_be_deployed(node) && is_resource_type && (has_more || uses_package(package))
}

/// True if the node looks like a resource, and Pulumi would take its `name`, which is a literal.
pub(super) fn may_be_deployed(node: &Node) -> bool {
    let is_literal = |name: &Node| name.text().is_some_and(|text| !text.contains("${"));
    looks_like_resource(node) && node.field("name").is_none_or(is_literal)
}

/// True if the node has a `type` such as `aws:s3:Bucket` and only the fields of a resource. Nested
/// resources are allowed too, because a resource that lost its indent contains those that follow
/// it.
pub(super) fn looks_like_resource(node: &Node) -> bool {
    let is_token = |text: &str| {
        text.contains(':') && !text.contains(char::is_whitespace) && !text.contains("//")
    };
    node.get("type").and_then(Node::text).is_some_and(is_token)
        && node.entries().all(|(name, entry)| {
            RESOURCE.field(name).is_some() || looks_like_resource(&entry.value)
        })
}
