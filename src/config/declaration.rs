//! The entries under `config:` and `configuration:` in a project file or program.

use super::{File, Primitive, ResolvedScalar, Type, literal_value, resolve_scalar};
use crate::text::Location;
use crate::yaml::{Entry, Node, Value};

/// The block that contains a declaration, which determines whether the CLI or the host reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Block {
    /// `config:` in the project file. The CLI reads it.
    ProjectConfig,
    /// `config:` in a program that the CLI never sees, such as `Main.yaml`.
    ProgramConfig,
    /// The deprecated `configuration:`, which only the language host reads.
    Configuration,
}

/// One declared config key, such as `size: {type: integer, default: 2}`.
#[derive(Clone, Copy)]
pub(crate) struct Declaration<'a> {
    pub file: &'a File,
    pub block: Block,
    /// The entry's name as written.
    pub spelling: &'a str,
    pub entry: &'a Entry,
    /// True if pyamlfix generated the entry: it follows the marker comment and has the same style.
    pub is_generated: bool,
}

impl<'a> Declaration<'a> {
    pub fn place_of_key(&self) -> Location {
        self.file.locate(self.entry.key.span)
    }

    pub fn is_read_by_cli(&self) -> bool {
        self.block == Block::ProjectConfig
    }

    /// Returns an attribute such as `type` or `secret`, unless it is missing or null.
    pub fn attribute(&self, name: &str) -> Option<&'a Node> {
        self.entry
            .value
            .field(name)
            .filter(|node| node.scalar().map(resolve_scalar) != Some(ResolvedScalar::Null))
    }

    /// Returns the default value. The host accepts only `default`. The CLI also accepts `value`,
    /// and the short form `key: VALUE`.
    pub fn default(&self) -> Option<&'a Node> {
        let value = &self.entry.value;
        match (self.is_read_by_cli(), value.mapping()) {
            (true, None) => Some(value).filter(|node| literal_value(node) != Value::Null),
            (true, Some(_)) => self.attribute("default").or_else(|| self.attribute("value")),
            (false, _) => self.attribute("default"),
        }
    }

    /// True if the default contains an expression that the language host evaluates.
    pub fn has_computed_default(&self) -> bool {
        !self.is_read_by_cli() && self.default().is_some_and(|node| node.any_node(&is_expression))
    }

    pub fn is_secret(&self) -> bool {
        self.attribute("secret").and_then(Node::scalar).map(resolve_scalar)
            == Some(ResolvedScalar::Bool(true))
    }

    /// Returns the key that this declaration reads, if it is an alias. For example,
    /// `sizeText: {name: size}` is an alias of `size`.
    pub fn aliased_key(&self) -> Option<&'a str> {
        let name = self.attribute("name").and_then(Node::text);
        name.filter(|name| !self.is_read_by_cli() && *name != self.spelling)
    }

    /// Returns the declared `type`.
    pub fn ty(&self) -> Option<Type> {
        Type::from_pulumi_name(self.attribute("type")?.text()?)
    }

    /// Returns the scalar type that the host parses the key's text as, based on `type` or else on
    /// the default. Returns `None` unless that is string, number or boolean.
    pub fn primitive(&self) -> Option<Primitive> {
        match self.attribute("type") {
            Some(_) => self.ty().filter(|ty| *ty != Type::Integer).and_then(Type::primitive),
            None => Primitive::of_value(&literal_value(self.attribute("default")?)),
        }
    }

    /// Returns a list's item type, from `type: List<String>` or from `items`.
    pub fn item_type(&self) -> Option<Type> {
        let name = self.attribute("type")?.text()?.to_ascii_lowercase();
        match name.strip_prefix("list<").and_then(|rest| rest.strip_suffix('>')) {
            Some(item) => Type::from_pulumi_name(item),
            None => Type::from_pulumi_name(self.attribute("items")?.field("type")?.text()?),
        }
    }
}

/// True if the node is a `fn::` call, or a string with a reference or a `$$` escape.
fn is_expression(node: &Node) -> bool {
    let is_call = |(key, _): (&str, &Entry)| key.to_ascii_lowercase().starts_with("fn::");
    node.only_entry().is_some_and(is_call)
        || node.text().is_some_and(|text| text.contains("${") || text.contains("$$"))
}
