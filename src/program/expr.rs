//! The expression tree into which every value of a program is parsed.

use super::{Function, InputGroups, ReferenceId};
use crate::config::Step;
use crate::ids::IdRange;
use crate::text::Text;
use crate::yaml::{Node, Value};

/// An expression, with the YAML node that it was parsed from.
pub(crate) struct Expr<'a> {
    pub node: &'a Node,
    pub kind: ExprKind<'a>,
}

pub(crate) enum ExprKind<'a> {
    /// A scalar with no reference in it.
    Literal(Value),
    /// A scalar that is one reference or placeholder, and nothing else.
    Reference(ReferenceId),
    /// An interpolated string, such as `v${version}`.
    Text(Box<[Piece]>),
    List(Box<[Expr<'a>]>),
    /// Keys with their values.
    Map(Box<[(Expr<'a>, Expr<'a>)]>),
    /// A call of a built-in function, with its arguments.
    Call(Function, Box<[Expr<'a>]>),
    /// A call of a provider's function. Its arguments and options are separate input groups.
    Invoke(IdRange<InputGroups>),
}

/// One segment of an interpolated string.
pub(crate) enum Piece {
    Text(Text),
    Reference(ReferenceId),
}

impl<'a> Expr<'a> {
    /// Returns the direct subexpressions, including the keys of a map.
    pub fn children(&self) -> impl Iterator<Item = &Expr<'a>> {
        let (items, entries): (&[Expr], &[(Expr, Expr)]) = match &self.kind {
            ExprKind::List(items) | ExprKind::Call(_, items) => (items, &[]),
            ExprKind::Map(entries) => (&[], entries),
            _ => (&[], &[]),
        };
        items.iter().chain(entries.iter().flat_map(|(key, value)| [key, value]))
    }

    /// Returns the string, if this is a string literal with no references.
    pub fn literal_text(&self) -> Option<&Text> {
        if let ExprKind::Literal(Value::String(text)) = &self.kind { Some(text) } else { None }
    }

    /// Returns the `return` field of an `fn::invoke`. The short form of a call has none, because a
    /// `return` there is an ordinary argument.
    pub fn return_field(&self) -> Option<&'a Node> {
        let (name, call) = self.node.only_entry()?;
        call.value.field("return").filter(|_| name.eq_ignore_ascii_case("fn::invoke"))
    }

    /// Converts a path into an `fn::invoke`'s result to a path into the function's outputs. With
    /// `return: ids`, the path `[0]` becomes `ids[0]`.
    pub fn path_in_outputs(&self, path: &[Step]) -> Vec<Step> {
        let returned =
            self.return_field().and_then(Node::text).map(|name| Step::Field(name.into()));
        returned.into_iter().chain(path.iter().cloned()).collect()
    }

    /// Returns the item or entry that `step` selects, if this is a list or map literal.
    pub fn child_at(&self, step: &Step) -> Option<&Expr<'a>> {
        match (&self.kind, step) {
            (ExprKind::List(items), Step::Index(index)) => items.get(*index),
            (ExprKind::Map(entries), Step::Field(name)) => {
                entries.get(self.node.mapping()?.position(name)?).map(|(_, value)| value)
            }
            _ => None,
        }
    }

    /// Returns the references in this scalar. A list, map or call has none of its own.
    pub fn direct_references(&self) -> impl Iterator<Item = ReferenceId> {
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
