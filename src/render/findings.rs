//! What `check` reports of a hooked or rendered project, and can learn only by resolving it.

use super::{Destination, for_scope, resolve};
use crate::config::{Scope, Shape, Stack, Stamp, same_text};
use crate::diagnostic::Finding;
use crate::eval::Marks;
use crate::infer::{Analysis, StackUse, UseSite};
use crate::lint::{stale_output, unbindable_value};
use crate::program::Slot;
use crate::text::OrderedMap;

pub(crate) fn findings(analysis: &Analysis<'_>) -> Vec<Finding> {
    let destination = match analysis.program.project.shape {
        Shape::Hooked => Destination::Hook,
        Shape::Rendered => Destination::File,
        Shape::Plain | Shape::Component | Shape::Foreign => return Vec::new(),
    };
    let mut findings = Vec::from_iter(stale(analysis));
    let has_shared_literal = analysis.literals.iter().any(|used| used.is_in_variable);
    if analysis.may_fail || has_shared_literal || !analysis.sites().all(is_straightforward) {
        findings.extend(unresolvable(analysis, destination));
    }
    findings
}

/// A plain scalar that an input reads directly can always be inlined, so nothing need be tried.
fn is_straightforward(site: UseSite<'_, '_>) -> bool {
    let reference = site.first.origin;
    let is_plain = |stack_use: &StackUse| {
        stack_use.lookup.hidden().is_none()
            && !stack_use.sent.is_structure()
            && !stack_use.sent.holds(Marks::SECRET)
            && stack_use
                .value()
                .is_none_or(|value| !value.is_structure() && (reference.whole || value.size() > 0))
    };
    !reference.in_variable && reference.slot != Slot::Key && site.stack_uses().all(is_plain)
}

fn unresolvable(analysis: &Analysis<'_>, destination: Destination) -> Vec<Finding> {
    let mut by_place: OrderedMap<_, Finding> = OrderedMap::default();
    for &stack in &analysis.stacks {
        let findings = resolve(analysis.program, stack, destination).findings.into_iter();
        for finding in findings.filter(|finding| finding.rule == unbindable_value::RULE.name) {
            match by_place.get_mut(&finding.place.span) {
                Some(known) => known.stacks.extend(finding.stacks),
                None => _ = by_place.insert(finding.place.span, finding),
            }
        }
    }
    by_place.into_values().collect()
}

fn stale(analysis: &Analysis<'_>) -> Option<Finding> {
    let (program, project) = (analysis.program, &analysis.program.project);
    let generated = project.files.generated.as_ref()?;
    let Stamp::Intact(scope) = Stamp::read(&generated.text) else { return None };
    let is_checked =
        scope == Scope::Portable || analysis.stacks.iter().any(|stack| stack.name == scope.stack());
    let is_partial = analysis.stacks.len() < project.stacks.len();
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
