//! With no option given, a run either sends what was written or is blocked before it sends
//! anything.

use crate::pulumi::{Pulumi, on_each_pair, secret};
use crate::support::{Dir, HEAD, HOOKED, probe_schema, stack, thing};
use serde_json::json;

const UP: &str = "up --yes --skip-preview -s dev";

fn hooked(body: &str, config: &str) -> Dir {
    Dir::new(&[("Pulumi.yaml", &format!("{HOOKED}{body}")), ("Pulumi.dev.yaml", &stack(config))])
}

fn on_current(dir: Dir) -> Pulumi {
    let mut pulumi = Pulumi::new("current", dir);
    pulumi.hooked = true;
    pulumi
}

#[test]
fn the_hook_fixes_literals() {
    on_each_pair(
        || hooked(&thing("labels: {version: 1.10, account: 012345678912}"), "other: x"),
        |mut pulumi| {
            pulumi.hooked = true;
            assert_eq!(
                pulumi.up("dev")["labels"],
                json!({"version": "1.10", "account": "012345678912"})
            );
        },
    );
}

#[test]
fn the_hook_fails_before_a_later_key_deletes_the_resource_of_its_name() {
    let pulumi = on_current(hooked(&thing("text: data"), "other: x"));
    pulumi.up("dev");
    assert_ne!(pulumi.run(&format!("{UP} --config it=orders")).says("shadowed-resource").code, 0);
    assert!(pulumi.state("dev").contains("Thing::it"));
}

#[test]
fn the_hook_fails_for_a_secret_that_cannot_have_its_type_and_does_not_show_it() {
    let pulumi = on_current(hooked(&thing("count: $<config:size|integer>"), "other: x"));
    pulumi.run("config set -s dev --secret size sorrel88").ok();
    assert_ne!(pulumi.run(UP).says("`size`").never_says("sorrel88").code, 0);
    assert_eq!(pulumi.received(), json!({}));
}

#[test]
fn the_hook_never_lets_the_guess_take_digits_from_a_secret_of_unknown_type() {
    let pulumi = on_current(hooked(&thing("text: ${password}\ncount: ${port}"), "other: x"));
    pulumi.run("config set-all -s dev --secret password=7300.10 --secret port=5432").ok();
    assert_ne!(pulumi.run(UP).says("error[lost-digits]: `password`").never_says("7300").code, 0);
    let declarations = "config: {password: {type: string}, port: {type: string}}\nresources:";
    pulumi.dir.edit("Pulumi.yaml", "resources:", declarations);
    assert_eq!(pulumi.up("dev"), json!({"text": secret("7300.10"), "count": secret(5432)}));
}

#[test]
fn inner_quotes_go_on_arriving_as_they_did_in_every_shape() {
    let pulumi = on_current(Dir::project(&thing("labels: {rate: '${rate}'}"), "rate: '\"0.01\"'"));
    for command in [
        "check",
        "fix --unsafe-fixes --bind-all",
        "-s dev",
        "init",
        "init --shape rendered",
        "-s dev",
    ] {
        assert!(pulumi.dir.run(command).code < 2, "{command}");
        assert_eq!(pulumi.up("dev")["labels"]["rate"], "0.01", "after {command}");
    }
}

#[test]
fn the_hook_sees_inner_quotes_in_a_secret() {
    let pulumi = on_current(hooked(&thing("labels: {pin: '${pin}'}"), "other: x"));
    pulumi.run("config set -s dev --secret pin '\"48151623\"'").ok();
    assert_eq!(pulumi.up("dev")["labels"]["pin"], secret("48151623"));
}

#[test]
fn fix_binds_a_secret_where_text_is_needed_and_leaves_it_elsewhere() {
    on_each_pair(
        || {
            Dir::project(
                &thing("text: db://app:${pin}@host\nlabels: {on: '${on}'}\ncount: ${pin}"),
                "other: x",
            )
        },
        |pulumi| {
            pulumi.run("config set-all -s dev --secret pin=48151623 --secret on=true").ok();
            pulumi.dir.run("check").exits(1).says("error[unbound-value]");
            pulumi.dir.run("fix").ok();
            let labels = json!({"on": secret("true")});
            // An older host never guesses at a secret.
            let count =
                if pulumi.pair == "current" { secret(48151623) } else { secret("48151623") };
            assert_eq!(
                pulumi.up("dev"),
                json!({"text": secret("db://app:48151623@host"), "labels": labels, "count": count})
            );
        },
    );
}

