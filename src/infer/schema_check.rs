//! Compares written values with a provider's types, where Pulumi's type check does not look: in
//! config, and in the documents that `documents` finds.

use super::TypeContext;
use crate::config::{File, Step, Type, is_secret, json_syntax_error, literal_value};
use crate::eval::{Mismatch, MismatchKind, UnknownProperty};
use crate::grammar::PulumiReaction;
use crate::program::Input;
use crate::schema::{Document, Schema, StringCoercion, TypedRecord};
use crate::yaml::{Node, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WrittenAs {
    Program,
    Config,
    JsonText,
}

/// Compares values in one file with their types.
pub(super) struct Checker<'a> {
    schema: &'a Schema,
    file: &'a File,
    pub written_as: WrittenAs,
    /// The place of the value that is being checked. `None` in config.
    pub input: Option<Input>,
    pub found: Vec<Mismatch<'a>>,
}

impl<'a> Checker<'a> {
    pub fn new(schema: &'a Schema, file: &'a File, written_as: WrittenAs) -> Self {
        Self { schema, file, written_as, input: None, found: Vec::new() }
    }

    /// Checks `node` and its children. `outer` is the nearest enclosing record, if any.
    pub fn check(
        &mut self,
        node: &'a Node,
        context: TypeContext<'a>,
        outer: Option<TypedRecord<'a>>,
    ) {
        if !context.has_checkable_names() && !context.involves_document() || is_secret(node) {
            return;
        }
        if let Some(text) = node.text().filter(|text| !text.trim().is_empty() && !node.is_null())
            && context.for_json_text().is_some()
        {
            return json_syntax_error(text)
                .iter()
                .for_each(|it| self.report_invalid_json(node, it));
        }
        let context = if node.scalar().is_some() { context } else { context.for_map(node) };
        let outer = self.check_own_part(node, context, outer).or(outer);
        let items =
            node.items().iter().enumerate().filter(|(index, _)| !context.skips_item(*index));
        for (index, item) in items {
            self.check_child(Step::Index(index), item, context.item(), outer);
        }
        for (name, entry) in node.entries() {
            let field = context.field(name, self.schema);
            self.check_child(Step::Field(name.into()), &entry.value, field, outer);
        }
    }

    fn check_child(
        &mut self,
        step: Step,
        node: &'a Node,
        context: TypeContext<'a>,
        outer: Option<TypedRecord<'a>>,
    ) {
        self.input.iter_mut().for_each(|input| input.path.push(step.clone()));
        self.check(node, context, outer);
        self.input.iter_mut().for_each(|input| _ = input.path.pop());
    }

    /// Checks a scalar, or the kind and the keys of a list or map. Returns the map's object type.
    pub fn check_own_part(
        &mut self,
        node: &'a Node,
        context: TypeContext<'a>,
        outer: Option<TypedRecord<'a>>,
    ) -> Option<TypedRecord<'a>> {
        let written_as = self.written_as;
        let is_computed = |text: &str| written_as != WrittenAs::Config && text.contains('$');
        if let Some((choices, schema_source)) = context.enum_rejecting(node)
            && !node.text().is_some_and(is_computed)
        {
            self.report(MismatchKind::InvalidChoice { node, choices, schema_source }, node);
        }
        if let Some(kind) = self.wrong_kind(node, context) {
            self.report(kind, node);
        }
        let record = context.record(self.schema).filter(|_| node.mapping().is_some());
        for (name, entry) in node.entries().filter(|(name, _)| !is_computed(name)) {
            let key = &entry.key;
            if context.document() == Some(Document::ChartValues) && entry.value.is_null() {
                self.report(MismatchKind::DroppedNull(key), key);
            } else if let Some(record) = record.filter(|record| record.lacks_without_pin(name)) {
                let unknown = UnknownProperty { key, map: node, record, outer };
                self.report(MismatchKind::UnknownProperty(unknown), key);
            }
        }
        record
    }

    /// Returns the mismatch for a value of the wrong kind in a document. Other rules report config
    /// values, and what the program writes where a string is expected.
    fn wrong_kind(&self, node: &Node, context: TypeContext<'a>) -> Option<MismatchKind<'a>> {
        let (expected, schema_source) = (context.own_expected_type()?.ty, context.schema_source());
        let actual = match node.scalar().map(|_| literal_value(node)) {
            None if node.mapping().is_some() => Type::Object,
            None => Type::Array,
            Some(Value::Bool(_)) => Type::Boolean,
            Some(Value::Number(_)) if expected == Type::Integer => Type::Integer,
            Some(Value::Number(_)) => Type::Number,
            Some(Value::String(_)) => Type::String,
            Some(_) => return None,
        };
        let is_checked = match self.written_as {
            _ if context.document().is_none() || schema_source.is_suggestion() => false,
            WrittenAs::Config => false,
            WrittenAs::Program => expected != Type::String,
            WrittenAs::JsonText => {
                expected != Type::String || schema_source.at_strings == StringCoercion::Refuses
            }
        };
        (is_checked && actual != expected).then_some(MismatchKind::WrongKind {
            actual,
            expected,
            schema_source,
        })
    }

    pub fn report_invalid_json(&mut self, text: &Node, reason: &str) {
        self.report(MismatchKind::InvalidJson(reason.to_owned()), text);
    }

    fn report(&mut self, kind: MismatchKind<'a>, node: &Node) {
        self.found.push(Mismatch {
            kind,
            file: self.file,
            span: node.span,
            reaction: PulumiReaction::Ignores,
            input: self.input.clone(),
            is_in_text: self.written_as == WrittenAs::JsonText,
        });
    }
}
