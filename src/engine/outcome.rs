//! What every command does last: make its findings fit to show.

use crate::config::{File, Project};
use crate::diagnostic::{Finding, INVALID_FILE};
use crate::lint::NotChecked;
use crate::text::{Location, Source};
use std::path::Path;
use std::sync::Arc;

/// A file that cannot be read, or edited safely.
pub(crate) type Failure = Box<Finding>;

#[derive(Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    pub not_checked: Vec<NotChecked>,
}

impl Outcome {
    /// Sorts the findings, and points them at copies of the files whose secrets are masked.
    pub(super) fn new(
        project: &Project<'_>,
        mut findings: Vec<Finding>,
        not_checked: Vec<NotChecked>,
    ) -> Self {
        let files: foldhash::HashMap<&Path, &File> =
            project.files.iter().map(|file| (file.source.path.as_path(), file)).collect();
        let mut masked: foldhash::HashMap<*const Source, Arc<Source>> = Default::default();
        let mut mask = |place: &mut Location| {
            let copy = masked.entry(Arc::as_ptr(&place.source)).or_insert_with(|| {
                match files.get(place.source.path.as_path()).map(|file| project.secret_spans(file))
                {
                    Some(spans) if !spans.is_empty() => Arc::new(place.source.masked(&spans)),
                    _ => place.source.clone(),
                }
            });
            place.source = copy.clone();
        };
        for finding in &mut findings {
            mask(&mut finding.place);
            finding.related.iter_mut().for_each(|(place, _)| mask(place));
        }
        findings.sort_by(|a, b| a.place.order().cmp(&b.place.order()));
        Self { findings, not_checked }
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    pub fn could_not_run(&self) -> bool {
        self.findings.iter().any(|finding| finding.rule == INVALID_FILE)
    }

    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.not_checked.extend(other.not_checked);
    }
}

impl From<Vec<Finding>> for Outcome {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, not_checked: Vec::new() }
    }
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        vec![*failure].into()
    }
}
