//! What differs between the bundled language host and the newest, where a fixture cannot show it.

use crate::pulumi::Pulumi;
use crate::support::Dir;

const UP: &str = "up --yes --skip-preview -s dev";
const MERGING: &str = "name: app\nruntime: {name: yaml, options: {merge: true}}\n";
const DATABASE: &str = "resources:\n  it: {type: 'probe:Thing', properties: {text: data}}\n";

#[test]
fn the_fix_keeps_a_host_that_ignores_merge_from_deleting() {
    let dir = Dir::new(&[("Pulumi.yaml", MERGING), ("db.yaml", DATABASE), ("Pulumi.dev.yaml", "")]);
    let mut pulumi = Pulumi::new("newest", dir);
    let has_database = |pulumi: &Pulumi| pulumi.state_file("dev").contains("Thing::it");
    assert_eq!(pulumi.up("dev")["text"], "data");
    pulumi.pair = "current";
    pulumi.run(UP).ok();
    assert!(!has_database(&pulumi));

    pulumi.dir.run("check").exits(1).says("unsupported-merge");
    pulumi.dir.run("fix").ok();
    pulumi.dir.run("check --strict").ok();
    pulumi.pair = "newest";
    assert_eq!(pulumi.up("dev")["text"], "data");
    pulumi.pair = "current";
    assert_ne!(pulumi.run(UP).code, 0);
    assert!(has_database(&pulumi));
}

#[test]
fn only_the_newest_host_runs_a_program_in_pulumi_yml() {
    let program = format!("name: app\nruntime: yaml\n{DATABASE}");
    let dir = Dir::new(&[("Pulumi.yaml", &program), ("Pulumi.dev.yaml", "")]);
    let mut pulumi = Pulumi::new("current", dir);
    pulumi.shell("mv Pulumi.yaml Pulumi.yml && mv Pulumi.dev.yaml Pulumi.dev.yml").ok();
    assert_ne!(pulumi.run(UP).code, 0);
    pulumi.dir.run("check").exits(1).says("hidden-program").says("1.39");

    pulumi.pair = "newest";
    pulumi.dir.write("Pulumi.yml", program + "pyamlfix: {pulumi: '3.278'}\n");
    pulumi.dir.run("check").ok();
    assert_eq!(pulumi.up("dev")["text"], "data");
}
