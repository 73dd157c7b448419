//! What is meant: what each input would receive if every key and literal in it met its need.

use super::{ScalarId, UseId};
use crate::eval::{Access, DeliveredValue, Received};
use crate::program::ReferenceId;
use foldhash::{HashMap, HashSet};

/// What a set of edits takes for granted, beyond the needs that are certain.
#[derive(Clone, Default)]
pub(crate) struct Assumptions {
    /// Uses for which this way of reading is right: those of hidden values, of doubtful ones,
    /// of literals, and those with no known need.
    pub uses: HashMap<UseId, Access>,
    /// Scalars of the config that are text wherever nothing else is needed.
    pub quoted: HashSet<ScalarId>,
    /// Uses that are left as Pulumi sends them, since a finding speaks of them.
    pub left: HashSet<UseId>,
}

pub(crate) struct IntendedInputs {
    pub received: Received,
    /// What each reference through which a receiver reads a variable should give.
    pub through_variables: HashMap<ReferenceId, DeliveredValue>,
    /// Whether some part is left to Pulumi, and so may be another on another release.
    pub depends_on_release: bool,
}
