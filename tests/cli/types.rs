//! The types that are known with no saved schema, and the places that no schema speaks of.

use crate::support::Dir;
use serde_json::{Value as Json, json};

fn resource(ty: &str, properties: &str) -> String {
    format!("resources:\n  it:\n    type: {ty}\n    properties: {properties}\n")
}

/// What the resource `it` receives after the safe fixes.
fn mended(body: &str, config: &str) -> Json {
    let dir = Dir::project(body, config);
    dir.run("fix");
    dir.values("dev")["resources"]["it"].clone()
}

#[test]
fn each_provider_names_itself_as_the_evidence() {
    for (ty, properties, evidence) in [
        ("aws:eks:Cluster", "{version: 1.30}", "aws 7"),
        ("aws:eks/cluster:Cluster", "{version: 1.30}", "aws 7"),
        ("pulumi:providers:aws", "{allowedAccountIds: [012345678912]}", "aws 7"),
        ("gcp:container:NodePool", "{version: 1.30}", "gcp 10"),
        (
            "azure-native:containerservice:ManagedCluster",
            "{kubernetesVersion: 1.30}",
            "azure-native 3",
        ),
        ("docker:Container", "{user: 007}", "docker 5"),
        ("random:RandomPet", "{prefix: 007}", "random 4"),
        ("kubernetes:core/v1:ConfigMap", "{data: {A: 5}}", "kubernetes 4"),
    ] {
        let dir = Dir::project(&resource(ty, properties), "");
        dir.run("check").exits(1).says(&format!("{evidence} takes a string here"));
        dir.run("fix --ignore missing-property").ok();
    }
}

#[test]
fn a_release_that_is_not_built_in_justifies_no_fix() {
    let cluster = resource("aws:eks:Cluster", "{version: 1.30}");
    for pin in ["    options: {version: 5.43.0}\n", "packages: {aws: aws@8.0.0}\n"] {
        let dir = Dir::project(&format!("{cluster}{pin}"), "");
        assert_eq!(dir.run("fix --diff --unsafe-fixes").exits(1).says("`pyamlfix schema`").out, "");
    }
    let dir = Dir::project(&cluster, "");
    dir.write("sdks/aws/aws.yaml", "packageDeclarationVersion: 1\nname: aws\nversion: 5.0.0\n");
    assert_eq!(dir.rules(), ["respelled-literal"]);
    dir.edit("sdks/aws/aws.yaml", "5.0.0", "6.1.0");
    dir.run("check").says("aws 6 takes a string here");
}

#[test]
fn a_field_on_which_the_two_releases_differ_has_no_type_until_one_is_pinned() {
    // `keepers` holds anything in random 3, and strings in random 4.
    let body = resource("random:RandomPet", "{keepers: {a: '${k}'}, prefix: '${k}'}");
    assert_eq!(mended(&body, "k: \"3\""), json!({"keepers": {"a": 3}, "prefix": "3"}));
    let pinned = format!("packages: {{random: random@4.18.0}}\n{body}");
    assert_eq!(mended(&pinned, "k: \"3\""), json!({"keepers": {"a": "3"}, "prefix": "3"}));
}

#[test]
fn a_saved_schema_wins() {
    let dir = Dir::project(&resource("aws:eks:Cluster", "{version: 1.30}"), "");
    let saved = json!({"version": 1, "resources": {"aws:eks/cluster:Cluster": {"inputs": {"version": "number"}}}});
    dir.write(".pyamlfix/schema.json", saved.to_string());
    dir.run("check --strict").ok();
}

#[test]
fn a_declared_string_still_feeds_a_number_where_the_provider_takes_either() {
    let declared = "config: {port: {type: string}}\n";
    let service = resource(
        "kubernetes:core/v1:Service",
        "{spec: {ports: [{port: '${port}', targetPort: '${port}', name: '${port}'}]}}",
    );
    assert_eq!(
        mended(&format!("{declared}{service}"), "port: \"80\"")["spec"]["ports"][0],
        json!({"port": 80, "targetPort": 80, "name": "80"})
    );
    let task = resource(
        "aws:ecs:TaskDefinition",
        "{containerDefinitions: {fn::toJSON: [{cpu: '${port}'}]}}",
    );
    assert_eq!(
        mended(&format!("{declared}{task}"), "port: \"80\"")["containerDefinitions"],
        "[{\"cpu\":80}]"
    );
}

#[test]
fn a_policy_may_be_a_structure_where_the_sdk_shows_a_string() {
    let role =
        resource("aws:iam:Role", "{assumeRolePolicy: {Version: a}, description: '${policy}'}");
    Dir::project(&role, "policy: {Version: a}").run("check --strict").ok();
}

