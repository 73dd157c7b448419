//! Pulumi's real Kubernetes provider and a real API server, with no saved schema.

use crate::pulumi::Pulumi;
use crate::servers::Cluster;
use crate::support::Dir;
use serde_json::{Value as Json, json};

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

const CONFIG_GROUP: &str = r#"
resources:
  app:
    type: kubernetes:yaml/v2:ConfigGroup
    properties:
      objs:
        - {apiVersion: v1, kind: ConfigMap, metadata: {name: app}, data: {WORKERS: "${workers}"}}
        - apiVersion: v1
          kind: PodTemplate
          metadata: {name: app}
          template:
            spec:
              containers: [{name: app, image: app, resources: {limits: {cpu: 1}}}]
"#;

#[test]
fn the_objects_of_a_config_group_are_refused_until_they_are_fixed() {
    let cluster = Cluster::start();
    let dir = Dir::project(CONFIG_GROUP, "workers: \"4\"");
    let pulumi = Pulumi::new("current", dir).with_cluster(&cluster);
    pulumi
        .run(&format!("{UP} --continue-on-error"))
        .exits(1)
        .says(".data.WORKERS: expected string");
    // The server takes a number as a quantity, so that needs no finding.
    let pod = cluster.get("api/v1", "podtemplates/app");
    assert_eq!(pod["template"]["spec"]["containers"][0]["resources"]["limits"]["cpu"], "1");
    assert_eq!(pulumi.dir.rules(), ["retyped-reference"]);

    pulumi.dir.run("fix").ok();
    pulumi.run(UP).ok();
    assert_eq!(cluster.get("api/v1", "configmaps/app")["data"], json!({"WORKERS": "4"}));
}

const CHART: &str = "kubernetes:helm.sh/v4:Chart";
const RELEASE: &str = "kubernetes:helm.sh/v3:Release";

/// A ConfigMap that is named after the release, and shows how Helm prints each value.
const TEMPLATE: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: "{{ .Release.Name }}"}
data:
  build: "{{ .Values.build }}"
  image: "app:{{ .Values.image.tag }}"
  sidecar: "{{ .Values.sidecar }}"
"#;

fn write_chart(dir: &Dir, folder: &str, defaults: &str) {
    dir.write(format!("{folder}/Chart.yaml"), "{apiVersion: v2, name: app, version: 0.1.0}\n");
    dir.write(format!("{folder}/values.yaml"), defaults);
    dir.write(format!("{folder}/templates/app.yaml"), TEMPLATE);
}

fn helm_resource(name: &str, token: &str, properties: &str) -> String {
    format!("  {name}:\n    type: {token}\n    properties: {{name: {name}, {properties}}}\n")
}

const BUILD_VALUES: &str = r#"values: {build: "${build}", image: {tag: "${commit}"}}"#;
const BUILD_CONFIG: &str = "build: \"20260407\"\ncommit: \"73019482\"";

fn build_and_image(cluster: &Cluster, release: &str) -> Json {
    let data = &cluster.get("api/v1", &format!("configmaps/{release}"))["data"];
    json!([data["build"], data["image"]])
}

#[test]
fn a_chart_with_a_schema_refuses_its_values_until_they_are_fixed() {
    let cluster = Cluster::start();
    let resource = helm_resource("app", CHART, &format!("chart: ./chart, {BUILD_VALUES}"));
    let dir = Dir::project(&format!("resources:\n{resource}"), BUILD_CONFIG);
    write_chart(&dir, "chart", "");
    let schema = json!({"type": "object", "properties": {"build": {"type": "string"}}});
    dir.write("chart/values.schema.json", schema.to_string());
    let pulumi = Pulumi::new("current", dir).with_cluster(&cluster);
    pulumi.run(UP).exits(1).says("'/build': got number, want string");

    pulumi.dir.run("fix").ok();
    pulumi.run(UP).ok();
    assert_eq!(build_and_image(&cluster, "app"), json!(["20260407", "app:73019482"]));
}

/// The chart's path has no `./`, and starts at the `main` folder.
#[test]
fn a_chart_with_only_defaults_prints_digits_with_an_exponent_until_they_are_fixed() {
    let dir = Dir::project("main: infra\n", BUILD_CONFIG);
    let resources = [("chart", CHART), ("release", RELEASE)]
        .map(|(name, token)| helm_resource(name, token, &format!("chart: app, {BUILD_VALUES}")));
    dir.write("infra/Main.yaml", format!("resources:\n{}", resources.concat()));
    write_chart(&dir, "infra/app", "{build: local, image: {tag: latest}}\n");
    // Each deployment has its own cluster, since replacing a ConfigMap needs a garbage collector.
    let deploys = |expected: Json| {
        let cluster = Cluster::start();
        let pulumi = Pulumi::new("current", Dir::copy_of(&dir.path(""))).with_cluster(&cluster);
        pulumi.run(UP).ok();
        for name in ["chart", "release"] {
            assert_eq!(build_and_image(&cluster, name), expected, "{name}");
        }
    };
    deploys(json!(["2.0260407e+07", "app:7.3019482e+07"]));
    dir.run("fix").ok();
    deploys(json!(["20260407", "app:73019482"]));
}

#[test]
fn a_null_removes_a_default_only_in_a_values_file_of_a_v4_chart() {
    let null = "values: {sidecar: null}";
    let file = "valueYamlFiles: [{fn::stringAsset: 'sidecar: null'}]";
    let cases = [
        ("chart", CHART, null, "proxy"),
        ("chart-file", CHART, file, ""),
        ("release", RELEASE, null, "proxy"),
        ("release-allowed", RELEASE, &format!("allowNullValues: true, {null}"), "proxy"),
        ("release-file", RELEASE, &format!("allowNullValues: true, {file}"), "proxy"),
        ("release-empty", RELEASE, "values: {sidecar: ''}", ""),
    ];
    let resources = cases.map(|(name, token, values, _)| {
        helm_resource(name, token, &format!("chart: ./chart, {values}"))
    });
    let dir = Dir::project(&format!("resources:\n{}", resources.concat()), "");
    write_chart(&dir, "chart", "{sidecar: proxy, image: {tag: latest}}\n");
    let cluster = Cluster::start();
    let pulumi = Pulumi::new("current", dir).with_cluster(&cluster);
    pulumi.run(UP).ok();
    for (name, _, _, sidecar) in cases {
        let data = &cluster.get("api/v1", &format!("configmaps/{name}"))["data"];
        assert_eq!(data["sidecar"], sidecar, "{name}");
    }
    assert_eq!(pulumi.dir.rules().len(), 3, "each null under `values` has a finding");
}
