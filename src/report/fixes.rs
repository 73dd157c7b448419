//! What `fix` did to deployed values, and its edits as a diff.

use super::Paths;
use crate::engine::{Applied, Difference, Remedy};
use crate::text::{count, shorten};
use std::collections::BTreeSet;

pub(crate) fn applied(fixes: &[Applied], paths: &Paths) -> String {
    let mut out = String::new();
    for Applied { finding, effects } in fixes {
        let key =
            finding.key.as_ref().map(|key| format!(" `{}`", shorten(key))).unwrap_or_default();
        let elsewhere = finding.elsewhere().map(|it| format!(", and {it}")).unwrap_or_default();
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

/// What to know after fixes have been applied.
pub(crate) fn after_fixes(applied: usize, remedies: &BTreeSet<Remedy>) -> String {
    let mut out = String::new();
    if applied > 0 {
        out += &format!(
            "Applied {}. A changed value can replace a resource: run `pulumi preview` first.\n",
            count(applied, "fix")
        );
    }
    if !remedies.is_empty() {
        out += "Pulumi will now warn that `configuration:` is deprecated.\n";
    }
    out.extend(remedies.iter().map(|remedy| match remedy {
        Remedy::Setting => "If your oldest CLI is 3.198 or later, put `pulumi: \"3.198\"` in .pyamlfix.yaml and run `pyamlfix` to remove the warning.\n",
        Remedy::HookedShape => "Some of these keys have no other binding in a plain project. The hooked shape has one: see `pyamlfix init`.\n",
    }));
    out
}
