//! JSON documents inside AWS inputs. Real Pulumi sends each one to the recording provider, and that
//! text then goes through Terraform's AWS provider, which Pulumi's wraps, to a mock of AWS.

use crate::providers::{tofu, tofu_project};
use crate::pulumi::Pulumi;
use crate::servers::Moto;
use crate::support::Dir;
use serde_json::{Value as Json, json};

const PROGRAM: &str = r#"
resources:
  logs:
    type: aws:ecs:TaskDefinition
    properties:
      family: web
      containerDefinitions:
        fn::toJSON:
          - name: web
            image: web
            memory: 128
            logConfiguration:
              logDriver: awslogs
              options: {awslogs-create-group: "${createGroup}"}
  environment:
    type: aws:ecs:TaskDefinition
    properties:
      family: web
      containerDefinitions:
        fn::toJSON:
          - name: web
            image: web
            memory: ${memory}
            environment: [{name: WORKERS, value: "${workers}"}]
  trust:
    type: aws:iam:Role
    properties:
      assumeRolePolicy:
        fn::toJSON:
          Version: "2012-10-17"
          Statement:
            - Effect: Allow
              Action: sts:AssumeRole
              Principal: {AWS: ["${account}", 012345678912]}
  access:
    type: aws:iam:Policy
    properties:
      policy:
        fn::toJSON:
          Version: "2012-10-17"
          Statement:
            - {Efect: Allow, Action: "s3:GetObject", Resource: "*"}
"#;

const CONFIG: &str = r#"createGroup: "true"
workers: "4"
memory: "256"
account: "210987654321""#;

const PROVIDER: &str = r#"
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "made-up"
  secret_key                  = "made-up"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
  endpoints {
    ecs = "ENDPOINT"
    iam = "ENDPOINT"
    sts = "ENDPOINT"
  }
}
"#;

/// Deploys a copy of the project in which each document is the `text` of a `probe:Thing`, and
/// returns the inputs by resource name.
fn sent_by_pulumi(project: &Dir) -> Json {
    let dir = Dir::copy_of(&project.path(""));
    for token in ["aws:ecs:TaskDefinition", "aws:iam:Role", "aws:iam:Policy"] {
        dir.edit("Pulumi.yaml", token, "probe:Thing");
    }
    for input in [" containerDefinitions:", " assumeRolePolicy:", " policy:"] {
        dir.edit("Pulumi.yaml", input, " text:");
    }
    dir.edit("Pulumi.yaml", "      family: web\n", "");
    let pulumi = Pulumi::new("current", dir);
    pulumi.run("up --yes --skip-preview -s dev").ok();
    pulumi.received()
}

/// Writes a Terraform resource that takes the document that was sent to `resource`, and an output
/// named `name` with what the server then holds.
fn declare(dir: &Dir, name: &str, sent: &Json, resource: &str) {
    let (kind, id, lookup, input) = match resource {
        "trust" => ("aws_iam_role", "name", "name", "assume_role_policy"),
        "access" => ("aws_iam_policy", "name", "name", "policy"),
        _ => ("aws_ecs_task_definition", "family", "task_definition", "container_definitions"),
    };
    dir.write(format!("{name}.json"), sent[resource]["text"].as_str().unwrap());
    let blocks = json!({
        "resource": {kind: {name: {id: name, input: format!("${{file(\"{name}.json\")}}")}}},
        "data": {kind: {name: {lookup: name, "depends_on": [format!("{kind}.{name}")]}}},
        "output": {name: {"value": format!("${{jsondecode(data.{kind}.{name}.{input})}}")}},
    });
    dir.write(format!("{name}.tf.json"), blocks.to_string());
}

#[test]
fn containers_and_policies_are_stored_as_written_once_they_are_fixed() {
    let project = Dir::project(PROGRAM, CONFIG);
    let original = sent_by_pulumi(&project);
    let moto = Moto::start();
    let aws = tofu_project("aws", &PROVIDER.replace("ENDPOINT", &moto.url));

    ["logs", "environment"].iter().for_each(|name| declare(&aws, name, &original, name));
    (tofu(&aws, "tofu validate -json").exits(1))
        .says("cannot unmarshal bool into Go struct field LogConfiguration.")
        .says("cannot unmarshal number into Go struct field KeyValuePair.");

    // A misspelt name is for the author to correct.
    project.run("check").exits(1).says("`Efect`").says("`Effect`");
    project.edit("Pulumi.yaml", "Efect", "Effect");
    project.run("fix").ok();
    project.run("check --strict").ok();
    let fixed = sent_by_pulumi(&project);
    for name in ["logs", "environment", "trust", "access"] {
        declare(&aws, name, &fixed, name);
    }
    declare(&aws, "original_trust", &original, "trust");
    declare(&aws, "original_access", &original, "access");
    (tofu(&aws, "tofu apply -auto-approve -no-color").exits(1))
        .says("creating IAM Policy (original_access)")
        .says("MalformedPolicyDocument");

    let outputs = tofu(&aws, "tofu output -json").ok().json();
    let stored = |name: &str| &outputs[name]["value"];
    let principal = |name: &str| &stored(name)["Statement"][0]["Principal"]["AWS"];
    // The mock does not validate a trust policy, so it stores numbers, one without its zero.
    assert_eq!(principal("original_trust"), &json!([210_987_654_321_u64, 12_345_678_912_u64]));
    assert_eq!(principal("trust"), &json!(["210987654321", "012345678912"]));
    assert_eq!(stored("access")["Statement"][0]["Effect"], "Allow");
    assert_eq!(
        stored("logs")[0]["logConfiguration"]["options"],
        json!({"awslogs-create-group": "true"})
    );
    assert_eq!(stored("environment")[0]["environment"], json!([{"name": "WORKERS", "value": "4"}]));
    assert_eq!(stored("environment")[0]["memory"], 256);
}
