//! What Pulumi does without pyamlfix: the bug, and the behaviour that our rewrites rely on.

use crate::pulumi::{Pulumi, met_the_hosts_race, on_each_pair, secret};
use crate::support::{Dir, HEAD, stack, thing};
use serde_json::json;

#[test]
fn the_versions_are_the_documented_ones() {
    let manual = std::fs::read_to_string(crate::support::repo("docs/how-it-works.md")).unwrap();
    on_each_pair(
        || Dir::project("", ""),
        |pulumi| {
            let module = std::fs::read_to_string(crate::support::repo(&format!(
                "tests/pulumi/{}/go.mod",
                pulumi.pair
            )))
            .unwrap();
            let host =
                module.split_once("pulumi-yaml v").unwrap().1.split_whitespace().next().unwrap();
            for version in [pulumi.run("version").ok().out.trim().trim_start_matches('v'), host] {
                assert!(manual.contains(version), "{version} is not in the manual");
            }
        },
    );
}

#[test]
fn pulumi_alone_retypes_strings_even_when_they_are_declared() {
    let body = "config:\n  version: {type: string}\n".to_owned()
        + &thing(
            "text: ${version}\nenvs:\n  - {name: A, value: '${run:PPROF}'}\n  - {name: B, value: '${run:RATE}'}",
        );
    on_each_pair(
        || Dir::project(&body, "version: \"14\"\nrun:PPROF: \"false\"\nrun:RATE: \"0.01\""),
        |pulumi| {
            let rate = if pulumi.pair == "current" { json!(0.01) } else { json!("0.01") };
            assert_eq!(
                pulumi.up("dev"),
                json!({"text": 14, "envs": [{"name": "A", "value": false}, {"name": "B", "value": rate}]})
            );
        },
    );
}

#[test]
fn an_alias_is_exact_and_loses_secrecy_when_its_name_has_a_namespace() {
    let body = "configuration:\n  own: {name: pin, type: String}\n  full: {name: 'app:pin', type: String}\n  other: {name: 'run:pin', type: String}\n".to_owned()
        + &thing("labels:\n  own: ${own}\n  full: ${full}\n  other: ${other}");
    on_each_pair(
        || Dir::project(&body, ""),
        |pulumi| {
            pulumi.run("config set-all --secret pin=1.10 --secret run:pin=2.50").ok();
            assert_eq!(
                pulumi.up("dev")["labels"],
                json!({"own": secret("1.10"), "full": "1.10", "other": "2.50"})
            );
            pulumi.run("preview").ok().says("`configuration` field is deprecated");
            pulumi.dir.run("check").exits(1).says("stripped-secret");
            pulumi.dir.run("fix").ok();
            assert_eq!(
                pulumi.up("dev")["labels"],
                json!({"own": secret("1.10"), "full": secret("1.10"), "other": secret("2.50")})
            );
        },
    );
}

#[test]
fn a_failing_variable_does_not_stop_resources_that_do_not_use_it() {
    let body =
        "variables:\n  guard: {fn::select: [1, [a]]}\n".to_owned() + &thing("text: deployed");
    on_each_pair(
        || Dir::project(&body, ""),
        |pulumi| {
            assert_ne!(pulumi.run("up --yes --skip-preview").code, 0);
            assert_eq!(pulumi.received()["it"]["text"], "deployed");
        },
    );
}

