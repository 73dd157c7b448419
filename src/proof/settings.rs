//! Providers read their settings from the config, with no reference in the program.

use super::differ::Differ;
use super::{ProofGoal, ViolationKind};
use crate::config::{Key, KeyPath, Primitive};
use crate::eval::{DeliveredValue, Evaluation};
use crate::infer::{Assumptions, wanted_setting};
use crate::text::{OrderedMap, OrderedSet};

/// Each setting that a provider or the engine gets on a stack. A scalar reaches them as text.
pub(super) fn provider_settings<'a>(
    evaluation: &Evaluation<'a>,
) -> OrderedMap<&'a Key, DeliveredValue> {
    let Evaluation { program, config, .. } = evaluation;
    let keys = program
        .project
        .keys
        .iter()
        .filter(|key| program.may_configure_provider(key) && config.has(key));
    keys.map(|key| (key, config.setting(key))).collect()
}

/// The settings that would neither stay as they are, nor become what their provider needs.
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
        // Quotes around a setting that is one scalar only keep it as it is written.
        if is_correction && old.and_then(DeliveredValue::primitive) == Some(Primitive::String) {
            continue;
        }
        let intended = is_correction
            .then(|| wanted_setting(before.program, &before.config, key, assumptions))
            .flatten();
        for difference in Differ::default().differences(old, new) {
            let intended = intended
                .as_ref()
                .and_then(|whole| difference.path.iter().try_fold(whole, DeliveredValue::part));
            // A part that is only on one side has a key whose spelling was corrected.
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
