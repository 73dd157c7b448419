//! Providers' names and outputs: no false error on valid programs, and a fixed output on real
//! Pulumi.

use crate::pulumi::{Pulumi, on_each_pair, secret};
use crate::support::{Dir, Run, probe_schema, repo};
use serde_json::{Value as Json, json};
use std::path::PathBuf;

/// The module is in Go's cache, since `tests/pulumi/install` has built the host from it.
fn the_hosts_programs() -> PathBuf {
    let mut go = std::process::Command::new("go");
    go.args(["mod", "download", "-json", "github.com/pulumi/pulumi-yaml"])
        .current_dir(repo("tests/pulumi/current"));
    let module = Run::of(&mut go, b"").ok().json();
    PathBuf::from(module["Dir"].as_str().unwrap()).join("cmd/pulumi-language-yaml/testdata")
}

/// Each `unbound-value` is for a key that the host's tests set, and that goes to a string.
fn other_findings(report: &Json) -> Vec<String> {
    let findings = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["rule"] != "unbound-value");
    findings
        .map(|finding| {
            format!(
                "{} {} {} {}",
                finding["severity"], finding["rule"], finding["file"], finding["message"]
            )
        })
        .collect()
}

#[test]
fn the_hosts_own_valid_programs_have_no_error_with_or_without_their_schemas() {
    let dir = Dir::new(&[]);
    let programs = the_hosts_programs().display().to_string();
    dir.shell(&format!(
        "cp -r {programs}/projects {programs}/round-tripped-project .; chmod -R u+w ."
    ))
    .ok();
    dir.run("check").ok().says("in 243 projects");
    assert_eq!(other_findings(&dir.run("check --output-format json").json()), [""; 0]);

    let mut saved = 0;
    for project in dir.shell("find . -name Pulumi.yaml -printf '%h\\n'").out.lines() {
        let schemas =
            repo("target/pulumi/conformance-schemas").join(project.split('/').nth(2).unwrap());
        if std::fs::read_dir(&schemas).is_ok_and(|mut files| files.next().is_some()) {
            dir.shell(&format!("pyamlfix schema {project} --from {}/*.json", schemas.display()))
                .ok();
            saved += 1;
        }
    }
    assert!(saved > 130, "{saved}");
    let mut findings = other_findings(&dir.run("check --output-format json").json());
    // Only a running plugin can give the schema of a package that has parameters.
    findings
        .retain(|finding| !(finding.contains("stale-schema") && finding.contains("parameterized")));
    // These schemas are newer than the programs, and this one has gained three required inputs
    // since.
    findings.retain(|finding| {
        !finding.ends_with(
            "l2-resource-const/Main.yaml\" \"resource `first` lacks `count`, `flag`, `ratio`\"",
        )
    });
    assert_eq!(findings, [""; 0]);
}

const OUTPUTS: &str = "\
variables:
  found: {fn::invoke: {function: 'probe:lookUp', arguments: {port: 123456789012}, return: port}}
  hidden: {fn::secret: '${db.port}'}
resources:
  db: {type: 'probe:data:Database', properties: {engine: pg, port: 5432}}
  it:
    type: probe:Thing
    properties:
      count: ${db.port}
      text: ${hidden}
      labels:
        port: ${db.port}
        account: ${found}
        address: {fn::join: [':', [db, '${db.port}']]}
";

#[test]
fn a_number_from_a_provider_arrives_as_its_digits_in_every_shape() {
    let project = || {
        let dir = Dir::project(OUTPUTS, "");
        dir.run(&format!("schema --from {}", probe_schema())).ok();
        dir
    };
    let labels = json!({"port": "5432", "account": "123456789012", "address": "db:5432"});
    let intended = json!({"count": 5432, "text": secret("5432"), "labels": labels});
    on_each_pair(project, |pulumi| {
        assert_eq!(pulumi.dir.rules(), ["retyped-output"; 4]);
        pulumi.dir.run("fix").ok();
        pulumi.run("preview -s dev").ok();
        assert_eq!(pulumi.up("dev"), intended);
    });
    for shape in ["hooked", "rendered"] {
        let mut pulumi = Pulumi::new("current", project());
        pulumi.hooked = true;
        pulumi.dir.run(&format!("init --shape {shape}")).ok();
        if shape == "rendered" {
            pulumi.dir.run("render -s dev -o Pulumi.yaml").ok();
        }
        assert_eq!(pulumi.up("dev"), intended, "{shape}");
    }
}

#[test]
fn an_input_that_the_provider_marks_secret_is_sent_as_one_and_never_shown() {
    let body = "resources:\n  it: {type: 'probe:data:Database', properties: {engine: pg, password: '${pin}'}}\n";
    let pulumi = Pulumi::new("current", Dir::project(body, "pin: \"7712.40\""));
    pulumi.dir.run(&format!("schema --from {}", probe_schema())).ok();
    let commands = "check; check --output-format json; explain; values; render; fix --diff; fix; test --update";
    let script: String =
        commands.split("; ").map(|command| format!("pyamlfix {command}; ")).collect();
    pulumi
        .dir
        .shell(&format!("{script} cat snapshots/*"))
        .says("retyped-reference")
        .never_says("7712");
    assert_eq!(pulumi.up("dev")["password"], secret("7712.40"));
}

#[test]
fn a_component_has_only_the_inputs_and_outputs_that_it_declares() {
    let plugin = "runtime: yaml\nname: web\ncomponents:\n  Site:\n    inputs: {host: {type: string}}\n    outputs: {url: '${host}'}\n";
    for (properties, output, rule) in [
        ("{host: a, prot: b}", "url", "unknown-property"),
        ("{}", "url", "missing-property"),
        ("{host: a}", "ulr", "unknown-output"),
    ] {
        let body = format!(
            "plugins: {{providers: [{{name: web, path: ./web}}]}}\nresources: {{site: {{type: 'web:Site', properties: {properties}}}}}\noutputs: {{it: '${{site.{output}}}'}}\n"
        );
        let dir = Dir::project(&body, "");
        dir.write("web/PulumiPlugin.yaml", plugin);
        assert_eq!(dir.rules(), [rule]);
        Pulumi::new("current", dir).run("up --yes --skip-preview -s dev").exits(1).says("ropert");
    }
}

#[test]
fn the_host_refuses_an_enum_output_at_an_input_of_its_own_type() {
    let body = "resources:
  db: {type: 'probe:data:Database', properties: {engine: pg, backup: {schedule: daily}}}
  copy: {type: 'probe:data:Database', properties: {engine: pg, backup: '${db.backup}'}}
";
    let pulumi = Pulumi::new("current", Dir::project(body, ""));
    pulumi
        .run("preview -s dev")
        .exits(1)
        .says("Cannot assign 'probe:index:Tier' to 'probe:index:Tier'");
}
