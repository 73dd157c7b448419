//! Other people's files, read from `../shared`: Pulumi's own programs, schemas and a plan.
//! Its `corpus` and `schemas` are by Pulumi Corporation, under Apache-2.0.

use crate::support::{Dir, repo};
use serde_json::json;

fn shared(path: &str) -> std::path::PathBuf {
    repo("../shared").join(path)
}

/// How often each program has a name in another letter case, of which Pulumi warns too.
const OTHER_CASES: [(&str, usize); 5] = [
    ("pulumi+examples/azure-yaml-app-service/Pulumi.yaml", 2),
    ("pulumi+examples/azure-yaml-container-apps/Pulumi.yaml", 3),
    ("pulumi+examples/azure-yaml-static-website/Pulumi.yaml", 3),
    ("pulumi+examples/stack-readme-yaml/Pulumi.yaml", 1),
    ("pulumi+examples/webserver-yaml-json/Main.json", 13),
];

/// Every other finding on the corpus. The first template lacks the line that names its resource.
/// Each `unbound-value` is a warning, for a key that the user is to set and that goes to a string.
/// The corpus holds no Markdown, so the two files that are read are indeed missing. Three
/// programs pin no release, and use a name that the latest major release has dropped.
const FINDINGS: [(&str, u64, &str); 16] = [
    ("pulumi+examples/aws-yaml-ansible-wordpress/Pulumi.yaml", 50, "unbound-value"),
    ("pulumi+examples/aws-yaml-ansible-wordpress/Pulumi.yaml", 54, "unbound-value"),
    ("pulumi+examples/aws-yaml-ansible-wordpress/Pulumi.yaml", 174, "unbound-value"),
    ("pulumi+examples/aws-yaml-langserve/Pulumi.yaml", 279, "unbound-value"),
    ("pulumi+examples/azure-yaml-app-service/Pulumi.yaml", 59, "unknown-type"),
    ("pulumi+examples/azure-yaml-container-apps/Pulumi.yaml", 5, "unread-key"),
    ("pulumi+examples/azure-yaml-container-apps/Pulumi.yaml", 73, "unknown-type"),
    ("pulumi+examples/stack-readme-yaml/Pulumi.yaml", 6, "missing-file"),
    ("pulumi+pulumi-yaml/examples/readme/Pulumi.yaml", 9, "missing-file"),
    ("pulumi+templates/auth0-yaml/Pulumi.yaml", 32, "unknown-output"),
    ("pulumi+templates/github-yaml/Pulumi.yaml", 14, "misplaced-field"),
    ("pulumi+templates/kubernetes-azure-yaml/Pulumi.yaml", 88, "unbound-value"),
    ("pulumi+templates/kubernetes-azure-yaml/Pulumi.yaml", 108, "retyped-reference"),
    ("pulumi+templates/kubernetes-azure-yaml/Pulumi.yaml", 113, "unbound-value"),
    ("pulumi+templates/kubernetes-gcp-yaml/Pulumi.yaml", 71, "unbound-value"),
    ("pulumi+templates/vm-gcp-yaml/Pulumi.yaml", 86, "retyped-reference"),
];

const FIXED: [&str; 5] = [
    "pulumi+examples/aws-yaml-ansible-wordpress/Pulumi.yaml",
    "pulumi+examples/aws-yaml-langserve/Pulumi.yaml",
    "pulumi+templates/kubernetes-azure-yaml/Pulumi.yaml",
    "pulumi+templates/kubernetes-gcp-yaml/Pulumi.yaml",
    "pulumi+templates/vm-gcp-yaml/Pulumi.yaml",
];
const BROKEN: &str = "pulumi+templates/github-yaml/Pulumi.yaml";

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
    let (cases, others): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|(.., rule)| *rule == "letter-case");
    let cases: Vec<_> =
        cases.chunk_by(|one, next| one.0 == next.0).map(|same| (same[0].0, same.len())).collect();
    assert_eq!((others, cases), (FINDINGS.to_vec(), OTHER_CASES.to_vec()));
    dir.run("check").says("3 errors, 35 warnings");
    dir.run("fix").exits(1);
    let changed = dir
        .shell(&format!(
            "diff -rq . '{}' | cut -d' ' -f2 | cut -c3- | sort",
            shared("corpus").display()
        ))
        .out;
    assert_eq!(changed.lines().collect::<Vec<_>>(), FIXED);
    dir.run("fix --diff --unsafe-fixes --ignore letter-case").exits(1).never_says("@@");
    dir.run("fix --unsafe-fixes").exits(1).says("Applied 22 fixes");
    dir.run("check").never_says("letter-case").says("1 error, 6 warnings");
}

