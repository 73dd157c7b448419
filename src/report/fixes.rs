//! What `fix` did to deployed values, and its edits as a diff.

use super::Paths;
use crate::engine::{Applied, Difference};
use crate::text::shorten;

pub(crate) fn applied(fixes: &[Applied], paths: &Paths) -> String {
    let mut out = String::new();
    for Applied { finding, effects } in fixes {
        let key =
            finding.key.as_ref().map(|key| format!(" `{}`", shorten(key))).unwrap_or_default();
        out.push_str(&format!("{}: fixed{key} [{}]\n", paths.place(&finding.place), finding.rule));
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
    let (path, context) = (paths.show(&old.path), if *has_secrets { 0 } else { 3 });
    let lines = similar::TextDiff::from_lines(&old.text, &new.text);
    lines.unified_diff().context_radius(context).header(&path, &path).to_string()
}