#[test]
fn no_later_value_breaks_a_text_once_the_default_command_has_run() {
    for source in ["Pulumi.yaml", "Pulumi-src.yaml"] {
        let program = format!("{HEAD}{}", thing("text: app:${tag}"));
        let pulumi =
            on_current(Dir::new(&[(source, &program), ("Pulumi.dev.yaml", &stack("tag: latest"))]));
        pulumi.dir.run("-s dev").ok();
        assert_eq!(pulumi.up("dev --config tag=8812e47")["text"], "app:8812e47", "{source}");
    }
}

#[test]
fn the_guard_sees_a_version_gain_a_zero() {
    let program = format!("{HEAD}{}", thing("text: app:$<config:version>"));
    let pulumi = on_current(Dir::new(&[
        ("Pulumi-src.yaml", &program),
        ("Pulumi.dev.yaml", &stack("version: 1.1")),
    ]));
    pulumi.dir.run("-s dev").ok();
    pulumi.dir.edit("Pulumi.dev.yaml", "version: \"1.1\"", "version: \"1.10\"");
    assert_ne!(pulumi.run(UP).says("the config has changed").code, 0);
    assert_eq!(pulumi.received(), json!({}));
}

#[test]
fn what_init_hooks_has_no_deprecation_warning_and_fails_on_a_release_that_is_too_old() {
    for pair in ["current", "typed", "older", "earliest"] {
        let mut pulumi =
            Pulumi::new(pair, Dir::project(&thing("text: v${pin}-${run:pin}"), "other: x"));
        pulumi.hooked = true;
        pulumi.run("config set-all -s dev --secret pin=7300.10 --secret run:pin=8812e47").ok();
        pulumi.dir.run("init").ok();
        let run = pulumi.run(UP);
        if pair == "current" {
            run.ok().never_says("deprecated");
            assert_eq!(pulumi.received()["it"]["text"], secret("v7300.10-8812e47"));
        } else {
            assert_ne!(run.says("needs-Pulumi-3-198").code, 0, "{pair}");
            assert_eq!(pulumi.received(), json!({}), "{pair}");
        }
    }
}

#[test]
fn a_value_is_wrong_on_pulumi_alone_exactly_where_check_calls_it_an_error() {
    for (properties, config, sent, rule) in [
        ("text: ${k}", "k: \"1.30\"", json!({"text": 1.3}), "lost-digits"),
        ("text: ${k}", "k: \"8812e47\"", json!({"text": 8.812e50}), "lost-digits"),
        ("text: {fn::toJSON: '${k}'}", "k: \"1.30\"", json!({"text": "1.3"}), "lost-digits"),
        (
            "anything: [012345678912]",
            "k: x",
            json!({"anything": [12345678912_u64]}),
            "respelled-literal",
        ),
        ("labels: ${k}", "k: {1.30: a}", json!({"labels": {"1.3": "a"}}), "unquoted-scalar"),
        ("text: web${k.suffix}", "k: {suffix: }", json!({"text": "web<nil>"}), "null-in-text"),
    ] {
        let pulumi = on_current(Dir::project(&thing(properties), config));
        assert_eq!(pulumi.up("dev"), sent);
        pulumi.dir.run("check").exits(1).says(&format!("error[{rule}]"));
    }
}

#[test]
fn the_hook_fails_for_a_misspelt_secret_output_before_the_value_reaches_the_state() {
    let body = "resources:\n  it:\n    type: probe:data/database:Database\n    properties: {engine: sorrel}\n    options: {additionalSecretOutputs: [enigne]}\n";
    let dir = hooked(body, "other: x");
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    let pulumi = on_current(dir);
    assert_ne!(pulumi.run(UP).says("error[unknown-path]").code, 0);
    assert_eq!(pulumi.received(), json!({}));
}

#[test]
fn the_hook_fails_for_a_missing_key_unless_the_command_line_gives_it() {
    let pulumi = on_current(hooked(&thing("labels: {tag: '${tag}'}"), "other: x"));
    assert_ne!(pulumi.run(UP).says("error[unknown-key]").code, 0);
    pulumi.run(&format!("{UP} --config tag=8812e47")).ok();
    assert_eq!(pulumi.received()["it"]["labels"], json!({"tag": "8812e47"}));
}
