//! References (`${name}`) and placeholders (`$<config:KEY>`).

use super::{Candidates, ReferenceId};
use crate::config::{Step, Type};
use crate::text::{Span, Text};
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    Native,
    /// With the type after its `|`, if it has one.
    Placeholder(Option<Type>),
}

/// What the host does with a string in this place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    /// It is evaluated, after the variables and resources that it names.
    Expression,
    /// It is evaluated, but the host does not wait for what it names, as in `get.state`.
    Untracked,
    /// A key inside a value. Older hosts crash when it holds a reference.
    Key,
    /// It must be a map or list that is written out, such as a function's `arguments`.
    Structure,
    /// It must be a literal, such as a resource's `type`.
    Literal,
    /// A name that is taken as it stands: `$$` stays `$$`.
    Name,
    /// A project setting, which the CLI reads before any compiler runs.
    Setting,
}

impl Slot {
    /// Whether a binding may stand here.
    pub fn is_evaluated(self) -> bool {
        matches!(self, Self::Expression | Self::Untracked)
    }

    /// Whether `${` and `$$` mean nothing here.
    pub fn is_verbatim(self) -> bool {
        matches!(self, Self::Name | Self::Setting)
    }
}

/// One `${...}` or `$<config:...>` in the program.
pub(crate) struct Reference<'a> {
    pub id: ReferenceId,
    pub syntax: Syntax,
    /// The scalar that holds it.
    pub node: &'a Node,
    /// Its place in the file.
    pub span: Span,
    /// Its place in the scalar's decoded text.
    pub decoded: Span,
    /// Whether it is all of the scalar, so that its value keeps its type.
    pub whole: bool,
    pub slot: Slot,
    pub in_variable: bool,
    pub name: Text,
    pub path: Vec<Step>,
    /// The names that are written `["name"]`. The root is 0, and the first step 1.
    pub bracketed: Box<[usize]>,
    /// What the name could refer to. The stack decides among them.
    pub candidates: Candidates,
}

impl Reference<'_> {
    /// Older hosts crash on any reference in a map's key, so one may stand there only in place of another.
    pub fn takes_a_binding(&self) -> bool {
        self.slot.is_evaluated() || self.slot == Slot::Key && !self.is_placeholder()
    }

    pub fn is_placeholder(&self) -> bool {
        self.syntax != Syntax::Native
    }

    /// As the user wrote it, such as `${db.port}`.
    pub fn text(&self) -> &str {
        self.decoded.of(self.node.text().unwrap_or_default())
    }
}
