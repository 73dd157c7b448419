//! Completion, on text as an editor sends it.

use crate::support::editor::{Editor, apply};
use crate::support::{Dir, HEAD, stack};
use serde_json::Value as Json;

const PROGRAM: &str = "config: {size: {type: integer}}
variables:
  me: {fn::aws:getCallerIdentity: {}}
  names: {short: {first: a}}
  same: ${names.short}
  wrapped: {fn::secret: '${word}'}
resources:
  east: {type: 'pulumi:providers:aws'}
  logs: {type: 'aws:s3:Bucket'}
  web: {type: 'kubernetes:core/v1:Service'}
";

fn project() -> Dir {
    let dir = Dir::project(
        PROGRAM,
        "tier: \"1.10\"\ndb: {port: 1}\npin: {secure: S3CR3T}\nword: juniper\nsize: 1",
    );
    dir.write("Pulumi.prod.yaml", stack("tier: gold"));
    dir
}

fn items(answer: Json) -> Vec<Json> {
    answer.get("items").unwrap_or(&answer).as_array().cloned().unwrap_or_default()
}

fn in_program(editor: &mut Editor, added: &str) -> Vec<Json> {
    items(editor.ask_at_mark(
        "completion",
        "Pulumi.yaml",
        &format!("{HEAD}{PROGRAM}{added}"),
        Json::Null,
    ))
}

fn labels(items: &[Json]) -> Vec<&str> {
    items.iter().map(|item| item["label"].as_str().unwrap()).collect()
}

