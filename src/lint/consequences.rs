//! Drops the findings that only follow from another finding, so that one mistake is reported once.
//!
//! ```yaml
//! variabels:          # reported as `unknown-field`
//!   region: north
//! outputs:
//!   region: ${region} # not reported, since correcting `variabels` defines `region`
//! ```

use super::rules::bindings::outdated_binding;
use super::rules::failures::not_a_resource;
use super::rules::missing_values::{
    missing_value, unknown_key, unknown_name, unread_key, unused_variable,
};
use super::{Context, Lint};
use crate::config::Key;
use crate::diagnostic::{Finding, Severity};
use crate::grammar::PulumiReaction;
use crate::program::StructureErrorKind;
use crate::text::{Location, Span};
use foldhash::HashSet;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A set of source ranges, which maps each file and start offset to the end offset. No range in the
/// set lies inside another.
#[derive(Default)]
struct SpanSet(BTreeMap<(PathBuf, usize), usize>);

impl SpanSet {
    fn insert(&mut self, place: &Location) {
        if self.contains(place) {
            return;
        }
        let (path, Span { start, end }) = (&place.source.path, place.span);
        let starting_inside = self.0.range((path.clone(), start)..=(path.clone(), end));
        let inside = starting_inside.filter(|(_, other_end)| **other_end <= end);
        for span in Vec::from_iter(inside.map(|(span, _)| span.clone())) {
            self.0.remove(&span);
        }
        self.0.insert((path.clone(), start), end);
    }

    /// True if `place` lies wholly inside one of the ranges.
    fn contains(&self, place: &Location) -> bool {
        let before = self.0.range(..=(place.source.path.clone(), place.span.start)).next_back();
        before.is_some_and(|((path, _), end)| *path == place.source.path && place.span.end <= *end)
    }
}

fn places_of_errors<'f>(findings: impl Iterator<Item = &'f Finding>) -> HashSet<Location> {
    findings.filter(|finding| finding.is_error()).map(|finding| finding.place.clone()).collect()
}

/// Drops a "nothing reads this" warning if an error already points at the same name.
fn drop_unread_warnings_at_errors(lints: &mut Vec<Lint<'_>>) {
    let in_error = places_of_errors(lints.iter().map(|lint| &lint.finding));
    lints.retain(|Lint { finding, .. }| {
        let is_unread = [unread_key::RULE.name, unused_variable::RULE.name].contains(&finding.rule);
        !(is_unread && finding.severity == Severity::Warning && in_error.contains(&finding.place))
    });
}

/// Adds the references to resources that Pulumi drops, to suppress the findings on them. A dropped
/// resource has no outputs, so each such reference would be reported too.
fn cover_references_to_dropped_resources(context: &Context<'_, '_>, covered: &mut SpanSet) {
    let errors = context.structure_errors().iter().map(|(error, _)| error);
    let dropped: HashSet<&str> = errors
        .filter(|error| error.reaction == PulumiReaction::Deletes)
        .flat_map(|error| &error.misread_entries)
        .filter_map(|entry| entry.key.text())
        .collect();
    if dropped.is_empty() {
        return;
    }
    for reference in context
        .program
        .references
        .iter()
        .filter(|reference| dropped.contains(reference.name.as_str()))
    {
        covered.insert(&context.program.place(reference.node.span));
    }
}

/// Drops the findings on placeholders in text that Pulumi misreads because of a structure error.
/// Those placeholders cannot be resolved, and it is enough that `findings` has the structure error.
pub(crate) fn drop_placeholders_in_misread_text(
    context: &Context<'_, '_>,
    findings: &mut Vec<Finding>,
) {
    let reported = places_of_errors(findings.iter());
    let errors = context.structure_errors().iter().map(|(error, _)| error);
    let mut covered = SpanSet::default();
    for error in errors.filter(|error| reported.contains(&error.place())) {
        error
            .misread_entries
            .iter()
            .for_each(|entry| covered.insert(&error.file.locate(entry.value.span)));
    }
    if covered.0.is_empty() {
        return;
    }
    let placeholders: HashSet<Location> = context
        .program
        .references
        .iter()
        .filter(|reference| reference.is_placeholder())
        .map(|reference| context.program.place(reference.span))
        .collect();
    findings.retain(|finding| {
        !(placeholders.contains(&finding.place) && covered.contains(&finding.place))
    });
}

