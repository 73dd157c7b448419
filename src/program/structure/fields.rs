//! Checks that the value of each known field has the form that the grammar requires.

use super::records::RecordChecker;
use super::{Repair, StructureError, StructureErrorKind};
use crate::config::{Role, literal_value};
use crate::grammar::{
    ALIAS, DECLARATION, Field, FieldContent, PulumiReaction, ReadBy, TIMEOUTS, is_program_section,
};
use crate::program::template::{
    TemplatePart, is_whole_placeholder, starts_with_placeholder, template_parts,
};
use crate::text::{Help, shorten};
use crate::yaml::{Entry, Kind, Node, Value};

/// Types that the host refuses even though the provider has them, each with its replacement.
const UNSUPPORTED_TYPES: [(&str, &str); 6] = [
    ("kubernetes:apiextensions.k8s.io:CustomResource", "kubernetes:yaml/v2:ConfigGroup"),
    ("kubernetes:kustomize:Directory", "kubernetes:kustomize/v2:Directory"),
    ("kubernetes:yaml:ConfigFile", "kubernetes:yaml/v2:ConfigFile"),
    ("kubernetes:yaml:ConfigGroup", "kubernetes:yaml/v2:ConfigGroup"),
    ("kubernetes:helm.sh/v2:Chart", "kubernetes:helm.sh/v4:Chart"),
    ("kubernetes:helm.sh/v3:Chart", "kubernetes:helm.sh/v4:Chart"),
];

