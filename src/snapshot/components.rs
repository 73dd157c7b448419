//! Separates what local components add to a snapshot, which format 2 does not hold.

use super::document::{COMPONENT_OUTPUTS, INSIDE_COMPONENT};
use crate::eval::COMPONENT_FAILURE_PREFIX;
use crate::yaml::Value;

/// Returns `snapshot` without what components add, for comparing it with an `older` one that never
/// had that. A call, file or provider that `older` lacks is taken to be a component's. If it is the
/// program's, the input that reads it differs too.
pub(crate) fn without_components(snapshot: &Value, older: &Value) -> Value {
    let Value::Map(sections) = snapshot else { return snapshot.clone() };
    let sections = sections.iter().filter_map(|(name, section)| {
        let mut section = section.clone();
        match (name.as_str(), &mut section) {
            ("resources", Value::Map(resources)) => {
                resources.retain(|_, resource| resource.get(INSIDE_COMPONENT).is_none());
                for resource in resources.values_mut() {
                    if let Value::Map(fields) = resource {
                        fields.shift_remove(COMPONENT_OUTPUTS);
                    }
                }
            }
            ("functions" | "files" | "providers", Value::Map(entries)) => {
                let old_section = older.get(name)?;
                entries.retain(|key, _| old_section.get(key).is_some());
            }
            ("stops", Value::List(reasons)) => reasons.retain(|reason| {
                !matches!(reason, Value::String(text) if text.starts_with(COMPONENT_FAILURE_PREFIX))
            }),
            _ => {}
        }
        Some((name.clone(), section))
    });
    Value::map(sections)
}
