//! Expressions, and the built-in functions.

use super::{ReceiverId, ReferenceId};
use crate::config::Step;
use crate::text::Text;
use crate::yaml::{Node, Value};
use std::ops::Range;

pub(crate) struct Expr<'a> {
    pub node: &'a Node,
    pub kind: ExprKind<'a>,
}

pub(crate) enum ExprKind<'a> {
    /// A scalar with no reference in it.
    Literal(Value),
    /// A scalar that is one reference or placeholder, and nothing else.
    Reference(ReferenceId),
    /// A string with references in it.
    Text(Box<[Piece]>),
    List(Box<[Expr<'a>]>),
    /// Keys with their values.
    Map(Box<[(Expr<'a>, Expr<'a>)]>),
    Call(Function, Box<[Expr<'a>]>),
    /// A call of a provider's function. Its arguments and options are receivers of their own.
    Invoke(Range<ReceiverId>),
}

pub(crate) enum Piece {
    Text(Text),
    Reference(ReferenceId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Function {
    Join,
    Split,
    Select,
    ToJson,
    ToBase64,
    FromBase64,
    Sha1,
    Length,
    SingleOrNone,
    Secret,
    Unsecret,
    ResourceName,
    ResourceType,
    StackReference,
    AssetArchive,
    /// Makes an asset or an archive of one string. Holds the function's name.
    Asset(&'static str),
    /// Reads the file at a path. Holds the function's name.
    File(&'static str),
}

const FUNCTIONS: [Function; 23] = [
    Function::Join,
    Function::Split,
    Function::Select,
    Function::ToJson,
    Function::ToBase64,
    Function::FromBase64,
    Function::Sha1,
    Function::Length,
    Function::SingleOrNone,
    Function::Secret,
    Function::Unsecret,
    Function::ResourceName,
    Function::ResourceType,
    Function::StackReference,
    Function::AssetArchive,
    Function::Asset("stringAsset"),
    Function::Asset("fileAsset"),
    Function::Asset("remoteAsset"),
    Function::Asset("fileArchive"),
    Function::Asset("remoteArchive"),
    Function::File("readFile"),
    Function::File("filebase64"),
    Function::File("filebase64sha256"),
];

impl Function {
    /// The host matches names in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        FUNCTIONS.into_iter().find(|function| function.name().eq_ignore_ascii_case(name))
    }

    /// What follows `fn::`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Join => "join",
            Self::Split => "split",
            Self::Select => "select",
            Self::ToJson => "toJSON",
            Self::ToBase64 => "toBase64",
            Self::FromBase64 => "fromBase64",
            Self::Sha1 => "sha1",
            Self::Length => "length",
            Self::SingleOrNone => "singleOrNone",
            Self::Secret => "secret",
            Self::Unsecret => "unsecret",
            Self::ResourceName => "pulumiResourceName",
            Self::ResourceType => "pulumiResourceType",
            Self::StackReference => "stackReference",
            Self::AssetArchive => "assetArchive",
            Self::Asset(name) | Self::File(name) => name,
        }
    }

    /// Whether its argument is a list of two.
    pub fn takes_pair(self) -> bool {
        matches!(self, Self::Join | Self::Split | Self::Select | Self::StackReference)
    }
}

/// What follows `fn::`, in a key that the host may take for a call.
pub(crate) fn function_name(key: &str) -> Option<&str> {
    let (prefix, name) = key.split_at_checked(4)?;
    prefix.eq_ignore_ascii_case("fn::").then_some(name)
}

impl<'a> Expr<'a> {
    /// The expressions directly inside this one.
    pub fn children(&self) -> impl Iterator<Item = &Expr<'a>> {
        let (items, entries): (&[Expr], &[(Expr, Expr)]) = match &self.kind {
            ExprKind::List(items) | ExprKind::Call(_, items) => (items, &[]),
            ExprKind::Map(entries) => (&[], entries),
            _ => (&[], &[]),
        };
        items.iter().chain(entries.iter().flat_map(|(key, value)| [key, value]))
    }

    /// The string that it is, if nothing in it is computed.
    pub fn literal_text(&self) -> Option<&Text> {
        if let ExprKind::Literal(Value::String(text)) = &self.kind { Some(text) } else { None }
    }

    /// The part of a list or map that is written out.
    pub fn part(&self, step: &Step) -> Option<&Expr<'a>> {
        match (&self.kind, step) {
            (ExprKind::List(items), Step::Index(index)) => items.get(*index),
            (ExprKind::Map(entries), Step::Field(name)) => {
                entries.get(self.node.mapping()?.position(name)?).map(|(_, value)| value)
            }
            _ => None,
        }
    }

    /// The references in this scalar.
    pub fn own_references(&self) -> impl Iterator<Item = ReferenceId> {
        let (whole, pieces): (_, &[Piece]) = match &self.kind {
            ExprKind::Reference(id) => (Some(*id), &[]),
            ExprKind::Text(pieces) => (None, pieces),
            _ => (None, &[]),
        };
        whole.into_iter().chain(pieces.iter().filter_map(|piece| match piece {
            Piece::Reference(id) => Some(*id),
            Piece::Text(_) => None,
        }))
    }
}
