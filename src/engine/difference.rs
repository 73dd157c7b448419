//! What a fix has changed in each file, with the secrets taken out.

use super::Fixed;
use super::redact::Redactor;
use crate::config::Files;
use crate::program::Program;
use crate::text::Source;
use std::sync::Arc;

/// One changed file, fit to be shown.
pub(crate) struct Difference {
    pub old: Arc<Source>,
    pub new: Arc<Source>,
    pub has_secrets: bool,
}

impl Fixed {
    pub fn differences(&self, original: &Files) -> Vec<Difference> {
        let (before, after) = (Program::of_files(original), Program::of_files(&self.files));
        let (mut before, mut after) = (Redactor::new(&before), Redactor::new(&after));
        let differences = original.changed_in(&self.files).map(|(old, new)| {
            let (masked_old, masked_new) =
                (before.source(&old.source.path), after.source(&new.source.path));
            Difference {
                has_secrets: masked_old.is_some(),
                old: masked_old.unwrap_or(old.source.clone()),
                new: masked_new.unwrap_or(new.source.clone()),
            }
        });
        differences.collect()
    }
}