#[test]
fn the_pre_deploy_check_blocks_no_corpus_project_that_works_and_changes_no_right_value() {
    let dir = Dir::copy_of(&shared("corpus"));
    let projects = dir.shell("find . -name Pulumi.yaml | cut -c3-").out;
    let mut unedited = 0;
    for project in projects.lines().filter(|it| *it != BROKEN) {
        let names = [
            "Main.json",
            "Main.yaml",
            "working-dir/Main.yaml",
            "working-dir/Pulumi.yaml",
            "Pulumi.yaml",
        ];
        let read = |name: &&str| std::fs::read(dir.path(project).with_file_name(name)).ok();
        let program = names.iter().find_map(read).unwrap();
        let rendered = dir.run(&format!("render {project}")).ok().bytes;
        let before = dir.run(&format!("values {project}")).ok().out;
        dir.run(project).ok();
        if !FIXED.contains(&project) {
            assert_eq!(dir.run(&format!("values {project}")).ok().out, before, "{project}");
        }
        if names.iter().find_map(read).unwrap() == program {
            assert!(
                rendered == program,
                "{project} needs no edit, and was not rendered byte for byte"
            );
            unedited += 1;
        }
    }
    assert!(unedited > 30, "{unedited}");
}

#[test]
fn dockers_schema_types_a_container_with_no_annotation() {
    let body = "resources:\n  it:\n    type: docker:Container\n    properties:\n      image: web\n      user: $<config:n>\n      memory: $<config:n>\n      privileged: $<config:on>\n      sysctls:\n        net.core.somaxconn: ${n}\n        net.ipv4.ip_forward: ${on}\n  pet: {type: 'random:RandomPet', properties: {prefix: '${n}'}}\n";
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
        json!({"image": "web", "user": "1024", "memory": 1024, "privileged": true, "sysctls": sysctls})
    );
    assert_eq!(resources["pet"]["properties"]["prefix"], "1024");
    let saved = dir.read(".pyamlfix/schema.json");
    let (types, _catalogues) = saved.split_once("\"catalogues\"").unwrap();
    assert!(saved.len() < 25_000 && !types.contains("Service") && !saved.contains("description"));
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

/// The line and the name of the last property of each resource that writes its properties as a
/// block.
fn last_properties(program: &str) -> Vec<(usize, &str)> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<&str> = program.lines().collect();
    let blocks = lines
        .iter()
        .enumerate()
        .filter(|(_, line)| line.trim() == "properties:" && indent(line) <= 8);
    let last_of = |(start, heading): (usize, &&str)| {
        let content = lines.iter().enumerate().skip(start + 1);
        let content = content
            .filter(|(_, line)| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        let block: Vec<_> =
            content.take_while(|(_, line)| indent(line) > indent(heading)).collect();
        let (number, line) = block.iter().rfind(|(_, line)| {
            indent(line) == indent(block[0].1) && !line.trim().starts_with('-')
        })?;
        Some((*number, line.trim().split(':').next()?))
    };
    blocks.filter_map(last_of).collect()
}

const NOT_BUILT_IN: [&str; 4] = ["aws-apigateway:", "linode:", "oci:", "pinecone:"];

fn type_above(lines: &[String]) -> String {
    let mut types = lines.iter().rev().filter_map(|line| line.trim().strip_prefix("type: "));
    types.find(|ty| ty.contains(':')).unwrap_or_default().to_owned()
}

/// Each typo is one of four kinds, in turn.
fn misspelt(name: &str, turn: usize) -> String {
    let (start, end) = name.split_at(name.len() / 2);
    let (letter, rest) = end.split_at(1);
    let swapped =
        format!("{}{letter}{}{rest}", &start[..start.len() - 1], &start[start.len() - 1..]);
    match turn % 4 {
        0 => format!("{start}{rest}"),
        1 if swapped != name => swapped,
        2 => format!("{start}{letter}{end}"),
        _ => format!("{}{}", name[..1].to_uppercase(), &name[1..]),
    }
}

#[test]
fn a_misspelt_property_in_each_resource_of_the_corpus_is_found_with_its_right_name() {
    let dir = Dir::copy_of(&shared("corpus"));
    let mut typos = Vec::new();
    for file in
        dir.shell("find . -name Pulumi.yaml -o -name Main.yaml | cut -c3- | sort").out.lines()
    {
        let program = dir.read(file);
        let mut lines: Vec<String> = program.lines().map(str::to_owned).collect();
        for (number, name) in last_properties(&program) {
            lines[number] = lines[number].replacen(name, &misspelt(name, typos.len()), 1);
            typos.push((
                file.to_owned(),
                number + 1,
                format!("did you mean `{name}`?"),
                type_above(&lines[..number]),
            ));
        }
        dir.write(file, lines.join("\n") + "\n");
    }
    typos.retain(|(_, _, _, ty)| !NOT_BUILT_IN.iter().any(|provider| ty.starts_with(provider)));
    let report = dir.run("check --output-format json").json();
    let is_found = |(file, line, help, _): &&(String, usize, String, String)| {
        let mut findings = report["findings"].as_array().unwrap().iter();
        findings.any(|finding| {
            finding["file"] == *file
                && finding["line"] == *line
                && finding["help"] == *help
                && finding["severity"] == "error"
        })
    };
    let missed: Vec<_> = typos.iter().filter(|typo| !is_found(typo)).collect();
    println!("{} of {} are missed: {missed:#?}", missed.len(), typos.len());
    assert!(typos.len() > 150 && missed.len() * 20 <= typos.len());
}
