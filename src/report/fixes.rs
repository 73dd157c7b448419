//! What `fix` did to deployed values, and its edits as a diff.

use super::Paths;
use crate::engine::{Applied, Difference, Fixed, Remedy};
use crate::text::{Command, count, help, shorten};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) fn applied(fixes: &[Applied], paths: &Paths) -> String {
    let mut out = String::new();
    for Applied { finding, effects } in fixes {
        let key =
            finding.key.as_ref().map(|key| format!(" `{}`", shorten(key))).unwrap_or_default();
        let elsewhere = finding.elsewhere().map(|text| format!(", and {text}")).unwrap_or_default();
        out.push_str(&format!(
            "{}: fixed{key} [{}]{elsewhere}\n",
            paths.place(&finding.place),
            finding.rule
        ));
        for effect in effects {
            out.push_str(&format!(
                "    {}: {} -> {}\n",
                effect.stacks, effect.before, effect.after
            ));
        }
        if effects.is_empty() {
            out.push_str("    no value changes\n");
        }
    }
    out
}

/// A unified diff. A file with secrets gets no context lines, so that the diff still applies.
pub(crate) fn diff(Difference { old, new, has_secrets }: &Difference, paths: &Paths) -> String {
    let context = if *has_secrets { 0 } else { 3 };
    let lines = similar::TextDiff::from_lines(&old.text, &new.text);
    lines
        .unified_diff()
        .context_radius(context)
        .header(&paths.show(&old.path), &paths.show(&new.path))
        .to_string()
}

/// What the fixes of one run came to.
#[derive(Default)]
pub(crate) struct Changes {
    pub applied: usize,
    /// Those of the projects that were changed.
    folders: Vec<PathBuf>,
    /// Each with the folder of a project that it is for.
    remedies: BTreeMap<Remedy, PathBuf>,
}

impl Changes {
    pub fn add(&mut self, fixed: &Fixed, folder: &Path) {
        self.applied += fixed.applied.len();
        if !fixed.applied.is_empty() {
            self.folders.push(folder.to_owned());
        }
        self.remedies.extend(fixed.remedies.iter().map(|remedy| (*remedy, folder.to_owned())));
    }

    pub fn of(fixed: &Fixed, folder: &Path) -> Self {
        let mut changes = Self::default();
        changes.add(fixed, folder);
        changes
    }
}

/// What to know after fixes have been applied.
pub(crate) fn after_fixes(
    Changes { applied, folders, remedies }: &Changes,
    paths: &Paths,
) -> String {
    let mut out = String::new();
    if *applied > 0 {
        let preview = match &folders[..] {
            [folder] => paths.advice(help!["run ", Command::PREVIEW], folder),
            _ => "preview each project".into(),
        };
        out += &format!(
            "Applied {}. A changed value can replace a resource: {preview} first.\n",
            count(*applied, "fix")
        );
    }
    if !remedies.is_empty() {
        out += "Pulumi will now warn that `configuration:` is deprecated.\n";
    }
    for (remedy, folder) in remedies {
        let advice = match remedy {
            Remedy::Setting => {
                help![
                    "If your oldest CLI is 3.198 or later, put `pulumi: \"3.198\"` in .pyamlfix.yaml and run ",
                    Command::FIX,
                    " to remove the warning.\n"
                ]
            }
            Remedy::HookedShape => {
                help![
                    "Some of these keys have no other binding in a plain project. The hooked shape has one: see ",
                    Command::INIT,
                    ".\n"
                ]
            }
        };
        out += &paths.advice(advice, folder).to_string();
    }
    out
}