#[test]
fn only_the_helm_values_that_become_kubernetes_strings_are_strings() {
    let values = "{values: {nodeSelector: {a: '${k}'}, tags: {a: '${k}'}, labels: {a: '${k}'}, \
        web: {extraEnv: [{name: A, value: '${k}'}], ingress: {annotations: {a: '${k}'}}}}}";
    let wanted = json!({"nodeSelector": {"a": "true"}, "tags": {"a": true}, "labels": {"a": true},
        "web": {"extraEnv": [{"name": "A", "value": "true"}], "ingress": {"annotations": {"a": "true"}}}});
    for ty in ["kubernetes:helm.sh/v3:Release", "kubernetes:helm.sh/v4:Chart"] {
        assert_eq!(mended(&resource(ty, values), "k: \"true\"")["values"], wanted);
    }
}

#[test]
fn a_lost_spelling_in_a_free_form_property_is_an_error_that_only_an_unsafe_fix_mends() {
    let values = "{chart: web, values: {a: 2026.10, b: 04918273, c: 1e3, tag: 1.0, ratio: 0.50, n: 10, defaultMode: 0644}}";
    let dir = Dir::project(&resource("kubernetes:helm.sh/v3:Release", values), "");
    assert_eq!(dir.rules(), ["respelled-literal"; 4]);
    assert_eq!(dir.run("fix --diff").exits(1).never_says("pyamlfix schema").out, "");
    dir.run("fix --unsafe-fixes").ok();
    assert_eq!(
        dir.values("dev")["resources"]["it"]["values"],
        json!({"a": "2026.10", "b": "04918273", "c": "1e3", "tag": "1.0", "ratio": 0.5, "n": 10, "defaultMode": 420})
    );
}

#[test]
fn an_unquoted_file_mode_is_octal() {
    let volumes =
        "{spec: {containers: [], volumes: [{name: keys, secret: {defaultMode: '${mode}'}}]}}";
    for body in [
        resource("kubernetes:core/v1:Pod", volumes),
        resource("kubernetes:helm.sh/v3:Release", &format!("{{chart: web, values: {volumes}}}")),
    ] {
        let dir = Dir::project(&body, "mode: 0644");
        dir.run("check --strict").ok();
        dir.edit("Pulumi.yaml", "${mode}", "$<config:mode>");
        dir.run("render").ok().says("defaultMode: 420");
    }
}

#[test]
fn a_providers_settings_are_quoted_in_a_project_of_any_language() {
    let config = "config:\n  aws:allowedAccountIds: [012345678912]\n  aws:maxRetries: 05\n  gcp:project: 0100\n";
    let dir = Dir::new(&[("Pulumi.yaml", "name: app\nruntime: go\n"), ("Pulumi.dev.yaml", config)]);
    dir.run("fix").ok();
    let quoted = config.replace("012345678912", "\"012345678912\"").replace("0100", "\"0100\"");
    assert_eq!(dir.read("Pulumi.dev.yaml"), quoted);
}

const PLUGIN: &str = "\
runtime: yaml
name: web
components:
  Site:
    inputs:
      release: {type: string, default: 8}
      pin: {type: string, secret: true, default: hunter-7319}
    outputs: {tags: {a: 1.10}} # pyamlfix: ignore[unquoted-literal]
  Page:
    outputs: {tags: {a: 1.20}}
    inputs:
      port: {type: integer, default: 80}
    resources:
      it: {type: 'kubernetes:core/v1:ConfigMap', properties: {data: {PORT: '${port}'}}}
";

#[test]
fn each_component_of_a_plugin_is_mended_and_types_its_users() {
    let user = resource("web:Site", "{release: 1.10}") + "packages: {web: ./web}\n";
    let dir = Dir::project(&user, "");
    dir.write("web/PulumiPlugin.yaml", PLUGIN);
    assert_eq!(
        dir.rules(),
        ["unquoted-literal", "refused-declaration", "unquoted-literal", "mistyped-input"]
    );
    dir.run("check").says("the component takes a string here");
    dir.run("fix --diff").exits(1).never_says("7319");
    dir.run("fix").ok();
    snapshot!("mended-plugin", dir.read("web/PulumiPlugin.yaml"));
    dir.run("check --strict").ok();
    dir.run("fix --diff --bind-all web").ok();
    for command in ["init web", "values web", "render web"] {
        dir.run(command).exits(2);
    }
    dir.edit("web/PulumiPlugin.yaml", "${emptyText}${port}", "$<config:port>");
    dir.run("fix").exits(1).says("a component has no config");
}
