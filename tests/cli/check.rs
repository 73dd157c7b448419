//! `check` and `explain`: discovery, precision, silencing and output formats.

use crate::support::{Dir, HEAD, stack};
use serde_json::json;

#[test]
fn it_finds_every_project_and_honours_gitignore() {
    let damaged = stack("version: 1.10");
    let dir = Dir::new(&[
        (".gitignore", "ignored/\n"),
        ("ignored/Pulumi.yaml", HEAD),
        ("ignored/Pulumi.dev.yaml", &damaged),
    ]);
    for index in 0..40 {
        dir.write(format!("p{index:02}/Pulumi.yaml"), "name: app\nruntime: python\n");
        dir.write(format!("p{index:02}/Pulumi.dev.yaml"), &damaged);
    }
    let run = dir
        .run("check --output-format concise")
        .exits(1)
        .says("40 errors in 40 projects")
        .never_says("ignored/");
    assert!(run.out.lines().take(40).is_sorted());
    dir.run("check p01/Pulumi.dev.yaml p01/Pulumi.yaml ignored").exits(1).says("in 2 projects");
    dir.write("p00/Pulumi.yaml", "name: [");
    dir.run("check").exits(2).says("invalid-file").says("p39");
    Dir::new(&[]).run("check").exits(2);
}

#[test]
fn a_finding_names_its_stacks_and_the_flag_narrows_them() {
    let dir =
        Dir::project("outputs:\n  é: {tags: {a: '${k}'}}\n  pin: ${pin}\n", "k: text\npin: none");
    dir.write("Pulumi.prod.yaml", stack("k: \"1\"\npin: {secure: abc}"));
    let report = dir.run("check --output-format json").exits(1).json();
    let finding = &report["findings"][0];
    let fields = ["rule", "severity", "file", "line", "column", "key", "stacks"]
        .map(|name| finding[name].clone());
    assert_eq!(
        json!(fields),
        json!(["retyped-reference", "error", "Pulumi.yaml", 4, 18, "k", ["prod"]])
    );
    assert_eq!(
        (&report["version"], &report["not_checked"]),
        (
            &json!(1),
            &json!([{"key": "pin", "stack": "prod", "reason": "secret", "file": "Pulumi.prod.yaml", "line": 3, "column": 3, "project": "Pulumi.yaml", "command": "pyamlfix init"}])
        )
    );
    dir.run("check -s dev").ok();
    dir.run("check -s prod").exits(1).says("1 value not checked");
    dir.run("check -s nope").exits(2);
}

#[test]
fn each_format_has_a_snapshot_and_github_is_escaped() {
    let dir = Dir::new(&[
        ("a,b:c%/Pulumi.yaml", &format!("{HEAD}outputs:\n  it: $<config:k|integer>\n")),
        ("a,b:c%/Pulumi.dev.yaml", &stack("k: \"50%\\n::error\"")),
    ]);
    for format in ["concise", "github", "json"] {
        snapshot!(
            format!("format-{format}"),
            dir.run(&format!("check --output-format {format}")).exits(1).out
        );
    }
    let sarif = dir.run("check --output-format sarif").exits(1).json();
    snapshot!("format-sarif", format!("{:#}", sarif["runs"][0]["results"][0]));
}

