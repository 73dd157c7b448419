//! The files that a fix has changed, before and after, with their secrets masked.

use super::Fixed;
use crate::config::Files;
use crate::program::Program;
use crate::text::{Source, Span};
use std::sync::Arc;

/// One changed file, fit to be shown.
pub(crate) struct FileDiff {
    pub old: Arc<Source>,
    pub new: Arc<Source>,
    pub has_secrets: bool,
}

impl Fixed {
    pub fn differences(&self, original: &Files) -> Vec<FileDiff> {
        let (old_parts, new_parts) = (original.parts(), self.files.parts());
        let [before, after] = [&old_parts, &new_parts]
            .map(|parts| Vec::from_iter(parts.iter().map(|part| Program::of_files(part))));
        let differences = original.changed_in(&self.files).map(|(old, new)| {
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

/// What is secret to any of the programs. The components of a plugin share one file.
fn secret_spans(programs: &[Program<'_>], source: &Arc<Source>) -> Vec<Span> {
    programs.iter().flat_map(|program| program.excerpts().spans_in(source).to_vec()).collect()
}
