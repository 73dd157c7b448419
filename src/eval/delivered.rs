//! [`DeliveredValue`]: a value as Pulumi holds it at run time.
//!
//! Unlike a `yaml::Value`, it can have unknown or secret parts, and it records its origin. Clones
//! share their lists and maps, so they are cheap.
//!
//! Four methods turn a value into output. Two return plain data, and two return text for messages:
//!
//! | Value | `to_masked_value` | `to_writable_value` | `to_short_text` | `describe` |
//! |---|---|---|---|---|
//! | 1.3 | `1.3` | `1.3` | `1.3` | `the number 1.3` |
//! | 7, `MASKED` | `"[secret]"` | `7` | `[secret]` | `a secret number` |
//! | 7, `SECRET` | `"[secret]"` | `"[secret]"` | `[secret]` | `a secret number` |
//! | unknown | `"[unknown]"` | `"[unknown]"` | `"[unknown]"` | `a value that is not known here` |

use super::Fingerprint;
use crate::config::{Key, KeyPath, MASK, Primitive, Step, Type};
use crate::ids::id_kind;
use crate::program::{Function, Owner, ResourceId};
use crate::text::{Table, Text};
use crate::yaml::{MAX_DEPTH, Value};
use foldhash::HashMap;
use std::hash::Hash;
use std::sync::Arc;

id_kind!(Origins, OriginId);

bitflags::bitflags! {
    /// Facts about a value besides its content.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Marks: u16 {
        /// The value is intended to be secret. It is never shown, and no edit may expose it.
        const SECRET = 1;
        /// pyamlfix cannot determine the value, or the result of passing it to a function.
        const UNKNOWN = 1 << 1;
        /// An ESC environment may override the value.
        const OVERRIDABLE = 1 << 2;
        /// The value could not be computed. A `Failure` gives the reason.
        const FAILED = 1 << 3;
        /// The host holds the value in a Go type that some functions reject: `int` or `[]string`.
        const GO_TYPED = 1 << 4;
        /// Pulumi encrypts the value in the state. It does not encrypt a null, or a key that is
        /// declared secret but set in plain text.
        const ENCRYPTED = 1 << 5;
        /// The value is the `{}` that an older host sends in place of a nested secret.
        const LOST_SECRET = 1 << 6;
        /// The value has an `Origin`.
        const HAS_ORIGIN = 1 << 7;
        /// The value is written in plain text, or computed from plain text, that the `secrecy`
        /// module says not to show. This mark has no counterpart in Pulumi.
        const MASKED = 1 << 8;
        /// The host holds the value as an `Output`, which some resource options refuse. That is so
        /// for a resource's outputs, and for the inputs that a component gets from its caller.
        const DEFERRED = 1 << 9;

        const SECRECY = Self::SECRET.bits() | Self::ENCRYPTED.bits();
    }
}

/// The data of a `DeliveredValue`.
#[derive(Clone, Debug)]
pub(crate) enum Content {
    Null,
    Bool(bool),
    Number(f64),
    String(Text),
    List(Arc<[DeliveredValue]>),
    Map(Arc<Table<(Text, DeliveredValue)>>),
    /// A whole resource, as in `${bucket}`.
    Resource(ResourceId),
    /// A value that pyamlfix cannot determine, with its type if that is known.
    Unknown(Option<Primitive>),
}

