//! A snapshot holds all that the files decide, and shows what would be deployed.

use crate::support::{Dir, HEAD, yaml};
use serde_json::json;

const HOOKED: &str = "name: app\nruntime: {name: yaml, options: {compiler: pyamlfix compile}}\n";

/// Asserts that `test` fails after an edit, and passes again once the snapshot is updated.
fn assert_is_seen(dir: &Dir, file: &str, from: &str, to: &str) {
    dir.run("test --update").ok();
    dir.edit(file, from, to);
    dir.run("test").exits(1);
    dir.run("test --update").ok();
    dir.run("test").ok();
}

#[test]
fn the_backend_the_secrets_provider_and_plugin_releases_are_seen() {
    let project = format!(
        "{HEAD}backend: {{url: 'postgres://app:hunter2@blue/state'}}
plugins: {{providers: [{{name: probe, path: bin, version: 1.2.0}}]}}
options: {{refresh: always}}
requiredPulumiVersion: '>=3.100.0'
outputs: {{greeting: hello}}\n"
    );
    let stack = "secretsprovider: awskms://alias/first\n";
    let dir = Dir::new(&[("Pulumi.yaml", &project), ("Pulumi.dev.yaml", stack)]);
    assert_is_seen(&dir, "Pulumi.yaml", "blue", "green");
    assert_is_seen(&dir, "Pulumi.yaml", "1.2.0", "1.3.0");
    assert_is_seen(&dir, "Pulumi.yaml", "options: {refresh: always}\n", "");
    assert_is_seen(&dir, "Pulumi.yaml", "3.100.0", "3.150.0");
    assert_is_seen(&dir, "Pulumi.dev.yaml", "first", "second");
    let snapshot = yaml(&dir.read("snapshots/dev.yaml"));
    assert_eq!(snapshot["backend"], "postgres://app:[secret]@green/state");
    assert_eq!(snapshot["secretsProvider"], "awskms://alias/second");
}

#[test]
fn an_inline_esc_value_is_seen_when_another_field_of_its_map_supplies_a_key() {
    let stack = "environment:
  values:
    db: {port: 5432, host: staging}
    pulumiConfig: {port: '${db.port}', url: 'pg://${db.host}'}\n";
    let project = format!("{HEAD}outputs: {{port: '${{port}}', url: '${{url}}'}}\n");
    let dir = Dir::new(&[("Pulumi.yaml", &project), ("Pulumi.dev.yaml", stack)]);
    assert_is_seen(&dir, "Pulumi.dev.yaml", "staging", "live");
    assert_is_seen(&dir, "Pulumi.dev.yaml", "5432", "5433");
}

#[test]
fn an_inline_esc_password_stays_masked_when_the_hook_no_longer_reads_its_key() {
    let program = "resources:\n  db: {type: 'aws:rds:Instance', properties: {instanceClass: small, password: '${word}'}}\n";
    let stack = "environment: {values: {kept: 073005511, pulumiConfig: {word: '${kept}'}}}\n";
    let project = HOOKED.to_owned() + program;
    let dir = Dir::new(&[("Pulumi.yaml", &project), ("Pulumi.dev.yaml", stack)]);
    let snapshot = &dir.values("dev")["snapshot"];
    assert_eq!(snapshot["environmentValuesInConfig"], json!({"kept": "[secret]"}));
}

#[test]
fn a_file_that_a_std_function_reads_is_seen() {
    for function in ["file", "filebase64", "filesha256"] {
        let call = format!("{{function: 'std:{function}', arguments: {{input: run.sh}}}}");
        let dir = Dir::project(&format!("outputs: {{script: {{fn::invoke: {call}}}}}\n"), "");
        dir.write("run.sh", "echo first\n");
        assert_is_seen(&dir, "run.sh", "first", "second");
    }
}

