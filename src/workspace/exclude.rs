//! The `exclude` setting: patterns as in `.gitignore`, from the folder of the file that holds them.

use crate::config::Stated;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct Exclusions(Vec<Gitignore>);

impl Exclusions {
    /// A pattern that a flag gave counts from the working directory. One that does not parse has
    /// been reported as a mistake in the settings.
    pub fn new(patterns: &[&Stated]) -> Self {
        let folder = |pattern: &Stated| -> Option<PathBuf> {
            match &pattern.place {
                Some(place) => place.source.path.parent().map(Path::to_owned),
                None => Path::new(".").canonicalize().ok(),
            }
        };
        let of_one_file = patterns.chunk_by(|a, b| folder(a) == folder(b)).filter_map(|patterns| {
            let mut builder = GitignoreBuilder::new(folder(patterns.first()?)?);
            for pattern in patterns {
                _ = builder.add_line(None, &anchored(&pattern.text));
            }
            builder.build().ok()
        });
        Self(of_one_file.collect())
    }

    pub fn covers(&self, file: &Path) -> bool {
        let mut above = self.0.iter().filter(|it| file.starts_with(it.path()));
        above.any(|it| it.matched_path_or_any_parents(file, false).is_ignore())
    }
}

/// A shell completes a folder as `./vendor/`, which `.gitignore` would write as `/vendor/`.
fn anchored(pattern: &str) -> String {
    pattern.strip_prefix("./").map_or(pattern.to_owned(), |rest| format!("/{rest}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{Location, Source, Span};

    #[test]
    fn patterns_count_from_their_own_file() {
        let source = std::sync::Arc::new(Source::new("/repo/.pyamlfix.yaml", ""));
        let place = Some(Location { source, span: Span::at(0) });
        let patterns = ["vendor", "./old/", "*.prod.yaml", "!app/Pulumi.prod.yaml"]
            .map(|text| Stated { text: text.into(), place: place.clone() });
        let exclusions = Exclusions::new(&patterns.each_ref());
        for (file, is_covered) in [
            ("/repo/a/vendor/b/Pulumi.yaml", true),
            ("/repo/old/Pulumi.yaml", true),
            ("/repo/a/old/Pulumi.yaml", false),
            ("/repo/a/Pulumi.prod.yaml", true),
            ("/repo/app/Pulumi.prod.yaml", false),
            ("/vendor/Pulumi.yaml", false),
        ] {
            assert_eq!(exclusions.covers(Path::new(file)), is_covered, "{file}");
        }
    }
}
