//! Selects the references that the output must change, and those that it binds as a precaution
//! against future config values.

use crate::bind::Purpose;
use crate::config::{HiddenReason, Key, Lookup};
use crate::infer::{Analysis, Assumptions, StackUse, UseSite};
use crate::lint::is_intended_as_text;
use crate::plan::{Planner, Priority, Proposal, Task};
use crate::program::{ReferenceId, Slot};
use foldhash::HashSet;
use std::cell::LazyCell;

/// The work that rendering hands to a `Plan`.
#[derive(Default)]
pub(super) struct OutputTasks<'s, 'a> {
    pub tasks: Vec<Task<'a>>,
    /// The assumptions for the proof, whichever proposals are chosen.
    pub assumptions: Assumptions,
    /// The sites that can be neither inlined nor bound, each with the reason.
    pub unresolvable: Vec<(UseSite<'s, 'a>, String)>,
}

impl<'s, 'a> OutputTasks<'s, 'a> {
    /// Creates a task for each site that is a placeholder, or delivers a wrong value, or might do
    /// so. Sites with missing or unconvertible values are skipped, since lint rules report them.
    pub fn collect(planner: &Planner<'s, 'a>) -> Self {
        let analysis = planner.analysis;
        let is_wrong_on_oldest = analysis.wrong_on_oldest_release();
        let non_text = LazyCell::new(|| non_text_references(analysis));
        // Editing a reference in a variable affects all of the variable's readers. That is harmless
        // if they all expect text and no visible value changes.
        let may_affect_other_readers = |site: UseSite<'_, '_>| {
            site.reference().in_variable
                && !site.is_placeholder()
                && (non_text.contains(&site.reference().id)
                    || site.stack_uses().any(StackUse::is_wrong))
        };
        let (mut output_tasks, mut changed) = (Self::default(), HashSet::default());
        for site in analysis.sites() {
            let priority = |usual: Priority| {
                if may_affect_other_readers(site) { Priority::Replaceable } else { usual }
            };
            if has_unusable_value(site) {
                output_tasks.leave_unchanged(site);
            } else if changed.contains(&site.reference().id) {
                continue;
            } else if site.is_placeholder()
                || site.stack_uses().any(StackUse::is_wrong)
                || may_be_guessed_wrongly(planner, site)
                || site.uses.iter().any(&is_wrong_on_oldest)
            {
                if output_tasks.add_required_task(planner, site, priority(Priority::Required)) {
                    changed.insert(site.reference().id);
                }
            // The hook needs no precautions, since it runs again whenever a value changes.
            } else if planner.purpose != Purpose::Compiled
                && let Some(proposals) = propose_precautions(planner, site)
            {
                output_tasks
                    .tasks
                    .push(Task { proposals, priority: priority(Priority::Precaution) });
                changed.insert(site.reference().id);
            }
        }
        output_tasks
    }

    /// Tells the proof to accept what Pulumi sends today for the uses of `site`.
    pub fn leave_unchanged(&mut self, site: UseSite<'_, '_>) {
        self.assumptions.left_as_sent.extend(site.uses.iter().map(|used| used.id));
    }

    /// Adds a task that fixes `site`. If no fix exists, records the site as unresolvable and
    /// returns false.
    fn add_required_task(
        &mut self,
        planner: &Planner<'s, 'a>,
        site: UseSite<'s, 'a>,
        priority: Priority,
    ) -> bool {
        let proposals = match planner.propose_fixes(site) {
            Ok(proposals) => proposals,
            Err(why) => {
                self.unresolvable.push((site, why));
                return false;
            }
        };

        // This task may be dropped, so make the proof reject output that leaves a hidden string to
        // type guessing. The hook does not need this, since its audit sees the real value.
        if priority == Priority::Replaceable
            && planner.purpose != Purpose::Compiled
            && site.first.expects_string()
            && site.stack_uses().any(|stack_use| stack_use.lookup.hidden_reason().is_some())
            && may_be_guessed_wrongly(planner, site)
        {
            self.assumptions
                .uses
                .extend(site.uses.iter().map(|used| (used.id, used.text_access())));
        }

        self.tasks.push(Task { proposals, priority });
        true
    }
}

/// Proposes the edits that protect a site against values that pyamlfix has not seen, if it needs
/// any.
fn propose_precautions<'a>(
    planner: &Planner<'_, 'a>,
    site: UseSite<'_, 'a>,
) -> Option<Vec<Proposal<'a>>> {
    let analysis = planner.analysis;
    if depends_on_current_value(planner, site) {
        planner.propose_precautions(site).ok()
    } else if analysis.release.host_guesses_types()
        && site.has_unchecked_secret(&analysis.program.project)
    {
        planner.propose_checks(site).ok()
    } else {
        None
    }
}

/// Returns the references that reach at least one input which does not expect text.
fn non_text_references(analysis: &Analysis<'_>) -> HashSet<ReferenceId> {
    let others = analysis.uses.iter().filter(|used| !used.expects_string());
    others.flat_map(|used| [used.key_reference.id, used.site.id]).collect()
}

