//! Intended inputs: what each input would receive if all its keys and literals had their expected
//! types. The proof compares an edited program with these.

use super::{ScalarId, UseId};
use crate::eval::{Access, DeliveredValue, DeliveredValues};
use crate::program::ReferenceId;
use foldhash::{HashMap, HashSet};

/// What a set of edits assumes about the intended values, where inference alone is not certain.
#[derive(Clone, Default)]
pub(crate) struct Assumptions {
    /// The assumed correct way to read each use. It decides the intended value of hidden values,
    /// uncertain values, literals, and uses with no expected type.
    pub uses: HashMap<UseId, Access>,
    /// Config scalars that are assumed to be strings wherever no type is expected.
    pub assumed_strings: HashSet<ScalarId>,
    /// Uses that keep the value Pulumi sends, because a finding already reports them.
    pub left_as_sent: HashSet<UseId>,
}

/// The intended values of all inputs on one stack.
pub(crate) struct IntendedInputs {
    pub received: DeliveredValues,
    /// The intended value of each reference through which an input group reads a variable.
    pub through_variables: HashMap<ReferenceId, DeliveredValue>,
    /// True if some value is left to Pulumi's guess, and so may differ between releases.
    pub depends_on_release: bool,
}
