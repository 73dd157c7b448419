//! The pre-deploy check: when `render`, the hook and the default command fail, and when they pass.

use crate::support::{Dir, HEAD, HOOKED, Run, stack, thing};

/// Runs the default command, `render` and the hook for `dev`. `sent` is the hook's `PULUMI_CONFIG`.
fn pre_deploy_checks(body: &str, dev: &str, prod: &str, sent: &str) -> [Run; 3] {
    let project = |head: &str, source: &str| {
        let program = format!("{head}{body}");
        Dir::new(&[
            (source, &program),
            ("Pulumi.dev.yaml", &stack(dev)),
            ("Pulumi.prod.yaml", &stack(prod)),
        ])
    };
    let variables = [("PULUMI_STACK", "dev"), ("PULUMI_CONFIG", sent)];
    [
        project(HEAD, "Pulumi.yaml").run("-s dev"),
        project(HEAD, "Pulumi-src.yaml").run("render -s dev"),
        project(HOOKED, "Pulumi.yaml").run_with("compile", &variables, ""),
    ]
}

#[test]
fn each_command_fails_when_this_run_would_go_wrong() {
    for (properties, dev, sent, rule) in [
        ("text: a", "it: a", r#"{"app:it": "a"}"#, "shadowed-resource"),
        ("text: ${k}", "k: '1.30'", r#"{"app:k": "1.30"}"#, "lost-digits"),
        ("anything: [007]", "k: a", r#"{"app:k": "a"}"#, "respelled-literal"),
        ("text: v${k.a}", "k: {b: c}", r#"{"app:k": "{\"b\":\"c\"}"}"#, "null-in-text"),
    ] {
        for run in pre_deploy_checks(&thing(properties), dev, "k: {a: b}", sent) {
            run.exits(1).says(&format!("error[{rule}]"));
        }
    }
}

#[test]
fn no_command_fails_for_another_stack_for_what_is_latent_or_for_what_is_ignored() {
    for (properties, dev, prod, sent) in [
        ("text: ${k}", "k: a", "k: '1.30'\nit: a", r#"{"app:k": "a"}"#),
        ("text: a", "unread: 1.10", "k: a", r#"{"app:unread": "1.1"}"#),
        ("text: ${k} # pyamlfix: ignore[lost-digits]", "k: '1.30'", "k: a", r#"{"app:k": "1.30"}"#),
        ("count: ${k}", "k: '3'", "k: a", r#"{"app:k": "3"}"#),
    ] {
        for run in pre_deploy_checks(&thing(properties), dev, prod, sent) {
            run.ok();
        }
    }
}

#[test]
fn the_hook_keeps_the_spelling_of_a_number_beside_a_secret() {
    let dir = Dir::project("", "db: {rate: 0.50, pin: {secure: x}}");
    dir.write("Pulumi.yaml", format!("{HOOKED}outputs: {{it: 'is ${{db.rate}}'}}\n"));
    let sent = r#"{"app:db": "{\"pin\":\"sorrel\",\"rate\":0.5}"}"#;
    dir.run_with("compile", &[("PULUMI_STACK", "dev"), ("PULUMI_CONFIG", sent)], "")
        .ok()
        .says("is 0.50");
}

#[test]
fn fix_makes_the_smallest_edit_and_the_default_command_binds_every_text() {
    let dir = Dir::project(&thing("text: app:${tag}\ncount: ${n}"), "tag: latest\nn: 3");
    let original = dir.read("Pulumi.yaml");
    dir.run("fix").ok();
    assert_eq!(dir.read("Pulumi.yaml"), original);
    dir.run("").ok();
    assert!(dir.read("Pulumi.yaml").contains("text: app:${tagText}\n      count: ${n}\n"));
}

#[test]
fn bind_all_and_strict_are_settings_as_well_as_flags() {
    for (flag, setting, properties) in [
        ("--bind-all", "bind-all: true", "text: app:${k}"),
        ("--strict", "strict: true", "count: ${n}"),
    ] {
        let dir = Dir::project(&thing(properties), "k: latest\nn: '3'");
        dir.run("check").ok();
        dir.run(&format!("check {flag}")).exits(1);
        dir.write(".pyamlfix.yaml", setting);
        dir.run("check").exits(1);
        dir.write(".pyamlfix.yaml", setting.replace("true", "sure"));
        assert_ne!(dir.run("check").says("takes true or false").code, 0);
    }
}

#[test]
fn a_misspelt_section_fails_the_pre_deploy_check_with_one_finding_or_else_with_its_placeholders() {
    let dir = Dir::sample("shop");
    dir.edit("Pulumi-src.yaml", "\nresources:", "\nresource:");
    dir.run("-s dev").exits(1).says("unknown-field").says("1 error");
    dir.run("-s dev --ignore unknown-field").exits(1).says("unbindable-value");
}
