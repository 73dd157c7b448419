//! What `render`, the hook and the bare command stop for, and what they let through.

use crate::support::{Dir, HEAD, HOOKED, Run, stack, thing};
use serde_json::json;

/// How each of the three answers for `dev`.
fn gates(body: &str, dev: &str, prod: &str, sent: &str) -> [Run; 3] {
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
fn each_stops_when_this_run_would_go_wrong() {
    for (properties, dev, sent, rule) in [
        ("text: a", "it: a", r#"{"app:it": "a"}"#, "shadowed-resource"),
        ("text: ${k}", "k: '1.30'", r#"{"app:k": "1.30"}"#, "lost-digits"),
        ("anything: [007]", "k: a", r#"{"app:k": "a"}"#, "respelled-literal"),
        ("text: v${k.a}", "k: {b: c}", r#"{"app:k": "{\"b\":\"c\"}"}"#, "null-in-text"),
    ] {
        for run in gates(&thing(properties), dev, "k: {a: b}", sent) {
            run.exits(1).says(&format!("error[{rule}]"));
        }
    }
}

#[test]
fn none_stops_for_another_stack_for_what_is_latent_or_for_what_is_ignored() {
    for (properties, dev, prod, sent) in [
        ("text: ${k}", "k: a", "k: '1.30'\nit: a", r#"{"app:k": "a"}"#),
        ("text: a", "unread: 1.10", "k: a", r#"{"app:unread": "1.1"}"#),
        ("text: ${k} # pyamlfix: ignore[lost-digits]", "k: '1.30'", "k: a", r#"{"app:k": "1.30"}"#),
        ("count: ${k}", "k: '3'", "k: a", r#"{"app:k": "3"}"#),
    ] {
        for run in gates(&thing(properties), dev, prod, sent) {
            run.ok();
        }
    }
}

#[test]
fn render_lets_a_respelled_value_through_once_every_text_has_it_inlined() {
    let dir = Dir::project(&thing("text: is ${k}\nflag: ${k}"), "k: False");
    let properties = &dir.run("render").ok().yaml()["resources"]["it"]["properties"];
    assert_eq!(*properties, json!({"text": "is False", "flag": "${k}"}));
}

#[test]
fn an_item_that_is_not_selected_is_not_judged() {
    let body = thing("labels: {a: {fn::select: [0, '${k}']}}\ntext: {fn::select: [0, '${k}']}");
    Dir::project(&body, "k: [web, 3, 1234567890123456789]").run("check --strict").ok();
    let dir = Dir::project(&body.replace("[0,", "[1,"), "k: [web, 3]");
    dir.run("check").exits(1).says("retyped-reference");
}

#[test]
fn render_binds_a_secret_in_the_key_of_a_map() {
    let dir = Dir::project("outputs: {it: {fn::toJSON: {'v${pin}': 1}}}\n", "pin: {secure: x}");
    dir.run("render").ok().says("v${pinText}");
}

#[test]
fn render_leaves_a_right_key_of_a_map_as_secret_as_its_variable_makes_it() {
    let body = "variables: {v: {a: '${k}', b: '${pin}'}}\noutputs: {all: '${v}', it: {fn::toJSON: {'v${v.a}': 1}}}\n";
    Dir::project(body, "k: a\npin: {secure: x}").run("render").ok().says("v${v.a}");
}

#[test]
fn render_gives_text_to_a_call_that_no_input_reads() {
    let body =
        "variables: {n: '$<config:k>', idle: {fn::toBase64: '${n}'}}\noutputs: {it: '${n}'}\n";
    let variables = &Dir::project(body, "k: 3").run("render").ok().yaml()["variables"];
    assert_eq!(*variables, json!({"n": 3, "idle": {"fn::toBase64": "3"}}));
}

#[test]
fn a_need_reaches_through_a_path_into_fn_single_or_none() {
    let body = "variables: {v: {fn::singleOrNone: [{a: '${k}'}]}}\noutputs: {it: 'v${v.a}'}\n";
    let dir = Dir::project(body, "k: '0.50'");
    dir.run("fix").ok();
    assert_eq!(dir.values("dev")["outputs"]["it"], "v0.50");
}

#[test]
fn a_selected_number_that_prints_as_it_is_written_is_right_in_a_text() {
    let body = "variables: {v: {fn::select: [0, '${k}']}}\noutputs: {it: 'v${v}'}\n";
    Dir::project(body, "k: [3, a]").run("check --strict").ok();
    Dir::project(body, "k: [123456789012, a]").run("check").exits(1);
}

#[test]
fn a_secret_is_bound_in_a_call_that_no_input_reads_since_the_call_would_fail() {
    let dir = Dir::project(
        "variables: {idle: [{fn::toBase64: '${pin}'}, 'v${pin}']}\n",
        "pin: {secure: x}",
    );
    dir.run("fix").ok();
    assert!(dir.read("Pulumi.yaml").contains("[{fn::toBase64: '${pinText}'}, 'v${pin}']"));
}

#[test]
fn render_stops_when_it_can_mend_only_one_reader_of_a_literal() {
    let body = format!("variables: {{v: 2.70}}\n{}", thing("text: v${v}\nanything: ${v}"));
    Dir::project(&body, "k: a").run("render").exits(1).says("error[respelled-literal]");
}

#[test]
fn render_stops_for_a_secret_that_it_can_neither_bind_nor_copy() {
    let properties = "labels: {a: {fn::select: ['${n}', '${v}']}}\ntexts: ${v}";
    let body = format!("variables: {{v: ['${{pin}}', b]}}\n{}", thing(properties));
    Dir::project(&body, "pin: {secure: x}\nn: 0").run("render").exits(1).says("`labels.a`");
}

#[test]
fn render_reads_a_secret_past_the_variable_that_holds_its_structure() {
    let dir = Dir::project(
        "variables: {v: '${db}'}\noutputs: {it: 'is ${v.pin}'}\n",
        "db: {pin: {secure: x}}",
    );
    dir.run("render").ok().says("is ${db.pin}");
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
fn values_shows_the_secrecy_that_the_guard_adds() {
    let dir = Dir::new(&[
        ("Pulumi-src.yaml", &format!("{HEAD}{}", thing("text: $<config:db.host>"))),
        ("Pulumi.dev.yaml", &stack("db: {host: h, pin: {secure: x}}")),
    ]);
    assert_eq!(dir.values("dev")["resources"]["it"]["text"], "[secret]");
}

#[test]
fn fix_makes_the_smallest_edit_and_the_bare_command_binds_every_text() {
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
fn a_diff_of_nothing_still_fails_while_an_error_remains() {
    Dir::project(&thing("text: ${nope}"), "k: a").run("fix --diff").exits(1).never_says("@@");
}

#[test]
fn a_value_that_is_read_only_under_fn_secret_is_shown_nowhere() {
    let body = "outputs:\n  dsn: {fn::secret: 'x-${pin}'}\n";
    for command in [
        "check",
        "check --output-format json",
        "explain",
        "values",
        "render",
        "fix --diff",
        "fix",
        "",
    ] {
        Dir::project(body, "pin: \"55310099\"").run(command).never_says("5310099");
    }
}

#[test]
fn an_alias_that_would_strip_a_secret_from_esc_is_an_error_with_a_safe_fix() {
    let dir = Dir::project(
        "configuration:\n  pin: {name: 'db:pin', type: String}\noutputs:\n  pin: ${pin}\n",
        "",
    );
    dir.write("Pulumi.dev.yaml", "environment: [acme/dev]\n");
    dir.run("check").exits(1).says("error[stripped-secret]");
    dir.run("fix").ok();
    assert!(dir.read("Pulumi.yaml").contains("secret if ${db:pin} is"));
}

#[test]
fn a_misspelt_section_stops_the_gate_with_one_finding_or_else_with_its_placeholders() {
    let dir = Dir::sample("shop");
    dir.edit("Pulumi-src.yaml", "\nresources:", "\nresource:");
    dir.run("-s dev").exits(1).says("unknown-field").says("1 error");
    dir.run("-s dev --ignore unknown-field").exits(1).says("unbindable-value");
}
