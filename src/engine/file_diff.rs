//! The old and new text of each file that a fix changes, for `--diff` to print.

use super::FixResult;
use crate::config::Files;
use crate::program::Program;
use crate::text::{Source, Span};
use std::sync::Arc;

/// One changed file, with secrets masked in both versions.
pub(crate) struct FileDiff {
    pub old: Arc<Source>,
    pub new: Arc<Source>,
    pub has_secrets: bool,
}

impl FixResult {
    pub fn file_diffs(&self, original: &Files) -> Vec<FileDiff> {
        let (old_parts, new_parts) =
            (original.split_by_component(), self.files.split_by_component());
        let [before, after] = [&old_parts, &new_parts]
            .map(|parts| Vec::from_iter(parts.iter().map(|part| Program::from_files(part))));
        let differences = original.changed_files(&self.files).map(|(old, new)| {
            let (old_spans, new_spans) =
                (secret_spans(&before, &old.source), secret_spans(&after, &new.source));
            FileDiff {
                has_secrets: !old_spans.is_empty() || !new_spans.is_empty(),
                old: Arc::new(old.source.masked(&old_spans)),
                new: Arc::new(new.source.masked(&new_spans)),
            }
        });
        differences.collect()
    }
}

/// Returns the spans of `source` that are secret in any of the programs. There are several programs
/// when a plugin's components share one file.
fn secret_spans(programs: &[Program<'_>], source: &Arc<Source>) -> Vec<Span> {
    programs.iter().flat_map(|program| program.excerpts().secret_spans(source).to_vec()).collect()
}
