//! A delivery: a value as Pulumi holds it. Its parts may be unknown or secret, and copies of it
//! share them.

use super::Fingerprint;
use crate::config::{Key, KeyPath, MASK, Primitive, Step, Type};
use crate::ids::id_kind;
use crate::program::{Function, Owner, ResourceId};
use crate::text::{Table, Text};
use crate::yaml::{MAX_DEPTH, Value};
use std::hash::Hash;
use std::sync::Arc;

id_kind!(Origins, OriginId);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Marks: u16 {
        /// It is meant to be secret, so it is never shown and no edit may put it in clear.
        const SECRET = 1;
        /// We cannot tell what it is, or what a function would make of it.
        const UNKNOWN = 1 << 1;
        /// An ESC environment may override it.
        const TENTATIVE = 1 << 2;
        /// It could not be computed, and a stop says why.
        const FAILED = 1 << 3;
        /// The host holds it in a Go type that some functions refuse: `int`, or `[]string`.
        const GO_TYPED = 1 << 4;
        /// Pulumi encrypts it in the state. It does not for a null, or for a key that is declared
        /// secret and set in plain text.
        const ENCRYPTED = 1 << 5;
        /// It stands where an older host has lost a secret inside a structure.
        const GARBLED = 1 << 6;
        /// It has an origin.
        const TRACED = 1 << 7;
        /// It is written in clear, or computed from a value that is, and `secrecy` says not to show it.
        /// Pulumi knows nothing of this mark.
        const MASKED = 1 << 8;

        const SECRECY = Self::SECRET.bits() | Self::ENCRYPTED.bits();
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
    List(Arc<[DeliveredValue]>),
    Map(Arc<Table<(Text, DeliveredValue)>>),
    /// A resource of the program as a whole.
    Resource(ResourceId),
    /// With its type, where that much is known.
    Unknown(Option<Primitive>),
}

