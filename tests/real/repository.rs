//! What one project gets from elsewhere: a stack reference on real Pulumi, and inline values from
//! ESC's evaluator.

use crate::pulumi::Pulumi;
use crate::support::{Dir, HEAD, probe_schema, repo};
use serde_json::{Value as Json, json};

#[test]
fn a_stack_reference_gives_null_for_a_missing_output_and_converts_nothing() {
    let body = "resources:
  net: {type: 'pulumi:pulumi:StackReference', properties: {name: organization/net/dev}}
  it:
    type: probe:Thing
    properties: {text: '${net.outputs[\"port\"]}', anything: '${net.outputs[\"vpcID\"]}', texts: ['in-${net.outputs.zone}']}
";
    let pulumi = Pulumi::new("current", Dir::project(body, ""));
    let exporter = "name: net\nruntime: yaml\noutputs:\n  pin: {fn::secret: juniper}\n  vpcId: {fn::secret: tamarind}\n  port: 5432\n";
    pulumi.dir.write("net/Pulumi.yaml", exporter);
    pulumi.run("-C net stack init dev").ok();
    pulumi.run("-C net up --yes --skip-preview -s dev").ok();
    assert_eq!(pulumi.up("dev"), json!({"anything": null, "text": 5432, "texts": ["in-<nil>"]}));
    pulumi.dir.run(&format!("schema --from {}", probe_schema())).ok();
    assert_eq!(pulumi.dir.rules(), ["stack-output"; 3]);
    pulumi.dir.run("check").says("net/Pulumi.yaml:5").never_says("juniper").never_says("tamarind");
}

/// Whether pyamlfix must know each, or may leave it unknown.
const INLINE: [(&str, bool); 23] = [
    ("word", true),
    ("\"1.30\"", true),
    ("1.30", true),
    ("0.000001", true),
    ("1e21", true),
    ("0644", true),
    ("0x1F", true),
    ("012345678912", true),
    ("9007199254740993", true),
    ("True", true),
    ("yes", true),
    ("\"\"", true),
    ("costs $5", true),
    ("[1.10, \"1.10\", {a: false}]", true),
    ("{port: \"80\", ratio: 0.50}", true),
    ("\"${shared.port}\"", true),
    ("\"${shared}\"", true),
    ("\"port ${shared.port}\"", false),
    ("a$$b", false),
    ("2024-01-15", false),
    ("null", false),
    ("{fn::toBase64: a}", false),
    ("{fn::secret: a}", false),
];

/// The program reads each value natively and through an alias, which shows the CLI's own text.
#[test]
fn inline_values_are_what_esc_and_the_cli_make_of_them() {
    let program = "configuration: {text: {name: k, type: String}}\nconfig: {k: {default: unused}}\noutputs: {native: '${k}', text: '${text}', own: '${own}'}\n";
    for (value, is_known) in INLINE {
        let stack = format!(
            "config: {{own: wins}}\nenvironment:\n  values:\n    shared: {{port: 80}}\n    pulumiConfig:\n      own: loses\n      k: {value}\n"
        );
        let dir =
            Dir::new(&[("Pulumi.yaml", &format!("{HEAD}{program}")), ("Pulumi.dev.yaml", &stack)]);
        let predicted = dir.values("dev")["outputs"].clone();
        let sent = dir.shell(&repo("target/pulumi/esc").display().to_string()).ok().json();
        assert_eq!(predicted["own"], sent["app:own"]);
        if !is_known {
            assert_eq!(predicted["native"], "[unknown]", "{value}");
            continue;
        }
        assert_eq!(predicted["text"], sent["app:k"], "{value}");
        // What the host makes of such a text is compared with real Pulumi elsewhere.
        dir.write("Pulumi.dev.yaml", json!({"config": sent}).to_string());
        let native: &Json = &dir.values("dev")["outputs"]["native"];
        assert_eq!(&predicted["native"], native, "{value}");
    }
}
