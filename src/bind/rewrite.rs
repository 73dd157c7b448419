//! Turns changes into edited files, each of which has been loaded again and compared.

use super::binder::{Binder, Witness};
use super::draft::Draft;
use super::expression::{beside_witnesses, call, guard_witness, untyped_witness};
use super::{Change, Purpose, Replacement, escaped};
use crate::config::{BINDINGS_COMMENT, File, Role, Shape, VARIABLES_COMMENT, is_in_our_style};
use crate::deliver::print_scalar;
use crate::diagnostic::Failure;
use crate::program::{Program, Reference, Slot, escape};
use crate::text::{Edit, OrderedMap, Span, splice};
use crate::yaml::{Addition, Entry, Patch, Value};
use foldhash::HashSet;

pub(crate) struct Rewrite<'a> {
    pub program: &'a Program<'a>,
    pub binder: Binder<'a>,
    /// The file of the program.
    pub draft: Draft<'a>,
    others: OrderedMap<&'a Role, Draft<'a>>,
    purpose: Purpose,
    /// The keys of the entries that are removed.
    removed: HashSet<Span>,
}

/// What the replacements of a scalar's references put around it.
#[derive(Default)]
struct Wrapping {
    witnesses: Vec<Value>,
    is_secret: bool,
}

impl Wrapping {
    fn is_empty(&self) -> bool {
        self.witnesses.is_empty() && !self.is_secret
    }

    fn around(self, mut value: Value) -> Value {
        if !self.witnesses.is_empty() {
            value = beside_witnesses(value, self.witnesses);
        }
        if self.is_secret { call("secret", value) } else { value }
    }
}

/// What one reference becomes.
enum NewText {
    /// New text for its part of the scalar.
    Piece(String),
    /// A new value for all of the scalar.
    Whole(Value),
}

impl<'a> Rewrite<'a> {
    pub fn new(program: &'a Program<'a>, purpose: Purpose) -> Self {
        let (binder, draft) = (
            Binder::new(program, purpose, HashSet::default()),
            Draft::new(program.project.program),
        );
        Self {
            program,
            binder,
            draft,
            others: OrderedMap::default(),
            purpose,
            removed: HashSet::default(),
        }
    }

    /// Of two changes to one spot, the first is made.
    pub fn apply<'c>(&mut self, changes: impl IntoIterator<Item = &'c Change<'a>>)
    where
        'a: 'c,
    {
        let (mut replaced, mut freed) = (Vec::new(), HashSet::default());
        for change in changes {
            match change {
                Change::Remove(entry) => {
                    self.removed.insert(entry.key.span);
                    freed.extend(entry.key.text());
                }
                Change::Replace(reference, replacement) => replaced.push((*reference, replacement)),
                Change::Respell(file, node, value) => {
                    self.draft_of(file).replace(node, value.clone())
                }
            }
        }
        if !freed.is_empty() {
            self.binder = Binder::new(self.program, self.purpose, freed);
        }
        replaced.sort_by_key(|(reference, _)| reference.span);
        replaced.dedup_by_key(|(reference, _)| reference.span);
        for scalar in replaced.chunk_by(|(a, _), (b, _)| a.node.span == b.node.span) {
            self.scalar(scalar);
        }
    }