/// Where an unknown value comes from.
#[derive(Clone, Copy, Hash)]
pub(super) enum UnknownSource<'a> {
    /// A hidden config value that is read natively.
    Key(&'a KeyPath),
    /// A hidden key that is read through an alias.
    Alias(&'a Key, Type),
    /// A hidden key that is read through a text-preserving binding.
    PreservedText(&'a Key),
    Placeholder(Option<&'a Key>, &'a [Step]),
    /// A field of `${pulumi}`.
    Builtin(&'a str),
    /// The answer to the program's n-th call of a provider's function.
    Invoke(Option<Owner>),
    /// A part of another unknown value.
    Part(Fingerprint, &'a Step),
    /// A function's result, by the fingerprint of its arguments. `None` prints a value into text.
    Result(Option<Function>, Fingerprint),
    /// A structure that is not built, such as a map with an unknown key, by the fingerprint of its parts.
    Structure(Fingerprint),
    TooLarge,
}

#[derive(Clone, Debug)]
pub(crate) struct DeliveredValue {
    content: Content,
    fingerprint: Fingerprint,
    /// The bytes of a string. For a structure, about the bytes that it would take to print.
    size: u64,
    depth: u8,
    own_marks: Marks,
    /// Its own marks and those of all its parts.
    all_marks: Marks,
    origin: Option<OriginId>,
}

/// Tells a structure and its copies from other structures that are equal to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Identity(Fingerprint, usize);

/// Variables can double a structure at each step, and many inputs can share one. So `==` looks at
/// the parts of a structure only up to this size, and the proof looks at the others once.
const MAX_COMPARED_SIZE: u64 = 1024;

const MAX_PARTS_IN_MESSAGE: usize = 64;

/// What is known is compared by value, and what is not by fingerprint. Marks and origins do not count.
impl PartialEq for DeliveredValue {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
            && match (&self.content, &other.content) {
                (Content::Bool(own), Content::Bool(other)) => own == other,
                (Content::Number(own), Content::Number(other)) => {
                    own == other || own.is_nan() && other.is_nan()
                }
                (Content::String(own), Content::String(other)) => own == other,
                _ if self.is_structure() && other.is_structure() && !self.is_large_structure() => {
                    self.steps().all(|(step, part)| other.part(&step) == Some(part))
                }
                _ => true,
            }
    }
}

impl From<&Value> for DeliveredValue {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::scalar(Content::Null, "null"),
            Value::Bool(flag) => Self::scalar(Content::Bool(*flag), ("boolean", flag)),
            Value::Number(number) => Self::number(*number),
            Value::String(text) => Self::string(text.clone()),
            Value::List(items) => Self::list(items.iter().map(Self::from).collect()),
            Value::Map(entries) => Self::map(
                entries.iter().map(|(name, value)| (name.clone(), value.into())).collect(),
            ),
        }
    }
}

impl DeliveredValue {
    fn scalar(content: Content, identity: impl Hash) -> Self {
        let (fingerprint, none) = (Fingerprint::of(identity), Marks::empty());
        Self {
            content,
            fingerprint,
            size: 1,
            depth: 0,
            own_marks: none,
            all_marks: none,
            origin: None,
        }
    }

    pub fn null() -> Self {
        Self::from(&Value::Null)
    }

    /// Negative zero is zero to every provider.
    pub fn number(number: f64) -> Self {
        Self::scalar(Content::Number(number), ("number", (number + 0.0).to_bits()))
    }

    pub fn string(text: impl Into<Text>) -> Self {
        let text = text.into();
        let (fingerprint, size) = (Fingerprint::of_text(&text), text.len() as u64);
        let (content, none) = (Content::String(text), Marks::empty());
        Self {
            content,
            fingerprint,
            size,
            depth: 0,
            own_marks: none,
            all_marks: none,
            origin: None,
        }
    }

    /// Unknown values with the same source are the same value.
    pub(super) fn unknown(source: UnknownSource<'_>, ty: Option<Primitive>) -> Self {
        Self::scalar(Content::Unknown(ty), ("unknown", source)).marked(Marks::UNKNOWN)
    }

    /// A value that cannot be computed from these ingredients. Two failures are equal only if
    /// their ingredients are.
    pub fn failure(operands: impl Hash) -> Self {
        Self::scalar(Content::Unknown(None), ("failure", operands))
            .marked(Marks::UNKNOWN | Marks::FAILED)
    }

    pub(super) fn resource(id: ResourceId) -> Self {
        Self::scalar(Content::Resource(id), ("resource", id)).marked(Marks::UNKNOWN)
    }

    /// Joins strings. Without `text`, the result is unknown but has the fingerprint of the whole.
    pub(super) fn joined(pieces: &[Self], text: Option<Text>) -> Self {
        let mut joined = match text {
            Some(text) => Self { content: Content::String(text), ..Self::string("") },
            None => {
                Self { size: 0, ..Self::unknown(UnknownSource::TooLarge, Some(Primitive::String)) }
            }
        };
        joined.fingerprint = Fingerprint::default();
        for piece in pieces {
            joined.fingerprint = joined.fingerprint.concat(piece.fingerprint, piece.size);
            joined.size = joined.size.saturating_add(piece.size);
        }
        joined
    }

    pub fn list(items: Arc<[Self]>) -> Self {
        let fingerprint = items
            .iter()
            .fold(Fingerprint::EMPTY_LIST, |so_far, item| so_far.combine_ordered(item.fingerprint));
        Self::structure(Content::List(items), fingerprint, 0)
    }

    pub fn map(entries: Table<(Text, Self)>) -> Self {
        let (mut fingerprint, mut name_bytes) = (Fingerprint::EMPTY_MAP, 0);
        for (name, value) in entries.iter() {
            fingerprint = fingerprint
                .combine_unordered(Fingerprint::of_text(name).combine_ordered(value.fingerprint));
            name_bytes += name.len() as u64;
        }
        Self::structure(Content::Map(Arc::new(entries)), fingerprint, name_bytes)
    }

    /// Variables can nest structures without end, so past the files' own limit it is unknown.
    fn structure(content: Content, fingerprint: Fingerprint, size: u64) -> Self {
        let none = Marks::empty();
        let empty = Self {
            content,
            fingerprint,
            size: 2 + size,
            depth: 1,
            own_marks: none,
            all_marks: none,
            origin: None,
        };
        let (mut size, mut depth, mut all_marks) = (empty.size, empty.depth, none);
        for part in empty.parts() {
            size = size.saturating_add(part.size).saturating_add(1);
            depth = depth.max(part.depth.saturating_add(1));
            all_marks |= part.all_marks;
        }
        if usize::from(depth) > MAX_DEPTH {
            return Self { fingerprint, ..Self::unknown(UnknownSource::TooLarge, None) }
                .marked(all_marks);
        }
        Self { size, depth, all_marks, ..empty }
    }

    pub fn content(&self) -> &Content {
        &self.content
    }

    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    pub fn origin(&self) -> Option<OriginId> {
        self.origin
    }

    pub(super) fn with_origin(self, origin: OriginId) -> Self {
        Self { origin: Some(origin), ..self.marked(Marks::TRACED) }
    }

    pub fn identity(&self) -> Identity {
        let address = match &self.content {
            Content::List(items) => Arc::as_ptr(items).addr(),
            Content::Map(entries) => Arc::as_ptr(entries).addr(),
            _ => 0,
        };
        Identity(self.fingerprint, address)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn marked(self, marks: Marks) -> Self {
        Self { own_marks: self.own_marks | marks, all_marks: self.all_marks | marks, ..self }
    }

    /// The same value, which is never shown if `is_secret` is set.
    pub fn masked_if(self, is_secret: bool) -> Self {
        if is_secret { self.marked(Marks::MASKED) } else { self }
    }

    /// The same value, in which the part at a path is never shown.
    pub(super) fn masked_at(&self, path: &[Step]) -> Self {
        let Some((first, rest)) = path.split_first().filter(|_| self.is_structure()) else {
            return self.clone().marked(Marks::MASKED);
        };
        let mut steps = self.steps().map(|(step, _)| step);
        self.map_parts(|part| {
            if steps.next().as_ref() == Some(first) { part.masked_at(rest) } else { part.clone() }
        })
    }

    /// What is computed from a value takes on the marks of all its parts.
    pub fn computed_from(self, sources: &[Self]) -> Self {
        let all_marks =
            sources.iter().fold(Marks::empty(), |marks, source| marks | source.all_marks);
        self.marked(all_marks - (Marks::UNKNOWN | Marks::GO_TYPED | Marks::TRACED))
    }

    /// A part of a value is as secret as the whole.
    pub(super) fn as_part_of(self, whole: &Self) -> Self {
        self.marked(whole.own_marks & (Marks::SECRECY | Marks::MASKED))
    }

    /// Whatever is read from a structure that holds a secret is secret.
    pub fn with_secrecy_of(self, source: &Self) -> Self {
        self.marked(source.all_marks & Marks::SECRECY)
    }

    /// Whether it is meant to be secret, and Pulumi keeps it in clear.
    pub fn is_exposed(&self) -> bool {
        self.is(Marks::SECRET) && !self.is(Marks::ENCRYPTED)
    }

    /// Its parts keep theirs.
    pub fn without_own_secrecy(&self) -> Self {
        Self { own_marks: self.own_marks - Marks::SECRECY, ..self.clone() }
    }

    pub(super) fn without_secrecy(&self) -> Self {
        let plain = if self.parts().any(|part| part.holds(Marks::SECRET)) {
            self.map_parts(Self::without_secrecy)
        } else {
            self.clone()
        };
        Self {
            own_marks: plain.own_marks - Marks::SECRECY,
            all_marks: plain.all_marks - Marks::SECRECY,
            ..plain
        }
    }

    /// The same structure with other parts. A scalar stays as it is.
    pub(super) fn map_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        let changed = match &self.content {
            Content::List(items) => Self::list(items.iter().map(change).collect()),
            Content::Map(entries) => Self::map(
                entries.iter().map(|(name, value)| (name.clone(), change(value))).collect(),
            ),
            _ => return self.clone(),
        };
        changed.marked(self.own_marks)
    }

    /// Whether it has any of the marks itself.
    pub fn is(&self, marks: Marks) -> bool {
        self.own_marks.intersects(marks)
    }

    /// Whether it, or any part of it, has any of the marks.
    pub fn holds(&self, marks: Marks) -> bool {
        self.all_marks.intersects(marks)
    }

    pub(super) fn is_never_shown(&self) -> bool {
        self.is(Marks::SECRET | Marks::MASKED)
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::String(text) = &self.content { Some(text) } else { None }
    }

    pub fn is_structure(&self) -> bool {
        matches!(self.content, Content::List(_) | Content::Map(_))
    }

    pub fn is_large_structure(&self) -> bool {
        self.is_structure() && self.size > MAX_COMPARED_SIZE
    }

    pub fn primitive(&self) -> Option<Primitive> {
        match self.content {
            Content::Bool(_) => Some(Primitive::Boolean),
            Content::Number(_) => Some(Primitive::Number),
            Content::String(_) => Some(Primitive::String),
            Content::Unknown(ty) => ty,
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Content::List(items) = &self.content { items } else { &[] }
    }

    pub fn entries(&self) -> std::slice::Iter<'_, (Text, Self)> {
        if let Content::Map(entries) = &self.content { entries.iter() } else { [].iter() }
    }

    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().map(|(_, value)| value))
    }

    /// Its parts, each with the step that leads to it.
    pub fn steps(&self) -> impl Iterator<Item = (Step, &Self)> {
        let items =
            self.items().iter().enumerate().map(|(index, value)| (Step::Index(index), value));
        items.chain(self.entries().map(|(name, value)| (Step::Field(name.clone()), value)))
    }

    pub fn part(&self, step: &Step) -> Option<&Self> {
        match (&self.content, step) {
            (Content::List(items), Step::Index(index)) => items.get(*index),
            (Content::Map(entries), Step::Field(name)) => entries.get(name).map(|(_, value)| value),
            _ => None,
        }
    }

    /// Plain data that may be shown: what is secret or unknown is spelled as Pulumi spells it.
    /// After `budget` parts, the rest is left out.
    pub fn shown(&self, budget: &mut usize) -> Value {
        self.to_value_masking(Marks::SECRET | Marks::MASKED, budget)
    }

    /// Plain data to write into a program or a stack file. It has the secrets that are written in clear.
    pub fn unmasked(&self) -> Value {
        self.to_value_masking(Marks::SECRET, &mut { usize::MAX })
    }

    fn to_value_masking(&self, hidden: Marks, budget: &mut usize) -> Value {
        *budget = budget.saturating_sub(1);
        match &self.content {
            _ if self.is(hidden) => Value::string(MASK),
            Content::Resource(_) | Content::Unknown(_) => Value::string(Self::UNKNOWN_TEXT),
            Content::Null => Value::Null,
            Content::Bool(flag) => Value::Bool(*flag),
            Content::Number(number) => Value::Number(*number),
            Content::String(text) => Value::String(text.clone()),
            Content::List(items) => Value::List(
                items
                    .iter()
                    .map_while(|value| {
                        (*budget > 0).then(|| value.to_value_masking(hidden, budget))
                    })
                    .collect(),
            ),
            Content::Map(entries) => Value::map(entries.iter().map_while(|(name, value)| {
                (*budget > 0).then(|| (name.clone(), value.to_value_masking(hidden, budget)))
            })),
        }
    }

    pub const UNKNOWN_TEXT: &str = "[unknown]";

    /// On one short line, for messages.
    pub fn show(&self) -> String {
        if self.is_never_shown() { MASK.to_owned() } else { self.to_short_value().show() }
    }

    /// `the number 1.1`
    pub fn describe(&self) -> String {
        match self.content {
            _ if self.is(Marks::FAILED) => "an error".to_owned(),
            Content::Resource(_) => "a resource".to_owned(),
            Content::Unknown(_) => "a value that is not known here".to_owned(),
            _ if self.is_never_shown() => format!("a secret {}", self.type_name()),
            _ => self.to_short_value().describe(),
        }
    }

    fn to_short_value(&self) -> Value {
        self.shown(&mut { MAX_PARTS_IN_MESSAGE })
    }

    pub fn type_name(&self) -> &'static str {
        match self.content {
            Content::Null => "null",
            Content::Bool(_) => "boolean",
            Content::Number(_) => "number",
            Content::String(_) => "string",
            Content::List(_) => "array",
            Content::Map(_) => "object",
            Content::Resource(_) | Content::Unknown(_) => "unknown",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse_json;

    fn parse(json: &str) -> DeliveredValue {
        DeliveredValue::from(&parse_json(json).unwrap())
    }

    #[test]
    fn equality_is_by_type_and_value_and_not_by_the_order_of_entries() {
        assert_eq!(parse(r#"{"a": 1, "b": [true]}"#), parse(r#"{"b": [true], "a": 1.0}"#));
        for (one, other) in [("1", "\"1\""), ("[1, 2]", "[2, 1]"), ("[]", "{}"), ("null", "\"\"")] {
            assert_ne!(parse(one), parse(other));
        }
    }

    #[test]
    fn known_values_differ_even_where_their_fingerprints_do_not() {
        for (one, other) in [("\"a\"", "\"b\""), ("1", "2"), ("[true]", "[false]")] {
            assert_ne!(
                parse(one),
                DeliveredValue { fingerprint: parse(one).fingerprint, ..parse(other) }
            );
        }
    }

    #[test]
    fn only_zero_equals_its_negative() {
        assert_eq!(DeliveredValue::number(-0.0), DeliveredValue::number(0.0));
        assert_ne!(DeliveredValue::number(-1.0), DeliveredValue::number(1.0));
    }

    #[test]
    fn a_secret_is_never_shown() {
        let list = DeliveredValue::list([parse("1"), parse("7319").marked(Marks::SECRET)].into());
        assert_eq!(list.show(), r#"[1, "[secret]"]"#);
        assert_eq!(list.items()[1].describe(), "a secret number");
    }
}
