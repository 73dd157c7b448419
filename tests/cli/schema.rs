//! `schema --from`, and the types that it gives the other commands.

use crate::support::{Dir, probe_schema, thing};
use serde_json::json;

const CLOUD: &str = r##"
name: cloud
version: 2.0.0
provider: {inputProperties: {zone: {type: string}}}
types:
  cloud:net/Rule:Rule:
    type: object
    description: dropped
    properties: {port: {type: integer}, next: {$ref: "#/types/cloud:net%2FRule:Rule"}}
  cloud:net/Tier:Tier: {type: string, enum: [{value: "1"}]}
  cloud:net/Unused:Unused: {type: object, properties: {a: {type: string}}}
resources:
  cloud:net/iPSet:IPSet:
    inputProperties:
      rules: {type: array, items: {$ref: "#/types/cloud:net/Rule:Rule"}}
      tier: {$ref: "#/types/cloud:net/Tier:Tier"}
      extra: {type: object}
      either: {type: string, oneOf: [{type: string}, {type: integer}]}
      tags: {type: object, additionalProperties: {$ref: "pulumi.json#/Any"}}
    properties: {serial: {type: string}}
  cloud:index/other:Other: {inputProperties: {a: {type: string}}}
functions:
  cloud:index/getZone:getZone: {inputs: {properties: {id: {type: string}}}}
"##;

const PROGRAM: &str = "\
variables:
  long: {fn::invoke: {function: 'cloud:getZone', arguments: {id: '${k}'}}}
  short: {fn::cloud:index:getZone: {id: '${k}'}}
resources:
  provider: {type: 'pulumi:providers:cloud', properties: {zone: '${k}'}}
  found: {type: 'cloud:net/iPSet:IPSet', get: {id: one, state: {serial: '${k}'}}}
  set:
    type: cloud:net:ipset
    properties:
      rules: [{next: {next: {port: $<config:k>}}}]
      tier: ${k}
      extra: {a: '${k}'}
      either: ${k}
      tags: {a: '${k}'}
";

#[test]
fn tokens_and_types_resolve_as_in_the_host() {
    let dir = Dir::project(PROGRAM, "k: \"1\"");
    dir.write("cloud.yaml", CLOUD);
    dir.run("schema --from cloud.yaml").ok();
    assert_eq!(dir.read(".pyamlfix/schema.json"), include_str!("../data/schema-format-2.json"));
    gives_each_place_its_type(&dir);
}

#[test]
fn a_schema_of_version_1_gives_its_types_and_says_nothing_of_names() {
    let dir = Dir::project(PROGRAM, "k: \"1\"");
    dir.write(".pyamlfix/schema.json", include_str!("../data/schema-format-1.json"));
    gives_each_place_its_type(&dir);
    let before = dir.rules();
    dir.edit("Pulumi.yaml", "tier: ${k}", "teir: ${found.nothing}");
    assert_eq!(dir.rules(), before);
}

#[test]
fn a_package_that_is_not_saved_again_stays_as_version_1_had_it() {
    let dir = Dir::project(
        &(thing("txet: a") + "  set: {type: 'cloud:net:IPSet', properties: {teir: a, tier: 1}}\n"),
        "",
    );
    dir.write(".pyamlfix/schema.json", include_str!("../data/schema-format-1.json"));
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    assert_eq!(dir.rules(), ["unknown-property", "unquoted-literal"]);
}

fn gives_each_place_its_type(dir: &Dir) {
    let program = dir.run("render").ok().yaml();
    let properties = json!({"rules": [{"next": {"next": {"port": 1}}}], "tier": "1", "extra": {"a": "1"}, "either": "${k}", "tags": {"a": "${k}"}});
    assert_eq!(program["resources"]["set"]["properties"], properties);
    for pointer in [
        "/variables/long/fn::invoke/arguments/id",
        "/variables/short/fn::cloud:index:getZone/id",
        "/resources/provider/properties/zone",
        "/resources/found/get/state/serial",
    ] {
        assert_eq!(program.pointer(pointer).unwrap(), "1", "{pointer}");
    }
}

#[test]
fn one_package_can_be_refreshed_alone() {
    let dir = Dir::project(&(thing("text: a") + "  other: {type: 'cloud:Other'}\n"), "");
    dir.write("cloud.yaml", CLOUD);
    dir.run("schema --from cloud.yaml").ok().says("probe:Thing");
    assert_eq!(dir.rules(), ["stale-schema"]);
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    assert!(dir.rules().is_empty());
}

#[test]
fn bad_schemas_get_a_clear_error() {
    let dir = Dir::project(&thing("text: a"), "");
    dir.write("bad.json", "[1]");
    dir.run("schema --from bad.json").exits(2).says("not a Pulumi package schema");
    dir.run_with("schema", &[("PATH", "")], "").exits(2).says("--from");
    dir.write(".pyamlfix/schema.json", r#"{"version": 3, "resources": []}"#);
    dir.run("check").exits(2).says("upgrade pyamlfix");
    dir.write(".pyamlfix/schema.json", "<<<<<<< HEAD");
    dir.run("render").exits(2).says("run `pyamlfix schema`");
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    dir.run("check").ok();
}

#[test]
fn a_token_is_found_through_the_schemas_module_format() {
    let dir = Dir::project(
        "resources:\n  it: {type: 'cloud:net:Link', properties: {id: '${k}'}}\n",
        "k: \"1\"",
    );
    dir.write("cloud.yaml", "name: cloud\nmeta: {moduleFormat: '(.*)_v[0-9]'}\nresources:\n  cloud:net_v2:Link: {inputProperties: {id: {type: string}}}\n");
    dir.run("schema --from cloud.yaml").ok();
    assert_eq!(dir.rules(), ["retyped-reference"]);
}

#[cfg(unix)]
#[test]
fn lock_files_and_packages_say_what_pulumi_is_asked_for() {
    let bridged = "eyJyZW1vdGUiOnsidXJsIjoiYWNtZS9jbG91ZCIsInZlcnNpb24iOiIyLjAuMCJ9fQ==";
    let parameterized = |value: &str| {
        format!("name: bridge\nversion: 0.1.0\nparameterization: {{name: cloud, value: '{value}'}}")
    };
    for (lock, packages, asked) in [
        (
            "name: cloud\nversion: 2.0.0\ndownloadUrl: file://plugins".to_owned(),
            "",
            "--server=file://plugins -- cloud@2.0.0",
        ),
        (parameterized(bridged), "", "-- bridge@0.1.0 acme/cloud 2.0.0"),
        (
            parameterized("AA=="),
            "packages: {cloud: {source: bridge, parameters: [x], pluginDownloadURL: u}}",
            "--server=u -- bridge@0.1.0 x",
        ),
        (parameterized("AA=="), "", "list them under `packages:`"),
    ] {
        let dir =
            Dir::project(&format!("{packages}\nresources: {{it: {{type: 'cloud:Other'}}}}\n"), "");
        dir.write("sdks/cloud/cloud-2.0.0.yaml", format!("packageDeclarationVersion: 1\n{lock}\n"));
        dir.write("bin/pulumi", "#!/bin/sh\necho \"$@\" >&2; echo '{\"name\": \"cloud\"}'\n");
        dir.shell("chmod +x bin/pulumi; PATH=$PWD/bin:$PATH pyamlfix schema").says(asked);
    }
}
