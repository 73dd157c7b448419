//! Which references the output must change, and which it binds against later values.

use crate::bind::Purpose;
use crate::config::{HiddenReason, Key, Lookup};
use crate::infer::{Analysis, Assumptions, StackUse, UseId, UseSite};
use crate::lint::is_intended_as_text;
use crate::plan::{Planner, Priority, Task};
use crate::program::{ReferenceId, Slot};
use foldhash::HashSet;
use std::cell::LazyCell;

#[derive(Default)]
pub(super) struct Demands<'s, 'a> {
    pub tasks: Vec<Task<'a>>,
    /// What the output is held to, whichever proposals are kept.
    pub assumptions: Assumptions,
    /// Sites that can be neither inlined nor bound, and why.
    pub stuck: Vec<(UseSite<'s, 'a>, String)>,
}

impl<'s, 'a> Demands<'s, 'a> {
    /// Missing and unconvertible values are left as they are, since the rules report them.
    pub fn of(planner: &Planner<'s, 'a>) -> Self {
        let analysis = planner.analysis;
        let wrong_on_oldest = LazyCell::new(|| analysis.wrong_on_the_oldest_release());
        let is_wrong_on_oldest = |id: &UseId| wrong_on_oldest.contains(id);
        let not_only_for_text = LazyCell::new(|| not_only_for_text(analysis));
        // A binding that all of a variable's readers need, and that changes no value in sight, harms none.
        let may_harm_readers = |site: UseSite<'_, '_>| {
            site.reference().in_variable
                && !site.is_placeholder()
                && (not_only_for_text.contains(&site.reference().id)
                    || site.stack_uses().any(StackUse::is_wrong))
        };
        let (mut demands, mut changed) = (Self::default(), HashSet::default());
        for site in analysis.sites() {
            let standing = |usual: Priority| {
                if may_harm_readers(site) { Priority::Replaceable } else { usual }
            };
            if is_broken(site) {
                demands.leave(site);
            } else if changed.contains(&site.reference().id) {
                continue;
            } else if site.is_placeholder()
                || site.stack_uses().any(StackUse::is_wrong)
                || may_be_guessed_wrongly(planner, site)
                || site.uses.iter().any(|used| is_wrong_on_oldest(&used.id))
            {
                if demands.require(planner, site, standing(Priority::Required)) {
                    changed.insert(site.reference().id);
                }
            // The hook runs again with any later value.
            } else if planner.purpose != Purpose::Compiled
                && may_get_another_text(planner, site)
                && let Ok(proposals) = planner.precautions(site)
            {
                demands.tasks.push(Task { proposals, standing: standing(Priority::BindingPolicy) });
                changed.insert(site.reference().id);
            }
        }
        demands
    }

    pub fn leave(&mut self, site: UseSite<'_, '_>) {
        self.assumptions.left.extend(site.uses.iter().map(|used| used.id));
    }

    /// Says whether there is a way to change the site.
    fn require(
        &mut self,
        planner: &Planner<'s, 'a>,
        site: UseSite<'s, 'a>,
        standing: Priority,
    ) -> bool {
        let proposals = match planner.mends(site) {
            Ok(proposals) => proposals,
            Err(why) => {
                self.stuck.push((site, why));
                return false;
            }
        };

        // The proof must not pass with a hidden text left to the guess. The hook's audit sees the value.
        if standing == Priority::Replaceable
            && planner.purpose != Purpose::Compiled
            && site.first.needs_text()
            && site.stack_uses().any(|stack_use| stack_use.lookup.hidden().is_some())
            && may_be_guessed_wrongly(planner, site)
        {
            self.assumptions
                .uses
                .extend(site.uses.iter().map(|used| (used.id, used.text_access())));
        }

        self.tasks.push(Task { proposals, standing });
        true
    }
}

/// The references that lead to some input which does not need text.
fn not_only_for_text(analysis: &Analysis<'_>) -> HashSet<ReferenceId> {
    let others = analysis.uses.iter().filter(|used| !used.needs_text());
    others.flat_map(|used| [used.origin.id, used.site.id]).collect()
}

fn is_broken(site: UseSite<'_, '_>) -> bool {
    let is_missing = |stack_use: &StackUse| matches!(stack_use.lookup, Lookup::Missing);
    let is_unsettled = |stack_use: &StackUse| {
        if site.is_placeholder() { is_missing(stack_use) } else { stack_use.has_two_readings() }
    };
    site.stack_uses().any(|stack_use| stack_use.problem().is_some() || is_unsettled(stack_use))
}

