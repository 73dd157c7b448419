//! What `check` reports of a hooked or rendered project, and can learn only by resolving it.

use super::{Destination, for_scope, resolve};
use crate::config::{Scope, Shape, Stack, Stamp, same_text};
use crate::deliver::Marks;
use crate::diagnostic::Finding;
use crate::infer::{Arrival, Site, Survey};
use crate::lint::{stale_output, unbindable_value};
use crate::program::Slot;
use crate::text::OrderedMap;

pub(crate) fn findings(survey: &Survey<'_>) -> Vec<Finding> {
    let destination = match survey.program.project.shape {
        Shape::Hooked => Destination::Hook,
        Shape::Rendered => Destination::File,
        Shape::Plain | Shape::Component | Shape::Foreign => return Vec::new(),
    };
    let mut findings = Vec::from_iter(stale(survey));
    let has_shared_literal = survey.literals.iter().any(|used| used.is_in_variable);
    if survey.may_fail || has_shared_literal || !survey.sites().all(is_straightforward) {
        findings.extend(unresolvable(survey, destination));
    }
    findings
}

/// A plain scalar that an input reads directly can always be inlined, so nothing need be tried.
fn is_straightforward(site: Site<'_, '_>) -> bool {
    let reference = site.first.origin;
    let is_plain = |arrival: &Arrival| {
        arrival.lookup.hidden().is_none()
            && !arrival.sent.is_structure()
            && !arrival.sent.holds(Marks::SECRET)
            && arrival
                .value()
                .is_none_or(|value| !value.is_structure() && (reference.whole || value.size() > 0))
    };
    !reference.in_variable && reference.slot != Slot::Key && site.arrivals().all(is_plain)
}

fn unresolvable(survey: &Survey<'_>, destination: Destination) -> Vec<Finding> {
    let mut by_place: OrderedMap<_, Finding> = OrderedMap::default();
    for &stack in &survey.stacks {
        let findings = resolve(survey.program, stack, destination).findings.into_iter();
        for finding in findings.filter(|finding| finding.rule == unbindable_value::RULE.name) {
            match by_place.get_mut(&finding.place.span) {
                Some(known) => known.stacks.extend(finding.stacks),
                None => _ = by_place.insert(finding.place.span, finding),
            }
        }
    }
    by_place.into_values().collect()
}

fn stale(survey: &Survey<'_>) -> Option<Finding> {
    let (program, project) = (survey.program, &survey.program.project);
    let generated = project.files.generated.as_ref()?;
    let Stamp::Intact(scope) = Stamp::read(&generated.text) else { return None };
    let is_checked =
        scope == Scope::Portable || survey.stacks.iter().any(|stack| stack.name == scope.stack());
    let is_partial = survey.stacks.len() < project.stacks.len();
    let fresh = match scope.stack() {
        _ if is_checked => for_scope(program, &scope, Destination::File),
        // A stack that has no file of its own has only the defaults.
        Some(name) if !is_partial => {
            resolve(program, &Stack { name: Some(name), ..Stack::default() }, Destination::File)
        }
        _ => return Some(stale_output::for_another_stack(generated, &scope)),
    };
    let is_fresh = fresh
        .source(&scope, Destination::File)
        .is_some_and(|source| same_text(&source.text, &generated.text));
    (!is_fresh).then(|| stale_output::out_of_date(generated, &scope))
}
