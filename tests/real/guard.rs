//! A rendered file deploys on its own stack with its own config, and nowhere else.

use crate::pulumi::{Pulumi, on_each_pair};
use crate::support::{Dir, HEAD, stack, thing};
use serde_json::json;

#[test]
fn a_secret_on_another_stack_does_not_make_the_guard_fail() {
    let dir = Dir::new(&[
        ("Pulumi-src.yaml", &format!("{HEAD}{}", thing("text: id-${db.id}"))),
        ("Pulumi.dev.yaml", &stack("db: '{\"id\": 123456789012}'")),
    ]);
    let pulumi = crate::pulumi::Pulumi::new("current", dir);
    pulumi.dir.write("Pulumi.prod.yaml", stack("db: {id: {secure: x}}"));
    pulumi.dir.run("render -s dev").ok();
    assert_eq!(pulumi.up("dev")["text"], crate::pulumi::secret("id-123456789012"));
}

fn project(body: &str, dev: &str, prod: &str) -> Dir {
    Dir::new(&[
        ("Pulumi-src.yaml", &format!("{HEAD}{body}")),
        ("Pulumi.dev.yaml", &stack(dev)),
        ("Pulumi.prod.yaml", &stack(prod)),
    ])
}

/// Every way in which a value can leave a program.
const EVERY_INPUT: &str = "\
variables:
  shared: {size: $<config:size>}
  called: {fn::probe:index:echo: {text: $<config:size>}}
  indirect: {fn::probe:index:echo: {text: '${shared.size}'}}
  none: []
resources:
  it: {type: 'probe:Thing', properties: {text: $<config:size>}}
  plain: {type: 'probe:Thing', options: {protect: false}}
  waits: {type: 'probe:Thing', options: {dependsOn: []}}
  both: {type: 'probe:Thing', properties: {text: $<config:size>}, options: {dependsOn: [], providers: []}}
  named: {type: 'probe:Thing', properties: {text: $<config:size>}, options: {dependsOn: '${none}', providers: []}}
  found: {type: 'probe:Thing', get: {id: $<config:size>, state: {text: $<config:size>}}}
  provider: {type: 'pulumi:providers:probe', options: {ignoreChanges: [$<config:size>]}}
  nested: {type: 'probe:Thing', properties: {anything: {fn::probe:index:echo: {text: $<config:size>}}}}
outputs:
  whole: $<config:size>
  text: is $<config:size>
  shared: ${shared}
  keyed: {$<config:size>: 1}
  $<config:size>: named
";

#[track_caller]
fn assert_fails(pulumi: &Pulumi, stack: &str, says: &str) {
    assert_ne!(pulumi.run(&format!("up --yes --skip-preview -s {stack}")).says(says).code, 0);
    assert_eq!((pulumi.received(), pulumi.calls()), (json!({}), json!({})));
}

#[test]
fn on_another_stack_nothing_is_registered_called_or_saved() {
    on_each_pair(
        || project(EVERY_INPUT, "size: tiny", "size: large"),
        |pulumi| {
            pulumi.dir.run("render -s prod").ok();
            assert_eq!(pulumi.up("prod")["text"], "large");
            assert_eq!(pulumi.calls()["found"]["text"], "large");
            // The guard leaves no trace: the unguarded program is no change.
            pulumi.dir.write("Pulumi.yaml", pulumi.dir.run("render -s prod -o -").ok().out);
            pulumi.run("preview -s prod --expect-no-changes").ok();
            _ = (pulumi.received(), pulumi.calls());

            pulumi.dir.run("render -s dev --force").ok();
            let message = "rendered for stack dev, so run `pyamlfix -s STACK`";
            assert_ne!(pulumi.run("preview -s prod").says(message).code, 0);
            assert_fails(&pulumi, "prod", message);
            let state = pulumi.state("prod");
            assert!(!state.contains("tiny") && state.contains("large"), "{state}");
        },
    );
}

#[test]
fn a_changed_value_blocks_the_file_and_an_unrelated_one_does_not() {
    let body = "config:\n  zone: {default: north}\n".to_owned()
        + &thing(
            "labels:\n  a: ${version}\n  b: ${run:rate}\n  c: $<config:zone>\n  d: ${db.port}\ncount: $<config:size>",
        );
    let config = "version: \"1.1\"\nrun:rate: \"0.5\"\ndb: {port: 5432}\nsize: 3";
    on_each_pair(
        || project(&body, config, config),
        |pulumi| {
            pulumi.dir.run("render -s dev").ok();
            pulumi.run("config set -s dev other value").ok();
            assert_eq!(pulumi.up("dev")["labels"]["a"], "1.1");
            let before = pulumi.dir.read("Pulumi.dev.yaml");
            for change in
                ["version 1.10", "run:rate 0.50", "zone south", "--path db.port 1", "size 4"]
            {
                pulumi.run(&format!("config set -s dev {change}")).ok();
                assert_fails(
                    &pulumi,
                    "dev",
                    "config has changed since this file was rendered for stack dev",
                );
                pulumi.dir.write("Pulumi.dev.yaml", &before);
            }
            // The same value, made a secret, must not be sent in clear.
            pulumi.run("config set -s dev --secret version 1.1").ok();
            assert_fails(&pulumi, "dev", "pyamlfix-rendered-for-dev");
        },
    );
}

#[test]
fn a_value_beside_a_secret_is_guarded_too() {
    on_each_pair(
        || project(&thing("text: $<config:db.host>"), "", ""),
        |pulumi| {
            pulumi.dir.write("Pulumi.yaml", HEAD);
            pulumi
                .run("config set-all -s dev --path --plaintext db.host=old --secret db.pin=7319")
                .ok();
            pulumi.dir.run("render -s dev --force").ok();
            assert!(pulumi.up("dev")["text"].to_string().contains("old"));
            pulumi.run("config set -s dev --path db.host new").ok();
            assert_fails(&pulumi, "dev", "config has changed");
        },
    );
}
