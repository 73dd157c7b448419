//! What a position in a program needs, and how that carries down into structures.

use super::Type;
use crate::schema::{Fields, Schema, Shape};
use crate::yaml::Node;

/// Why a value needs its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reason {
    Pinned,
    Text,
    Argument,
    Schema,
    /// A position that holds strings in every cloud, by its name.
    Convention(&'static str),
    Declared,
    Alias,
}

impl Reason {
    pub fn explain(self, ty: Type) -> String {
        let ty = ty.with_article();
        match self {
            Self::Pinned => format!("the placeholder asks for {ty}"),
            Self::Text => "inside text it must stay as written".to_owned(),
            Self::Argument => format!("Pulumi needs {ty} here"),
            Self::Schema => format!("the provider's schema needs {ty} here"),
            Self::Convention(name) => format!("values in `{name}` are strings"),
            Self::Declared => format!("the key is declared as {ty}"),
            Self::Alias => format!("it is bound as {ty}"),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
enum Base<'a> {
    #[default]
    Unknown,
    /// The direct argument of `fn::toJSON`, where a program may depend on Pulumi's guess.
    Untouched,
    Scalar(Type, Reason),
    Shape(&'a Shape),
    Fields(&'a Fields),
    /// A map or list of strings, or a list of name and value pairs.
    Strings(&'static str),
    Pair(&'static str),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Need<'a> {
    base: Base<'a>,
    /// How many lists stand around `base`.
    lists: u8,
}

const STRING_COLLECTIONS: [&str; 9] = [
    "tags",
    "labels",
    "matchLabels",
    "annotations",
    "env",
    "envs",
    "envVars",
    "environment",
    "environmentVariables",
];

impl<'a> Need<'a> {
    pub const UNTOUCHED: Self = Self::of(Base::Untouched);
    pub const TEXT: Self = Self::scalar(Type::String, Reason::Text);

    const fn of(base: Base<'a>) -> Self {
        Self { base, lists: 0 }
    }

    pub const fn scalar(ty: Type, reason: Reason) -> Self {
        Self::of(Base::Scalar(ty, reason))
    }

    pub fn fields(fields: Option<&'a Fields>) -> Self {
        Self::of(fields.map_or(Base::Unknown, Base::Fields))
    }

    pub fn listed(self) -> Self {
        Self { lists: self.lists.saturating_add(1), ..self }
    }

    pub fn is_untouched(self) -> bool {
        matches!(self, Self { base: Base::Untouched, lists: 0 })
    }

    /// Whether it says anything about a value or its parts.
    pub fn is_known(self) -> bool {
        !matches!(self.base, Base::Unknown | Base::Untouched | Base::Shape(Shape::Unknown))
    }

    /// Equal for needs that are the same.
    pub fn identity(self) -> impl std::hash::Hash + Eq + use<> {
        let (address, scalar) = match self.base {
            Base::Shape(shape) => (std::ptr::from_ref(shape).addr(), None),
            Base::Fields(fields) => (std::ptr::from_ref(fields).addr(), None),
            Base::Scalar(ty, reason) => (0, Some((ty, reason))),
            Base::Strings(name) | Base::Pair(name) => {
                (0, Some((Type::Array, Reason::Convention(name))))
            }
            Base::Unknown => (1, None),
            Base::Untouched => (2, None),
        };
        (address, scalar, self.lists, matches!(self.base, Base::Pair(_) | Base::Fields(_)))
    }

    /// The type of the value as a whole.
    pub fn ty(self) -> Option<(Type, Reason)> {
        let ty = match self.base {
            _ if self.lists > 0 => return Some((Type::Array, Reason::Argument)),
            Base::Scalar(ty, reason) => return Some((ty, reason)),
            Base::Pair(name) => return Some((Type::String, Reason::Convention(name))),
            Base::Shape(Shape::String) => Type::String,
            Base::Shape(Shape::Number) => Type::Number,
            Base::Shape(Shape::Integer) => Type::Integer,
            Base::Shape(Shape::Boolean) => Type::Boolean,
            Base::Shape(Shape::Array(_)) => Type::Array,
            Base::Shape(Shape::Map(_) | Shape::Ref(_)) | Base::Fields(_) => Type::Object,
            _ => return None,
        };
        Some((ty, Reason::Schema))
    }

    pub fn item(self) -> Self {
        match self.base {
            _ if self.lists > 0 => Self { lists: self.lists - 1, ..self },
            Base::Shape(Shape::Array(item)) => Self::of(Base::Shape(item)),
            Base::Strings(name) => Self::of(Base::Pair(name)),
            _ => Self::default(),
        }
    }

    /// The need of `mapping`'s entry `name`.
    pub fn field(self, name: &str, mapping: &Node, schema: &'a Schema) -> Self {
        let string = |within| Some(Base::Scalar(Type::String, Reason::Convention(within)));
        let base = match self.base {
            _ if self.lists > 0 => None,
            Base::Fields(fields) => fields.get(name).map(Base::Shape),
            Base::Shape(Shape::Map(value)) => Some(Base::Shape(value)),
            Base::Shape(Shape::Ref(token)) => {
                schema.types.get(token).and_then(|fields| fields.get(name)).map(Base::Shape)
            }
            // `environment` is often a record of settings, such as a build's `privilegedMode`.
            Base::Strings("environment") if name == "variables" => {
                Some(Base::Strings("environment.variables"))
            }
            Base::Strings("environment") if name.contains(char::is_lowercase) => None,
            Base::Strings(within) => string(within),
            Base::Pair(within)
                if name == "value" && mapping.get("name").or(mapping.get("key")).is_some() =>
            {
                string(within)
            }
            _ => None,
        };
        let by_name =
            || STRING_COLLECTIONS.iter().find(|it| **it == name).map(|it| Base::Strings(it));
        Self::of(base.or_else(by_name).unwrap_or_default())
    }
}
