//! Diffs that recur on real providers. `drift` must explain each, and its advice must settle it.
//! With `PYAMLFIX_CAPTURE=1`, their output is saved again as the fixtures of `cargo test`.

use crate::pulumi::Pulumi;
use crate::servers::{Cluster, Moto};
use crate::support::drift::{self, facts};
use crate::support::{Dir, Run, repo};
use serde_json::Value as Json;

/// Fields that hold paths and ports of one run, or that only repeat others.
const UNSAVED: [&str; 6] =
    ["sourcePosition", "stackTrace", "configuration", "prior_state", "planned_values", "variables"];

fn prune(json: &mut Json) {
    match json {
        Json::Object(entries) => {
            entries.retain(|name, _| !UNSAVED.contains(&name.as_str()));
            entries.values_mut().for_each(prune);
        }
        Json::Array(items) => items.iter_mut().for_each(prune),
        _ => {}
    }
}

/// Checks the output against what its fixture must give, and returns the changes.
fn explained(dir: &Dir, fixture: &str, output: &Run) -> Vec<Json> {
    if std::env::var_os("PYAMLFIX_CAPTURE").is_some() {
        let documents = serde_json::Deserializer::from_str(&output.out).into_iter::<Json>();
        let lines = documents.map(Result::unwrap).map(|mut document| {
            prune(&mut document);
            format!("{document}\n")
        });
        std::fs::write(repo("tests/data/drift").join(fixture), lines.collect::<String>()).unwrap();
    }
    let report = dir.run_with("drift --output-format json", &[], &output.out).json();
    assert_eq!(facts(&report), drift::expected(fixture));
    report["changes"].as_array().unwrap().clone()
}

pub fn tofu(dir: &Dir, script: &str) -> Run {
    dir.write("tofurc", "");
    let settings = "CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1 TF_CLI_CONFIG_FILE=tofurc \
        AWS_EC2_METADATA_DISABLED=true NO_PROXY=127.0.0.1 HOME=$PWD";
    dir.shell(&format!("export {settings}; {script}"))
}

/// An initialised OpenTofu project whose `main.tf` is `program`.
pub fn tofu_project(provider: &str, program: &str) -> Dir {
    let source =
        format!("{provider} = {{ source = \"registry.terraform.io/hashicorp/{provider}\" }}");
    let required = format!("terraform {{\n  required_providers {{\n    {source}\n  }}\n}}\n");
    let dir = Dir::new(&[("main.tf", program), ("versions.tf", &required)]);
    let mirror = repo("target/servers/plugins");
    tofu(&dir, &format!("tofu init -plugin-dir '{}'", mirror.display())).ok();
    dir
}

/// Applies, plans, writes what `drift` advises, and expects an empty plan.
fn settles_in_opentofu(provider: &str, program: &str, fixture: &str) {
    let dir = tofu_project(provider, program);
    tofu(&dir, "tofu apply -auto-approve").ok();
    tofu(&dir, "tofu plan -detailed-exitcode -out plan").exits(2);
    for change in explained(&dir, fixture, &tofu(&dir, "tofu show -json plan").ok()) {
        if change["kind"] != "real" {
            dir.edit(
                "main.tf",
                &format!("= {}", change["new"]),
                &format!("= {}", change["write"].as_str().unwrap()),
            );
        }
    }
    tofu(&dir, "tofu plan -detailed-exitcode").ok();
}

#[test]
fn a_time_zone_and_a_float32_settle_on_the_aws_provider() {
    let moto = Moto::start();
    let program = include_str!("../data/drift/aws.tf").replace("ENDPOINT", &moto.url);
    settles_in_opentofu("aws", &program, "opentofu-aws.json");
}

#[test]
fn quantities_settle_on_the_kubernetes_provider_of_opentofu() {
    let cluster = Cluster::start();
    let kubeconfig = cluster.kubeconfig().display().to_string();
    let program = include_str!("../data/drift/kubernetes.tf").replace("KUBECONFIG", &kubeconfig);
    settles_in_opentofu("kubernetes", &program, "opentofu-kubernetes.json");
}

const QUOTA: &str = "\
resources:
  quota:
    type: kubernetes:core/v1:ResourceQuota
    properties:
      metadata: {name: quota, annotations: {pulumi.com/skipAwait: 'true'}}
      spec:
        hard:
          limits.cpu: ${cpu}
          limits.memory: 1024Mi
";

#[test]
fn a_quantity_that_the_server_rounds_settles_on_the_kubernetes_provider_of_pulumi() {
    let cluster = Cluster::start();
    let pulumi = Pulumi::new("current", Dir::project(QUOTA, "cpu: 100u")).with_cluster(&cluster);
    let explain = |fixture, command| explained(&pulumi.dir, fixture, &pulumi.run(command).ok());
    pulumi.run("up --yes --skip-preview").ok();
    explain("pulumi-refresh.json", "refresh --preview-only --json");
    explain("pulumi-up.jsonl", "up --yes --refresh --json");
    let change = &explain("pulumi-preview.json", "preview --refresh --json")[0];
    assert_eq!([&change["key"], &change["source"]["file"]], ["cpu", "Pulumi.dev.yaml"]);
    let (program, is_settled) =
        (pulumi.dir.read("Pulumi.yaml"), "preview --refresh --expect-no-changes");
    assert_ne!(pulumi.run(is_settled).code, 0);

    pulumi
        .dir
        .write("Pulumi.yaml", format!("{program}    {}\n", change["ignore"].as_str().unwrap()));
    pulumi.run(is_settled).ok();
    pulumi.dir.write("Pulumi.yaml", program);
    pulumi.dir.edit("Pulumi.dev.yaml", "100u", &change["old"].to_string());
    pulumi.run(is_settled).ok();
}