impl<'a> RecordChecker<'_, 'a> {
    /// Checks the value of one field. References and scalars of the wrong type are left to the
    /// evaluator, because an edit may fix them.
    pub(super) fn check_field(&mut self, field: &'static Field, entry: &'a Entry) {
        let node = &entry.value;
        if starts_with_placeholder(node) && takes_placeholder(field, node) {
            return;
        }
        match field.content {
            FieldContent::Anything
            | FieldContent::Resource
            | FieldContent::Resources
            | FieldContent::Provider
            | FieldContent::Providers => {}
            FieldContent::Text => self.check_scalar(entry, "text"),
            FieldContent::Boolean => self.check_boolean(entry),
            FieldContent::Version => self.check_version(entry),
            FieldContent::Token => self.check_token(field, entry),
            FieldContent::TextList => self.check_text_list(entry),
            FieldContent::ComputedText if !is_call(node) => self.check_scalar(entry, "text"),
            FieldContent::ComputedBoolean if !is_call(node) => {
                self.check_scalar(entry, "true or false")
            }
            FieldContent::ComputedText | FieldContent::ComputedBoolean => {}
            FieldContent::Aliases => self.check_aliases(entry),
            FieldContent::Properties if node.is_null() => self.report_empty_properties(entry),
            FieldContent::Properties | FieldContent::ComputedTextMap if is_reference(node) => {}
            FieldContent::Map | FieldContent::Properties | FieldContent::ComputedTextMap
                if node.mapping().is_none() =>
            {
                self.report_not_a_map(entry)
            }
            FieldContent::Map | FieldContent::Properties | FieldContent::ComputedTextMap => {}
            // The CLI also accepts a string for `runtime`, and a list for `environment`.
            FieldContent::Record(_) if field.read_by == ReadBy::Cli && node.mapping().is_none() => {
            }
            FieldContent::Record(record) => self.check_record(record, entry),
            FieldContent::ResourceMap => self.check_resources(entry),
            FieldContent::Declarations => self.check_declarations(entry),
            FieldContent::OnlyInPlugins
                if node.mapping().is_some_and(|entries| entries.len() == 0) => {}
            FieldContent::OnlyInPlugins => {
                let message = format!("Pulumi takes `{}` only in a plugin", field.name);
                self.errors.push(StructureError::at_entry(
                    StructureErrorKind::MisplacedField,
                    self.file,
                    entry,
                    message,
                    "move it to a PulumiPlugin.yaml, or delete it",
                ));
            }
        }
    }

    /// Builds the error "`FIELD` must be `what`".
    fn malformed_error(
        &self,
        entry: &'a Entry,
        what: &str,
        help: impl Into<Help>,
    ) -> StructureError<'a> {
        let message = format!("`{}` must be {what}", shorten(entry.key_text()));
        StructureError::at_entry(
            StructureErrorKind::MalformedField,
            self.file,
            entry,
            message,
            help,
        )
    }

    pub(super) fn report_not_a_map(&mut self, entry: &'a Entry) {
        let help = match &entry.value.kind {
            _ if entry.value.is_null() => "fill it in, or delete it",
            Kind::Sequence(_) => "write `name: value` lines under it, with no dashes",
            _ if is_whole_placeholder(&entry.value) => {
                "a placeholder cannot stand for this whole map, so write out each entry, with a placeholder as its value"
            }
            _ if is_reference(&entry.value) => {
                "Pulumi does not accept a reference here, so write out each entry"
            }
            _ => "write `name: value` lines under it, with a space after each colon",
        };
        self.errors.push(self.malformed_error(entry, "a map", help));
    }

    /// Reports a value that is empty, a list or a map. `what` describes the value that is expected.
    fn check_scalar(&mut self, entry: &'a Entry, what: &str) {
        if entry.value.is_null() {
            self.errors.push(self.malformed_error(entry, what, "give it a value, or delete it"));
        } else if entry.value.scalar().is_none() {
            self.errors.push(self.malformed_error(
                entry,
                what,
                "write a single value, not a list or map",
            ));
        }
    }

    fn check_boolean(&mut self, entry: &'a Entry) {
        let value = literal_value(&entry.value);
        if matches!(value, Value::Bool(_)) || has_reference(&entry.value) && self.is_in_resource() {
            return;
        }
        let error =
            self.malformed_error(entry, "true or false", "write `true` or `false`, without quotes");
        self.errors.push(match entry.value.text().map(str::to_ascii_lowercase).as_deref() {
            Some("true" | "yes" | "on") => {
                error.with_repair(Repair::Replace(&entry.value, Value::Bool(true)))
            }
            Some("false" | "no" | "off") => {
                error.with_repair(Repair::Replace(&entry.value, Value::Bool(false)))
            }
            _ => error,
        });
    }

    fn is_in_resource(&self) -> bool {
        self.enclosing.iter().any(|(record, _)| record.field("properties").is_some())
    }

    fn check_version(&mut self, entry: &'a Entry) {
        match entry.value.text() {
            Some(text) if !entry.value.is_null() && !text.contains('$') && !is_version(text) => {
                self.errors.push(self.malformed_error(
                    entry,
                    "one exact version",
                    "write it as `6.50.0`, with no range",
                ));
            }
            _ => self.check_scalar(entry, "a version"),
        }
    }

    fn check_text_list(&mut self, entry: &'a Entry) {
        let node = &entry.value;
        match &node.kind {
            Kind::Sequence(items)
                if items.iter().all(|item| item.scalar().is_some() && !item.is_null()) => {}
            Kind::Scalar(scalar) if !node.is_null() && !has_reference(node) => {
                let list = Value::List(vec![Value::String(scalar.text.clone())]);
                self.errors.push(
                    self.malformed_error(
                        entry,
                        "a list",
                        format!("write {}", list.to_short_text()),
                    )
                    .with_repair(Repair::Replace(node, list)),
                );
            }
            _ => self.errors.push(self.malformed_error(
                entry,
                "a list of names that is written out",
                "write it as `[first, second]`, or delete it",
            )),
        }
    }

    /// Checks the name of a resource type or provider function, such as `aws:s3:Bucket`.
    fn check_token(&mut self, field: &Field, entry: &'a Entry) {
        let node = &entry.value;
        let Some(text) = node.text().filter(|_| !node.is_null()) else {
            return self.check_scalar(entry, "text");
        };
        let (name, count) = (shorten(text), text.split(':').count());
        let unsupported = UNSUPPORTED_TYPES.iter().find(|(token, _)| *token == text);
        let error = if text.contains('$') {
            return;
        } else if let Some((_, instead)) = unsupported {
            StructureError::new(
                StructureErrorKind::InvalidType,
                self.file,
                node.span,
                format!("Pulumi YAML cannot use `{name}`"),
                format!("use `{instead}`"),
            )
        } else if (2..=3).contains(&count)
            && !text.split(':').next().is_some_and(str::is_empty)
            && !text.ends_with(':')
        {
            return;
        } else if count == 1 && field.name == "type" {
            let message = format!(
                "the type `{name}` has no colon, so Pulumi leaves out this resource and all that come after it"
            );
            StructureError::new(
                StructureErrorKind::DroppedResource,
                self.file,
                node.span,
                message,
                "write it as `package:module:Type`",
            )
            .with_reaction(PulumiReaction::Deletes)
        } else {
            let message = format!("`{name}` is not the name of a provider's {}", field.name);
            StructureError::new(
                StructureErrorKind::InvalidType,
                self.file,
                node.span,
                message,
                "write it in two or three parts, such as `aws:s3:Bucket`",
            )
        };
        self.errors.push(match respell_with_colons(text) {
            Some(intended) if unsupported.is_none() => {
                StructureError { help: Help::did_you_mean(&intended), ..error }
                    .with_repair(Repair::Replace(node, Value::string(intended)))
            }
            _ => error,
        });
    }

    fn report_empty_properties(&mut self, entry: &'a Entry) {
        let message = "`properties` is empty, so Pulumi leaves this resource out";
        let error = StructureError::at_entry(
            StructureErrorKind::DroppedResource,
            self.file,
            entry,
            message,
            "fill it in, write `properties: {}`, or delete the line",
        );
        self.errors.push(
            error
                .with_reaction(PulumiReaction::Deletes)
                .with_repair(Repair::Replace(&entry.value, Value::map::<&str>([]))),
        );
    }

    /// Checks the resource option `aliases`, which is a list of URNs or records.
    fn check_aliases(&mut self, entry: &'a Entry) {
        if !matches!(entry.value.kind, Kind::Sequence(_)) {
            // The host's type check accepts a computed list, but the host then ignores it.
            let is_computed = is_reference(&entry.value) || is_call(&entry.value);
            let error = self.malformed_error(
                entry,
                "a list that is written out",
                "write it as `[{name: OLD}]`",
            );
            return self.errors.push(error.with_reaction(if is_computed {
                PulumiReaction::Ignores
            } else {
                PulumiReaction::Fails
            }));
        }
        for item in entry.value.items().iter().filter(|item| !is_call(item)) {
            let move_targets = self.check_unknown_fields(&ALIAS, item);
            self.check_known_fields(&ALIAS, item, &move_targets, |_| true);
            for urn in [Some(item), item.get("urn"), item.get("parent")].into_iter().flatten() {
                if urn.text().is_some_and(|text| !text.contains('$') && !is_urn(text)) {
                    let help = "write a full URN, or `{name: OLD}` for a resource that was renamed";
                    self.errors.push(StructureError::new(
                        StructureErrorKind::MalformedField,
                        self.file,
                        urn.span,
                        "this alias is not a URN",
                        help,
                    ));
                }
            }
        }
    }

    /// Checks a section of config declarations. The CLI has its own rules for those that it reads,
    /// but the host parses their strings too, so an unclosed `${` is an error in all of them.
    fn check_declarations(&mut self, block: &'a Entry) {
        if block.value.mapping().is_none() {
            return self.report_not_a_map(block);
        }
        let is_read_by_cli = self.file.role == Role::Project && block.key.text() == Some("config");
        for (_, entry) in block.value.entries() {
            let node = &entry.value;
            let is_record = node.entries().any(|(name, _)| DECLARATION.field(name).is_some());
            if is_record && !is_read_by_cli {
                self.check_record(&DECLARATION, entry);
                ["type", "name"]
                    .iter()
                    .filter_map(|name| node.field_entry(name))
                    .for_each(|field| self.check_literal_text(field));
            }
            // The other defaults are checked when they are parsed as expressions.
            let default = if is_read_by_cli { node.field("default") } else { None };
            let short_form = Some(node).filter(|node| node.mapping().is_none());
            default
                .into_iter()
                .chain(node.field("value"))
                .chain(short_form)
                .for_each(|value| self.check_unclosed_references(value));
        }
    }

    /// Checks a field that must be a plain string, and that is not parsed as an expression.
    pub(super) fn check_literal_text(&mut self, entry: &'a Entry) {
        let node = &entry.value;
        if has_reference(node) {
            let error = self.malformed_error(
                entry,
                "plain text, with no reference in it",
                "write `$${` for a literal `${`",
            );
            self.errors.push(error);
        } else if let Value::Number(_) | Value::Bool(_) = literal_value(node)
            && !self.enclosing.is_empty()
        {
            self.errors.push(self.malformed_error(entry, "text", "put it in quotes"));
        }
        self.check_unclosed_references(node);
    }

    fn check_unclosed_references(&mut self, node: &'a Node) {
        if node.text().is_some_and(|text| {
            template_parts(text).any(|(_, part)| part == TemplatePart::Unclosed)
        }) {
            let help = "Pulumi looks for references in this text too, so set the value in the stack files instead, or write `$${`";
            self.errors.push(StructureError::new(
                StructureErrorKind::MalformedReference,
                self.file,
                node.span,
                "a `${` in this text starts no reference",
                help,
            ));
        }
        node.children().for_each(|child| self.check_unclosed_references(child));
    }
}

