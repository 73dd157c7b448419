//! Every command on a program that the host merges from several files.

use crate::support::{Dir, stack};
use serde_json::json;

const PROJECT: &str = "name: app\nruntime: {name: yaml, options: {merge: true}}\nmain: program\n";
const FIRST: &str = "# The network.\nvariables:\n  zone: north\n";
const SECOND: &str = "resources:\n  it:\n    type: probe:Thing\n    properties:\n      labels: {zone: '${zone}', version: '${version}'}\n";

pub fn project() -> Dir {
    Dir::new(&[
        ("Pulumi.yaml", PROJECT),
        ("program/a.yaml", FIRST),
        ("program/b.yaml", SECOND),
        ("Pulumi.dev.yaml", &stack("version: \"1.30\"")),
    ])
}

#[test]
fn a_finding_and_its_edit_are_in_the_file_that_has_the_reference() {
    let dir = project();
    dir.run("check --output-format concise").exits(1).says("program/b.yaml:5:");
    dir.run("check program/b.yaml").exits(1).says("retyped-reference");
    dir.run("fix").ok();
    assert_eq!(dir.read("Pulumi.yaml"), PROJECT);
    assert!(
        dir.read("program/a.yaml").starts_with(FIRST)
            && !dir.read("program/b.yaml").contains("'${version}'")
    );
    assert_eq!(
        dir.values("dev")["resources"]["it"]["labels"],
        json!({"zone": "north", "version": "1.30"})
    );
    dir.run("check --strict").ok();
}

#[test]
fn explain_and_snapshots_read_every_file() {
    let dir = project();
    dir.run("explain version").ok().says("b.yaml:5");
    dir.run("").ok();
    dir.run("test --update").ok();
    dir.edit("program/a.yaml", "north", "south");
    dir.run("test").exits(1).says("south");
}

#[test]
fn a_broken_file_is_named() {
    let dir = project();
    dir.write("program/c.yaml", "outputs: {a");
    dir.run("check").exits(2).says("program/c.yaml");
}

#[test]
fn init_and_render_to_one_file_say_why_they_cannot_work() {
    let dir = project();
    for command in ["init", "init --shape rendered", "render -o whole.yaml"] {
        dir.run(command).exits(2).says("merge");
    }
    assert_eq!([dir.read("Pulumi.yaml"), dir.read("program/b.yaml")], [PROJECT, SECOND]);
    dir.run("render").ok().says("1.30").says("The network.");
}
