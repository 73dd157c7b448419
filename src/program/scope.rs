//! The symbol table of a program, in which `names` looks up each `${name}`.

use super::ids::{ParameterId, ResourceId, VariableId};
use foldhash::HashMap;

/// A variable or a resource. The two kinds share one namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Item {
    Variable(VariableId),
    Resource(ResourceId),
}

/// The names that a program defines.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub parameters: HashMap<&'a str, ParameterId>,
    pub items: HashMap<&'a str, Item>,
}
