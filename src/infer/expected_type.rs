//! The type that an input expects, the evidence for it, and the types declared for config keys.

use super::names::IMAGE_TAG;
use crate::config::{File, KeyPath, Project, Step, Type};
use crate::schema::{Document, SchemaSource};
use crate::yaml::Node;

/// The type that an input must have, and how we know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExpectedType {
    pub ty: Type,
    pub evidence: Evidence,
}

/// Where an expected type comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Evidence {
    /// A placeholder's `|TYPE`.
    Placeholder,
    /// An entry of `pyamlfix.types`.
    Pinned,
    /// The value is interpolated into a longer string.
    Text,
    /// A built-in function or a resource option requires this type.
    Argument,
    /// The argument of `fn::length`, which accepts a list, a map or a string.
    Length,
    /// A provider's schema.
    Schema(SchemaSource),
    /// The name of the enclosing map or list, such as `labels`.
    Name(&'static str),
    /// A `type` under `config:` or `configuration:`.
    Declared,
    /// Like `Declared`, but the property's schema is unknown and the value's spelling survives.
    /// Such programs often declare `type: string` and rely on Pulumi's guess to send a number, so
    /// this evidence does not justify a fix. A string that is plain text on its stacks is
    /// `Declared`.
    DeclaredOnly,
    /// The key is read through an alias of this type.
    Alias,
}

impl ExpectedType {
    /// Returns the clause that tells the user why this type is expected.
    pub fn explain(self) -> String {
        let ty = self.ty.with_article();
        match self.evidence {
            Evidence::Placeholder => format!("the placeholder asks for {ty}"),
            Evidence::Text => "inside a longer string it must stay as written".to_owned(),
            Evidence::Argument | Evidence::Length => format!("Pulumi needs {ty} here"),
            Evidence::Schema(schema_source) => {
                format!("{} {ty} here", schema_source.expectation_prefix())
            }
            Evidence::Name(IMAGE_TAG) => "an image's tag is text".to_owned(),
            Evidence::Name(name) => format!("values in `{name}` are strings"),
            Evidence::Pinned | Evidence::Declared | Evidence::DeclaredOnly => {
                format!("the key is declared as {ty}")
            }
            Evidence::Alias => format!("it is bound as {ty}"),
        }
    }

    /// True if only a chart's default suggests this type, so a value of another type is no error.
    pub(super) fn is_suggestion(self) -> bool {
        matches!(self.evidence, Evidence::Schema(schema_source) if schema_source.is_suggestion())
    }

    /// True if a chart's template prints the value. Helm gives a number an exponent from a million.
    pub fn is_printed_by_helm(self) -> bool {
        self.is_suggestion() || self.evidence == Evidence::Name(IMAGE_TAG)
    }

    /// True if a list or map of the type `actual` is accepted. Some types apply only to scalars.
    pub(super) fn accepts_structure(self, actual: Type) -> bool {
        match self.evidence {
            _ if self.ty == actual || self.is_suggestion() => true,
            // A principal is a string, a list or a map.
            Evidence::Schema(schema_source)
                if self.ty == Type::String && schema_source.inside == Some(Document::Policy) =>
            {
                true
            }
            Evidence::Schema(schema_source) if self.ty == Type::String => match actual {
                Type::Array => schema_source.string_may_accept_list(),
                _ => schema_source.string_may_accept_map(),
            },
            other => matches!(other, Evidence::Name(_) | Evidence::Text | Evidence::Length),
        }
    }
}

/// A type that the project declares for a key, or for a path inside one.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub expected_type: ExpectedType,
    /// The declared type of the items, for a list.
    pub(super) item_type: Option<Type>,
    pub file: &'a File,
    pub node: &'a Node,
}

/// Looks up the declared type of `key_path`. `pyamlfix.types` overrides `config:` and
/// `configuration:`. Declarations that pyamlfix generated are ignored.
pub(crate) fn find_declared_type<'a>(
    project: &Project<'a>,
    key_path: &KeyPath,
) -> Option<Declared<'a>> {
    if let Some(pin) = project.pinned.types.get(key_path) {
        let expected_type = ExpectedType { ty: pin.ty, evidence: Evidence::Pinned };
        return Some(Declared { expected_type, item_type: None, file: pin.file, node: pin.node });
    }
    let from_declaration = |key_path: &KeyPath| {
        project.declarations_at(key_path).filter(|declaration| !declaration.is_generated).find_map(
            |declaration| {
                let expected_type =
                    ExpectedType { ty: declaration.ty()?, evidence: Evidence::Declared };
                Some(Declared {
                    expected_type,
                    item_type: declaration.item_type(),
                    file: declaration.file,
                    node: declaration.attribute("type")?,
                })
            },
        )
    };
    from_declaration(key_path).or_else(|| {
        let [Step::Index(_)] = key_path.path[..] else { return None };
        let list = from_declaration(&KeyPath::whole(&key_path.key))?;
        Some(Declared {
            expected_type: ExpectedType { ty: list.item_type?, ..list.expected_type },
            item_type: None,
            ..list
        })
    })
}
