//! The syntax tree that the loader builds. Every node records its span in the source text.

use crate::text::{Named, Span, Table, Text};
use std::sync::Arc;

/// The deepest nesting that the loader accepts.
pub(crate) const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub root: Node,
    pub comments: Arc<[Span]>,
    /// The first YAML alias (`*name`), if any. Pulumi refuses aliases in a program.
    pub first_alias: Option<Span>,
    /// The offset at which the file's first document ends. Pulumi ignores any later ones.
    pub end: usize,
}

/// A scalar, sequence or mapping. An alias is loaded as a copy of its anchor's node, span included.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    /// Includes quotes, brackets or a block scalar's header, but not a tag or anchor.
    pub span: Span,
    pub kind: Kind,
    /// True if the node is a flow collection (`[...]` or `{...}`) or is inside one.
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
    /// True if the key is YAML's merge key, `<<` with no quotes.
    pub fn has_merge_key(&self) -> bool {
        self.key.scalar().is_some_and(|key| key.text == "<<" && key.is_bare())
    }

    /// Returns the text of the key, which is empty if the key is not a scalar.
    pub fn key_text(&self) -> &str {
        self.name()
    }

    /// Returns the entries of the value, which for a merge key is a map or a list of maps.
    pub fn entries_to_merge(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.value.items().iter().chain([&self.value]).flat_map(Node::entries)
    }

    /// Returns a copy with every span moved forward by `by` bytes.
    pub fn shifted(&self, by: usize) -> Self {
        Self { key: self.key.shifted(by), value: self.value.shifted(by) }
    }
}

impl Named for Entry {
    /// Returns the key's text. The loader accepts only scalar keys.
    fn name(&self) -> &Text {
        static NONE: Text = Text::new_static("");
        self.key.scalar().map_or(&NONE, |scalar| &scalar.text)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scalar {
    /// The text after unescaping and line folding. Its type is not resolved: `1.10` stays `1.10`.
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
    /// Marks the keys of a tree that was parsed from a JSON string, and so has no spans in any
    /// file.
    Json,
}

impl Scalar {
    /// True if the scalar has neither quotes nor a tag, so that its spelling decides its type.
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

    /// True for an omitted value, `~` or `null`.
    pub fn is_null(&self) -> bool {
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

    /// Returns the items of a sequence, or the values of a mapping.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        self.items().iter().chain(self.entries().map(|(_, entry)| &entry.value))
    }

    /// True if this node or any descendant passes `test`.
    pub fn any_node(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any_node(test))
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        Some(&self.mapping()?.get(key)?.value)
    }

    /// Looks up a mapping entry, ignoring ASCII case.
    pub fn field_entry(&self, name: &str) -> Option<&Entry> {
        self.mapping()?.get_ignoring_case(name)
    }

    /// Looks up a mapping value, ignoring ASCII case. [`Node::get`] matches exactly.
    pub fn field(&self, name: &str) -> Option<&Node> {
        self.field_entry(name).map(|entry| &entry.value)
    }

    /// Returns the entry of a mapping that has exactly one, such as `{secure: ...}`.
    pub fn only_entry(&self) -> Option<(&str, &Entry)> {
        self.mapping().filter(|mapping| mapping.len() == 1).and_then(|_| self.entries().next())
    }
}