#[test]
fn each_place_offers_what_belongs_there() {
    let deployment = "  a:\n    type: kubernetes:apps/v1:Deployment\n    properties:\n      spec:\n        template:\n          spec:\n            containers:\n";
    let dir = project();
    let mut editor = Editor::start(&dir);
    for (added, offered, not_offered) in [
        ("out‸", "outputs", "resources"),
        ("  a:\n    ‸", "type", "outputs"),
        ("  a:\n    type: a:B\n    ‸\n", "options", "type"),
        ("  a:\n    options:\n      dep‸\n    type: a:B\n", "dependsOn", "properties"),
        ("  a: {type: 'a:B', options: {customTimeouts: {‸", "create", "protect"),
        ("  a:\n    options:\n      protect: ‸", "true", "create"),
        ("  a:\n    options:\n      provider: ‸", "${east}", "${logs}"),
        ("  a:\n    options:\n      dependsOn:\n        - ‸", "${logs}", "${me}"),
        ("  a:\n    type: ‸", "gcp:", "type"),
        ("  a:\n    type: aws:‸", "aws:s3:Bucket", "gcp:storage:Bucket"),
        ("  a:\n    type: aws:s3/buck‸", "aws:s3/bucket:Bucket", "aws:iam:Role"),
        ("  a:\n    type: \"aws:role‸", "aws:iam:Role", "aws:s3:Bucket"),
        ("  a:\n    type: pulumi:‸", "pulumi:providers:gcp", "aws:s3:Bucket"),
        (
            "  a:\n    type: aws:s3:Bucket\n    properties:\n      bucket: b\n      ‸",
            "tags",
            "bucket",
        ),
        (
            "  a:\n    properties:\n      for‸\n    type: aws:s3:Bucket\n",
            "forceDestroy",
            "bucketDomainName",
        ),
        ("  a:\n    type: aws:s3:Bucket\n    properties:\n      forceDestroy: ‸", "false", "tags"),
        ("  a:\n    type: aws:s3:Bucket\n    get:\n      state:\n        ‸", "arn", "id"),
        (&format!("{deployment}              - im‸"), "image", "replicas"),
        (
            &format!("{deployment}              - name: a\n                ports: [{{‸}}]"),
            "containerPort",
            "image",
        ),
        (
            "  a:\n    type: azure-native:storage:StorageAccount\n    properties:\n      accessTier: ‸",
            "Hot",
            "true",
        ),
        (
            "  a: {type: 'kubernetes:core/v1:Service', properties: {spec: {type: ‸",
            "NodePort",
            "ports",
        ),
        ("  a: {type: 'aws:ec2:Instance', properties: {instanceType: t3‸", "t3.micro", "ami"),
        (
            "  a:\n    type: azure-native:keyvault:Vault\n    properties:\n      properties:\n        accessPolicies:\n          - permissions:\n              keys:\n                - ‸",
            "wrapKey",
            "secrets",
        ),
        (
            "  a: {type: 'kubernetes:yaml/v2:ConfigGroup', properties: {objs: [{apiVersion: v1, kind: Secret, ‸",
            "stringData",
            "spec",
        ),
        (
            "  a: {type: 'aws:ecs:TaskDefinition', properties: {containerDefinitions: {fn::toJSON: [{‸",
            "portMappings",
            "family",
        ),
        (
            "  a: {type: 'aws:iam:Policy', properties: {policy: {fn::toJSON: {Statement: [{Effect: ‸",
            "Deny",
            "Action",
        ),
        ("outputs:\n  a:\n    fn::‸", "fn::toJSON", "type"),
        ("outputs:\n  a:\n    fn::aws:ec2:‸", "fn::aws:ec2:getAmi", "fn::aws:ec2:Vpc"),
        ("outputs:\n  a:\n    fn::aws:ec2:getAmi:\n      ‸", "mostRecent", "function"),
        ("outputs:\n  a:\n    fn::invoke:\n      ‸", "function", "mostRecent"),
        (
            "outputs:\n  a:\n    fn::invoke:\n      function: aws:getR‸",
            "aws:getRegion",
            "aws:iam:Role",
        ),
        (
            "outputs:\n  a:\n    fn::invoke:\n      function: aws:ec2:getAmi\n      arguments:\n        filters:\n          - ‸",
            "values",
            "owners",
        ),
        (
            "outputs:\n  a:\n    fn::invoke:\n      function: aws:ec2:getAmi\n      return: ‸",
            "imageId",
            "function",
        ),
        ("outputs:\n  a: ${‸", "tier", "arn"),
        ("outputs:\n  a: \"😀 ${tier}-${l‸", "logs", "arn"),
        ("outputs:\n  a: {b: ${‸", "names", "arn"),
        ("outputs:\n  a: |\n    text ${logs.‸}\n", "arn", "tier"),
        ("outputs:\n  a: ${web.status.loadBalancer.ingress[0].‸", "hostname", "id"),
        ("outputs:\n  a: ${me.‸", "accountId", "urn"),
        ("outputs:\n  a: ${same.‸", "first", "short"),
        ("outputs:\n  a: ${db.‸", "port", "tier"),
        ("outputs:\n  a: ${db[\"p‸", "port", "tier"),
        ("  a: {type: 'aws:s3:Bucket', options: {ignoreChanges: [‸", "tags", "bucketDomainName"),
        (
            "  a:\n    type: aws:s3:Bucket\n    options:\n      additionalSecretOutputs:\n        - ‸",
            "arn",
            "protect",
        ),
        ("configuration:\n  a:\n    ‸", "default", "name"),
        ("outputs:\n  a: ${pulumi.‸", "stack", "tier"),
        ("  broken\n  b: [\noutputs:\n  a: ${logs.‸", "id", "tier"),
    ] {
        for line_end in ["\n", "\r\n"] {
            let found = in_program(&mut editor, &added.replace('\n', line_end));
            let found = labels(&found);
            assert!(
                found.contains(&offered) && !found.contains(&not_offered),
                "{added}\n{:?}",
                &found[..found.len().min(20)]
            );
        }
    }
    for added in [
        "# a note ‸",
        "  a:\n    options:‸",
        "outputs:\n  a: $${‸",
        "outputs:\n  a: ${logs[\"‸",
        "outputs:\n  a: |\n    text ‸\n",
    ] {
        assert_eq!(labels(&in_program(&mut editor, added)), [""; 0], "{added}");
    }
}

#[test]
fn required_properties_come_first_and_a_name_brings_its_colon() {
    let dir = project();
    let mut editor = Editor::start(&dir);
    let added = "  a:\n    type: aws:lambda:Function\n    properties:\n      r‸";
    let first = in_program(&mut editor, added)
        .into_iter()
        .min_by_key(|item| item["sortText"].to_string())
        .unwrap();
    assert_eq!([&first["label"], &first["detail"]], ["role", "a string, required"]);
    let text = format!("{HEAD}{PROGRAM}{added}").replace('‸', "");
    assert!(apply(&text, &Json::from([first["textEdit"].clone()])).ends_with("\n      role: "));
}

#[test]
fn a_key_shows_its_value_on_each_stack_unless_that_is_secret() {
    let dir = project();
    let found = in_program(&mut Editor::start(&dir), "outputs:\n  a: ${‸");
    let detail = |key: &str| &found.iter().find(|item| item["label"] == key).unwrap()["detail"];
    assert_eq!(detail("tier"), "dev: \"1.10\", prod: gold");
    assert_eq!([detail("pin"), detail("word")], ["dev: [secret], prod: (not set)"; 2]);
}

