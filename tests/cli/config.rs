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
fn an_alias_marked_secret_is_never_inlined() {
    let dir = Dir::project(
        "configuration:\n  pin: {name: k, type: String, secret: true}\noutputs:\n  it: ${pin}\n",
        "k: 7319.10",
    );
    assert_eq!(dir.run("render").ok().out, dir.read("Pulumi.yaml"));
    dir.run("check").never_says("7319");
}
