//! References (`${name}`) and placeholders (`$<config:KEY>`).

use super::{Candidates, ReferenceId};
use crate::config::{Step, Type};
use crate::text::{Span, Text};
use crate::yaml::Node;

/// Whether a reference uses Pulumi's syntax or pyamlfix's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Syntax {
    /// `${name}`
    Native,
    /// `$<config:KEY>`, or `$<config:KEY|TYPE>` with a type.
    Placeholder(Option<Type>),
}

/// The kind of position that a string is in, which decides how the host treats references there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Slot {
    /// Evaluated after the variables and resources that it refers to.
    Expression,
    /// Evaluated without waiting for the variables and resources that it refers to, as in
    /// `get.state`.
    Untracked,
    /// A map key inside a value. Older hosts crash if it contains a reference.
    Key,
    /// Must be a map or list literal, such as a function's `arguments`.
    Structure,
    /// Must be a literal, such as a resource's `type`.
    Literal,
    /// A name, which is used verbatim: `$$` stays `$$`.
    Name,
    /// A project setting, which the CLI reads before any compiler runs.
    Setting,
}

impl Slot {
    /// True if the host evaluates references here, so that a binding can be used.
    pub fn is_evaluated(self) -> bool {
        matches!(self, Self::Expression | Self::Untracked)
    }

    /// True if `${` and `$$` have no special meaning here.
    pub fn is_verbatim(self) -> bool {
        matches!(self, Self::Name | Self::Setting)
    }
}

/// One `${...}` or `$<config:...>` in the program.
pub(crate) struct Reference<'a> {
    pub id: ReferenceId,
    pub syntax: Syntax,
    /// The YAML scalar that contains the reference.
    pub node: &'a Node,
    /// The span in the file.
    pub span: Span,
    /// The span in the scalar's text, after YAML's quotes and escapes are decoded.
    pub decoded_span: Span,
    /// True if the reference is the entire scalar, so its value keeps its type and is not
    /// stringified.
    pub is_whole_scalar: bool,
    pub slot: Slot,
    /// True in the value of a variable, except in the arguments and options of an `fn::invoke`.
    pub in_variable: bool,
    /// The first segment: `db` in `${db.port}`.
    pub name: Text,
    /// The steps after the name: `.port` in `${db.port}`.
    pub path: Vec<Step>,
    /// The indices of the segments that are written as `["name"]`. The name is 0, the first step 1.
    pub bracketed: Box<[usize]>,
    /// Everything that the name could refer to. Which one applies depends on the stack.
    pub candidates: Candidates,
}

impl Reference<'_> {
    /// True if this reference can be replaced with a reference to a binding. Older hosts crash on
    /// any `${...}` in a map key, so there a binding may replace a native reference but not a
    /// placeholder.
    pub fn accepts_binding(&self) -> bool {
        self.slot.is_evaluated() || self.slot == Slot::Key && !self.is_placeholder()
    }

    pub fn is_placeholder(&self) -> bool {
        self.syntax != Syntax::Native
    }

    /// Returns the reference as the user wrote it, such as `${db.port}`.
    pub fn text(&self) -> &str {
        self.decoded_span.slice(self.node.text().unwrap_or_default())
    }
}
