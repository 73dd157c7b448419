//! One slip makes one finding. This leaves out the findings that only follow from another.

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

/// The parts of the files that some finding speaks for: the end of each, by its file and start. None is inside another.
#[derive(Default)]
struct Covered(BTreeMap<(PathBuf, usize), usize>);

impl Covered {
    fn add(&mut self, place: &Location) {
        if self.holds(place) {
            return;
        }
        let (path, Span { start, end }) = (&place.source.path, place.span);
        let from_its_start = self.0.range((path.clone(), start)..=(path.clone(), end));
        let inside = from_its_start.filter(|(_, own_end)| **own_end <= end);
        for part in Vec::from_iter(inside.map(|(part, _)| part.clone())) {
            self.0.remove(&part);
        }
        self.0.insert((path.clone(), start), end);
    }

    fn holds(&self, place: &Location) -> bool {
        let before = self.0.range(..=(place.source.path.clone(), place.span.start)).next_back();
        before.is_some_and(|((path, _), end)| *path == place.source.path && place.span.end <= *end)
    }
}

fn places_of_errors<'f>(findings: impl Iterator<Item = &'f Finding>) -> HashSet<Location> {
    findings.filter(|finding| finding.is_error()).map(|finding| finding.place.clone()).collect()
}

/// That nothing reads a name is no news where the name itself is in error.
fn leave_out_unread_names_in_error(lints: &mut Vec<Lint<'_>>) {
    let in_error = places_of_errors(lints.iter().map(|lint| &lint.finding));
    lints.retain(|Lint { finding, .. }| {
        let is_unread = [unread_key::RULE.name, unused_variable::RULE.name].contains(&finding.rule);
        !(is_unread && finding.severity == Severity::Warning && in_error.contains(&finding.place))
    });
}

/// What stands in the place of such a resource has none of its outputs.
fn cover_readers_of_lost_resources(context: &Context<'_, '_>, covered: &mut Covered) {
    let deleting = context
        .structure_errors()
        .iter()
        .filter(|(structure_error, _)| structure_error.reaction == PulumiReaction::Deletes);
    let lost: HashSet<&str> = deleting
        .flat_map(|(structure_error, _)| &structure_error.lost)
        .filter_map(|entry| entry.key.text())
        .collect();
    if lost.is_empty() {
        return;
    }
    for reference in
        context.program.references.iter().filter(|reference| lost.contains(reference.name.as_str()))
    {
        covered.add(&context.program.place(reference.node.span));
    }
}

/// A placeholder in text that Pulumi does not read cannot be resolved. Where the slip itself is
/// among the errors, that needs no finding of its own.
pub(crate) fn leave_out_placeholders_in_lost_text(
    context: &Context<'_, '_>,
    findings: &mut Vec<Finding>,
) {
    let errors = places_of_errors(findings.iter());
    let reported = context
        .structure_errors()
        .iter()
        .map(|(structure_error, _)| structure_error)
        .filter(|structure_error| errors.contains(&structure_error.place()));
    let mut covered = Covered::default();
    for structure_error in reported {
        structure_error
            .lost
            .iter()
            .for_each(|entry| covered.add(&structure_error.file.at(entry.value.span)));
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
        !(placeholders.contains(&finding.place) && covered.holds(&finding.place))
    });
}

pub(super) fn left_out<'a>(context: &Context<'_, 'a>, lints: Vec<Lint<'a>>) -> Vec<Lint<'a>> {
    let mut lints = outdated_binding::without_consequences(context, lints);
    leave_out_unread_names_in_error(&mut lints);
    let (mut covered, mut lost_names) = (Covered::default(), HashSet::<String>::default());
    let mut causes: HashSet<(Location, StructureErrorKind)> = HashSet::default();
    for (structure_error, _) in context
        .structure_errors()
        .iter()
        .filter(|(structure_error, _)| structure_error.reaction != PulumiReaction::Accepts)
    {
        causes.insert((structure_error.place(), structure_error.kind));
        structure_error
            .owner
            .into_iter()
            .chain([structure_error.span])
            .for_each(|span| covered.add(&structure_error.file.at(span)));
        for entry in &structure_error.lost {
            covered.add(
                &structure_error.file.at(Span::new(entry.key.span.start, entry.value.span.end)),
            );
            let names =
                entry.key.text().into_iter().chain(entry.value.entries().map(|(name, _)| name));
            lost_names.extend(names.filter_map(|name| {
                Some(Key::parse(name, context.project.name)?.short(context.project.name).to_owned())
            }));
        }
    }
    cover_readers_of_lost_resources(context, &mut covered);
    let is_about_a_name = |finding: &Finding| {
        [unknown_name::RULE.name, not_a_resource::RULE.name].contains(&finding.rule)
    };
    let misnamed: HashSet<_> = lints
        .iter()
        .filter(|lint| is_about_a_name(&lint.finding))
        .map(|lint| lint.finding.place.clone())
        .collect();
    let misspelt: HashSet<(String, Vec<String>)> = lints
        .iter()
        .filter(|lint| lint.finding.rule == unread_key::RULE.name)
        .filter_map(|lint| Some((lint.explains.clone()?, lint.finding.stacks.clone())))
        .collect();
    let is_consequence = |Lint { finding, structure_error, .. }: &Lint<'_>| {
        let is_cause = structure_error
            .is_some_and(|(kind, _)| causes.contains(&(finding.place.clone(), kind)));
        let place = &finding.place;
        let lacks_a_name = [unknown_key::RULE.name, missing_value::RULE.name]
            .contains(&finding.rule)
            || is_about_a_name(finding);
        let name =
            finding.key.as_deref().and_then(|key| key.split(['.', '[']).next()).unwrap_or_default();
        !is_cause && covered.holds(place)
            || lacks_a_name && lost_names.contains(name)
            || finding.rule == missing_value::RULE.name
                && misspelt.contains(&(name.to_owned(), finding.stacks.clone()))
            || !is_about_a_name(finding) && misnamed.contains(place)
    };
    if !causes.is_empty() || !misnamed.is_empty() || !misspelt.is_empty() {
        // What keeps a placeholder from being resolved must still be said.
        lints.retain(|lint| lint.blocks_output || !is_consequence(lint));
    }
    lints
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Source;

    #[test]
    fn a_part_covers_all_inside_it_in_whatever_order_parts_are_added() {
        let source = std::sync::Arc::new(Source::new("a.yaml", ""));
        let at = |start, end| Location { source: source.clone(), span: Span::new(start, end) };
        for parts in [[at(10, 12), at(5, 50)], [at(5, 50), at(10, 12)]] {
            let mut covered = Covered::default();
            parts.iter().for_each(|part| covered.add(part));
            let held =
                [at(20, 22), at(10, 11), at(4, 6), at(49, 51)].map(|place| covered.holds(&place));
            assert_eq!(held, [true, true, false, false]);
        }
    }
}