#[test]
fn a_program_that_cannot_be_seen_is_covered_by_its_config_and_says_so() {
    let chained = "{name: yaml, options: {compiler: pyamlfix compile -- cat program.txt}}";
    for runtime in ["nodejs", chained, "{name: yaml, options: {compiler: cue export}}"] {
        let dir = Dir::new(&[
            ("Pulumi.yaml", &format!("name: app\nruntime: {runtime}\n")),
            ("Pulumi.dev.yaml", "config: {size: small, pin: {secure: 'v1:first'}}\n"),
            ("Pulumi.prod.yaml", "config: {size: huge, pin: {secure: 'v1:other'}}\n"),
        ]);
        assert_is_seen(&dir, "Pulumi.dev.yaml", "small", "large");
        assert_is_seen(&dir, "Pulumi.dev.yaml", "v1:first", "v1:rotated");
        let snapshot = yaml(&dir.read("snapshots/dev.yaml"));
        assert_eq!(snapshot["config"]["size"], "large");
        assert_eq!(snapshot.get("resources"), None);
        assert_eq!(snapshot["covers"], "config only");
        dir.run("diff dev prod").says("huge").never_says("v1:");
    }
}

#[test]
fn a_stack_file_that_git_ignores_needs_no_snapshot() {
    let dir = Dir::project("outputs: {host: '${host}'}\n", "host: north");
    dir.write(".gitignore", "Pulumi.mine.yaml\n");
    dir.shell("git init -q .").ok();
    dir.run("test --update").ok();
    dir.write("Pulumi.mine.yaml", "config: {host: south}\n");
    dir.run("test").ok();
    dir.run("test --update").ok();
    assert!(!dir.path("snapshots/mine.yaml").exists());
    dir.write("Pulumi.qa.yaml", "config: {host: east}\n");
    dir.run("test").exits(1).says("qa");
}

#[test]
fn a_project_that_git_ignores_has_a_snapshot_of_every_stack() {
    let dir = Dir::project("outputs: {host: '${host}'}\n", "host: north");
    dir.write(".gitignore", "*\n");
    dir.shell("git init -q .").ok();
    dir.run("test --update").ok().says("snapshots/dev.yaml").never_says("defaults");
    dir.write("Pulumi.qa.yaml", "config: {host: east}\n");
    dir.run("test").exits(1).says("qa");
}

#[test]
fn a_change_in_a_project_with_no_stack_file_is_listed_under_defaults() {
    let program = |host| format!("name: app\nruntime: yaml\noutputs: {{host: {host}}}\n");
    let dir = Dir::new(&[("Pulumi.yaml", &program("north"))]);
    dir.run("test --update").ok();
    dir.write("Pulumi.yaml", program("south"));
    dir.run("test").exits(1).says("outputs.host (defaults)\n");
}

#[test]
fn a_hooked_project_with_an_error_still_shows_the_values_that_the_hook_sends() {
    let program =
        "resources:\n  net: {type: 'aws:ec2:Vpc', properties: {cidrBlock: '${prefix}.0.0/16'}}\n";
    let stack = "config:\n  aws:allowedAccountIds: [077788889999]\n  prefix: '10.30'\n";
    let dir =
        Dir::new(&[("Pulumi.yaml", &(HOOKED.to_owned() + program)), ("Pulumi.dev.yaml", stack)]);
    let values = dir.values("dev");
    assert_eq!(
        values["snapshot"]["resources"]["net"]["properties"],
        json!({"cidrBlock": "10.30.0.0/16"})
    );
    assert_eq!(values["stops"].as_array().unwrap().len(), 1, "{values}");
}

#[test]
fn a_binding_does_not_list_a_missing_value_twice() {
    let program = "configuration:\n  domain: {type: String}\noutputs:\n  site: www.${domain}\n";
    let dir = Dir::project(program, "domain: example.org");
    dir.write("Pulumi.qa.yaml", "config: {}\n");
    dir.run("test --update").ok();
    dir.run("");
    assert_ne!(dir.read("Pulumi.yaml"), format!("{HEAD}{program}"));
    dir.run("test").ok();
}

#[test]
fn a_cycle_of_variables_is_cut_at_the_reference_that_closes_it() {
    let variables = "variables:\n  a: {x: '${b}', y: '${b}'}\n  b: {z: '${a}'}\n";
    let dir = Dir::project(&format!("{variables}outputs: {{all: '${{a}}'}}\n"), "");
    let closed = json!({"z": "[error]"});
    assert_eq!(dir.values("dev")["snapshot"]["outputs"]["all"], json!({"x": closed, "y": closed}));
}
