//! Finding projects, programs, stacks and values as Pulumi does.

use crate::support::{Dir, HEAD, stack};

const USE: &str = "outputs:\n  it: $<config:k|string>\n";

#[track_caller]
fn value(dir: &Dir, arguments: &str) -> String {
    dir.run(arguments).ok().yaml()["outputs"]["it"].as_str().unwrap().to_owned()
}

#[test]
fn the_project_is_found_upwards_and_from_any_of_its_files() {
    let dir = Dir::new(&[
        ("ü p/Pulumi.yaml", &format!("{HEAD}{USE}")),
        ("ü p/Pulumi.dev.yaml", &stack("k: a")),
        ("ü p/Pulumi.qa.yaml", &stack("k: b")),
        ("ü p/sub/x", ""),
    ]);
    dir.shell("cd 'ü p/sub' && pyamlfix render -s dev").ok().says("it: \"a\"");
    dir.shell("pyamlfix render 'ü p/Pulumi.qa.yaml'").ok().says("it: \"b\"");
    dir.run("render").exits(2).says("no Pulumi.yaml");
    dir.run("render nowhere").exits(2).says("cannot read nowhere");
}

#[test]
fn main_and_stack_folders_and_extensions_are_honoured() {
    let dir = Dir::new(&[
        (
            "Pulumi.yml",
            &format!("{HEAD}main: src\nstackConfigDir: stacks\nconfig:\n  k: default\n"),
        ),
        ("src/Main.yaml", USE),
        ("stacks/Pulumi.dev.yml", &stack("k: right")),
        ("stacks/Pulumi.dev.yaml", &stack("k: wrong")),
        ("stacks/Pulumi.dev.deploy.yml", "settings: {}"),
        ("Pulumi.dev.yml", &stack("k: wrong")),
    ]);
    assert_eq!(value(&dir, "render"), "right");
    dir.write("src/Main.json", r#"{"outputs": {"it": "json $<config:k>"}}"#);
    assert_eq!(dir.run("render").ok().json()["outputs"]["it"], "json right");
    let json = Dir::new(&[
        ("Pulumi.json", r#"{"name": "app", "runtime": "yaml"}"#),
        ("Main.yaml", USE),
        ("Pulumi.dev.json", r#"{"config": {"k": "a\/b"}}"#),
    ]);
    assert_eq!(value(&json, "render"), "a/b");
}

#[test]
fn the_stack_is_the_flag_then_the_variable_then_pulumis_selection() {
    let dir = Dir::project(USE, "k: dev");
    dir.write("Pulumi.prod.yaml", stack("k: prod"));
    dir.run("render").exits(2).says("dev, prod");
    dir.run("render -s prd").exits(2).says("no Pulumi.prd.yaml");
    assert_eq!(value(&dir, "render -s org/app/prod"), "prod");
    let hash = sha1_smol::Sha1::from(dir.path("Pulumi.yaml").to_str().unwrap()).digest();
    let settings = format!("../home/workspaces/app-{hash}-workspace.json");
    dir.write(&settings, r#"{"stack": "prod"}"#);
    assert_eq!(value(&dir, "render"), "prod");
    dir.run_with("render", &[("PULUMI_STACK", "dev")], "").ok().says("\"dev\"");
    dir.run_with("render -s prod", &[("PULUMI_STACK", "dev")], "").ok().says("\"prod\"");
    dir.write(&settings, r#"{"stacks": {"file://a": "o/app/dev", "file://b": "o/app/prod"}}"#);
    dir.run("render").exits(2);
    dir.run_with("render", &[("PULUMI_BACKEND_URL", "file://a")], "").ok().says("\"dev\"");
}

#[test]
fn defaults_apply_in_each_form_and_the_stack_overrides_them() {
    for block in [
        "config: {k: '1.10'}",
        "config: {k: {default: 1.10}}",
        "config: {k: {value: 1.10}}",
        "config: {'app:k': {default: '1.10'}}",
        "configuration: {k: {default: '1.10'}}",
    ] {
        let dir = Dir::new(&[("Pulumi.yaml", &format!("{HEAD}{block}\n{USE}"))]);
        assert_eq!(value(&dir, "render"), "1.10");
        dir.write("Pulumi.dev.yaml", stack("app:config:k: set"));
        assert_eq!(value(&dir, "render"), "set");
    }
}

#[test]
fn anchors_merges_and_dotted_names_work_in_stack_files() {
    let dir = Dir::project(
        "outputs:\n  it: $<config:k> $<config:own> $<config:copy.v> $<config:a.b>\n",
        "",
    );
    dir.write("Pulumi.dev.yaml", "base: &base {k: 1.10, own: merged}\nconfig:\n  own: written\n  <<: *base\n  first: &o {v: 007}\n  copy: *o\n  a.b: dotted\n");
    assert_eq!(value(&dir, "render"), "1.10 written 007 dotted");
}

#[test]
fn what_esc_may_supply_or_override_is_bound_and_reported() {
    let dir = Dir::project(
        "config: {fallback: '1'}\noutputs:\n  tags: {a: '${set}', b: '${fallback}', c: $<config:absent>, d: '${other}'}\n",
        "",
    );
    dir.write("Pulumi.dev.yaml", format!("environment: [base]\n{}", stack("set: \"2\"")));
    let program = dir.run("render").ok().says("3 values not checked").yaml();
    assert_eq!(
        program["outputs"]["tags"],
        serde_json::json!({"a": "2", "b": "${fallbackText}", "c": "${absentText}", "d": "${otherText}"})
    );
}

#[test]
fn a_key_declared_secret_is_never_inlined_or_shown() {
    let dir = Dir::project(
        &format!("config:\n  k: {{secret: true, default: 7319.10}}\n{USE}"),
        "k: 7319.20",
    );
    let program = dir.run("render").ok().yaml();
    assert_eq!(
        (&program["outputs"]["it"], &program["configuration"]["kText"]["secret"]),
        (&"${kText}".into(), &true.into())
    );
    for command in ["check", "explain", "fix --diff"] {
        dir.run(command).never_says("7319");
    }
}

#[test]
fn a_declared_secret_is_masked_under_a_second_spelling_and_as_a_dotted_default() {
    let config = "config:\n  k: {type: string, secret: true}\n  \
                  db.pin: {type: string, secret: true, default: '7319'}\n  near: 1.10\n";
    let dir = Dir::project(&format!("{config}{USE}"), "k: a7319\napp:k: b7319");
    dir.run("check").says("duplicate-key").never_says("7319");
    dir.run("fix --diff --unsafe-fixes").says("1.10").never_says("7319");
}

#[test]
fn an_alias_marked_secret_is_never_inlined() {
    let dir = Dir::project(
        "configuration:\n  pin: {name: k, type: String, secret: true}\noutputs:\n  it: ${pin}\n",
        "k: 7319.10",
    );
    assert_eq!(dir.run("render").ok().out, dir.read("Pulumi.yaml"));
    dir.run("check").never_says("7319");
}

#[test]
fn a_broken_stack_file_blocks_only_its_own_stack() {
    let dir = Dir::project(USE, "k: a");
    dir.write("Pulumi.prod.yaml", "config: [");
    assert_eq!(value(&dir, "render -s dev"), "a");
    dir.run("render").exits(2).says("dev, prod");
    dir.run("render -s prod").exits(2).says("Pulumi.prod.yaml:1");
    dir.run("fix").exits(2);
}
