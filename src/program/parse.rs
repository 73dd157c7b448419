//! Turns YAML nodes into expressions, as the language host does.

use super::template::is_whole_placeholder;
use super::{
    Candidates, Dialect, Expr, ExprKind, Function, InputGroup, InputGroupPart,
    MalformedPlaceholder, Owner, Piece, Program, Reference, ReferenceId, Repair, Slot,
    StructureError, StructureErrorKind, Syntax, TemplatePart, function_name, structure,
    template_parts,
};
use crate::config::{PropertyPath, literal_value};
use crate::grammar::{FieldContent, INVOKE_OPTIONS, Record};
use crate::schema::{Token, TokenKind};
use crate::text::{Span, Text};
use crate::yaml::{Entry, Kind, Node, OffsetMapper, Tag, Value};

/// Fills in a `Program`. Parsing an expression also records the references, input groups, provider
/// types and structure errors in it.
pub(super) struct Parser<'a> {
    pub program: Program<'a>,
    pub dialect: Dialect,
    /// True while the value of a variable is being parsed.
    pub in_variable: bool,
    /// The number of provider function calls so far, which numbers each `Owner::Function`.
    pub function_calls: usize,
}

impl<'a> Parser<'a> {
    pub fn parse_expr(&mut self, node: &'a Node, slot: Slot) -> Expr<'a> {
        let kind = match &node.kind {
            Kind::Scalar(_) => self.parse_scalar(node, slot),
            Kind::Sequence(items) => {
                ExprKind::List(items.iter().map(|item| self.parse_expr(item, slot)).collect())
            }
            Kind::Mapping(_) => self.parse_call(node, slot).unwrap_or_else(|| {
                if slot != Slot::Setting {
                    self.program
                        .structure_errors
                        .extend(structure::check_data_map(self.program.project.program, node));
                }
                let keys = if slot == Slot::Setting { Slot::Setting } else { Slot::Key };
                self.parse_map(node, keys, slot)
            }),
        };
        Expr { node, kind }
    }

    /// Parses a block such as `properties:`, whose keys are verbatim names and which is never a
    /// call.
    pub fn parse_properties(&mut self, node: &'a Node, slot: Slot) -> Expr<'a> {
        match node.mapping() {
            Some(_) => {
                self.program
                    .structure_errors
                    .extend(structure::check_property_names(self.program.project.program, node));
                Expr { node, kind: self.parse_map(node, Slot::Name, slot) }
            }
            None => self.parse_expr(node, slot),
        }
    }

    fn parse_map(&mut self, node: &'a Node, keys: Slot, values: Slot) -> ExprKind<'a> {
        let mut entries = Vec::with_capacity(node.mapping().map_or(0, |table| table.len()));
        for (_, entry) in node.entries() {
            let key = self.parse_expr(&entry.key, keys);
            if matches!(&key.kind, ExprKind::Literal(value) if !matches!(value, Value::String(_))) {
                let (file, name) = (self.program.project.program, entry.key_text());
                let error = StructureError::new(
                    StructureErrorKind::MalformedField,
                    file,
                    entry.key.span,
                    "the keys of a map must be text",
                    "put this key in quotes",
                );
                self.program
                    .structure_errors
                    .push(error.with_repair(Repair::Replace(&entry.key, Value::string(name))));
            }
            entries.push((key, self.parse_expr(&entry.value, values)));
        }
        ExprKind::Map(entries.into())
    }

    /// Parses a map whose only key is `fn::NAME`. Returns `None` if the map is plain data.
    fn parse_call(&mut self, node: &'a Node, slot: Slot) -> Option<ExprKind<'a>> {
        if slot == Slot::Setting {
            return None;
        }
        let (key, entry) = node.only_entry()?;
        let (name, argument) = (function_name(key)?, &entry.value);
        if !structure::is_callable(name) {
            return None;
        }
        let function = Function::from_name(name);
        structure::check_call(
            self.program.project.program,
            function,
            entry,
            &mut self.program.structure_errors,
        );
        let Some(function) = function else { return Some(self.parse_invoke(name, entry, slot)) };
        if !self.program.functions.contains(&function) {
            self.program.functions.push(function);
        }
        let arguments: Box<[Expr]> = match argument.items() {
            pair @ [_, _] if function.takes_pair() => {
                pair.iter().map(|item| self.parse_expr(item, slot)).collect()
            }
            _ if (function.takes_pair() || function == Function::AssetArchive)
                && is_whole_placeholder(argument) =>
            {
                Box::new([self.parse_expr(argument, Slot::Structure)])
            }
            _ => Box::new([self.parse_expr(argument, slot)]),
        };

        Some(ExprKind::Call(function, arguments))
    }

    /// Parses `fn::invoke`, or the short form `fn::package:module:function`.
    fn parse_invoke(&mut self, name: &str, entry: &'a Entry, slot: Slot) -> ExprKind<'a> {
        let argument = &entry.value;
        let (function, arguments, options) = if name.contains(':') {
            let is_map = argument.mapping().is_some()
                || self.dialect != Dialect::Native && is_whole_placeholder(argument);
            (Some(&entry.key), is_map.then_some(argument), None)
        } else {
            for label in ["function", "return"] {
                argument
                    .field(label)
                    .into_iter()
                    .for_each(|node| self.parse_label(node, Slot::Literal));
            }
            (argument.field("function"), argument.field("arguments"), argument.field("options"))
        };
        let token = function.and_then(|node| Token::new(TokenKind::Function, node, options));
        token.into_iter().for_each(|token| self.record_token(token));
        let (owner, name) =
            (Owner::Function(self.function_calls), token.map_or("", |token| token.text));
        self.function_calls += 1;
        let no_arguments = || Expr { node: &entry.key, kind: ExprKind::Map(Box::new([])) };
        // The arguments are separate inputs, and are not part of the value of an enclosing
        // variable.
        let in_variable = std::mem::take(&mut self.in_variable);
        let arguments = arguments.map_or_else(no_arguments, |node| {
            self.parse_expr(node, if node.scalar().is_some() { Slot::Structure } else { slot })
        });
        let mut parts = vec![(InputGroupPart::Value, arguments)];
        parts.extend(self.parse_options(&INVOKE_OPTIONS, options, slot));
        self.in_variable = in_variable;
        let earlier = self.program.input_groups.all();
        for (part, expr) in parts {
            self.program.input_groups.push(InputGroup { owner, part, name, token, expr });
        }
        ExprKind::Invoke(self.program.input_groups.added_since(earlier))
    }

    /// Parses each option of a resource or call into the content of an input group. `tracked_slot`
    /// is used for the options whose references the host evaluates first, such as `dependsOn`.
    pub fn parse_options(
        &mut self,
        record: &Record,
        options: Option<&'a Node>,
        tracked_slot: Slot,
    ) -> Vec<(InputGroupPart, Expr<'a>)> {
        let mut parts = Vec::new();
        for (name, entry) in options.into_iter().flat_map(Node::entries) {
            let Some(field) = record.field(name) else {
                self.parse_label(&entry.value, Slot::Setting);
                continue;
            };
            let slot = match field.content {
                FieldContent::Record(_) if is_whole_placeholder(&entry.value) => Slot::Structure,
                _ if field.tracks_dependencies => tracked_slot,
                FieldContent::Text
                | FieldContent::Boolean
                | FieldContent::TextList
                | FieldContent::Version => Slot::Literal,
                _ => Slot::Untracked,
            };
            parts.push((InputGroupPart::Option(name.into()), self.parse_expr(&entry.value, slot)));
        }
        parts
    }

    /// Records a provider's type or function in `Program::tokens`.
    pub fn record_token(&mut self, token: Token<'a>) {
        if token.package() != "pulumi" && !token.text.contains('$') {
            self.program.packages.insert(token.package());
            self.program.tokens.push(token);
        }
    }

    /// Parses a name, type or setting. It becomes an input group only if it contains a reference or
    /// placeholder, or is a number or boolean where a string is required.
    pub fn parse_label(&mut self, node: &'a Node, slot: Slot) {
        let is_not_a_string = !slot.is_verbatim()
            && node.scalar().is_some()
            && matches!(literal_value(node), Value::Number(_) | Value::Bool(_));
        if !is_not_a_string && node.text().is_some_and(|text| !text.as_bytes().contains(&b'$')) {
            return;
        }
        let before = self.program.references.len();
        let expr = self.parse_expr(node, slot);
        if is_not_a_string || self.program.references.len() > before {
            let (owner, part) = (Owner::Project, InputGroupPart::Label(slot));
            let name = node.text().unwrap_or_default();
            self.program.input_groups.push(InputGroup { owner, part, name, token: None, expr });
        }
    }

    fn parse_scalar(&mut self, node: &'a Node, slot: Slot) -> ExprKind<'a> {
        let Some(text) = node.text().filter(|text| text.as_bytes().contains(&b'$')) else {
            return ExprKind::Literal(literal_value(node));
        };
        let literal_piece = |from: usize, to: usize| -> Text {
            let piece = Span::new(from, to).slice(text);
            if slot.is_verbatim() { piece.into() } else { piece.replace("$$", "$").into() }
        };
        let mut offsets = OffsetMapper::new(&self.program.project.program.source.text, node);
        let (mut pieces, mut consumed) = (Vec::new(), 0);
        for (decoded, part) in template_parts(text) {
            let span = offsets.locate(decoded);
            let Some(id) = self.parse_reference(node, part, decoded, span, slot) else { continue };
            if self.program.references[id].is_whole_scalar {
                return ExprKind::Reference(id);
            }
            pieces.extend([
                Piece::Text(literal_piece(consumed, decoded.start)),
                Piece::Reference(id),
            ]);
            consumed = decoded.end;
        }
        if pieces.is_empty() {
            return ExprKind::Literal(Value::String(literal_piece(0, text.len())));
        }
        pieces.push(Piece::Text(literal_piece(consumed, text.len())));
        ExprKind::Text(pieces.into())
    }

    /// Records one reference or placeholder, or the error in a malformed one. Returns `None` if the
    /// part remains literal text.
    fn parse_reference(
        &mut self,
        node: &'a Node,
        part: TemplatePart<'_>,
        decoded: Span,
        span: Span,
        slot: Slot,
    ) -> Option<ReferenceId> {
        let project = &self.program.project;
        let malformed = |why: &str| MalformedPlaceholder {
            span,
            scalar_start: node.span.start,
            reason: why.to_owned(),
        };
        let (syntax, path, candidates) = match part {
            TemplatePart::Reference(_) | TemplatePart::Unclosed if slot.is_verbatim() => {
                return None;
            }
            TemplatePart::Placeholder { .. } | TemplatePart::Malformed(_)
                if self.dialect == Dialect::Native =>
            {
                return None;
            }
            TemplatePart::Unclosed => {
                let (message, help) = (
                    "this `${` starts no reference",
                    "close it with `}`, or write `$${` for a literal `${`",
                );
                let error = StructureError::new(
                    StructureErrorKind::MalformedReference,
                    project.program,
                    span,
                    message,
                    help,
                );
                self.program
                    .structure_errors
                    .push(StructureError { owner_span: Some(node.span), ..error });
                return None;
            }
            TemplatePart::Malformed(why) => {
                self.program.malformed_placeholders.push(malformed(&why));
                return None;
            }
            // A native reference is resolved once the whole program has been read.
            TemplatePart::Reference(path) => (Syntax::Native, path, Candidates::default()),
            TemplatePart::Placeholder { key, ty } => {
                let Some(key_path) = project.parse_key_path(key) else {
                    self.program.malformed_placeholders.push(malformed(KEY_SYNTAX));
                    return None;
                };
                let root = key_path.key.short_name(project.name).into();
                let path = PropertyPath { root, steps: key_path.path, bracketed: Vec::new() };
                (Syntax::Placeholder(ty), path, Candidates::of_placeholder(key_path.key))
            }
        };
        let is_native = syntax == Syntax::Native;
        // A placeholder is always stringified in a tagged scalar, a map key or a name.
        let is_tagged = node.scalar().is_some_and(|scalar| scalar.tag != Tag::None);
        let is_text = !is_native && (is_tagged || matches!(slot, Slot::Key | Slot::Name));
        let whole = decoded == Span::new(0, node.text()?.len()) && !is_text;
        Some(self.program.references.push_with_id(|id| Reference {
            id,
            syntax,
            node,
            span,
            decoded_span: decoded,
            is_whole_scalar: whole,
            slot,
            in_variable: self.in_variable,
            name: path.root,
            path: path.steps,
            bracketed: path.bracketed.into(),
            candidates,
        }))
    }
}

const KEY_SYNTAX: &str =
    "a key is `name` or `namespace:name`, with an optional path such as `.port` or `[0]`";