    fn draft_of(&mut self, file: &'a File) -> &mut Draft<'a> {
        if file.is(self.draft.file) {
            return &mut self.draft;
        }
        self.others.entry(&file.role).or_insert_with(|| Draft::new(file))
    }

    /// The program, changed or not, and then each other file that changed.
    pub fn finish(mut self) -> Result<Vec<File>, Failure> {
        for (node, value) in std::mem::take(&mut self.binder.respelled) {
            self.draft.replace(node, value);
        }
        let mut has_comment = false;
        for name in ["config", "configuration", "variables"] {
            let comment: &[&str] = if has_comment && name == "variables" {
                &VARIABLES_COMMENT
            } else {
                &BINDINGS_COMMENT
            };
            has_comment |= self.edit_block(name, comment);
        }
        self.edit_name();
        std::iter::once(self.draft).chain(self.others.into_values()).map(Draft::finish).collect()
    }

    /// A compiler's output must have a `name`. So must a program whose variables read keys, as
    /// ours do, or else an early host crashes. There we write it last, and take it out with them.
    fn edit_name(&mut self) {
        let (project, root) = (&self.program.project, self.draft.file.root());
        let Some(name) = root.field_entry("name") else {
            let may_crash = project.shape != Shape::Component
                && project.releases.oldest.has_early_host
                && self.binder.entries.iter().any(|entry| entry.block == "variables");
            if may_crash || self.purpose == Purpose::Compiled {
                self.draft.add_to_root(Addition::new("name", Value::string(project.name)));
            }
            return;
        };
        let [.., (before, variables), (last, _)] = root.entries().collect::<Vec<_>>()[..] else {
            return;
        };
        let is_ours = (before, last) == ("variables", "name")
            && self.draft.file.role == Role::Main
            && is_in_our_style(&name.value);
        let is_removed = |(_, entry): (&str, &Entry)| self.removed.contains(&entry.key.span);
        if is_ours
            && !self.removed.is_empty()
            && self.binder.entries.is_empty()
            && variables.value.entries().all(is_removed)
        {
            self.draft.remove_from_root(name);
        }
    }

    /// Adds and removes a block's bindings, and its comment with the first and last of them.
    /// Says whether the block has our comment afterwards.
    fn edit_block(&mut self, name: &str, comment: &'static [&'static str]) -> bool {
        let (file, root) = (self.draft.file, self.draft.file.root());
        let block = root.field_entry(name);
        let comments = block.map(|block| file.kept_comments(block)).unwrap_or_default();
        let entries = self.binder.entries.iter().filter(|entry| entry.block == name);
        let mut added: Vec<Addition> =
            entries.map(|entry| Addition::new(entry.name.clone(), entry.value.clone())).collect();
        if let Some(first) = added.first_mut()
            && comments.is_empty()
            && self.purpose == Purpose::Source
        {
            first.comment = comment;
        }
        let is_added_to = !added.is_empty();
        self.draft.add_under(root, name, added);
        let is_removed = |entry: &Entry| self.removed.contains(&entry.key.span);
        let Some(block) =
            block.filter(|other| other.value.entries().any(|(_, entry)| is_removed(entry)))
        else {
            return is_added_to || !comments.is_empty();
        };
        let is_under_comment =
            |entry: &Entry| comments.first().is_some_and(|span| span.start < entry.key.span.start);
        let mut staying =
            block.value.entries().map(|(_, entry)| entry).filter(|entry| !is_removed(entry));
        let is_needed = is_added_to
            || staying.any(|entry| is_under_comment(entry) && is_in_our_style(&entry.value));
        self.draft.remove_under(root, block, &self.removed);
        if !is_needed {
            comments.iter().for_each(|comment| self.draft.remove_comment(*comment));
        }
        is_needed
    }

    fn witness_place(&self, reference: &Reference<'_>) -> Witness {
        match (reference.slot, self.purpose) {
            (Slot::Untracked, _) | (Slot::Expression, Purpose::Compiled) => Witness::InPlace,
            _ => Witness::InVariable,
        }
    }

    /// Rewrites the references of one scalar.
    fn scalar(&mut self, replaced: &[(&Reference<'a>, &Replacement)]) {
        let Some(node) = replaced.first().map(|(reference, _)| reference.node) else { return };
        let (mut pieces, mut wrapping, mut whole) = (Vec::new(), Wrapping::default(), None);
        for (reference, replacement) in replaced {
            match self.write(reference, replacement, &mut wrapping) {
                NewText::Whole(value) => whole = Some(value),
                NewText::Piece(text) => {
                    pieces.push(Patch { decoded: reference.decoded, source: reference.span, text })
                }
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
                    return self.draft.replace_pieces(node, &pieces, text);
                }
                Value::string(text)
            }
        };
        self.draft.replace(node, wrapping.around(value));
    }

    fn write(
        &mut self,
        reference: &Reference<'a>,
        replacement: &Replacement,
        wrapping: &mut Wrapping,
    ) -> NewText {
        let witnesses = &mut wrapping.witnesses;
        let is_verbatim = reference.slot.is_verbatim();
        match replacement {
            Replacement::Inline(value) if reference.whole && is_verbatim => {
                NewText::Whole(value.clone())
            }
            Replacement::Inline(value) if reference.whole => NewText::Whole(escaped(value)),
            Replacement::Inline(value) if is_verbatim => NewText::Piece(print_scalar(value)),
            Replacement::Inline(value) => NewText::Piece(escape(&print_scalar(value))),
            Replacement::Expression(expression) => NewText::Whole(expression.clone()),
            Replacement::SecretLike(inner) => {
                witnesses.push(untyped_witness(reference.text()));
                self.write(reference, inner, wrapping)
            }
            Replacement::Secret(inner) => {
                wrapping.is_secret = true;
                self.write(reference, inner, wrapping)
            }
            Replacement::Guarded(inner, guard) => {
                let witness = guard_witness(guard);
                if !witnesses.contains(&witness) {
                    witnesses.push(witness);
                }
                self.write(reference, inner, wrapping)
            }
            Replacement::Bind(address, access) => {
                let binding = self.binder.read(address, *access, self.witness_place(reference));
                witnesses.extend(binding.witness);
                NewText::Piece(binding.text)
            }
            Replacement::BindAs(binding) => {
                let binding = self.binder.bind(binding, self.witness_place(reference));
                witnesses.extend(binding.witness);
                NewText::Piece(binding.text)
            }
            Replacement::Text(text) => NewText::Piece(text.clone()),
            Replacement::AsText => NewText::Piece(self.binder.as_text(reference.text())),
            Replacement::Pin(ty) => {
                NewText::Piece(format!("{}|{ty}>", reference.text().trim_end_matches('>')))
            }
        }
    }
}
