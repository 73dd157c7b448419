//! Pulumi's real Kubernetes provider and a real API server, with no saved schema.

use crate::pulumi::Pulumi;
use crate::servers::Cluster;
use crate::support::Dir;
use serde_json::json;

const UP: &str = "up --yes --skip-preview -s dev";

#[test]
fn the_server_refuses_the_sample_until_it_is_fixed_in_any_shape() {
    let cluster = Cluster::start();
    let as_written = Pulumi::new("current", Dir::sample("kubernetes-app")).with_cluster(&cluster);
    (as_written.run(&format!("{UP} --continue-on-error")).exits(1))
        .says(".data.MAX_CONNECTIONS: expected string")
        .says(".stringData.account: expected string")
        .says(".nodeSelector.gpu: expected string");

    for shape in ["plain", "hooked", "rendered"] {
        let cluster = Cluster::start();
        let mut pulumi =
            Pulumi::new("current", Dir::sample("kubernetes-app")).with_cluster(&cluster);
        pulumi.hooked = shape == "hooked";
        if shape != "plain" {
            pulumi.dir.run(&format!("init --shape {shape}")).ok();
        }
        pulumi.dir.run("").ok();
        pulumi.run(UP).ok();
        holds_what_was_written(&cluster);
        pulumi.run("preview -s dev --refresh --expect-no-changes").ok();
    }
}

fn holds_what_was_written(cluster: &Cluster) {
    assert_eq!(
        cluster.get("api/v1", "configmaps/settings")["data"],
        json!({"MAX_CONNECTIONS": "100", "SCHEMA_VERSION": "1.10"})
    );
    // That is 012345678912 in Base64.
    assert_eq!(cluster.get("api/v1", "secrets/credentials")["data"]["account"], "MDEyMzQ1Njc4OTEy");
    let spec = &cluster.get("apis/apps/v1", "deployments/web")["spec"];
    let pod = &spec["template"]["spec"];
    assert_eq!(spec["replicas"], 3);
    assert_eq!(pod["nodeSelector"], json!({"gpu": "true"}));
    assert_eq!(pod["containers"][0]["image"], "web:1.30");
    assert_eq!(pod["containers"][0]["args"], json!(["--workers", "3"]));
}

#[test]
fn the_host_fails_at_a_required_field_that_is_missing_deep_inside() {
    let cluster = Cluster::start();
    let body =
        "resources:\n  pod: {type: 'kubernetes:core/v1:Pod', properties: {spec: {hostname: a}}}\n";
    let pulumi = Pulumi::new("current", Dir::project(body, "")).with_cluster(&cluster);
    pulumi.run(UP).exits(1).says("Missing required property 'containers'");
    assert_eq!(pulumi.dir.rules(), ["missing-property"]);
}
