//! The tree that the loader builds.

use crate::text::{Named, Span, Table, Text};
use std::sync::Arc;

pub(crate) const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub root: Node,
    pub comments: Vec<Span>,
    pub first_alias: Option<Span>,
    /// Where the first document ends. Pulumi reads no other.
    pub end: usize,
}

/// An alias is a copy of its anchor's node, span included.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// With quotes, brackets or block header, and without tag or anchor.
    pub span: Span,
    pub kind: Kind,
    /// Whether the node is a flow collection or stands in one.
    pub flow: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Scalar(Scalar),
    Sequence(Arc<[Node]>),
    Mapping(Arc<Mapping>),
}

pub(crate) type Mapping = Table<Entry>;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: Node,
    pub value: Node,
}

impl Entry {
    /// A copy for the same text, when that stands so many bytes further on.
    pub fn shifted(&self, by: usize) -> Self {
        Self { key: self.key.shifted(by), value: self.value.shifted(by) }
    }
}

impl Named for Entry {
    /// The loader takes only scalars for keys.
    fn name(&self) -> &Text {
        static NONE: Text = Text::new_static("");
        self.key.scalar().map_or(&NONE, |scalar| &scalar.text)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scalar {
    /// Escapes and folding are undone; nothing else is interpreted.
    pub text: Text,
    pub style: Style,
    pub tag: Tag,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Single,
    Double,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    None,
    /// `!!str`, or a tag that go-yaml does not know.
    Str,
    Int,
    Float,
    Bool,
    Null,
    Timestamp,
    Binary,
    /// Marks the keys of a tree that was parsed from JSON text, and is in no file.
    Json,
}

impl Scalar {
    /// Whether nothing but its spelling says what type it has.
    pub fn is_bare(&self) -> bool {
        self.style == Style::Plain && self.tag == Tag::None
    }
}

impl Node {
    fn shifted(&self, by: usize) -> Self {
        let kind = match &self.kind {
            Kind::Scalar(_) => self.kind.clone(),
            Kind::Sequence(items) => {
                Kind::Sequence(items.iter().map(|item| item.shifted(by)).collect())
            }
            Kind::Mapping(entries) => {
                Kind::Mapping(Arc::new(entries.iter().map(|entry| entry.shifted(by)).collect()))
            }
        };
        Self { span: self.span.shifted(by), kind, flow: self.flow }
    }
    pub fn scalar(&self) -> Option<&Scalar> {
        match &self.kind {
            Kind::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        self.scalar().map(|scalar| scalar.text.as_str())
    }

    /// Whether it is null: nothing at all, or one of YAML's words for that.
    pub fn is_blank(&self) -> bool {
        self.scalar().is_some_and(|scalar| {
            scalar.is_bare() && matches!(&*scalar.text, "" | "~" | "null" | "Null" | "NULL")
        })
    }

    pub fn mapping(&self) -> Option<&Mapping> {
        match &self.kind {
            Kind::Mapping(mapping) => Some(mapping),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Node] {
        match &self.kind {
            Kind::Sequence(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&str, &Entry)> {
        let entries = self.mapping().map(Table::iter).unwrap_or_default();
        entries.map(|entry| (entry.name().as_str(), entry))
    }

    /// The items of a sequence, or the values of a mapping.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.entries().map(|(_, entry)| &entry.value))
    }

    /// Whether it, or any node inside it, passes the test.
    pub fn holds(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children().any(|child| child.holds(test))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.mapping()?.get(key)?.value)
    }

    /// An entry of a record whose field names are matched in any letter case.
    pub fn field_entry(&self, name: &str) -> Option<&Entry> {
        self.entries().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, entry)| entry)
    }

    pub fn field(&self, name: &str) -> Option<&Node> {
        self.field_entry(name).map(|entry| &entry.value)
    }

    /// The entry of a mapping that has just one.
    pub fn only_entry(&self) -> Option<(&str, &Entry)> {
        self.mapping().filter(|mapping| mapping.len() == 1).and_then(|_| self.entries().next())
    }
}
