//! Needs, their evidence, and which of several statements about a key decides.

use crate::config::{File, KeyPath, Project, Step, Type};
use crate::schema::SchemaSource;
use crate::yaml::Node;

/// The type that an input must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExpectedType {
    pub ty: Type,
    pub evidence: Evidence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Evidence {
    /// A placeholder's `|TYPE`.
    Placeholder,
    /// An entry of `pyamlfix.types`.
    Pinned,
    /// The value stands inside a longer string.
    Text,
    /// A built-in function or an option takes this type.
    Argument,
    /// `fn::length` takes a structure, and of scalars only a string.
    Length,
    Schema(SchemaSource),
    /// The name of the map or list that it stands in.
    Name(&'static str),
    /// A `type` under `config:` or `configuration:`.
    Declared,
    /// The same, at a property whose schema we lack, for a key whose spelling survives. There
    /// `type: string` often feeds a number through the guess, so it justifies no fix.
    DeclaredOnly,
    /// The key is read through an alias of this type.
    Alias,
}

impl ExpectedType {
    pub fn explain(self) -> String {
        let ty = self.ty.with_article();
        match self.evidence {
            Evidence::Placeholder => format!("the placeholder asks for {ty}"),
            Evidence::Text => "inside text it must stay as written".to_owned(),
            Evidence::Argument | Evidence::Length => format!("Pulumi needs {ty} here"),
            Evidence::Schema(schema_source) => format!("{} {ty} here", schema_source.takes()),
            Evidence::Name(name) => format!("values in `{name}` are strings"),
            Evidence::Pinned | Evidence::Declared | Evidence::DeclaredOnly => {
                format!("the key is declared as {ty}")
            }
            Evidence::Alias => format!("it is bound as {ty}"),
        }
    }

    /// Whether it leaves a list or a map in the same place as it is.
    pub(super) fn is_only_for_scalars(self) -> bool {
        match self.evidence {
            Evidence::Schema(schema_source) => {
                self.ty == Type::String && schema_source.omits_structures()
            }
            other => matches!(other, Evidence::Name(_) | Evidence::Text | Evidence::Length),
        }
    }
}

/// A type that the project states for a key, or for a path inside one.
#[derive(Clone, Copy)]
pub(crate) struct Declared<'a> {
    pub expected_type: ExpectedType,
    pub(super) item_type: Option<Type>,
    pub file: &'a File,
    pub node: &'a Node,
}

/// `pyamlfix.types` wins over `config:` and `configuration:`.
pub(crate) fn declared<'a>(project: &Project<'a>, key_path: &KeyPath) -> Option<Declared<'a>> {
    if let Some(pin) = project.pinned.types.get(key_path) {
        let expected_type = ExpectedType { ty: pin.ty, evidence: Evidence::Pinned };
        return Some(Declared { expected_type, item_type: None, file: pin.file, node: pin.node });
    }
    let from_declaration = |key_path: &KeyPath| {
        project.declared_at(key_path).filter(|declaration| !declaration.is_kept).find_map(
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
