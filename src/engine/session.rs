//! What every command does first and last: analyse the files, and make findings fit to show.

use crate::diagnostic::{Finding, INVALID_FILE};
use crate::pulumi::{File, Files, Project, Shape, program_block};
use crate::resolve::Analysis;
use crate::rules::Unchecked;
use crate::schema::Schema;
use crate::text::{Location, Source};
use std::path::Path;
use std::sync::Arc;

/// A file that cannot be read, or edited safely.
pub(crate) type Failure = Box<Finding>;

#[derive(Default)]
pub(crate) struct Outcome {
    pub findings: Vec<Finding>,
    pub unchecked: Vec<Unchecked>,
}

impl Outcome {
    /// Sorts the findings, and points them at copies of the files whose secrets are masked.
    pub(super) fn new(
        project: &Project<'_>,
        mut findings: Vec<Finding>,
        unchecked: Vec<Unchecked>,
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
        Self { findings, unchecked }
    }

    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    pub fn could_not_run(&self) -> bool {
        self.findings.iter().any(|finding| finding.rule == INVALID_FILE)
    }

    pub fn absorb(&mut self, other: Self) {
        self.findings.extend(other.findings);
        self.unchecked.extend(other.unchecked);
    }
}

impl From<Vec<Finding>> for Outcome {
    fn from(findings: Vec<Finding>) -> Self {
        Self { findings, unchecked: Vec::new() }
    }
}

impl From<Failure> for Outcome {
    fn from(failure: Failure) -> Self {
        vec![*failure].into()
    }
}

/// Whether the program is read even where another compiler may change it first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Always,
    KnownPrograms,
}

pub(super) fn analyse<T>(
    files: &Files,
    stack: Option<&str>,
    reach: Reach,
    work: impl for<'a> FnOnce(&'a Analysis<'a>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let schema = files.schema.as_ref().map(Schema::read).transpose()?.unwrap_or_default();
    let project = Project::read(files, stack);
    if project.shape == Shape::Foreign && reach == Reach::KnownPrograms {
        return work(&Analysis::of_config(&project, &schema));
    }
    let program = project.program;
    if let Some(alias) = program.document.first_alias
        && program_block(program.root()).is_some()
    {
        let finding = Finding::error(
            INVALID_FILE,
            program.at(alias),
            "Pulumi refuses YAML aliases in a program",
        );
        let finding = finding.help("put the value under `variables:` and write `${name}`");
        return Err(Box::new(Finding { hide_source: true, ..finding }));
    }
    work(&Analysis::new(&project, &schema))
}