/// True if, on some stack, the value cannot be converted, is missing (for a placeholder), or is
/// ambiguous, like `0400` (for a plain reference).
fn has_unusable_value(site: UseSite<'_, '_>) -> bool {
    let is_missing = |stack_use: &StackUse| matches!(stack_use.lookup, Lookup::Missing);
    let is_missing_or_ambiguous = |stack_use: &StackUse| {
        if site.is_placeholder() { is_missing(stack_use) } else { stack_use.is_ambiguous_octal() }
    };
    site.stack_uses().any(|stack_use| {
        stack_use.conversion_error().is_some() || is_missing_or_ambiguous(stack_use)
    })
}

/// True if a reference that expects text would break if its key changed to a value such as `1.30`,
/// and a binding can prevent that.
fn depends_on_current_value(planner: &Planner<'_, '_>, site: UseSite<'_, '_>) -> bool {
    let (analysis, used) = (planner.analysis, site.first);
    analysis.release.host_guesses_types() && used.expects_string()
        && used.alias.is_none()
        && is_bindable_scalar(analysis, site)
        && is_config_key(analysis, site)
        // A map key cannot be a function call, so it could not keep the secrecy of a variable.
        && (site.reference().slot != Slot::Key || !site.stack_uses().any(|stack_use| stack_use.passes_secret))
        && !site.may_rely_on_the_guess()
        && (!used.has_namesake() || planner.may_inline)
}

/// True if the reference reads a whole scalar key, in a position where a binding can replace it.
fn is_bindable_scalar(analysis: &Analysis<'_>, site: UseSite<'_, '_>) -> bool {
    let is_scalar = |stack_use: &StackUse| {
        stack_use.lookup.written_value().is_none_or(|written| written.node.scalar().is_some())
    };
    site.first.key_path.path.is_empty()
        && site.stack_uses().all(is_scalar)
        && site.reference().accepts_binding()
        && !site.may_read_a_structure(&analysis.program.project)
}

/// False if no file sets the name and it looks like literal text, such as `${HOME}` in a shell
/// script. Binding that name would hide the mistake.
fn is_config_key(analysis: &Analysis<'_>, site: UseSite<'_, '_>) -> bool {
    !site.stack_uses().all(StackUse::is_unset)
        || !is_intended_as_text(analysis.program, site.first.key_reference)
}

/// True if a value that pyamlfix cannot see could reach an input in the wrong type, or could lose
/// its secrecy through an alias.
fn may_be_guessed_wrongly(planner: &Planner<'_, '_>, site: UseSite<'_, '_>) -> bool {
    let (analysis, used) = (planner.analysis, site.first);
    let Some(primitive) = used.trusted_primitive() else {
        return false;
    };
    let hidden = || {
        site.stack_uses()
            .filter(|stack_use| !stack_use.has_inner_quotes && !stack_use.reads_computed_default)
            .filter_map(|stack_use| stack_use.lookup.hidden_reason())
    };
    // A binding may be unable to copy a computed default, so there it is only a precaution.
    let is_for_any_value = !planner.may_inline
        && !site.may_rely_on_the_guess()
        && !site.stack_uses().any(|stack_use| stack_use.reads_computed_default);
    let is_value_unknown =
        is_for_any_value || hidden().any(|hidden| hidden != HiddenReason::NoStack);
    let is_exposed = match &used.alias {
        Some(alias) => {
            // A binding has no default, so it can replace the alias only if the key is sure to be
            // set.
            let may_be_secret = |hidden: HiddenReason| match hidden {
                HiddenReason::Secret | HiddenReason::Computed => true,
                HiddenReason::Environment => alias.declaration.default().is_none(),
                HiddenReason::NoStack => false,
            };
            alias.primitive.is_some_and(|own| {
                own != primitive && is_value_unknown
                    || alias.strips_secrecy
                        && hidden().any(may_be_secret)
                        && loses_secrecy_in_alias(analysis, &alias.key)
            })
        }
        None => {
            is_value_unknown
                // If a variable has the same name, a stack without the key reads that instead.
                && (!used.has_namesake() || hidden().next().is_some())
                && is_config_key(analysis, site)
                && !site.stack_uses().all(|stack_use| matches!(stack_use.lookup, Lookup::Missing))
        }
    };
    is_exposed && is_bindable_scalar(analysis, site)
}

/// True if the program reads `key` through an alias that drops its secrecy.
fn loses_secrecy_in_alias(analysis: &Analysis<'_>, key: &Key) -> bool {
    let program = analysis.program;
    program
        .secrecy_stripping_references()
        .into_iter()
        .any(|reference| program.alias(reference).is_some_and(|alias| alias.key == *key))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bind::{Change, Replacement};

    fn outcome(planner: &Planner<'_, '_>) -> &'static str {
        let output_tasks = OutputTasks::collect(planner);
        match output_tasks.tasks.first().map(|task| &task.proposals[0].changes[0]) {
            None if output_tasks.unresolvable.is_empty() => "left",
            None => "unresolvable",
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
            ("$<config:k|decimal(1)>", "k: 1", "inlined", "unresolvable"),
            ("$<config:k|decimal(1)>", "k: {secure: x}", "unresolvable", "unresolvable"),
        ] {
            let analysis =
                Analysis::sample(&format!("outputs: {{tags: {{a: '{output}'}}}}"), config);
            let planner = || Planner::new(&analysis, Purpose::Generated);
            assert_eq!(
                [outcome(&planner().with_inlining()), outcome(&planner())],
                [for_one, for_all],
                "{output} with {config}"
            );
        }
    }
}
