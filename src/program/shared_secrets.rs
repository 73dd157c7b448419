//! Adds the secrets that other projects have in shared files, since a key in a shared stack file
//! may be another project's password.

use super::Program;
use crate::config::{Files, SecretPlace};
use crate::memo::get_or_compute;
use crate::secrecy::{Classifier, DeferredSecrets, Secrets};

/// Records the uses of keys and literals in one project.
type Classify = for<'p> fn(&'p Program<'p>) -> Classifier<'p>;

/// Classifies the program. Finding the other projects means searching the repository, so that is
/// done at once only if this project has a linked or outside file. A key that it does not read is
/// a weaker sign of sharing, and the search then waits until a value that they may read is needed.
pub(super) fn with_secrets_of_other_projects<'a>(
    program: &'a Program<'a>,
    classify: Classify,
) -> Secrets {
    let mut classifier = classify(program);
    let (project, files) = (&program.project, program.project.files);
    if files.has_external_files() {
        classifier.import_secrets(places_of_others(files, classify));
        return classifier.finish();
    }
    let settings = || project.stacks.iter().flat_map(|stack| &stack.entries);
    if settings().all(|(key, _)| classifier.is_read(key)) {
        return classifier.finish();
    }
    // A key without a prefix belongs to every project that reads the file.
    let may_be_shared = settings().filter(|(key, setting)| {
        !classifier.is_read(key) || setting.entry.key.text().is_some_and(|text| !text.contains(':'))
    });
    let values = may_be_shared.map(|(_, setting)| setting.file.locate(setting.entry.value.span));
    let (files, values) = (files.clone(), Vec::from_iter(values));
    let deferred = DeferredSecrets::new(values, move || {
        let program = Program::from_files(&files);
        let mut classifier = Classifier::new(&program.project, &program.schema);
        classifier.import_secrets(places_of_others(&files, classify));
        classifier.finish_imported()
    });
    classifier.finish().with_deferred(deferred)
}

/// Returns the locations of the secrets in the files of the other readers. Cached for each.
fn places_of_others(files: &Files, classify: Classify) -> impl Iterator<Item = &SecretPlace> {
    files.repository.other_readers().iter().flat_map(move |other| {
        get_or_compute::<Vec<_>>(&other.secrets, || {
            classify(&Program::from_files(&other.files)).finish().secret_places(&other.files)
        })
    })
}
