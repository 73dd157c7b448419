//! The `exclude` setting: `.gitignore` patterns, relative to the file that contains them.

use crate::config::{Files, SettingValue, Settings};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Compiled `exclude` patterns, with one matcher for each file or flag that sets some.
#[derive(Clone, Default)]
pub(super) struct Exclusions(Vec<Arc<Gitignore>>);

impl Exclusions {
    /// Compiles the patterns of one settings file, block or flag. `None` if `exclude` is not set.
    pub fn from_settings(settings: &Settings) -> Option<Self> {
        let list = compile(settings.exclude.as_deref()?);
        Some(Self(list.into_iter().map(Arc::new).collect()))
    }

    pub fn union<'a>(all: impl Iterator<Item = &'a Self>) -> Self {
        Self(all.flat_map(|exclusions| &exclusions.0).cloned().collect())
    }

    pub fn excludes(&self, file: &Path) -> bool {
        let mut applicable = self.0.iter().filter(|gitignore| file.starts_with(gitignore.path()));
        applicable.any(|gitignore| gitignore.matched_path_or_any_parents(file, false).is_ignore())
    }
}

impl Files {
    /// True if `exclude` names the file of this stack.
    pub fn excludes_stack(&self, name: &str) -> bool {
        !self.excluded.is_empty()
            && self.stacks.iter().any(|file| {
                file.stack_name() == Some(name) && self.excluded.contains(&file.source.path)
            })
    }

    /// Lifts the exclusion of the stack that is about to be deployed, or of every stack if `name`
    /// is `None`, so that its errors are reported. Do not fix the files afterwards.
    pub fn include_stack(&mut self, name: Option<&str>) {
        for file in self.stacks.iter().filter(|file| name.is_none() || file.stack_name() == name) {
            self.excluded.retain(|path| *path != file.source.path);
        }
    }
}

/// Builds a matcher. Invalid patterns are skipped, since the settings check reports them.
fn compile(patterns: &[SettingValue]) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(base_folder(patterns.first()?)?);
    for pattern in patterns {
        _ = builder.add_line(None, &normalise_dot_prefix(&pattern.text));
    }
    builder.build().ok()
}

/// Returns the folder that a pattern is relative to: its file's, or for a flag the current one.
fn base_folder(pattern: &SettingValue) -> Option<PathBuf> {
    match &pattern.place {
        Some(place) => place.source.path.parent().map(Path::to_owned),
        None => Path::new(".").canonicalize().ok(),
    }
}

/// Turns `./vendor/`, as a shell completes it, into the `.gitignore` form `/vendor/`.
fn normalise_dot_prefix(pattern: &str) -> String {
    pattern.strip_prefix("./").map_or(pattern.to_owned(), |rest| format!("/{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Location, Source, Span};

    #[test]
    fn patterns_are_relative_to_their_settings_file() {
        let source = std::sync::Arc::new(Source::new("/repo/.pyamlfix.yaml", ""));
        let place = Some(Location { source, span: Span::at(0) });
        let patterns = ["vendor", "./old/", "*.prod.yaml", "!app/Pulumi.prod.yaml"]
            .map(|text| SettingValue { text: text.into(), place: place.clone() });
        let settings = Settings { exclude: Some(patterns.into()), ..Settings::default() };
        let exclusions = Exclusions::from_settings(&settings).unwrap();
        for (file, is_excluded) in [
            ("/repo/a/vendor/b/Pulumi.yaml", true),
            ("/repo/old/Pulumi.yaml", true),
            ("/repo/a/old/Pulumi.yaml", false),
            ("/repo/a/Pulumi.prod.yaml", true),
            ("/repo/app/Pulumi.prod.yaml", false),
            ("/vendor/Pulumi.yaml", false),
        ] {
            assert_eq!(exclusions.excludes(Path::new(file)), is_excluded, "{file}");
        }
    }
}
