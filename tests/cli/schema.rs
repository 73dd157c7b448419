//! `schema --from`, and the types that it gives the other commands.

use crate::support::{Dir, HEAD, probe_schema, thing};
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

const EXTENSION_LOCK: &str = "\
packageDeclarationVersion: 1
name: kubernetes
version: 4.24.0
extension: {name: gateway, version: 2.0.0, value: e30=}
";

/// Runs `schema` with a stand-in for Pulumi, which prints each argument in brackets.
#[cfg(unix)]
fn save_extension(dir: &Dir) -> crate::support::Run {
    let schema = json!({"name": "gateway", "resources": {
        "gateway:index:Gateway": {"inputProperties": {"port": {"type": "string"}}},
    }});
    dir.write("bin/pulumi", format!("#!/bin/sh\nprintf '[%s]' \"$@\" >&2; echo '{schema}'\n"));
    dir.shell("chmod +x bin/pulumi; PATH=$PWD/bin:$PATH pyamlfix schema")
}

#[cfg(unix)]
#[test]
fn an_extension_is_requested_with_its_parameters_and_saved() {
    let program = "resources: {it: {type: 'gateway:Gateway', properties: {port: '${k}'}}}\n";
    for (lock, entry, asked) in [
        (EXTENSION_LOCK, "extensions: [crds=a.yaml]", "crds=a.yaml"),
        (EXTENSION_LOCK, "extensions: [a b, \"it's\", '#c', '']", r"'a b' 'it'\''s' '#c' ''"),
        (EXTENSION_LOCK, "", ""),
        ("", "extensions: [crds=a.yaml]", "crds=a.yaml"),
    ] {
        let packages =
            format!("packages: {{gateway: {{source: kubernetes, version: 4.24.0, {entry}}}}}\n");
        let dir = Dir::project(&(packages + program), "k: \"1\"");
        dir.write("sdks/gateway/gateway-2.0.0.yaml", lock);
        save_extension(&dir).ok().says(&format!("[--extension={asked}][--][kubernetes@4.24.0]"));
        assert_eq!(dir.rules(), ["retyped-reference"]);
    }

    let dir = Dir::project(program, "");
    dir.write("sdks/gateway/gateway-2.0.0.yaml", EXTENSION_LOCK);
    save_extension(&dir).exits(2).says("list them under `packages:`").never_says("[get-schema]");
}

#[test]
fn the_lock_of_an_extension_does_not_pin_its_base_provider() {
    let program = "resources: {it: {type: 'kubernetes:core/v1:ConfigMap', properties: {data: {a: '${k}'}}}}\n";
    let dir = Dir::project(program, "k: \"1\"");
    let unlocked = dir.run("check").exits(1).out;
    dir.write("sdks/gateway/gateway-2.0.0.yaml", EXTENSION_LOCK.replace("4.24.0", "99.0.0"));
    assert_eq!(dir.run("check").out, unlocked);
}

/// A lock file that `invalid-package` reports, which shows that the file was found.
const NAMELESS_LOCK: &str = "packageDeclarationVersion: 1\n";

#[test]
fn lock_files_are_found_anywhere_below_the_program() {
    for (head, path, is_found) in [
        (HEAD, "web.yaml", true),
        (HEAD, "vendor/locks/web.yaml", true),
        (HEAD, ".locks/web.yaml", true),
        (HEAD, "sdks/acme/web/v1/web.yaml", true),
        (HEAD, "sdks/web.yml", false),
        (HEAD, "node_modules/web/web.yaml", false),
        (&format!("{HEAD}main: infra\n"), "infra/locks/web.yaml", true),
        (&format!("{HEAD}main: infra\n"), "sdks/web.yaml", false),
        ("name: app\nruntime: python\n", "sdks/web.yaml", false),
    ] {
        let dir = Dir::new(&[
            ("Pulumi.yaml", head),
            ("infra/Main.yaml", "outputs: {}\n"),
            (path, NAMELESS_LOCK),
        ]);
        assert_eq!(dir.rules().contains(&"invalid-package".to_owned()), is_found, "{head}{path}");
    }
}

#[test]
fn a_large_tree_ends_the_search_for_lock_files_except_under_sdks() {
    let dir = Dir::project("outputs: {}\n", "");
    (0..600).for_each(|index| dir.write(format!("manifests/{index}.yaml"), "kind: Pod\n"));
    for path in ["locks/near.yaml", "manifests/more/far.yaml", "sdks/a/b/c/deep.yaml"] {
        dir.write(path, NAMELESS_LOCK);
    }
    dir.run("check").exits(1).says("near.yaml").says("deep.yaml").never_says("far.yaml");
}

#[cfg(unix)]
#[test]
fn the_search_for_lock_files_follows_links_to_files_only_and_opens_no_pipe() {
    let dir = Dir::project("outputs: {}\n", "");
    dir.write("../outside/web.yaml", NAMELESS_LOCK);
    dir.shell("ln -s ../outside sdks && ln -s ../outside locks && ln -s . loop && mkfifo a.yaml")
        .ok();
    dir.run("check").ok();
    dir.shell("ln -s ../outside/web.yaml web.yaml").ok();
    assert_eq!(dir.rules(), ["invalid-package"]);
}
