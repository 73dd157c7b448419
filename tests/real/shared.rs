//! Other people's files, read from `../shared`: Pulumi's own programs, schemas and a plan.

use crate::support::{Dir, repo};
use serde_json::json;

fn shared(path: &str) -> std::path::PathBuf {
    repo("../shared").join(path)
}

/// Every finding on the corpus. The first template lacks the line that names its resource.
/// The literals are numbers at AWS strings, and are warnings.
const FINDINGS: [(&str, u64, &str); 10] = [
    ("pulumi+examples/aws-yaml-langserve/Pulumi.yaml", 97, "unquoted-literal"),
    ("pulumi+examples/aws-yaml-langserve/Pulumi.yaml", 103, "unquoted-literal"),
    ("pulumi+examples/aws-yaml-langserve/Pulumi.yaml", 232, "unquoted-literal"),
    ("pulumi+examples/aws-yaml-langserve/Pulumi.yaml", 338, "unquoted-literal"),
    ("pulumi+examples/aws-yaml-langserve/Pulumi.yaml", 341, "unquoted-literal"),
    ("pulumi+templates/github-yaml/Pulumi.yaml", 14, "failing-expression"),
    ("pulumi+templates/github-yaml/Pulumi.yaml", 15, "failing-expression"),
    ("pulumi+templates/kubernetes-azure-yaml/Pulumi.yaml", 108, "retyped-reference"),
    ("pulumi+templates/vm-aws-yaml/Pulumi.yaml", 76, "unquoted-literal"),
    ("pulumi+templates/vm-gcp-yaml/Pulumi.yaml", 86, "retyped-reference"),
];

const MENDED: [&str; 4] = [
    "pulumi+examples/aws-yaml-langserve/Pulumi.yaml",
    "pulumi+templates/kubernetes-azure-yaml/Pulumi.yaml",
    "pulumi+templates/vm-aws-yaml/Pulumi.yaml",
    "pulumi+templates/vm-gcp-yaml/Pulumi.yaml",
];

#[test]
fn the_corpus_has_only_true_findings_and_fix_changes_nothing_else() {
    let dir = Dir::copy_of(&shared("corpus"));
    let report = dir.run("check --output-format json").exits(1).json();
    let found: Vec<_> = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| {
            (
                it["file"].as_str().unwrap(),
                it["line"].as_u64().unwrap(),
                it["rule"].as_str().unwrap(),
            )
        })
        .collect();
    assert_eq!(found, FINDINGS);
    dir.run("fix").exits(1);
    let changed = dir
        .shell(&format!(
            "diff -rq . '{}' | cut -d' ' -f2 | cut -c3- | sort",
            shared("corpus").display()
        ))
        .out;
    assert_eq!(changed.lines().collect::<Vec<_>>(), MENDED);
    assert_eq!(dir.run("fix --diff --unsafe-fixes").ok().out, "");
}

#[test]
fn a_corpus_project_that_needs_no_edit_renders_byte_for_byte() {
    let dir = Dir::copy_of(&shared("corpus"));
    let projects = dir.shell("find . -name Pulumi.yaml | cut -c3-").out;
    assert!(projects.lines().count() > 50);
    for project in projects.lines().filter(|it| !MENDED.contains(it)) {
        let names = [
            "Main.json",
            "Main.yaml",
            "working-dir/Main.yaml",
            "working-dir/Pulumi.yaml",
            "Pulumi.yaml",
        ];
        let program = names
            .iter()
            .find_map(|name| std::fs::read(dir.path(project).with_file_name(name)).ok());
        assert_eq!(Some(dir.run(&format!("render {project}")).ok().bytes), program, "{project}");
    }
}

#[test]
fn dockers_schema_types_a_container_with_no_annotation() {
    let body = "resources:\n  it:\n    type: docker:Container\n    properties:\n      user: $<config:n>\n      memory: $<config:n>\n      privileged: $<config:on>\n      sysctls:\n        net.core.somaxconn: ${n}\n        net.ipv4.ip_forward: ${on}\n  pet: {type: 'random:RandomPet', properties: {prefix: '${n}'}}\n";
    let dir = Dir::project(body, "n: \"1024\"\non: \"true\"");
    dir.run(&format!(
        "schema --from {} {}",
        shared("schemas/docker.json").display(),
        shared("schemas/random.json").display()
    ))
    .ok();
    let resources = dir.run("render").ok().yaml()["resources"].clone();
    let sysctls = json!({"net.core.somaxconn": "1024", "net.ipv4.ip_forward": "true"});
    assert_eq!(
        resources["it"]["properties"],
        json!({"user": "1024", "memory": 1024, "privileged": true, "sysctls": sysctls})
    );
    assert_eq!(resources["pet"]["properties"]["prefix"], "1024");
    let saved = dir.read(".pyamlfix/schema.json");
    assert!(saved.len() < 20_000 && !saved.contains("Service") && !saved.contains("description"));
}

#[test]
fn the_recorded_plan_has_three_kinds() {
    let report = Dir::new(&[])
        .run(&format!("drift {} --output-format json", shared("plans/three-kinds.json").display()))
        .exits(1)
        .json();
    let kinds: Vec<_> =
        report["changes"].as_array().unwrap().iter().map(|it| &it["kind"]).collect();
    assert_eq!(kinds, ["float32", "float32", "spelling", "spelling", "spelling", "real"]);
}