/// Whether a reference that needs text is right only as long as its key keeps its value.
fn may_get_another_text(planner: &Planner<'_, '_>, site: UseSite<'_, '_>) -> bool {
    let (analysis, used) = (planner.analysis, site.first);
    analysis.release.guesses() && used.needs_text()
        && used.alias.is_none()
        && is_one_scalar(analysis, site)
        && is_a_key(analysis, site)
        // A map's key can be no call, so nothing there could pass on the secrecy of a variable.
        && (site.reference().slot != Slot::Key || !site.stack_uses().any(|stack_use| stack_use.passes_secret))
        && !site.may_rely_on_its_guess()
        && (used.origin.candidates.item().is_none() || planner.may_inline)
}

/// Whether an alias could stand for the reference.
fn is_one_scalar(analysis: &Analysis<'_>, site: UseSite<'_, '_>) -> bool {
    let is_scalar = |stack_use: &StackUse| {
        stack_use.lookup.written().is_none_or(|written| written.node.scalar().is_some())
    };
    site.first.key_path.path.is_empty()
        && site.stack_uses().all(is_scalar)
        && site.reference().takes_a_binding()
        && !site.may_read_a_structure(&analysis.program.project)
}

/// A name that nothing sets may be a variable of a script, which a binding would bury.
fn is_a_key(analysis: &Analysis<'_>, site: UseSite<'_, '_>) -> bool {
    !site.stack_uses().all(StackUse::is_unset)
        || !is_intended_as_text(analysis.program, site.first.origin)
}

/// Whether a value that we cannot see would reach a typed input through the guess, or lose its secrecy.
fn may_be_guessed_wrongly(planner: &Planner<'_, '_>, site: UseSite<'_, '_>) -> bool {
    let (analysis, used) = (planner.analysis, site.first);
    let Some(primitive) =
        used.expected_type().and_then(|expected_type| used.primitive(expected_type.ty))
    else {
        return false;
    };
    let hidden = || {
        site.stack_uses()
            .filter(|stack_use| !stack_use.has_inner_quotes)
            .filter_map(|stack_use| stack_use.lookup.hidden())
    };
    let is_for_any_value = !planner.may_inline && !site.may_rely_on_its_guess();
    let is_unseen = is_for_any_value || hidden().any(|hidden| hidden != HiddenReason::NoStack);
    let is_exposed = match &used.alias {
        Some(alias) => {
            // A binding has no default, so it serves only where the key is sure to have a value.
            let may_be_secret = |hidden: HiddenReason| match hidden {
                HiddenReason::Secret | HiddenReason::Computed => true,
                HiddenReason::Environment => alias.declaration.default().is_none(),
                HiddenReason::NoStack => false,
            };
            alias.primitive.is_some_and(|own| {
                own != primitive && is_unseen
                    || alias.strips_secrecy
                        && hidden().any(may_be_secret)
                        && is_stripped(analysis, &alias.key)
            })
        }
        None => {
            is_unseen
                // A stack that lacks the key would read the variable of its name.
                && (used.origin.candidates.item().is_none() || hidden().next().is_some())
                && is_a_key(analysis, site)
                && !site.stack_uses().all(|stack_use| matches!(stack_use.lookup, Lookup::Missing))
        }
    };
    is_exposed && is_one_scalar(analysis, site)
}

fn is_stripped(analysis: &Analysis<'_>, key: &Key) -> bool {
    let program = analysis.program;
    program
        .stripping_references()
        .into_iter()
        .any(|reference| program.alias(reference).is_some_and(|alias| alias.key == *key))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bind::{Change, Replacement};

    fn planned(planner: &Planner<'_, '_>) -> &'static str {
        let demands = Demands::of(planner);
        match demands.tasks.first().map(|task| &task.proposals[0].changes[0]) {
            None if demands.stuck.is_empty() => "left",
            None => "stuck",
            Some(Change::Replace(_, Replacement::Inline(_))) => "inlined",
            Some(_) => "bound",
        }
    }

    #[test]
    fn only_plain_text_is_inlined_and_only_for_one_stack() {
        for (output, config, for_one, for_all) in [
            ("${k}", "k: word", "bound", "bound"),
            ("${k}", "k: '1.30'", "inlined", "bound"),
            ("$<config:k>", "k: word", "inlined", "bound"),
            ("${k}", "k: {secure: x}", "bound", "bound"),
            ("$<config:k|decimal(1)>", "k: 1", "inlined", "stuck"),
            ("$<config:k|decimal(1)>", "k: {secure: x}", "stuck", "stuck"),
        ] {
            let analysis =
                Analysis::sample(&format!("outputs: {{tags: {{a: '{output}'}}}}"), config);
            let planner = || Planner::new(&analysis, Purpose::Generated);
            assert_eq!(
                [planned(&planner().inlining()), planned(&planner())],
                [for_one, for_all],
                "{output} with {config}"
            );
        }
    }
}
