//! The result of a command: its findings, sorted and with secrets masked.

use crate::diagnostic::{CANNOT_RUN, FatalError, Finding, INVALID_FILE};
use crate::lint;
use crate::lint::{NotChecked, UncheckedPart};
use crate::program::Program;
use crate::secrecy::Excerpts;
use std::path::Path;

#[derive(Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    /// Values that could not be checked because no file shows them, such as secrets.
    pub not_checked: Vec<NotChecked>,
    /// Providers that lack types, and programs that cannot be seen.
    pub unchecked_parts: Vec<UncheckedPart>,
    /// True if a project with the `strict` setting has any finding, even a warning.
    pub fails_strictly: bool,
}

impl Outcome {
    /// Sorts the findings by location, and masks the secrets in them.
    pub(super) fn new<'a>(
        program: &'a Program<'a>,
        mut findings: Vec<Finding>,
        mut not_checked: Vec<NotChecked>,
    ) -> Self {
        let mut unchecked_parts = lint::list_unchecked_parts(program);
        if !findings.is_empty() || !not_checked.is_empty() || !unchecked_parts.is_empty() {
            let mut excerpts = program.excerpts();
            findings.iter_mut().for_each(|finding| redact(&mut excerpts, finding));
            not_checked.retain(|unchecked| {
                !excerpts.is_in_secret(&unchecked.place) || is_project_key(program, &unchecked.key)
            });
            for part in &mut unchecked_parts {
                if excerpts.is_in_secret(&part.place) {
                    (part.provider, part.token) = (None, None);
                }
            }
        }
        findings.sort_by(|a, b| a.place.sort_key().cmp(&b.place.sort_key()));
        let project = &program.project;
        let folder = project.files.project.source.path.parent();
        let own = findings.iter_mut().filter(|finding| !finding.is_from_component);
        own.for_each(|finding| finding.folder = folder.map(Path::to_owned));
        let fails_strictly = project.settings.strict == Some(true) && !findings.is_empty();
        Self { findings, not_checked, unchecked_parts, fails_strictly }
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    pub fn could_not_run(&self) -> bool {
        self.findings.iter().any(|finding| [INVALID_FILE, CANNOT_RUN].contains(&finding.rule))
    }

    pub fn merge(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.not_checked.extend(other.not_checked);
        self.unchecked_parts.extend(other.unchecked_parts);
        self.fails_strictly |= other.fails_strictly;
    }
}

impl From<Vec<Finding>> for Outcome {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, ..Self::default() }
    }
}

impl From<FatalError> for Outcome {
    fn from(error: FatalError) -> Self {
        vec![*error].into()
    }
}

/// Masks the secrets in a finding. The rule's summary replaces a message that could leak one.
pub(crate) fn redact(excerpts: &mut Excerpts<'_>, finding: &mut Finding) {
    let summary = lint::find_rule(finding.rule).map_or("there is a mistake", |rule| rule.summary);
    excerpts.redact(finding, summary);
}

/// True if `name` is one of the project's config keys, and so is safe to show.
fn is_project_key(program: &Program<'_>, name: &str) -> bool {
    program
        .project
        .parse_key_path(name)
        .is_some_and(|key_path| program.project.keys.contains(&key_path.key))
}