/// Where an unknown value comes from. Unknown values with equal sources are equal.
#[derive(Clone, Copy, Hash)]
pub(super) enum UnknownSource<'a> {
    /// A hidden value that is read as `${key}`.
    Key(&'a KeyPath),
    /// A hidden key that is read through an alias.
    Alias(&'a Key, Type),
    /// A hidden key that is read through a text-preserving binding.
    PreservedText(&'a Key),
    /// A placeholder that has not been resolved, with its key and path.
    Placeholder(Option<&'a Key>, &'a [Step]),
    /// A field of `${pulumi}`.
    Builtin(&'a str),
    /// The result of a provider function call, identified by its position in the program.
    Invoke(Option<Owner>),
    /// A part of another unknown value.
    Part(Fingerprint, &'a Step),
    /// The result of a built-in function, with the fingerprint of its arguments. The function is
    /// `None` for printing a value into a string.
    Result(Option<Function>, Fingerprint),
    /// A list or map that cannot be built, such as a map with an unknown key, with the fingerprint
    /// of its parts.
    Structure(Fingerprint),
    TooLarge,
}

/// The value that an input receives, or an intermediate value of the evaluation.
#[derive(Clone, Debug)]
pub(crate) struct DeliveredValue {
    content: Content,
    fingerprint: Fingerprint,
    /// The length of a string in bytes, or the approximate printed length of a list or map.
    size: u64,
    depth: u8,
    own_marks: Marks,
    /// The marks of the value and of everything nested in it.
    all_marks: Marks,
    origin: Option<OriginId>,
    /// For the result of `fn::toJSON`, the list or map that the text spells.
    json_data: Option<Arc<DeliveredValue>>,
}

/// A value's fingerprint and memory address. Clones of a list or map have the same identity, while
/// an equal one that was built separately does not.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Identity(Fingerprint, usize);

/// The largest list or map whose parts `==` compares. Larger ones are compared by fingerprint,
/// since variables can double a structure at each step and many inputs can share it. The proof
/// compares their parts itself, once.
const MAX_COMPARED_SIZE: u64 = 1024;

const MAX_JSON_DATA_DEPTH: u8 = 32;

const MAX_PARTS_IN_MESSAGE: usize = 64;

/// Compares known values by content and unknown values by fingerprint, ignoring marks and origins.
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
                    self.parts_with_steps().all(|(step, part)| other.part(&step) == Some(part))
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
        Self::unmarked(content, Fingerprint::of(identity), 1)
    }

    fn unmarked(content: Content, fingerprint: Fingerprint, size: u64) -> Self {
        let none = Marks::empty();
        Self {
            content,
            fingerprint,
            size,
            depth: 0,
            own_marks: none,
            all_marks: none,
            origin: None,
            json_data: None,
        }
    }

    pub fn null() -> Self {
        Self::from(&Value::Null)
    }

    /// Creates a number. `-0.0` equals `0.0`, because no provider distinguishes them.
    pub fn number(number: f64) -> Self {
        Self::scalar(Content::Number(number), ("number", (number + 0.0).to_bits()))
    }

    pub fn string(text: impl Into<Text>) -> Self {
        let text = text.into();
        let (fingerprint, size) = (Fingerprint::of_text(&text), text.len() as u64);
        Self::unmarked(Content::String(text), fingerprint, size)
    }

    /// Creates an unknown value, which equals any other from the same source.
    pub(super) fn unknown(source: UnknownSource<'_>, ty: Option<Primitive>) -> Self {
        Self::scalar(Content::Unknown(ty), ("unknown", source)).with_marks(Marks::UNKNOWN)
    }

    /// Creates a stand-in for a value that could not be computed from `operands`. Two stand-ins are
    /// equal only if their operands are.
    pub fn failed(operands: impl Hash) -> Self {
        Self::scalar(Content::Unknown(None), ("failure", operands))
            .with_marks(Marks::UNKNOWN | Marks::FAILED)
    }

    pub(super) fn resource(id: ResourceId) -> Self {
        Self::scalar(Content::Resource(id), ("resource", id)).with_marks(Marks::UNKNOWN)
    }

    /// Concatenates strings. `text` is the concatenated text, if it was computed. Without it the
    /// result is unknown, but has the fingerprint that the text would have.
    /// The result has none of the marks of `pieces`: call `computed_from` to keep a secret secret.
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

    /// Creates a list or map, and sums up the size, depth and marks of its parts. Variables can
    /// nest values without limit, so one that is deeper than `MAX_DEPTH` becomes unknown.
    fn structure(content: Content, fingerprint: Fingerprint, size: u64) -> Self {
        let empty = Self { depth: 1, ..Self::unmarked(content, fingerprint, 2 + size) };
        let (mut size, mut depth, mut all_marks) = (empty.size, empty.depth, Marks::empty());
        for part in empty.parts() {
            size = size.saturating_add(part.size).saturating_add(1);
            depth = depth.max(part.depth.saturating_add(1));
            all_marks |= part.all_marks;
        }
        if usize::from(depth) > MAX_DEPTH {
            return Self { fingerprint, ..Self::unknown(UnknownSource::TooLarge, None) }
                .with_marks(all_marks);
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
        Self { origin: Some(origin), ..self.with_marks(Marks::HAS_ORIGIN) }
    }

    /// Records the structure that this JSON text was made from. JSON text can be nested without
    /// limit, so the text counts as deep as its data, and very deep data is not kept.
    pub(super) fn with_json_data(self, data: &Self) -> Self {
        if !data.is_structure() || data.depth >= MAX_JSON_DATA_DEPTH {
            return self;
        }
        Self { json_data: Some(Arc::new(data.clone())), depth: data.depth, ..self }
    }

    pub fn json_data(&self) -> Option<&Self> {
        self.json_data.as_deref()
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

    pub fn with_marks(self, marks: Marks) -> Self {
        Self { own_marks: self.own_marks | marks, all_marks: self.all_marks | marks, ..self }
    }

    /// Adds the `MASKED` mark if `is_secret` is true.
    pub fn masked_if(self, is_secret: bool) -> Self {
        if is_secret { self.with_marks(Marks::MASKED) } else { self }
    }

    /// Returns a copy in which the part at `path` is marked `MASKED`.
    pub(super) fn masked_at(&self, path: &[Step]) -> Self {
        let Some((first, rest)) = path.split_first().filter(|_| self.is_structure()) else {
            return self.clone().with_marks(Marks::MASKED);
        };
        let mut steps = self.parts_with_steps().map(|(step, _)| step);
        self.map_parts(|part| {
            if steps.next().as_ref() == Some(first) { part.masked_at(rest) } else { part.clone() }
        })
    }

    /// Adds the marks that a result inherits from the values it was computed from, such as secrecy.
    pub fn computed_from(self, sources: &[Self]) -> Self {
        let all_marks =
            sources.iter().fold(Marks::empty(), |marks, source| marks | source.all_marks);
        self.with_marks(all_marks - (Marks::UNKNOWN | Marks::GO_TYPED | Marks::HAS_ORIGIN))
    }

    /// Adds the secrecy and masking of `whole`, the value that this one was taken from.
    pub(super) fn taken_from(self, whole: &Self) -> Self {
        self.with_marks(whole.own_marks & (Marks::SECRECY | Marks::MASKED))
    }

    /// Marks the value as secret if `source` contains a secret anywhere.
    pub fn with_secrecy_of(self, source: &Self) -> Self {
        self.with_marks(source.all_marks & Marks::SECRECY)
    }

    /// True if the value is intended to be secret, but Pulumi stores it in plain text.
    pub fn is_unencrypted_secret(&self) -> bool {
        self.has_mark(Marks::SECRET) && !self.has_mark(Marks::ENCRYPTED)
    }

    /// Removes the secrecy marks from the value itself, but not from its parts.
    pub fn without_own_secrecy(&self) -> Self {
        Self { own_marks: self.own_marks - Marks::SECRECY, ..self.clone() }
    }

    /// Removes the secrecy marks from the value and all its parts, as `fn::unsecret` does.
    pub(super) fn without_secrecy(&self) -> Self {
        let plain = if self.parts().any(|part| part.contains_mark(Marks::SECRET)) {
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

    /// Returns the value as a component receives it from its caller: as plain data that has no
    /// origin in the component. `known` caches the structures, which many inputs may share.
    pub(super) fn as_component_input(&self, known: &mut HashMap<Identity, Self>) -> Self {
        let mut received = match self.content {
            Content::Resource(_) => Self { content: Content::Unknown(None), ..self.clone() },
            _ if !self.is_structure() => self.clone(),
            _ => known.get(&self.identity()).cloned().unwrap_or_else(|| {
                let plain = Self { own_marks: Marks::empty(), ..self.clone() };
                let received = plain.map_parts(|part| part.as_component_input(known));
                known.insert(self.identity(), received.clone());
                received
            }),
        };
        let lost = Marks::HAS_ORIGIN | Marks::GO_TYPED;
        (received.origin, received.json_data, received.own_marks) = (None, None, Marks::empty());
        received.all_marks -= lost;
        received.with_marks((self.own_marks - lost) | Marks::DEFERRED)
    }

    /// Applies `change` to each item of a list or each value of a map. Scalars are unchanged.
    pub(super) fn map_parts(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        let changed = match &self.content {
            Content::List(items) => Self::list(items.iter().map(change).collect()),
            Content::Map(entries) => Self::map(
                entries.iter().map(|(name, value)| (name.clone(), change(value))).collect(),
            ),
            _ => return self.clone(),
        };
        changed.with_marks(self.own_marks)
    }

    /// True if the value itself has any of the marks.
    pub fn has_mark(&self, marks: Marks) -> bool {
        self.own_marks.intersects(marks)
    }

    /// True if the value, or anything nested in it, has any of the marks.
    pub fn contains_mark(&self, marks: Marks) -> bool {
        self.all_marks.intersects(marks)
    }

    pub(super) fn is_never_shown(&self) -> bool {
        self.has_mark(Marks::SECRET | Marks::MASKED)
    }

    pub fn text(&self) -> Option<&str> {
        if let Content::String(text) = &self.content { Some(text) } else { None }
    }

    pub fn is_structure(&self) -> bool {
        matches!(self.content, Content::List(_) | Content::Map(_))
    }

    /// True for a list or map that `==` compares by fingerprint only.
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

    /// Returns the items of a list or the values of a map.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().map(|(_, value)| value))
    }

    /// Returns each item or map value together with its index or field name.
    pub fn parts_with_steps(&self) -> impl Iterator<Item = (Step, &Self)> {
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

    /// Converts to plain data that is safe to show, such as `[1, "[secret]", "[unknown]"]`. Each
    /// value uses up one unit of `budget`, and the rest is omitted once it runs out.
    pub fn to_masked_value(&self, budget: &mut usize) -> Value {
        self.to_value_masking(Marks::SECRET | Marks::MASKED, budget)
    }

    /// Converts to plain data for writing into a program or a stack file. `MASKED` parts, which a
    /// file already has in plain text, keep their value. `SECRET` parts become `"[secret]"`.
    pub fn to_writable_value(&self) -> Value {
        self.to_value_masking(Marks::SECRET, &mut { usize::MAX })
    }

    /// Converts to plain data, with `"[secret]"` for each part that has any of the `hidden` marks.
    fn to_value_masking(&self, hidden: Marks, budget: &mut usize) -> Value {
        *budget = budget.saturating_sub(1);
        match &self.content {
            _ if self.has_mark(hidden) => Value::string(MASK),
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

    /// Formats the value on one short line for a message: `1.3`, `"web"` or `[secret]`.
    pub fn to_short_text(&self) -> String {
        if self.is_never_shown() { MASK.to_owned() } else { self.to_short_value().to_short_text() }
    }

    /// Describes the value and its type for a sentence: `the number 1.3` or `a secret string`.
    pub fn describe(&self) -> String {
        match self.content {
            _ if self.has_mark(Marks::FAILED) => "an error".to_owned(),
            Content::Resource(_) => "a resource".to_owned(),
            Content::Unknown(_) => "a value that is not known here".to_owned(),
            _ if self.is_never_shown() => format!("a secret {}", self.type_name()),
            _ => self.to_short_value().describe(),
        }
    }

    fn to_short_value(&self) -> Value {
        self.to_masked_value(&mut { MAX_PARTS_IN_MESSAGE })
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
        let list =
            DeliveredValue::list([parse("1"), parse("7319").with_marks(Marks::SECRET)].into());
        assert_eq!(list.to_short_text(), r#"[1, "[secret]"]"#);
        assert_eq!(list.items()[1].describe(), "a secret number");
    }
}
