//! `compile`, with the environments that Pulumi gives it.

use crate::support::{Dir, HOOKED, Run, stack};

fn project(body: &str, dev: &str, prod: &str) -> Dir {
    Dir::new(&[
        ("Pulumi.yaml", &format!("{HOOKED}{body}")),
        ("Pulumi.dev.yaml", &stack(dev)),
        ("Pulumi.prod.yaml", &stack(prod)),
    ])
}

fn compile(dir: &Dir, stack: &str, config: &str) -> Run {
    dir.run_with("compile", &[("PULUMI_STACK", stack), ("PULUMI_CONFIG", config)], "")
}

#[test]
fn the_first_call_succeeds_and_holds_no_value() {
    let dir = project(
        "resources:\n  r:\n    type: a:B\n    options: {version: $<config:v>}\n    properties: {a: $<config:k>, b: $<config:nope|decimal(1)>}\n",
        "k: hidden\nv: 1.0.0",
        "k: other",
    );
    let program =
        dir.run_with("compile", &[("PULUMI_STACK", "dev")], "").ok().never_says("hidden").yaml();
    assert_eq!(
        (&program["resources"]["r"]["type"], &program["resources"]["r"]["options"]["version"]),
        (&"a:B".into(), &"1.0.0".into())
    );
}

#[test]
fn it_gives_what_render_gives_from_the_file_that_agrees() {
    let dir = project("outputs:\n  it: $<config:k|decimal(2)>\n", "k: 1.10", "k: 2");
    assert_eq!(compile(&dir, "dev", r#"{"app:k": "1.1"}"#).ok().out, dir.run("render -s dev").out);
    assert_eq!(compile(&dir, "dev", r#"{"app:k": "2"}"#).ok().out, dir.run("render -s prod").out);
    let refused = compile(&dir, "dev", r#"{"app:k": "7319"}"#)
        .exits(1)
        .says("cannot be bound")
        .never_says("7319");
    assert_eq!(refused.out, "");
}

#[test]
fn nothing_is_inlined_when_stacks_look_alike_or_disagree() {
    let body = "outputs:\n  it: $<config:k|string>\n";
    for (dev, prod, sent) in [
        ("k: 1.10", "k: \"1.1\"", "1.1"),
        ("k: same", "k: {secure: x}", "same"),
        ("k: a", "k: b", "7319"),
    ] {
        let run = compile(&project(body, dev, prod), "dev", &format!(r#"{{"app:k": "{sent}"}}"#))
            .ok()
            .never_says("7319");
        assert_eq!(run.yaml()["outputs"]["it"], "${kText}");
    }
}

#[test]
fn the_plain_part_of_a_structure_with_a_secret_must_agree_too() {
    let dir = project(
        "outputs:\n  it: $<config:db.host>\n",
        "db: {host: dev, pw: {secure: x}}",
        "db: {host: prod, pw: {secure: y}}",
    );
    assert_eq!(
        compile(&dir, "dev", r#"{"app:db": "{\"host\":\"prod\",\"pw\":\"p\"}"}"#).ok().yaml()["outputs"]
            ["it"],
        "prod"
    );
    assert_eq!(
        compile(&dir, "dev", r#"{"app:db": "{\"host\":\"else\",\"pw\":\"p\"}"}"#).ok().yaml()["outputs"]
            ["it"],
        "${db.host}"
    );
}

#[test]
fn bindings_keep_the_line_numbers() {
    let dir = project(
        "variables:\n  a: |\n    pin $<config:db:pin>\n    end\noutputs:\n  last: here\n",
        "db:pin: {secure: x}",
        "",
    );
    let line = |text: &str| text.lines().position(|line| line.contains("last"));
    assert_eq!(
        line(&compile(&dir, "dev", r#"{"db:pin": "7319"}"#).ok().never_says("7319").out),
        line(&dir.read("Pulumi.yaml"))
    );
}

#[test]
fn every_failure_exits_non_zero_with_no_output() {
    let dir = project("", "", "");
    for (command, cause) in [
        ("true", "empty"),
        ("false", "failed"),
        ("no-such-compiler", "cannot run"),
        ("echo [", "invalid-file"),
    ] {
        assert_eq!(dir.run(&format!("compile -- {command}")).exits(2).says(cause).out, "");
    }
    compile(&dir, "dev", r#"{"app:k": 7319}"#).exits(2).never_says("7319");
}

#[test]
fn the_project_is_the_one_whose_program_is_in_the_working_directory() {
    let dir = Dir::new(&[
        ("own/Pulumi.yaml", &format!("{HOOKED}main: ../program\n")),
        ("own/Pulumi.dev.yaml", &stack("k: 1.10")),
        ("program/Main.yaml", "outputs: {it: $<config:k|string>}\n"),
        ("outer/Pulumi.yaml", &format!("{HOOKED}outputs: {{it: outer}}\n")),
    ]);
    let compile = |root: &str| {
        let variables = format!(
            r#"PULUMI_ROOT_DIRECTORY=$PWD/../{root} PULUMI_STACK=dev PULUMI_CONFIG='{{"app:k": "1.1"}}'"#
        );
        dir.shell(&format!("cd program; {variables} pyamlfix compile"))
    };
    assert_eq!(compile("own").ok().yaml()["outputs"]["it"], "1.10");
    compile("outer").never_says("outer");
}

#[test]
fn a_hidden_value_must_fit_its_declared_type_and_is_not_shown() {
    for (key, stored, sent) in [
        ("port", "port: {secure: x}", r#"{"app:port": "VALUE"}"#),
        ("port", "port: 80", r#"{"app:port": "VALUE"}"#),
        ("db.port", "db: {secure: x}", r#"{"app:db": "{\"port\":\"VALUE\"}"}"#),
        ("db.port", "db: {port: {secure: x}}", r#"{"app:db": "{\"port\":\"VALUE\"}"}"#),
    ] {
        let body =
            format!("pyamlfix: {{types: {{{key}: integer}}}}\noutputs:\n  it: web:${{{key}}}\n");
        let dir = project(&body, stored, stored);
        compile(&dir, "dev", &sent.replace("VALUE", "7319")).ok().never_says("7319");
        compile(&dir, "dev", &sent.replace("VALUE", "7319a"))
            .exits(1)
            .says("cannot be read as an integer")
            .never_says("7319");
    }
}
