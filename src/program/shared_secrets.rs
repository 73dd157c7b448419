//! Adds the secrets that other projects have in shared files, since a key in a shared stack file
//! may be another project's password.

use super::Program;
use super::secrets::classify;
use crate::config::{Files, OtherProject, SecretPlace};
use crate::memo::get_or_compute;
use crate::secrecy::{Classifier, DeferredSecrets, Secrets};

/// Finishes `classifier`. Finding the other projects means searching the repository, so that is
/// done at once only if this project has a linked or outside file. A key that it does not read is
/// a weaker sign of sharing, and the search then waits until a value that they may read is needed.
pub(super) fn with_secrets_of_other_projects<'a>(
    program: &'a Program<'a>,
    mut classifier: Classifier<'a>,
) -> Secrets {
    let (project, files) = (&program.project, program.project.files);
    if files.has_external_files() {
        classifier.import_secrets(places_of_others(files));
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
        classifier.import_secrets(places_of_others(&files));
        classifier.finish_imported()
    });
    classifier.finish().with_deferred(deferred)
}

fn places_of_others(files: &Files) -> impl Iterator<Item = &SecretPlace> {
    files.repository.other_readers().iter().flat_map(|other| secret_places(other))
}

/// Returns the locations of the secrets in another project's files. Cached.
fn secret_places(other: &OtherProject) -> &[SecretPlace] {
    get_or_compute::<Vec<_>>(&other.secrets, || {
        classify(&Program::from_files(&other.files)).finish().secret_places(&other.files)
    })
}