/// True if `node`, which starts with a placeholder, can become a valid value of the field. The maps
/// that make up the program itself, such as `options`, are read before any placeholder is resolved.
fn takes_placeholder(field: &Field, node: &Node) -> bool {
    match field.content {
        _ if field.read_by == ReadBy::Cli => true,
        FieldContent::ResourceMap | FieldContent::Declarations => false,
        FieldContent::Map if is_program_section(field.name) => false,
        FieldContent::Record(record) if !std::ptr::eq(record, &TIMEOUTS) => false,
        FieldContent::Record(_)
        | FieldContent::Map
        | FieldContent::Properties
        | FieldContent::ComputedTextMap
        | FieldContent::TextList
        | FieldContent::Aliases => is_whole_placeholder(node),
        _ => true,
    }
}

/// True if the node is a string that contains a `${...}`.
pub(super) fn has_reference(node: &Node) -> bool {
    node.text().is_some_and(|text| {
        template_parts(text).any(|(_, part)| matches!(part, TemplatePart::Reference(_)))
    })
}

/// True if the node is a string that is exactly one `${...}`.
pub(super) fn is_reference(node: &Node) -> bool {
    let text = node.text().unwrap_or_default();
    matches!(template_parts(text).next(), Some((span, TemplatePart::Reference(_))) if span.slice(text) == text)
}

