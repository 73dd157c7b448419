//! SARIF output against the published schema of that format.

use crate::support::{Dir, repo};

#[test]
fn sarif_is_valid_against_its_schema() {
    let dir = Dir::copy_of(&repo("samples"));
    dir.write("a b/Pulumi.yaml", "name: [");
    dir.write(
        "report.json",
        dir.run("check --output-format sarif").exits(2).says("relatedLocations").out,
    );
    dir.shell(&format!(
        "check-jsonschema --regex-variant python --schemafile '{}' report.json",
        repo("target/tools/sarif.json").display()
    ))
    .ok();
}