#[test]
fn colour_follows_the_environment() {
    let dir = Dir::sample("cloud-run");
    dir.run("check").never_says("\x1b");
    dir.run_with("check", &[("CLICOLOR_FORCE", "1")], "").says("\x1b[");
    dir.run_with("check", &[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")], "").never_says("\x1b");
}

#[test]
fn explain_fits_100_columns_and_masks_secrets() {
    let dir = Dir::sample("shop");
    let table = dir.run("explain").ok().never_says("c2FtcGxl").out;
    assert!(table.lines().all(|line| line.chars().count() <= 100));
    snapshot!("explain", table);
    let row = &dir.run("explain shop:port -s dev --output-format json").ok().json()["keys"][1]["stacks"]
        [0];
    assert_eq!(
        (&row["written"], &row["pulumi"]["value"], &row["pyamlfix"]["value"]),
        (&json!("\"8000\""), &json!(8000), &json!("8000"))
    );
    dir.run("explain prot").exits(2).says("port");
}

#[test]
fn sarif_has_help_for_each_rule_and_fingerprints_that_outlast_a_moved_line() {
    let dir = Dir::new(&[
        (".git/HEAD", ""),
        ("infra/Pulumi.yaml", &format!("{HEAD}outputs:\n  tags: {{a: 1.10, b: 1.10}}\n")),
    ]);
    let run = || {
        dir.shell("cd infra; pyamlfix check --output-format sarif").exits(1).json()["runs"][0]
            .take()
    };
    let fingerprints = || [0, 1].map(|it| run()["results"][it]["partialFingerprints"].clone());
    let before = fingerprints();
    assert_ne!(before[0], before[1]);
    dir.edit("infra/Pulumi.yaml", "outputs:", "# moved\noutputs:");
    assert_eq!(fingerprints(), before);
    assert_eq!(
        run()["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "infra/Pulumi.yaml"
    );
    for rule in run()["tool"]["driver"]["rules"].as_array().unwrap() {
        let description = rule["fullDescription"]["text"].as_str().unwrap();
        assert!(
            description.len() <= 1024 && rule["help"]["text"].as_str().unwrap().contains("```"),
            "{rule}"
        );
    }
}

#[test]
fn a_stack_whose_config_pulumi_cloud_may_hold_is_not_checked_and_nothing_is_inlined_for_it() {
    let dir =
        Dir::project("config: {k: {default: '1.10'}}\noutputs: {it: $<config:k|string>}\n", "");
    let variables =
        [("PULUMI_BACKEND_URL", "https://cloud.invalid"), ("PULUMI_STACK", "acme/app/prod")];
    dir.run_with("check", &variables, "").says("k on prod (ESC)");
    dir.run_with("render", &variables, "").ok().says("it: \"${kText}\"");
    dir.run_with("render", &[("PULUMI_BACKEND_URL", "file://state"), variables[1]], "").exits(2);
}

#[test]
fn what_is_not_checked_is_said_in_one_line_and_listed_in_json_and_sarif() {
    let dir = Dir::project(
        "packages: {aws: aws@99.0.0}\nresources:\n  a: {type: 'aws:ec2:Vpc'}\n  b: {type: 'aws:s3:Bucket'}\n  c: {type: 'acme:Thing'}\n  d: {type: 'random:RandomPet'}\n",
        "",
    );
    let line = "2 providers not checked: aws (pin not built in), acme (no types). Run `pyamlfix schema` to save the types.\n";
    for command in ["check --strict", "", "render -s dev"] {
        dir.run(command).ok().says(line);
    }
    dir.run_with("compile", &[("PULUMI_CONFIG", "{}")], "").ok().never_says("not checked");
    let report = dir.run("check --output-format json").ok().json();
    assert_eq!(report["not_checked"], json!([]));
    assert_eq!(
        report["not_checked_parts"][1],
        json!({"kind": "provider", "provider": "aws", "token": "aws:s3:Bucket", "reason": "pin not built in",
            "file": "Pulumi.yaml", "line": 6, "column": 13, "project": "Pulumi.yaml", "command": "pyamlfix schema"})
    );
    let log = dir.run("check --output-format sarif").ok().json();
    assert_eq!(log["runs"][0]["properties"], json!({"notChecked": 0, "notCheckedParts": 3}));
    assert_eq!(
        log["runs"][0]["invocations"][0]["toolExecutionNotifications"][2]["message"]["text"],
        "Not checked: acme:Thing (no types). Run `pyamlfix schema` to save the types."
    );
}

#[test]
fn a_program_that_cannot_be_seen_is_said_not_to_be_checked() {
    let compiler = |command| format!("{{name: yaml, options: {{compiler: {command}}}}}");
    for (runtime, ending) in [
        ("python".to_owned(), "(another language). Run `pulumi preview`"),
        (compiler("cue export"), "(another compiler). Run `pyamlfix init`"),
        (compiler("pyamlfix compile -- cue export"), "(another compiler). Run `pulumi preview`"),
    ] {
        let dir = Dir::new(&[("Pulumi.yaml", &format!("name: app\nruntime: {runtime}\n"))]);
        dir.run("check --strict")
            .ok()
            .says(&format!("1 program not checked: Pulumi.yaml {ending}"));
    }
    let typed = Dir::project("resources: {a: {type: 'random:RandomPet'}}\n", "");
    typed.run("check --strict").ok().never_says("not checked");
}
