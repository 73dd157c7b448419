//! What one project gets from elsewhere: a stack reference on real Pulumi, and inline values from
//! ESC's evaluator.

use crate::pulumi::{Pulumi, on_each_pair, secret};
use crate::support::{Dir, HEAD, HOOKED, probe_schema, repo};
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

const READER: &str = "resources:
  net: {type: 'pulumi:pulumi:StackReference', properties: {name: organization/net/dev}}
  it:
    type: probe:Thing
    properties:
      texts: ['a:${net.outputs.account}', 'b:${net.outputs.nested.ids[0]}']
      text: {fn::join: ['-', [c, '${net.outputs[\"account\"]}']]}
  hidden: {type: probe:Thing, properties: {text: 'd:${net.outputs.pin}'}}
";

/// Deploys the project `net`, which exports `value` in three ways.
fn deploy_exporter(pulumi: &Pulumi, value: &str) {
    let outputs = "{account: '${v}', nested: {ids: ['${v}']}, pin: {fn::secret: '${v}'}}";
    let program =
        format!("name: net\nruntime: yaml\nvariables:\n  v: {value}\noutputs: {outputs}\n");
    pulumi.dir.write("net/Pulumi.yaml", program);
    pulumi.run("-C net stack select --create dev").ok();
    pulumi.run("-C net up --yes --skip-preview -s dev").ok();
}

fn assert_reader_sends(pulumi: &Pulumi, text: &str) {
    let texts = [format!("a:{text}"), format!("b:{text}")];
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let received = pulumi.received();
    assert_eq!(received["it"], json!({"texts": texts, "text": format!("c-{text}")}));
    assert_eq!(received["hidden"]["text"], secret(format!("d:{text}")));
}

#[test]
fn the_fix_for_an_exported_number_keeps_its_digits_and_suits_a_string_too() {
    on_each_pair(
        || Dir::project(READER, ""),
        |pulumi| {
            deploy_exporter(&pulumi, "123456789012");
            assert_ne!(pulumi.run("up --yes --skip-preview -s dev").says("string").code, 0);
            pulumi.dir.run("check Pulumi.yaml").exits(1);
            pulumi.dir.run("fix Pulumi.yaml").ok();
            assert_reader_sends(&pulumi, "123456789012");
            deploy_exporter(&pulumi, r#"'0"<&\ 1e+06'"#);
            assert_reader_sends(&pulumi, r#"0"<&\ 1e+06"#);
        },
    );
}

#[test]
fn the_hook_and_render_keep_the_digits_of_an_exported_number() {
    let mut hooked = Pulumi::new("current", Dir::project(READER, ""));
    hooked.hooked = true;
    hooked.dir.write("Pulumi.yaml", format!("{HOOKED}{READER}"));
    deploy_exporter(&hooked, "123456789012");
    assert_reader_sends(&hooked, "123456789012");

    let rendered = Pulumi::new("current", Dir::project(READER, ""));
    deploy_exporter(&rendered, "123456789012");
    rendered
        .dir
        .shell("mv Pulumi.yaml Pulumi-src.yaml && pyamlfix render -s dev Pulumi-src.yaml")
        .ok();
    assert_reader_sends(&rendered, "123456789012");
}

#[test]
fn a_number_from_a_component_or_a_call_of_stack_reference_keeps_its_digits() {
    let body = "plugins: {providers: [{name: web, path: ./web}]}
variables:
  account: {fn::stackReference: [organization/net/dev, account]}
resources:
  home: {type: 'web:Site', properties: {size: 5000000}}
  it: {type: probe:Thing, properties: {text: '${home.n} ${home.size} ${account}'}}
";
    let plugin = "name: web\nruntime: yaml\ncomponents:\n  Site:\n    inputs: {size: {type: integer}}\n    outputs: {n: 123456789012, size: '${size}'}\n";
    let dir = Dir::project(body, "");
    dir.write("web/PulumiPlugin.yaml", plugin);
    let pulumi = Pulumi::new("current", dir);
    deploy_exporter(&pulumi, "7000000");
    assert_eq!(pulumi.up("dev")["text"], "1.23456789012e+11 5e+06 7e+06");
    pulumi.dir.run("fix Pulumi.yaml").ok();
    assert_eq!(pulumi.up("dev")["text"], "123456789012 5000000 7000000");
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
