//! Applies [`Change`]s to a project's files. Each edited file is parsed again, to check that only
//! the intended nodes changed.
//!
//! A program may be merged from several files. Edits are made in those *real files*, so spans in
//! the merged program are translated first.

use super::binder::{Binder, SecrecyReferenceLocation};
use super::blocks::BlockEdits;
use super::draft::Draft;
use super::expression::{
    guard_dependency, type_checked_output, untyped_secrecy_reference, with_all_digits,
    with_secrecy_references,
};
use super::names::text_variable_name;
use super::{Change, Purpose, Replacement, escape_value};
use crate::config::{File, Role};
use crate::diagnostic::FatalError;
use crate::eval::print_scalar;
use crate::program::{Program, Reference, Repair, Slot, call, escape};
use crate::text::{Edit, OrderedMap, Span, splice};
use crate::yaml::{NewEntry, Node, Patch, Value};
use foldhash::HashSet;
use std::path::Path;

/// A set of pending edits to a project. Add to it with `apply`, then call `finish`.
pub(crate) struct Rewrite<'a> {
    pub program: &'a Program<'a>,
    pub binder: Binder<'a>,
    /// The pending edits of each real file, by its path.
    drafts: OrderedMap<&'a Path, Draft<'a>>,
    purpose: Purpose,
    /// The spans of the map keys of the entries to remove.
    removed: Vec<Span>,
    /// The real file that new bindings are added to.
    bindings_file: &'a File,
}

/// The `fn::select` and `fn::secret` calls that must be wrapped around a rewritten scalar.
#[derive(Default)]
struct Wrapping {
    secrecy_references: Vec<Value>,
    is_secret: bool,
}

impl Wrapping {
    fn is_empty(&self) -> bool {
        self.secrecy_references.is_empty() && !self.is_secret
    }

    fn wrap(self, mut value: Value) -> Value {
        if !self.secrecy_references.is_empty() {
            value = with_secrecy_references(value, self.secrecy_references);
        }
        if self.is_secret { call("secret", value) } else { value }
    }
}

/// The result of replacing one reference.
enum NewText {
    /// New text for the reference's part of the scalar.
    Piece(String),
    /// A new value for the whole scalar.
    Whole(Value),
}

fn find_node(node: &Node, span: Span) -> Option<&Node> {
    if node.span == span {
        Some(node)
    } else {
        node.children().find_map(|child| find_node(child, span))
    }
}

impl<'a> Rewrite<'a> {
    pub fn new(program: &'a Program<'a>, purpose: Purpose) -> Self {
        let (binder, file) =
            (Binder::new(program, purpose, HashSet::default()), program.project.program);
        let bindings_file =
            file.real_files().find(|file| file.role != Role::Project).unwrap_or(file);
        Self {
            program,
            binder,
            drafts: OrderedMap::default(),
            purpose,
            removed: Vec::new(),
            bindings_file,
        }
    }

