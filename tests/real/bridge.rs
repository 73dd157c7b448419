//! What Pulumi's bridge to Terraform makes of a number or a boolean at a string input. It runs the
//! real `tls` provider from a local path, and the certificate request shows what that received.

use crate::pulumi::Pulumi;
use crate::support::{Dir, repo};
use base64::Engine;
use serde_json::json;
use std::os::unix::fs::symlink;

const PROGRAM: &str = "\
resources:
  key: {type: 'tls:PrivateKey', properties: {algorithm: ED25519}}
  request:
    type: tls:CertRequest
    properties:
      privateKeyPem: ${key.privateKeyPem}
      dnsNames: [0.01, false, -1, 123456789012, 1.30]
outputs:
  pem: {fn::unsecret: '${request.certRequestPem}'}
";

fn with_the_bridge(dir: Dir) -> Pulumi {
    let provider = dir.aside("terraform-provider-tls");
    let installed = "target/servers/plugins/registry.terraform.io/hashicorp/tls/4.3.0/linux_amd64/terraform-provider-tls_v4.3.0";
    std::fs::copy(repo(installed), &provider).unwrap();
    let parameters = base64::engine::general_purpose::STANDARD
        .encode(json!({"local": {"path": provider}}).to_string());
    dir.write(
        "sdks/tls/tls.yaml",
        format!("packageDeclarationVersion: 1\nname: terraform-provider\nversion: 0.0.0-dev\nparameterization: {{name: tls, version: 0.0.0, value: {parameters}}}\n"),
    );
    let (plugin, name) = (
        dir.aside("home/plugins/resource-terraform-provider-v0.0.0-dev"),
        "pulumi-resource-terraform-provider",
    );
    std::fs::create_dir_all(&plugin).unwrap();
    symlink(repo("target/pulumi/bridge").join(name), plugin.join(name)).unwrap();
    let mut pulumi = Pulumi::new("current", dir);
    pulumi.variables.push(("CHECKPOINT_DISABLE", "1"));
    pulumi
}

#[test]
fn the_bridge_makes_text_of_a_value_so_only_a_lost_spelling_is_reported() {
    let report = Dir::project(PROGRAM, "")
        .run("check --output-format concise")
        .exits(1)
        .says("1 error in")
        .out;
    assert!(report.contains("unquoted 1.30"), "{report}");

    let pulumi = with_the_bridge(Dir::project(PROGRAM, ""));
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let openssl = repo("target/servers/bin/openssl");
    let request = pulumi
        .shell(&format!("pulumi stack output pem -s dev | {} req -noout -text", openssl.display()));
    request.ok().says("DNS:0.01, DNS:false, DNS:-1, DNS:123456789012, DNS:1.3\n");
    pulumi.run("preview -s dev --expect-no-changes").ok();
}
