//! How `test` and `diff` print what differs.

use crate::support::{Dir, HEAD, HOOKED, thing};
use serde_json::{Value as Json, json};

const PROGRAM: &str = r#"variables:
  image: {fn::invoke: {function: "probe:echo", arguments: {text: ubuntu, anything: "${tier}"}}}
resources:
  db: {type: "probe:Thing", properties: {text: "${image.text}"}, options: {protect: true}}
  role:
    type: aws:iam:Role
    properties:
      assumeRolePolicy:
        fn::toJSON:
          Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {AWS: root}}]
  web:
    type: probe:Thing
    properties:
      text: |
        echo ${tier}
        start --port 80
        echo done
      anything: [{name: A, value: "${image.text}"}, {name: C, value: "${cache.id}"}]
  cache: {type: "probe:Thing"}
  ledger: {type: "probe:Thing", properties: {text: data}}
"#;

fn with_snapshots(program: &str) -> Dir {
    let dir = Dir::project(program, "tier: small");
    dir.write("Pulumi.prod.yaml", "config: {tier: large}");
    dir.run("test --update").ok();
    dir
}

#[test]
fn each_change_is_printed_once_in_every_format_and_the_riskiest_first() {
    let dir = with_snapshots(PROGRAM);
    for (from, to) in [
        ("ubuntu", "debian"),
        (", options: {protect: true}", ""),
        ("AWS: root", "AWS: '*'"),
        ("port 80", "port 8080"),
        ("{name: C", "{name: B, value: b}, {name: C"),
        ("cache: {", "store: {name: cache, "),
        ("cache.id", "store.id"),
        ("ledger", "journal"),
    ] {
        dir.edit("Pulumi.yaml", from, to);
    }
    for format in ["text", "markdown", "json"] {
        let run = dir.run(&format!("test --output-format {format}")).exits(1);
        snapshot!(format!("changes-{format}"), run.out);
    }
}

#[test]
fn a_script_in_base64_is_compared_by_line() {
    let dir = with_snapshots(&thing("text: {fn::toBase64: \"echo ${tier}\\nstart --port 80\\n\"}"));
    dir.edit("Pulumi.yaml", "port 80", "port 8080");
    let change =
        "(dev, prod)\n  line 2, decoded from base64:\n- start --port 80\n+ start --port 8080\n";
    dir.run("test").exits(1).says(change);
    dir.run("diff dev prod").says("echo small").says("`tier`").never_says("start");
}

#[test]
fn a_value_that_became_secret_is_in_no_format() {
    let properties =
        "labels: {'${tier}': a}\ntext: \"a\\n${tier}\"\nanything: {fn::toJSON: {'${tier}': 1}}";
    let dir = with_snapshots(&thing(properties));
    dir.edit("Pulumi.dev.yaml", "small", "{secure: eA==}");
    for format in ["text", "markdown", "json"] {
        dir.run(&format!("test --output-format {format}")).exits(1).never_says("small");
    }
}

#[test]
fn a_name_that_was_made_from_a_new_secret_is_not_shown_or_said_to_be_deleted() {
    for body in [
        "resources: {'r-$<config:k>': {type: 'probe:Thing'}}",
        "resources: {r: {type: 'probe:Thing', name: 'r-$<config:k>'}}",
        "outputs: {'o-$<config:k>': 1}",
    ] {
        let dir = Dir::project("", "k: juniper");
        dir.write("Pulumi.yaml", format!("{HOOKED}{body}"));
        dir.run("test --update").ok();
        dir.edit("Pulumi.dev.yaml", "juniper", "{secure: eA==}");
        dir.run("test").exits(1).never_says("juniper").never_says("deleted");
    }
}

#[test]
fn a_changed_file_names_its_reader() {
    let dir = Dir::project(&thing("text: {fn::readFile: run.sh}"), "");
    dir.write("run.sh", "start");
    dir.run("test --update").ok();
    dir.write("run.sh", "stop");
    dir.run("test").exits(1).says("Read by resources.it");
}

#[test]
fn every_format_says_when_only_the_config_was_compared() {
    let dir = Dir::new(&[
        ("Pulumi.yaml", "name: dns\nruntime: nodejs\n"),
        ("Pulumi.dev.yaml", "config: {dns:ttl: 60}"),
        ("Pulumi.prod.yaml", "config: {dns:ttl: 300}"),
    ]);
    for command in ["test --update", "test", "diff dev dev", "diff dev prod"] {
        dir.run(command).says("Only the config was compared");
        dir.run(&format!("{command} --output-format markdown"))
            .says("Only the config was compared");
        dir.run(&format!("{command} --output-format json")).says(r#""covers": "config only""#);
    }
    dir.run("diff dev prod").exits(1).says("`ttl`: dev sets it at");
}

#[test]
fn a_program_that_can_no_longer_be_seen_deletes_nothing() {
    let dir = with_snapshots(PROGRAM);
    dir.write("Pulumi.yaml", HEAD.replace("yaml", "nodejs"));
    dir.run("test").exits(1).says("config only").never_says("delete");
}

#[test]
fn a_project_with_errors_does_not_pass_in_any_format() {
    let dir = with_snapshots(PROGRAM);
    dir.write("Pulumi.dev.yaml", "config: [");
    dir.run("test --output-format markdown").exits(2).says("were not compared");
    assert_eq!(dir.run("test --output-format json").exits(2).json()["passed"], false);
}

#[test]
fn diff_attributes_each_field_of_json_to_its_own_keys() {
    for document in [
        "{fn::toJSON: {image: 'web:${tag}', level: '${log.level}'}}",
        "{fn::toJSON: {image: 'web:${tag}', level: '${log.level}', folder: '${pulumi.cwd}'}}",
        "{fn::toJSON: '${settings}'}",
        r#"'{"image": "web:${tag}", "level": "${log.level}"}'"#,
    ] {
        let variables = "variables: {settings: {image: 'web:${tag}', level: '${log.level}'}}";
        let program = format!("{variables}\noutputs: {{it: {document}}}\n");
        let dir = Dir::project(&program, "tag: v1\nlog: {level: debug}");
        dir.write("Pulumi.prod.yaml", "config: {tag: v2, log: {level: info}}");
        let report = dir.run("diff dev prod --output-format json").exits(1).json();
        let keys =
            |it: &Json| Json::from_iter(it.as_array().unwrap().iter().map(|it| it["key"].clone()));
        let found = report["differences"].as_array().unwrap().iter();
        assert_eq!(
            Json::from_iter(found.map(|it| json!([it["path"], keys(&it["keys"])]))),
            json!([["outputs.it.image", ["tag"]], ["outputs.it.level", ["log.level"]]]),
            "{document}"
        );
    }
}
