//! The old and new text of each file that a fix changes, for `--diff` to print.

use super::FixResult;
use super::plugin::Plugin;
use crate::config::Files;
use crate::program::Program;
use crate::text::{Source, Span};
use foldhash::HashSet;
use std::sync::Arc;

/// One changed file, with secrets masked in both versions.
pub(crate) struct FileDiff {
    pub old: Arc<Source>,
    pub new: Arc<Source>,
    pub has_secrets: bool,
}

impl FixResult {
    pub fn file_diffs(&self, original: &Files) -> Vec<FileDiff> {
        let (old, new): (Vec<_>, Vec<_>) = original
            .changed_files(&self.files)
            .map(|(old, new)| (&old.source, &new.source))
            .unzip();
        let (before, after) = (secret_spans(original, &old), secret_spans(&self.files, &new));
        let versions = old.iter().zip(before).zip(new.iter().zip(after));
        let differences = versions.map(|((old, old_spans), (new, new_spans))| FileDiff {
            has_secrets: !old_spans.is_empty() || !new_spans.is_empty(),
            old: Arc::new(old.masked(&old_spans)),
            new: Arc::new(new.masked(&new_spans)),
        });
        differences.collect()
    }
}

/// Returns the secret spans of each of `sources`, which are among the project's files.
fn secret_spans(files: &Files, sources: &[&Arc<Source>]) -> Vec<Vec<Span>> {
    if sources.is_empty() {
        return Vec::new();
    }
    let (program, plugin) = (Program::from_files(files), Plugin::split(files));
    let paths: HashSet<_> = sources.iter().map(|source| source.path.as_path()).collect();
    let mut in_components = plugin.as_ref().map(|it| it.secret_spans(&paths)).unwrap_or_default();
    let mut excerpts = program.excerpts();
    let spans = sources.iter().map(|source| {
        let own = in_components.remove(source.path.as_path());
        own.unwrap_or_else(|| excerpts.secret_spans(source).to_vec())
    });
    spans.collect()
}
