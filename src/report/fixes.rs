//! The output of `fix`: the applied fixes, the deployed values that they change, and the diff.

use super::Paths;
use crate::diagnostic::Finding;
use crate::engine::{ChangedValues, DeprecationRemedy, FileDiff, FixResult, ValueTransition};
use crate::text::{Command, help, pluralize, shorten};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Lists the fixes that were applied, and then the deployed values that they change.
pub(crate) fn applied_fixes(fixes: &[Finding], changed: &[ChangedValues], paths: &Paths) -> String {
    let mut out = String::new();
    for finding in fixes {
        let key =
            finding.key.as_ref().map(|key| format!(" `{}`", shorten(key))).unwrap_or_default();
        let elsewhere =
            finding.duplicates_note().map(|text| format!(", and {text}")).unwrap_or_default();
        out +=
            &format!("{}: fixed{key} [{}]{elsewhere}\n", paths.place(&finding.place), finding.rule);
    }
    if !changed.is_empty() {
        out += "These deployed values change:\n";
    } else if !fixes.is_empty() {
        out += "No deployed value changes.\n";
    }
    for ChangedValues { subjects, transitions } in changed {
        out.extend(subjects.iter().map(|subject| format!("  {subject}\n")));
        for ValueTransition { stacks, before, after } in transitions {
            out += &format!("    {}: {before} -> {after}\n", stacks.join(", "));
        }
    }
    out
}

/// Returns a unified diff of one file. A file with secrets gets no context lines, since masked
/// context would stop the diff from applying.
pub(crate) fn unified_diff(FileDiff { old, new, has_secrets }: &FileDiff, paths: &Paths) -> String {
    let context = if *has_secrets { 0 } else { 3 };
    let lines = similar::TextDiff::from_lines(&old.text, &new.text);
    lines
        .unified_diff()
        .context_radius(context)
        .header(&paths.display(&old.path), &paths.display(&new.path))
        .to_string()
}

/// The totals of one run's fixes, over all projects.
#[derive(Default)]
pub(crate) struct FixTotals {
    pub applied: usize,
    /// The folders of the projects in which a deployed value changes.
    folders: Vec<PathBuf>,
    /// True if one of those is a plugin, which cannot be previewed itself.
    has_plugin: bool,
    /// Each way to avoid Pulumi's deprecation warning, with the folder of one project it applies
    /// to.
    remedies: BTreeMap<DeprecationRemedy, PathBuf>,
}

impl FixTotals {
    pub fn add(&mut self, fixed: &FixResult, changed: &[ChangedValues], folder: &Path) {
        self.applied += fixed.applied.len();
        if !changed.is_empty() && !self.folders.iter().any(|known| known == folder) {
            self.folders.push(folder.to_owned());
            self.has_plugin |= fixed.files.is_plugin();
        }
        self.remedies.extend(fixed.remedies.iter().map(|remedy| (*remedy, folder.to_owned())));
    }

    pub fn for_project(fixed: &FixResult, changed: &[ChangedValues], folder: &Path) -> Self {
        let mut changes = Self::default();
        changes.add(fixed, changed, folder);
        changes
    }
}

/// Counts the applied fixes, and warns about changed values and Pulumi's deprecation warning.
pub(crate) fn fix_summary(
    FixTotals { applied, folders, has_plugin, remedies }: &FixTotals,
    paths: &Paths,
) -> String {
    let mut out = String::new();
    let mut sentences =
        Vec::from_iter((*applied > 0).then(|| format!("Applied {}.", pluralize(*applied, "fix"))));
    if !folders.is_empty() {
        let preview = match &folders[..] {
            [_] if *has_plugin => "preview each project that uses the plugin".into(),
            [folder] => paths.adjust_commands(help!["run ", Command::PREVIEW], folder),
            _ => "preview each project".into(),
        };
        sentences.push(format!("A changed value can replace a resource: {preview} first."));
    }
    if !sentences.is_empty() {
        out += &(sentences.join(" ") + "\n");
    }
    if !remedies.is_empty() {
        out += "Pulumi will now warn that `configuration:` is deprecated.\n";
    }
    for (remedy, folder) in remedies {
        let advice = match remedy {
            DeprecationRemedy::SetOldestVersion => {
                help![
                    "If your oldest CLI is 3.198 or later, put `pulumi: \"3.198\"` in .pyamlfix.yaml and run ",
                    Command::FIX,
                    " to remove the warning.\n"
                ]
            }
            DeprecationRemedy::UseHookedShape => {
                help![
                    "In a plain project, some of these keys can be bound only under `configuration:`. To avoid the warning, switch to the hooked shape with ",
                    Command::INIT,
                    ".\n"
                ]
            }
        };
        out += &paths.adjust_commands(advice, folder).to_string();
    }
    out
}
