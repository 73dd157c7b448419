//! Turns changes into edited files, each of which has been loaded again and compared.

use super::binder::{Binder, Witness};
use super::draft::Draft;
use super::expression::{beside_witnesses, guard_witness, untyped_witness};
use super::{Change, Replacement, escaped};
use crate::config::{File, Role};
use crate::deliver::print_scalar;
use crate::diagnostic::Finding;
use crate::program::{Program, Reference, Slot, escape};
use crate::text::{Edit, OrderedMap, splice};
use crate::yaml::{Piece, Value};

/// Whether new variables may push the lines after them down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lines {
    MayMove,
    /// Pulumi's messages about a compiler's output name the source's lines.
    Keep,
}

pub(crate) struct Rewrite<'a> {
    pub program: &'a Program<'a>,
    pub binder: Binder<'a>,
    /// The file of the program.
    pub draft: Draft<'a>,
    others: OrderedMap<&'a Role, Draft<'a>>,
    lines: Lines,
}

/// What one reference becomes.
enum Written {
    /// New text for its part of the scalar.
    Piece(String),
    /// A new value for all of the scalar.
    Whole(Value),
}

impl<'a> Rewrite<'a> {
    pub fn new(program: &'a Program<'a>, lines: Lines) -> Self {
        let (binder, draft) = (Binder::new(program), Draft::new(program.project.program));
        Self { program, binder, draft, others: OrderedMap::default(), lines }
    }

    /// Of two changes to one spot, the first is made.
    pub fn apply<'c>(&mut self, changes: impl IntoIterator<Item = &'c Change<'a>>)
    where
        'a: 'c,
    {
        let mut replaced = Vec::new();
        for change in changes {
            match change {
                Change::Replace(reference, replacement) => replaced.push((*reference, replacement)),
                Change::Respell(file, node, value) => {
                    self.draft_of(file).replace(node, value.clone())
                }
            }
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
    pub fn finish(self) -> Result<Vec<File>, Box<Finding>> {
        let Self { binder, mut draft, others, .. } = self;
        let root = draft.file.root();
        draft.add_under(root, "configuration", binder.configuration);
        draft.add_under(root, "variables", binder.variables);
        std::iter::once(draft).chain(others.into_values()).map(Draft::finish).collect()
    }

    /// Rewrites the references of one scalar.
    fn scalar(&mut self, replaced: &[(&Reference<'a>, &Replacement)]) {
        let Some(node) = replaced.first().map(|(reference, _)| reference.node) else { return };
        let (mut pieces, mut witnesses, mut whole) = (Vec::new(), Vec::new(), None);
        for (reference, replacement) in replaced {
            match self.write(reference, replacement, &mut witnesses) {
                Written::Whole(value) => whole = Some(value),
                Written::Piece(text) => {
                    pieces.push(Piece { decoded: reference.decoded, source: reference.span, text })
                }
            }
        }
        let value = match whole {
            Some(value) => value,
            None => {
                let edits =
                    pieces.iter().map(|it| Edit::new(it.decoded, it.text.as_str())).collect();
                let Some(text) = splice(node.text().unwrap_or_default(), edits) else { return };
                if witnesses.is_empty() {
                    return self.draft.replace_pieces(node, &pieces, text);
                }
                Value::string(text)
            }
        };
        self.draft.replace(
            node,
            if witnesses.is_empty() { value } else { beside_witnesses(value, witnesses) },
        );
    }

    fn write(
        &mut self,
        reference: &Reference<'a>,
        replacement: &Replacement,
        witnesses: &mut Vec<Value>,
    ) -> Written {
        let is_verbatim = reference.slot.is_verbatim();
        match replacement {
            Replacement::Inline(value) if reference.whole && is_verbatim => {
                Written::Whole(value.clone())
            }
            Replacement::Inline(value) if reference.whole => Written::Whole(escaped(value)),
            Replacement::Inline(value) if is_verbatim => Written::Piece(print_scalar(value)),
            Replacement::Inline(value) => Written::Piece(escape(&print_scalar(value))),
            Replacement::Expression(expression) => Written::Whole(expression.clone()),
            Replacement::SecretLike(inner) => {
                witnesses.push(untyped_witness(reference.text()));
                self.write(reference, inner, witnesses)
            }
            Replacement::Guarded(inner, guard) => {
                let witness = guard_witness(guard);
                if !witnesses.contains(&witness) {
                    witnesses.push(witness);
                }
                self.write(reference, inner, witnesses)
            }
            Replacement::Bind(address, access) => {
                let place = match (reference.slot, self.lines) {
                    (Slot::Untracked, _) | (Slot::Expression, Lines::Keep) => Witness::InPlace,
                    _ => Witness::InVariable,
                };
                let binding = self.binder.bind(address, *access, place);
                witnesses.extend(binding.witness);
                Written::Piece(binding.text)
            }
            Replacement::AsText => Written::Piece(self.binder.as_text(reference.text())),
            Replacement::Pin(ty) => {
                Written::Piece(format!("{}|{ty}>", reference.text().trim_end_matches('>')))
            }
        }
    }
}
