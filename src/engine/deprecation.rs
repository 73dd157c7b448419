//! Detects when fixes add a `configuration:` block, for which Pulumi prints a deprecation warning.

use super::read;
use crate::bind::{AliasForm, FormSelector, Purpose, generated_entries};
use crate::config::Files;
use std::collections::BTreeSet;

/// A way for the user to get rid of the deprecation warning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DeprecationRemedy {
    /// Set `pulumi:` to 3.198 or later, which allows bindings that need no `configuration:` block.
    SetOldestVersion,
    /// Use the hook, since some binding has no other form in a file that the Pulumi CLI reads.
    UseHookedShape,
}

/// Returns the remedies that apply if `after` has gained a `configuration:` block, and else none.
pub(super) fn remedies(before: &Files, after: &Files) -> BTreeSet<DeprecationRemedy> {
    let has_block = |files: &Files| {
        files.main.as_ref().unwrap_or(&files.project).root().field("configuration").is_some()
    };
    let program = (has_block(after) && !has_block(before)).then(|| read::program(after, None));
    let Some(Ok(program)) = program else { return BTreeSet::new() };
    let forms = FormSelector::new(&program.project, Purpose::Source).on_a_newer_release();
    let aliases = generated_entries(&program).into_iter().filter_map(|entry| entry.alias);
    let remedies = aliases
        .filter(|alias| AliasForm::of_alias(alias) == AliasForm::Deprecated)
        .filter_map(|alias| {
            Some(if forms.best_form(&alias.key, alias.primitive?) == AliasForm::Deprecated {
                DeprecationRemedy::UseHookedShape
            } else {
                DeprecationRemedy::SetOldestVersion
            })
        });
    remedies.collect()
}
