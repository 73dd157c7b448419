//! The part of a proof that looks inside the local components of a program.
//!
//! A component's values follow from its inputs and its own text, and an edit to either is proven on
//! its own. What remains is how the two meet. A new failure or a newly garbled text there counts as
//! a failure of the caller, so this module checks the rest.

use super::compare::InputChecker;
use super::counterparts::Counterparts;
use super::{ProofGoal, ViolationKind};
use crate::eval::Evaluation;
use crate::text::shorten;
use foldhash::HashMap;

/// Reports each component in which a value loses its secrecy, or changes although `goal` allows no
/// change. The latter happens if an edit renames a key that the component reads.
pub(super) fn component_violations(
    before: &Evaluation<'_>,
    after: &Evaluation<'_>,
    goal: ProofGoal,
) -> Vec<ViolationKind> {
    if before.instances.is_empty() {
        return Vec::new();
    }
    let (old_scopes, new_scopes) = (before.scopes(), after.scopes());
    let is_aligned = old_scopes.len() == new_scopes.len() && goal != ProofGoal::StillDeploys;
    let by_first_name: HashMap<_, _> =
        new_scopes.iter().skip(1).map(|scope| (scope.names.iter().next(), scope)).collect();
    let violations = old_scopes.iter().enumerate().skip(1).filter_map(|(index, old)| {
        let new = if is_aligned {
            new_scopes.get(index)?
        } else {
            by_first_name.get(&old.names.iter().next())?
        };
        let problem = compare(old.evaluation, new.evaluation, goal)?;
        let (caller, resource) = old.caller?;
        let name = shorten(&old_scopes.get(caller)?.names[resource]);
        Some(ViolationKind::Other(format!("a value inside the component `{name}` would {problem}")))
    });
    violations.collect()
}

fn compare(old: &Evaluation<'_>, new: &Evaluation<'_>, goal: ProofGoal) -> Option<&'static str> {
    let mut secrecy = InputChecker::default();
    for (new_id, old_id) in Counterparts::by_name(old.program, new.program).pairs() {
        if let Some(id) = old_id
            && let (Some(before), Some(after)) = (old.group_value(id), new.group_value(new_id))
        {
            if goal == ProofGoal::Identical && before != after {
                return Some("change");
            }
            secrecy.check_group_secrecy(id, before, after);
        }
    }
    (!secrecy.violations.is_empty()).then_some("no longer be secret")
}