#[test]
fn the_hook_runs_first_with_no_stack_and_then_with_secrets_unmarked() {
    let program = format!(
        "name: app\nruntime: {{name: yaml, options: {{compiler: bash spy}}}}\n{}",
        thing("text: a")
    );
    let spy = "echo \"${PULUMI_STACK-none} ${PULUMI_CONFIG-none}\" >>calls; cat Pulumi.yaml";
    on_each_pair(
        || Dir::new(&[("Pulumi.yaml", &program), ("spy", spy), ("Pulumi.dev.yaml", "")]),
        |pulumi| {
            pulumi.run("config set --secret pin 1234").ok();
            pulumi.up("dev");
            let calls = pulumi.dir.read("calls");
            assert_eq!(calls.lines().next(), Some("none none"));
            assert!(
                calls
                    .lines()
                    .any(|it| it.starts_with("dev {") && it.contains(r#""app:pin":"1234""#)),
                "{calls}"
            );
        },
    );
}

#[test]
fn pulumi_refuses_an_alias_in_a_program() {
    let pulumi =
        Pulumi::new("current", Dir::new(&[("Pulumi.yaml", HEAD), ("Pulumi.dev.yaml", "")]));
    pulumi.dir.write("Pulumi.yaml", format!("{HEAD}variables:\n  a: &a 1\n  b: *a\n"));
    assert_ne!(pulumi.run("preview").code, 0);
    pulumi.dir.run("check").exits(2).says("aliases");
}

#[test]
fn a_key_with_no_value_is_sent_as_empty_text_with_a_warning() {
    let pulumi = Pulumi::new("current", Dir::project(&thing("text: ${note}"), "note:"));
    pulumi.run("up --yes --skip-preview").ok().says("null");
    assert_eq!(pulumi.received()["it"]["text"], "");
    assert_eq!(pulumi.dir.rules(), ["empty-value"]);
}

#[test]
fn a_key_takes_the_name_of_a_resource_and_the_resource_is_left_out() {
    on_each_pair(
        || Dir::project(&thing("text: a"), "it: taken"),
        |pulumi| {
            assert_eq!(pulumi.up("dev"), json!(null));
            assert_eq!(pulumi.dir.rules(), ["shadowed-resource"]);
        },
    );
}

#[test]
fn config_wins_over_a_variable_and_main_over_the_project_file() {
    let main = format!("name: app\nvariables: {{port: variable}}\n{}", thing("text: ${port}"));
    let project = format!("{HEAD}{}", thing("text: hidden"));
    on_each_pair(
        || {
            Dir::new(&[
                ("Pulumi.yaml", &project),
                ("Main.yaml", &main),
                ("Pulumi.dev.yaml", &stack("port: config")),
            ])
        },
        |pulumi| {
            assert_eq!(pulumi.up("dev")["text"], "config");
            assert_eq!(pulumi.dir.rules(), ["shadowed-variable", "hidden-program"]);
        },
    );
}

#[test]
fn setting_one_key_damages_the_unquoted_values_of_others() {
    on_each_pair(
        || Dir::project("", "version: 1.10\nreplicas: 3"),
        |pulumi| {
            pulumi.run("config set other x").ok();
            let config = &crate::support::yaml(&pulumi.dir.read("Pulumi.dev.yaml"))["config"];
            assert_eq!(
                (&config["app:version"], &config["app:replicas"]),
                (&json!("1.1"), &json!("3"))
            );
        },
    );
}

#[test]
fn render_follows_pulumis_own_stack_selection() {
    let dir = || {
        let dir = Dir::project("outputs:\n  it: $<config:where>\n", "where: on-dev");
        dir.write("Pulumi.prod.yaml", stack("where: on-prod"));
        dir
    };
    on_each_pair(dir, |pulumi: Pulumi| {
        for name in ["prod", "dev"] {
            pulumi.run(&format!("stack select {name}")).ok();
            assert_eq!(pulumi.dir.run("render").ok().yaml()["outputs"]["it"], format!("on-{name}"));
        }
    });
}

#[test]
fn the_option_variable_and_the_selection_of_each_backend_choose_the_stack() {
    let dir = Dir::project("outputs:\n  it: $<config:where>\n", "where: on-dev");
    dir.write("Pulumi.prod.yaml", stack("where: on-prod"));
    let mut pulumi = Pulumi::new("current", dir);
    pulumi.hooked = true;
    let other = "mkdir -p ../other; export PULUMI_BACKEND_URL=file://$PWD/../other;";
    pulumi.shell(&format!("pulumi stack select dev; {other} pulumi stack init prod")).ok();
    for (setting, stack) in [
        ("", "dev"),
        (other, "prod"),
        ("export PULUMI_OPTION_STACK=prod PULUMI_STACK=dev;", "prod"),
    ] {
        pulumi
            .shell(&format!("{setting} pulumi config get where"))
            .ok()
            .says(&format!("on-{stack}"));
        pulumi.shell(&format!("{setting} pyamlfix render")).ok().says(&format!("on-{stack}"));
    }
}

#[test]
fn schema_asks_for_the_plugin_that_a_lock_file_names() {
    let dir = Dir::project(&thing("text: a"), "");
    dir.write(
        "sdks/probe/probe-1.0.0.yaml",
        "packageDeclarationVersion: 1\nname: probe\nversion: 1.0.0\n",
    );
    let mut pulumi = Pulumi::new("current", dir);
    pulumi.hooked = true;
    pulumi
        .shell("pyamlfix schema")
        .ok()
        .says("probe@1.0.0. It may use the network")
        .says("1 resource type");
}

#[test]
fn the_host_reads_no_program_from_a_yml_file() {
    let pulumi = Pulumi::new("current", Dir::project(&thing("text: a"), ""));
    pulumi.shell("for file in Pulumi Pulumi.dev; do mv $file.yaml $file.yml; done").ok();
    assert_ne!(pulumi.run("preview").code, 0);
    assert_eq!(pulumi.dir.rules(), ["hidden-program"]);
}

#[test]
fn creating_a_stack_damages_the_unquoted_values_in_its_file() {
    let pulumi = Pulumi::new("current", Dir::project("", ""));
    pulumi.dir.write("Pulumi.new.yaml", stack("bare: 1.10\nquoted: \"1.10\""));
    pulumi.run("stack init new").ok();
    let text = pulumi.dir.read("Pulumi.new.yaml");
    assert!(!text.contains("bare: 1.10") && text.contains("quoted: \"1.10\""), "{text}");
}

#[test]
fn a_secret_null_is_sent_as_any_other_null() {
    let body = thing(
        "text: {fn::secret: null}\nanything: {a: {fn::secret: null}, b: [c, {fn::secret: null}]}",
    );
    on_each_pair(
        || Dir::project(&body, ""),
        |pulumi| assert_eq!(pulumi.up("dev"), pulumi.predicted("dev")["resources"]["it"]),
    );
}

/// The crash is a matter of chance. With this many variables, most previews meet it.
#[test]
fn the_host_can_crash_on_empty_text_after_a_secret_until_fix_moves_it() {
    let variables: String =
        (0..3000).map(|index| format!("  v{index}: ${{db.pin}}${{emptyText}}\n")).collect();
    let body = format!("variables:\n  emptyText: \"\"\n{variables}{}", thing("text: ${v0}"));
    on_each_pair(
        || Dir::project(&body, ""),
        |pulumi| {
            pulumi.run("config set --path --secret db.pin 7319").ok();
            let crashes = || met_the_hosts_race(&pulumi.run("preview"));
            assert!((0..60).any(|_| crashes()));
            pulumi.dir.run("fix").ok();
            assert!(!(0..4).any(|_| crashes()));
            assert_eq!(pulumi.up("dev")["text"], secret("7319"));
        },
    );
}

#[test]
fn text_with_a_secret_null_is_sent_in_clear_as_values_shows() {
    let body = format!("variables: {{v: {{fn::secret: null}}}}\n{}", thing("text: a-${v}"));
    on_each_pair(
        || Dir::project(&body, ""),
        |pulumi| {
            assert_eq!(pulumi.up("dev")["text"], "a-<nil>");
            assert_eq!(pulumi.predicted("dev")["resources"]["it"]["text"], "a-<nil>");
        },
    );
}