/// Returns `lints` without those that another lint explains. Besides the cases above, it drops:
///
/// - a lint inside text that a structure error affects, or about a name that this text would
///   define;
/// - a `missing-value`, or a warning of `unknown-name`, whose key the stack sets with a typo, which
///   `unread-key` reports;
/// - any other lint at a reference that `unknown-name` or `not-a-resource` reports, unless that
///   would leave a warning in place of an error.
pub(super) fn drop_all<'a>(context: &Context<'_, 'a>, lints: Vec<Lint<'a>>) -> Vec<Lint<'a>> {
    let mut lints = outdated_binding::suppress_consequences(context, lints);
    drop_unread_warnings_at_errors(&mut lints);
    let (mut covered, mut misread_names) = (SpanSet::default(), HashSet::<String>::default());
    let mut causes: HashSet<(Location, StructureErrorKind)> = HashSet::default();
    let errors = context.structure_errors().iter().map(|(error, _)| error);
    for error in errors.filter(|error| error.reaction != PulumiReaction::Accepts) {
        causes.insert((error.place(), error.kind));
        for span in error.owner_span.into_iter().chain([error.span]) {
            covered.insert(&error.file.locate(span));
        }
        for entry in &error.misread_entries {
            covered
                .insert(&error.file.locate(Span::new(entry.key.span.start, entry.value.span.end)));
            let names =
                entry.key.text().into_iter().chain(entry.value.entries().map(|(name, _)| name));
            misread_names.extend(names.filter_map(|name| {
                Some(
                    Key::parse(name, context.project.name)?
                        .short_name(context.project.name)
                        .to_owned(),
                )
            }));
        }
    }
    cover_references_to_dropped_resources(context, &mut covered);
    let is_wrong_name = |finding: &Finding| {
        [unknown_name::RULE.name, not_a_resource::RULE.name].contains(&finding.rule)
    };
    let wrong_name_places: HashSet<_> = lints
        .iter()
        .filter(|lint| is_wrong_name(&lint.finding))
        .map(|lint| lint.finding.place.clone())
        .collect();
    let wrong_name_errors = places_of_errors(
        lints.iter().map(|lint| &lint.finding).filter(|finding| is_wrong_name(finding)),
    );
    let misspelt_keys: HashSet<(String, Vec<String>)> = lints
        .iter()
        .filter(|lint| lint.finding.rule == unread_key::RULE.name)
        .filter_map(|lint| Some((lint.explains_missing_key.clone()?, lint.finding.stacks.clone())))
        .collect();
    let misspelt_names: HashSet<&str> = misspelt_keys.iter().map(|(name, _)| &**name).collect();
    let is_consequence = |Lint { finding, structure_error, .. }: &Lint<'_>| {
        let is_cause = structure_error
            .is_some_and(|(kind, _)| causes.contains(&(finding.place.clone(), kind)));
        let place = &finding.place;
        let is_missing_name = [unknown_key::RULE.name, missing_value::RULE.name]
            .contains(&finding.rule)
            || is_wrong_name(finding);
        let name =
            finding.key.as_deref().and_then(|key| key.split(['.', '[']).next()).unwrap_or_default();
        let wrong_names = if finding.is_error() { &wrong_name_errors } else { &wrong_name_places };
        !is_cause && covered.contains(place)
            || is_missing_name && misread_names.contains(name)
            || finding.rule == missing_value::RULE.name
                && misspelt_keys.contains(&(name.to_owned(), finding.stacks.clone()))
            || finding.rule == unknown_name::RULE.name
                && !finding.is_error()
                && misspelt_names.contains(name)
            || !is_wrong_name(finding) && wrong_names.contains(place)
    };
    if !causes.is_empty() || !wrong_name_places.is_empty() || !misspelt_keys.is_empty() {
        // A lint that blocks the output always stays, or a placeholder would go unresolved.
        lints.retain(|lint| lint.blocks_output || !is_consequence(lint));
    }
    lints
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    #[test]
    fn a_span_contains_the_spans_inside_it_in_any_order_of_insertion() {
        let source = std::sync::Arc::new(Source::new("a.yaml", ""));
        let at = |start, end| Location { source: source.clone(), span: Span::new(start, end) };
        for spans in [[at(10, 12), at(5, 50)], [at(5, 50), at(10, 12)]] {
            let mut covered = SpanSet::default();
            spans.iter().for_each(|span| covered.insert(span));
            let contained = [at(20, 22), at(10, 11), at(4, 6), at(49, 51)]
                .map(|place| covered.contains(&place));
            assert_eq!(contained, [true, true, false, false]);
        }
    }
}