#[test]
fn a_secret_stays_hidden_while_the_line_that_makes_it_one_is_typed() {
    let program = |lines: &str| {
        format!(
            "{HEAD}resources:\n  db:\n    type: aws:rds:Instance\n    properties:\n      {lines}\n"
        )
    };
    let (marked, unmarked) = ("password: ${word}", "port: 1");
    for (saved, typed) in [
        (unmarked, "password: ${word‸"),
        (unmarked, "password: \"${word‸"),
        (unmarked, "password: \"${word‸\""),
        (unmarked, "tags: {fn::secret: {a: '${word‸"),
        (marked, "password: ${‸"),
        (marked, "password: ${wo‸}"),
        (marked, "password: [${word}\n      port: ${‸"),
    ] {
        let dir = Dir::new(&[
            ("Pulumi.yaml", &program(saved)),
            ("Pulumi.dev.yaml", &stack("word: juniper\ntier: gold")),
        ]);
        let found = items(Editor::start(&dir).ask_at_mark(
            "completion",
            "Pulumi.yaml",
            &program(typed),
            Json::Null,
        ));
        let details = Vec::from_iter(found.iter().take(2).map(|item| &item["detail"]));
        // A line that does not parse could make any key secret.
        let shown = if typed.contains('\n') {
            [None, None]
        } else {
            [Some("dev: [secret]"), Some("dev: gold")]
        };
        assert_eq!(Vec::from_iter(details.iter().map(|detail| detail.as_str())), shown, "{typed}");
    }
}

#[test]
fn a_stack_file_is_offered_the_keys_that_it_lacks_and_providers_settings() {
    let dir = project();
    let mut editor = Editor::start(&dir);
    editor.open("Pulumi.yaml", "name: [");
    for (text, offered, not_offered) in [
        ("config:\n  tier: gold\n  ‸", "app:size", "app:tier"),
        ("config:\n  aws:profile: a\n  aws:re‸\n", "aws:region", "aws:profile"),
        ("config:\n  gcp:‸", "gcp:project", "azure:location"),
        ("config:\n  aws:defaultTags:\n    ‸", "tags", "aws:region"),
        ("‸", "config", "resources"),
    ] {
        let found = items(editor.ask_at_mark("completion", "Pulumi.prod.yaml", text, Json::Null));
        let found = labels(&found);
        assert!(found.contains(&offered) && !found.contains(&not_offered), "{text}\n{found:?}");
    }
}

#[test]
fn a_stack_reference_offers_the_outputs_of_the_project_that_it_names() {
    let dir = project();
    dir.write("net/Pulumi.yaml", "name: net\nruntime: yaml\noutputs: {vpcId: v, zones: [a]}\n");
    let mut editor = Editor::start(&dir);
    for (project, offered) in [("net", &["vpcId", "zones"][..]), ("elsewhere", &[])] {
        let added = format!(
            "  base:\n    type: pulumi:pulumi:StackReference\n    properties:\n      name: acme/{project}/${{pulumi.stack}}\noutputs:\n  a: ${{base.outputs.‸"
        );
        for added in [added.clone(), added.replace(".‸", "[\"‸")] {
            assert_eq!(labels(&in_program(&mut editor, &added)), offered);
        }
    }
}

#[test]
fn an_open_enum_of_a_saved_schema_is_offered_and_takes_any_other_value() {
    let open = serde_json::json!({"oneOf": [{"type": "string"}, {"$ref": "#/types/own:index%2Fzone:Zone"}]});
    let schema = serde_json::json!({
        "name": "own",
        "provider": {"inputProperties": {"zone": open}},
        "types": {"own:index/zone:Zone": {"type": "string", "enum": [{"value": "north"}, {"value": "1"}]}},
        "resources": {"own:index:Disk": {"inputProperties": {"zones": {"type": "array", "items": open}}}},
    });
    let program =
        |zones: &str| format!("resources:\n  a: {{type: 'own:Disk', properties: {{zones: {zones}");
    let dir = Dir::project(&program("[south]}}"), "");
    dir.write("own.json", schema.to_string());
    dir.run("schema --from own.json").ok();
    dir.run("check --strict").ok();
    let mut editor = Editor::start(&dir);
    for (file, text, offered) in [
        ("Pulumi.yaml", format!("{HEAD}{}", program("[‸")), &["north", "1"][..]),
        ("Pulumi.yaml", format!("{HEAD}{}", program("‸")), &[]),
        ("Pulumi.dev.yaml", "config:\n  own:zone: ‸".to_owned(), &["north", "1"]),
    ] {
        let found = items(editor.ask_at_mark("completion", file, &text, Json::Null));
        assert_eq!(labels(&found), offered, "{text}");
    }
}
