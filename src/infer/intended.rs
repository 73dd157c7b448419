//! What is meant: what each input would receive if every key and literal in it met its need.

use super::origins::OriginWalk;
use super::{Analysis, ScalarId, TypeResolver, UseId};
use crate::config::Primitive;
use crate::eval::{Access, DeliveredValue, Evaluation, Received};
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

impl Assumptions {
    /// Takes it for right that each value which no file shows is bound in the type that its input needs.
    pub fn binding_unseen_values(analysis: &Analysis<'_>) -> Self {
        let unseen = analysis.uses.iter().filter(|used| {
            used.key_path.path.is_empty() && used.alias.is_none() && used.has_unseen_value()
        });
        let bound = unseen.filter_map(|used| {
            let access = match used.primitive(used.expected_type()?.ty)? {
                Primitive::String => used.text_access(),
                other => Access::Alias(other),
            };
            Some((used.id, access))
        });
        Self { uses: bound.collect(), ..Self::default() }
    }
}

pub(crate) struct IntendedInputs {
    pub received: Received,
    /// What each reference through which a receiver reads a variable should give.
    pub through_variables: HashMap<ReferenceId, DeliveredValue>,
    /// Whether some part is left to Pulumi, and so may be another on another release.
    pub depends_on_release: bool,
}

impl IntendedInputs {
    pub fn of<'a>(
        evaluation: &Evaluation<'a>,
        needs: &TypeResolver<'a>,
        assumptions: &Assumptions,
    ) -> Self {
        OriginWalk::new(evaluation, needs, assumptions).intended()
    }
}
