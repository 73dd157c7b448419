//! Checks provider settings such as `aws:region`. Providers read these directly from the config, so
//! they are not among the program's inputs.

use super::differ::Differ;
use super::{ProofGoal, ViolationKind};
use crate::config::{Key, KeyPath, Primitive};
use crate::eval::{DeliveredValue, Evaluation};
use crate::infer::{Assumptions, intended_setting};
use crate::text::{OrderedMap, OrderedSet};

/// Returns the settings that providers and the Pulumi engine get on a stack. Scalars arrive as
/// text.
pub(super) fn provider_settings<'a>(
    evaluation: &Evaluation<'a>,
) -> OrderedMap<&'a Key, DeliveredValue> {
    let Evaluation { program, config, .. } = evaluation;
    let keys = config.keys_with_values().filter(|key| program.may_configure_provider(key));
    keys.map(|key| (key, config.provider_value(key))).collect()
}

/// Reports each setting that would neither keep its value nor get the one that its provider
/// expects.
pub(super) fn setting_violations(
    before: &Evaluation<'_>,
    after: &Evaluation<'_>,
    goal: ProofGoal,
    assumptions: &Assumptions,
) -> Vec<ViolationKind> {
    let (old, new) = (provider_settings(before), provider_settings(after));
    let mut violations = Vec::new();
    for key in OrderedSet::from_iter(old.keys().chain(new.keys())) {
        let (old, new) = (old.get(key), new.get(key));
        if old == new {
            continue;
        }
        let is_correction = goal != ProofGoal::Identical && old.is_some() && new.is_some();
        // Quoting a scalar setting only makes it arrive as written, so that change is allowed.
        if is_correction && old.and_then(DeliveredValue::primitive) == Some(Primitive::String) {
            continue;
        }
        let intended = is_correction
            .then(|| intended_setting(before.program, &before.config, key, assumptions))
            .flatten();
        for difference in Differ::default().differences(old, new) {
            let intended = intended
                .as_ref()
                .and_then(|whole| difference.path.iter().try_fold(whole, DeliveredValue::part));
            // If only one side has this entry, the edit corrected the spelling of its key.
            let is_respelt_key =
                is_correction && (difference.before.is_none() || difference.after.is_none());
            if !is_respelt_key && (intended.is_none() || intended != difference.after) {
                let key_path = KeyPath::whole(key).join(&difference.path);
                violations.push(ViolationKind::ChangesSetting {
                    key_path,
                    before: difference.before.cloned(),
                    after: difference.after.cloned(),
                });
            }
        }
    }
    violations
}
