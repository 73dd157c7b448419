//! Origins: where a delivery came from.
//!
//! A list or map that is written in the program has no origin, and its parts have their own. So
//! origins lead from an input to every key and literal in it, and to each hole: a part that no file
//! shows, such as a secret or a resource's output.

use super::DeliveredValue;
use crate::program::{Expr, Function, ReferenceId};
use crate::yaml::Node;

pub(crate) enum Origin<'a> {
    /// A number or boolean that is written in the program with no quotes.
    Literal(Node),
    /// A reference or placeholder that leads no further: to a key, a binding, a resource or nothing.
    Reference(ReferenceId),
    /// A reference to a variable. `whole` is the variable's value, before the reference's path is taken.
    Variable {
        reference: ReferenceId,
        whole: DeliveredValue,
    },
    /// Text, with its pieces.
    Text(Box<[DeliveredValue]>),
    /// A map that has a computed key, with its keys and values.
    Entries(Box<[(DeliveredValue, DeliveredValue)]>),
    Call(Function, Box<[DeliveredValue]>),
    /// A call of a provider's function.
    Invoke(&'a Expr<'a>),
}

impl Origin<'_> {
    /// The deliveries that it is made of.
    pub fn ingredients(&self) -> Vec<&DeliveredValue> {
        match self {
            Self::Literal(_) | Self::Reference(_) | Self::Invoke(_) => Vec::new(),
            Self::Variable { whole, .. } => vec![whole],
            Self::Text(parts) | Self::Call(_, parts) => parts.iter().collect(),
            Self::Entries(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).collect()
            }
        }
    }
}
