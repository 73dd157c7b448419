//! No edit of any kind breaks a project, in generated repositories whose projects share files.
//! `tests/real` runs a sample of the same on real Pulumi.

use crate::support::repositories::{EDITS, Repository};
use crate::support::{Dir, seeds};
use serde_json::Value as Json;

/// The inputs that `values` predicts, by the name under which Pulumi knows each resource.
fn predicted(dir: &Dir, project: &str) -> Option<Json> {
    let values = dir.run(&format!("values {project} --output-format json")).ok().json();
    let stack = &values["stacks"]["dev"];
    // Pulumi goes on without a resource that stands at the top level.
    let is_fatal =
        |failure: &Json| !failure.as_str().unwrap().contains("is not a field of a project");
    let resources = stack["resources"].as_object().unwrap().iter().map(|(entry, inputs)| {
        let name = stack["snapshot"]["resources"][entry]["name"].as_str().unwrap_or(entry);
        (name.to_owned(), inputs.clone())
    });
    (!stack["stops"].as_array().unwrap().iter().any(is_fatal)).then(|| resources.collect())
}

#[test]
fn no_edit_breaks_its_own_project_or_one_that_shares_its_files() {
    for edit in EDITS {
        let changed = seeds(20).filter(|seed| {
            let dir = Dir::new(&[]);
            Repository::generate(&dir, *seed, edit, "")
                .assert_edit_is_safe(|project| predicted(&dir, project))
        });
        assert!(changed.count() > 0, "{edit:?} was always refused");
    }
}