/// True if the node is a map whose only key starts with `fn::`.
pub(super) fn is_call(node: &Node) -> bool {
    node.only_entry().is_some_and(|(name, _)| crate::program::function_name(name).is_some())
}

/// True if Go's tolerant version parser accepts the text, as it does `v6`, `6.50` and
/// `6.50.0-alpha.1`.
fn is_version(text: &str) -> bool {
    let text = text.trim().trim_start_matches('v');
    let numbers = text.split(['-', '+']).next().unwrap_or_default();
    let count = numbers.split('.').count();
    let are_numbers = numbers.split('.').all(|number| number.parse::<u64>().is_ok());
    text.is_empty() || are_numbers && (count == 3 || count < 3 && numbers == text)
}

fn is_urn(text: &str) -> bool {
    text.starts_with("urn:pulumi:") && text.split("::").count() >= 4
}

/// Converts a type in another language's spelling (`aws.s3.Bucket`, `aws::s3::Bucket`) to Pulumi's.
fn respell_with_colons(token: &str) -> Option<String> {
    let separators: &[char] = if token.contains(':') { &[':'] } else { &['.', '/', ' '] };
    let words: Vec<&str> = token.split(separators).filter(|word| !word.is_empty()).collect();
    (2..=3).contains(&words.len()).then(|| words.join(":"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_may_be_short_and_may_not_be_a_range() {
        for (text, expected) in [
            ("6.50.0", true),
            ("v6", true),
            ("6.50.0-alpha.1+x", true),
            ("6.5-rc", false),
            ("^6.50.0", false),
            ("latest", false),
            ("1.2.3.4", false),
        ] {
            assert_eq!(is_version(text), expected, "{text}");
        }
    }

    #[test]
    fn a_type_spelled_as_in_another_language_is_respelled_with_colons() {
        for (token, intended) in [
            ("aws.s3.Bucket", Some("aws:s3:Bucket")),
            ("aws::s3::Bucket", Some("aws:s3:Bucket")),
            ("Bucket", None),
            ("a:b:c:d", None),
        ] {
            assert_eq!(respell_with_colons(token).as_deref(), intended);
        }
    }
}
