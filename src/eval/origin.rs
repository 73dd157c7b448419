//! [`Origin`]: the expression that a delivered value came from.
//!
//! A list or map that is written in the program has no origin, but its parts do. Origins thus lead
//! from an input to every key and literal that it depends on, and to every unknown part, such as a
//! secret or a resource's output. `evaluator` has an example.

use super::DeliveredValue;
use crate::program::{Expr, Function, ReferenceId};
use crate::yaml::Node;

/// The expression that produced a value, with the values of its operands.
pub(crate) enum Origin<'a> {
    /// An unquoted number or boolean in the program.
    Literal(Node),
    /// A reference or placeholder that ends the trace: it names a key, a binding, a resource or
    /// nothing.
    Reference(ReferenceId),
    /// A reference to a variable. For `${db.port}`, `whole` is the value of `db`.
    Variable { reference: ReferenceId, whole: DeliveredValue },
    /// An interpolated string, with the value of each piece.
    Text(Box<[DeliveredValue]>),
    /// A map that has a computed key, with its keys and values.
    Entries(Box<[(DeliveredValue, DeliveredValue)]>),
    /// A call of a built-in function, with its arguments.
    Call(Function, Box<[DeliveredValue]>),
    /// A call of a provider's function.
    Invoke(&'a Expr<'a>),
}

impl Origin<'_> {
    /// Returns the values that the expression was computed from.
    pub fn operands(&self) -> Vec<&DeliveredValue> {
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
