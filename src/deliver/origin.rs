//! Origins: where a delivery came from.
//!
//! A list or map that is written in the program has no origin, and its parts have their own. So
//! origins lead from an input to every key and literal in it, and to each hole: a part that no file
//! shows, such as a secret or a resource's output.

use super::Delivery;
use crate::ids::id_kind;
use crate::program::{Function, ReferenceId};
use crate::yaml::Node;

id_kind!(Origins, OriginId);

pub(crate) enum Origin {
    /// A number or boolean that is written in the program with no quotes.
    Literal(Node),
    /// A reference or placeholder that leads no further: to a key, a binding, a resource or nothing.
    Reference(ReferenceId),
    /// A reference to a variable. `whole` is the variable's value, before the reference's path is taken.
    Variable {
        reference: ReferenceId,
        whole: Delivery,
    },
    /// Text, with its pieces.
    Text(Box<[Delivery]>),
    /// A map that has a computed key, with its keys and values.
    Entries(Box<[(Delivery, Delivery)]>),
    Call(Function, Box<[Delivery]>),
}

impl Origin {
    /// The deliveries that it is made of.
    pub fn ingredients(&self) -> Vec<&Delivery> {
        match self {
            Self::Literal(_) | Self::Reference(_) => Vec::new(),
            Self::Variable { whole, .. } => vec![whole],
            Self::Text(parts) | Self::Call(_, parts) => parts.iter().collect(),
            Self::Entries(entries) => {
                entries.iter().flat_map(|(key, value)| [key, value]).collect()
            }
        }
    }
}
