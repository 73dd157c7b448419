//! The values that cannot stand in for text, and the places where text is wanted.

use crate::config::{Stack, Type};
use crate::eval::{Content, DeliveredValue, Marks};
use crate::program::{Function, Reference};
use crate::schema::FieldType;
use crate::text::Span;

/// A value that has no useful spelling as text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Structure {
    Resource,
    /// An asset or an archive.
    Asset,
    List,
    Map,
}

/// A place that wants text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextPlace {
    Interpolation,
    /// Anywhere in the argument of `fn::toJSON`.
    Json,
    /// A value in a collection of strings, such as `labels`, that no schema describes.
    Collection(&'static str),
    /// The stack output `readme`, which Pulumi Cloud displays.
    Readme,
}

/// One structure that reaches a place that wants text, on one stack.
pub(crate) struct StructureInText<'a> {
    pub span: Span,
    /// The reference at `span`. `None` if the value is written there.
    pub reference: Option<&'a Reference<'a>>,
    pub structure: Structure,
    pub place: TextPlace,
    pub stack: &'a Stack<'a>,
}

impl Structure {
    pub(super) fn of_value(value: &DeliveredValue) -> Option<Self> {
        let call = match value.entries().as_slice() {
            [(name, _)] => name.strip_prefix("fn::"),
            _ => None,
        };
        match (value.content(), call) {
            _ if value.has_mark(Marks::FAILED | Marks::LOST_SECRET) => None,
            (Content::Resource(_), _) => Some(Self::Resource),
            (Content::List(_), _) => Some(Self::List),
            (Content::Map(_), None) => Some(Self::Map),
            // Any other call that stays a map is of an unknown function, which has its own rule.
            (_, Some(name)) => Function::from_name(name)?.returns_asset().then_some(Self::Asset),
            _ => None,
        }
    }

    pub(super) fn of_type(ty: Type) -> Option<Self> {
        match ty {
            Type::Array => Some(Self::List),
            Type::Object => Some(Self::Map),
            _ => None,
        }
    }

    pub(super) fn of_field_type(ty: &FieldType) -> Option<Self> {
        match ty {
            FieldType::Asset | FieldType::Archive => Some(Self::Asset),
            FieldType::Resource(_) => Some(Self::Resource),
            _ => Self::of_type(ty.ty()?),
        }
    }
}
