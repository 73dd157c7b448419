//! Expressions.

use super::{Function, InputGroups, ReferenceId};
use crate::config::Step;
use crate::ids::Ids;
use crate::text::Text;
use crate::yaml::{Node, Value};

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
    Invoke(Ids<InputGroups>),
}

pub(crate) enum Piece {
    Text(Text),
    Reference(ReferenceId),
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

    /// The `return` of an `fn::invoke`. In the short form of a call, that would be an argument.
    pub fn returned(&self) -> Option<&'a Node> {
        let (name, call) = self.node.only_entry()?;
        call.value.field("return").filter(|_| name.eq_ignore_ascii_case("fn::invoke"))
    }

    /// A path into what an `fn::invoke` gives, as a path into all the outputs of its function.
    pub fn path_in_outputs(&self, path: &[Step]) -> Vec<Step> {
        let returned = self.returned().and_then(Node::text).map(|name| Step::Field(name.into()));
        returned.into_iter().chain(path.iter().cloned()).collect()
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
