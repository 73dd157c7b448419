//! Merges findings that have the same cause, such as one key that many inputs read.

use super::Outcome;
use crate::diagnostic::Finding;
use crate::text::OrderedMap;
use foldhash::HashSet;

/// Keeps the first finding of each cause, and attaches the locations of the duplicates to it.
pub(super) fn merge_by_cause(findings: Vec<Finding>) -> Vec<Finding> {
    let mut merged: OrderedMap<_, Finding> = OrderedMap::default();
    for finding in findings {
        let Finding { rule, place, key, message, help, fix, stacks, .. } = &finding;
        // Findings that name no config key are duplicates only if they have the same span.
        let subject = key.clone().ok_or(place.span);
        let cause = (
            *rule,
            place.source.path.clone(),
            subject,
            message.clone(),
            help.clone(),
            *fix,
            stacks.clone(),
        );
        let place = place.clone();
        match merged.get_mut(&cause) {
            Some(first) if first.place.span == place.span => {}
            Some(first) => first.duplicates.push(place),
            None => _ = merged.insert(cause, finding),
        }
    }
    merged.into_values().collect()
}

/// Keeps one finding for a mistake in a component, which each of its callers reports too. The
/// plugin's own finding is preferred, since it says whether there is a fix.
fn drop_repeats_from_components(findings: &mut Vec<Finding>) {
    if findings.iter().any(|finding| finding.is_from_component) {
        let identity = |finding: &Finding| (finding.rule, finding.place.clone());
        let own = findings.iter().filter(|finding| !finding.is_from_component);
        let mut seen: HashSet<_> = own.map(identity).collect();
        findings.retain(|finding| !finding.is_from_component || seen.insert(identity(finding)));
    }
}

impl Outcome {
    /// Merges duplicate findings for a report. Editors skip this, so as to mark every location.
    pub fn merged_by_cause(mut self) -> Self {
        drop_repeats_from_components(&mut self.findings);
        Self { findings: merge_by_cause(self.findings), ..self }
    }
}

#[cfg(test)]
mod tests {
    use crate::config::Files;

    #[test]
    fn uses_of_one_key_are_merged_but_equal_literals_are_not() {
        let body = "outputs: {tags: {a: '${k}', b: '${k}', c: '${j}', d: 1.10, e: 1.10}}";
        let outcome =
            crate::engine::check(&Files::sample(body, "k: '3', j: '3'"), None).merged_by_cause();
        assert_eq!(
            outcome.findings.iter().map(|finding| finding.duplicates.len()).collect::<Vec<_>>(),
            [1, 0, 0, 0]
        );
    }
}
