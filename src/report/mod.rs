//! Output formats. Each is a pure function to text; styled text holds ANSI codes.

mod advice;
mod drift;
mod explain;
mod fixes;
mod full;
mod hover;
mod init;
mod json;
mod machine;
mod promotion;
mod rules;
mod sarif;
mod snapshots;
mod summary;
mod values;

pub(crate) use drift::{drift_json, drift_text};
pub(crate) use explain::{explain_json, explain_table};
pub(crate) use fixes::{Changes, after_fixes, applied, diff};
pub(crate) use full::full;
pub(crate) use hover::{Markup, hover_text};
pub(crate) use init::next_steps;
pub(crate) use json::json;
pub(crate) use machine::{concise, github};
pub(crate) use promotion::{promotion_json, promotion_text};
pub(crate) use rules::{rule_list, rule_page};
pub(crate) use sarif::sarif;
pub(crate) use snapshots::snapshot_failure;
pub(crate) use summary::{MOST_IN_FULL, not_checked, summary};
pub(crate) use values::{values_json, values_yaml, values_yaml_of_many};

use crate::text::Location;
use std::path::{Path, PathBuf};

/// Spells paths relative to the folder that the user is in.
#[derive(Default)]
pub(crate) struct Paths(pub PathBuf);

impl Paths {
    /// A path that shares only the root with that folder stays absolute.
    pub fn show(&self, path: &Path) -> String {
        let related = path.components().zip(self.0.components()).take(2).all(|(a, b)| a == b);
        let relative = if related && self.0.is_absolute() {
            pathdiff::diff_paths(path, &self.0)
        } else {
            None
        };
        relative
            .as_deref()
            .unwrap_or(path)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// `file:line:column`
    fn place(&self, place: &Location) -> String {
        let (line, column) = place.position();
        format!("{}:{line}:{column}", self.show(&place.source.path))
    }
}

/// The documents of several projects, each under its folder.
pub(crate) fn projects_json(
    documents: impl Iterator<Item = (String, serde_json::Value)>,
) -> String {
    pretty(
        &serde_json::json!({"version": json::VERSION, "projects": serde_json::Map::from_iter(documents)}),
    )
}

pub(crate) fn pretty(document: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(document).unwrap_or_default() + "\n"
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_relative_unless_it_shares_only_the_root() {
        let show = |path| Paths("/repo/app".into()).show(Path::new(path));
        assert_eq!(
            ["/repo/app/a.yaml", "/repo/web/a.yaml", "/etc/a.yaml"].map(show),
            ["a.yaml", "../web/a.yaml", "/etc/a.yaml"]
        );
    }
}