    /// Returns the draft of the file that new bindings are added to.
    pub fn bindings_draft(&mut self) -> &mut Draft<'a> {
        self.draft_for_file(self.bindings_file)
    }

    /// Records `changes` in the drafts. If two replace the same reference or node, the first wins.
    pub fn apply<'c>(&mut self, changes: impl IntoIterator<Item = &'c Change<'a>>)
    where
        'a: 'c,
    {
        let (mut replaced, mut freed_names) = (Vec::new(), HashSet::default());
        for change in changes {
            match change {
                Change::Remove(entry) => {
                    self.removed.push(entry.key.span);
                    freed_names.extend(entry.key.text());
                }
                Change::AddVariable(file, entry) => self.draft_for_file(file).add_under(
                    file.root(),
                    "variables",
                    vec![entry.clone()],
                ),
                Change::Repair(file, Repair::Rename(key, name)) => {
                    let (draft, key) = self.draft_for_node(file, key);
                    draft.rename(&key, name);
                }
                Change::Repair(file, Repair::Replace(node, value)) => {
                    self.replace(file, node, value.clone())
                }
                Change::Repair(file, Repair::Move { from, entries, to }) => {
                    self.draft_for_file(file).relocate(from, entries, *to)
                }
                Change::Replace(reference, replacement) => replaced.push((*reference, replacement)),
                Change::ReplaceNode(file, node, value) => self.replace(file, node, value.clone()),
            }
        }
        if !freed_names.is_empty() {
            self.binder = Binder::new(self.program, self.purpose, freed_names);
        }
        replaced.sort_by_key(|(reference, _)| reference.span);
        replaced.dedup_by_key(|(reference, _)| reference.span);
        // In a merged program, put bindings in the file of the first reference that is replaced,
        // but not in the project file, where the CLI would reject them.
        let members = replaced.iter().filter_map(|(reference, _)| {
            self.program.project.program.member_at(reference.span.start)
        });
        self.bindings_file = members
            .map(|member| &member.file)
            .find(|file| file.role != Role::Project)
            .unwrap_or(self.bindings_file);
        for scalar in replaced.chunk_by(|(a, _), (b, _)| a.node.span == b.node.span) {
            self.rewrite_scalar(scalar);
        }
    }

    /// Adds an entry to a map in the program.
    pub fn add_entry(&mut self, map: &Node, entry: NewEntry) {
        let program = self.program.project.program;
        match program.member_at(map.span.start) {
            Some(member) => {
                let in_member = find_node(member.file.root(), member.local_span(map.span));
                in_member.into_iter().for_each(|map| {
                    self.draft_for_file(&member.file).add_entries(map, vec![entry.clone()])
                });
            }
            None => self.draft_for_file(program).add_entries(map, vec![entry]),
        }
    }

    fn draft_for_file(&mut self, file: &'a File) -> &mut Draft<'a> {
        self.drafts.entry(&file.source.path).or_insert_with(|| Draft::new(file))
    }

    /// Returns the draft of the real file that contains `node`, and the node with its span in that
    /// file.
    fn draft_for_node(&mut self, file: &'a File, node: &Node) -> (&mut Draft<'a>, Node) {
        match file.member_at(node.span.start) {
            Some(member) => (
                self.draft_for_file(&member.file),
                Node { span: member.local_span(node.span), ..node.clone() },
            ),
            None => (self.draft_for_file(file), node.clone()),
        }
    }

    fn replace(&mut self, file: &'a File, node: &Node, value: Value) {
        let (draft, node) = self.draft_for_node(file, node);
        draft.replace(&node, value);
    }

    /// Adds the new bindings and applies all edits. Returns every real file of the program, changed
    /// or not, and any other file that changed.
    pub fn finish(mut self) -> Result<Vec<File>, FatalError> {
        let project = &self.program.project;
        for (node, value) in std::mem::take(&mut self.binder.declaration_edits) {
            self.replace(project.program, node, value);
        }
        let entries = std::mem::take(&mut self.binder.entries);
        for file in project.program.real_files() {
            let places = self.removed.iter().map(|key| project.program.locate(*key));
            let removed = places
                .filter(|place| place.source.path == file.source.path)
                .map(|place| place.span)
                .collect();
            let added = if file.is_same_file(self.bindings_file) { &entries[..] } else { &[] };
            BlockEdits { added, removed, purpose: self.purpose }
                .apply(self.draft_for_file(file), project);
        }
        self.drafts.into_values().map(Draft::finish).collect()
    }

    /// Avoids a variable where the host would not wait for one, and in the hook's output, where
    /// lines must not move.
    fn secrecy_reference_location(&self, reference: &Reference<'_>) -> SecrecyReferenceLocation {
        match (reference.slot, self.purpose) {
            (Slot::Untracked, _) | (Slot::Expression, Purpose::Compiled) => {
                SecrecyReferenceLocation::InPlace
            }
            _ => SecrecyReferenceLocation::InVariable,
        }
    }

    /// Applies the replacements for the references in one scalar.
    fn rewrite_scalar(&mut self, replaced: &[(&Reference<'a>, &Replacement)]) {
        let Some(node) = replaced.first().map(|(reference, _)| reference.node) else { return };
        let (mut pieces, mut wrapping, mut whole) = (Vec::new(), Wrapping::default(), None);
        for (reference, replacement) in replaced {
            match self.expand_replacement(reference, replacement, &mut wrapping) {
                NewText::Whole(value) => whole = Some(value),
                NewText::Piece(text) => pieces.push(Patch {
                    decoded: reference.decoded_span,
                    source: self.program.place(reference.span).span,
                    text,
                }),
            }
        }
        let value = match whole {
            Some(value) => value,
            None => {
                let edits = pieces
                    .iter()
                    .map(|patch| Edit::new(patch.decoded, patch.text.as_str()))
                    .collect();
                let Some(text) = splice(node.text().unwrap_or_default(), edits) else { return };
                if wrapping.is_empty() {
                    let (draft, node) = self.draft_for_node(self.program.project.program, node);
                    return draft.replace_pieces(&node, &pieces, text);
                }
                Value::string(text)
            }
        };
        self.replace(self.program.project.program, node, wrapping.wrap(value));
    }

    /// Returns the new text for `reference`, and adds any calls that it needs to `wrapping`.
    fn expand_replacement(
        &mut self,
        reference: &Reference<'a>,
        replacement: &Replacement,
        wrapping: &mut Wrapping,
    ) -> NewText {
        let secrecy_references = &mut wrapping.secrecy_references;
        let is_verbatim = reference.slot.is_verbatim();
        match replacement {
            Replacement::Inline(value) if reference.is_whole_scalar && is_verbatim => {
                NewText::Whole(value.clone())
            }
            Replacement::Inline(value) if reference.is_whole_scalar => {
                NewText::Whole(escape_value(value))
            }
            Replacement::Inline(value) if is_verbatim => NewText::Piece(print_scalar(value)),
            Replacement::Inline(value) => NewText::Piece(escape(&print_scalar(value))),
            Replacement::Expression(expression) => NewText::Whole(expression.clone()),
            Replacement::KeepSecrecy(inner) => {
                secrecy_references.push(untyped_secrecy_reference(reference.text()));
                self.expand_replacement(reference, inner, wrapping)
            }
            Replacement::Secret(inner) => {
                wrapping.is_secret = true;
                self.expand_replacement(reference, inner, wrapping)
            }
            Replacement::Guarded(inner, guard) => {
                let secrecy_reference = guard_dependency(guard);
                if !secrecy_references.contains(&secrecy_reference) {
                    secrecy_references.push(secrecy_reference);
                }
                self.expand_replacement(reference, inner, wrapping)
            }
            Replacement::Bind(key_path, access) => {
                let binding = self.binder.reference_for_key(
                    key_path,
                    *access,
                    self.secrecy_reference_location(reference),
                );
                secrecy_references.extend(binding.secrecy_reference);
                NewText::Piece(binding.text)
            }
            Replacement::BindAs(binding) => {
                let binding = self
                    .binder
                    .reference_for_binding(binding, self.secrecy_reference_location(reference));
                secrecy_references.extend(binding.secrecy_reference);
                NewText::Piece(binding.text)
            }
            Replacement::Text(text) => NewText::Piece(text.clone()),
            Replacement::AsText => NewText::Piece(self.binder.prepend_empty_text(reference.text())),
            Replacement::AsJson => {
                let json = call("toJSON", Value::string(reference.text()));
                if reference.is_whole_scalar {
                    return NewText::Whole(json);
                }
                let name = self.binder.add_variable(&text_variable_name(reference.text()), json);
                NewText::Piece(format!("${{{name}}}"))
            }
            Replacement::WithAllDigits { inner_steps } => {
                let name = text_variable_name(reference.text());
                let stem = name.strip_suffix("Text").unwrap_or(&name);
                let mut define = |suffix: &str, value| {
                    self.binder.add_variable(&format!("{stem}{suffix}"), value)
                };
                let value = type_checked_output(self.program, reference, *inner_steps, &mut define);
                NewText::Piece(with_all_digits(&value, define))
            }
            Replacement::Pin(ty) => {
                NewText::Piece(format!("{}|{ty}>", reference.text().trim_end_matches('>')))
            }
        }
    }
}
