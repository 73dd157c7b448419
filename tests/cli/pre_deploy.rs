//! The pre-deploy check: when `render`, the hook and the default command fail, and when they pass.

use crate::support::fixtures::{run_each, selected};
use crate::support::programs::{Release, generate};
use crate::support::sent_config::{MADE_UP_WORD, sent_config};
use crate::support::{Dir, HEAD, HOOKED, Run, seeds, stack, thing};
use serde_json::Value as Json;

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

/// The rules whose errors may let a deployment through, each with the reason. A rule that is not
/// listed must block.
const MAY_ALLOW_DEPLOYMENT: [(&str, &str); 14] = [
    ("unknown-type", "only a built-in table lacks the name"),
    ("unknown-property", "only a built-in table lacks the name"),
    ("unknown-output", "only a built-in table lacks the name"),
    ("unknown-path", "only a built-in table lacks the name"),
    ("missing-property", "only a built-in table requires the name"),
    ("invalid-choice", "only a built-in table lacks the name"),
    ("unpinned-placeholder", "it goes wrong only after `pulumi config set`"),
    ("unquoted-scalar", "the output inlines the value, or nothing reads it"),
    ("unquoted-literal", "the output quotes it"),
    ("retyped-output", "the output converts it"),
    ("stack-output", "the output converts it"),
    ("stripped-secret", "the output keeps it secret"),
    ("unreadable-secret", "this stack may be the one that can decrypt a copied secret"),
    ("outdated-binding", "the stack sets the key, so the old default is unused"),
];

fn check_on_dev(dir: &Dir) -> Json {
    dir.run("check -s dev --output-format json").json()
}

fn errors_in(report: &Json) -> Vec<&Json> {
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["severity"] == "error").collect()
}

/// False for an error in another stack's file, or in a project that is nested in this one.
fn is_about_dev(error: &Json) -> bool {
    let file = error["file"].as_str().unwrap();
    file != "Pulumi.prod.yaml" && !file.contains("/Pulumi")
}

fn must_block(error: &Json, has_saved_types: bool) -> bool {
    let exemption = MAY_ALLOW_DEPLOYMENT.iter().find(|(rule, _)| error["rule"] == *rule);
    // A host that cannot run the program refuses it before it changes anything.
    let is_for_a_newer_host = error["reason"] == "Pulumi 3.278 and later fail here";
    !is_for_a_newer_host
        && exemption.is_none_or(|(_, reason)| has_saved_types && reason.contains("built-in"))
}

/// A command must fail if `check` has an error that must block, and must pass if `check` has no
/// error.
fn assert_agrees(dir: &Dir, command: &str, run: &Run, report: &Json) {
    let (errors, has_saved_types) = (errors_in(report), dir.path(".pyamlfix/schema.json").exists());
    let blocks =
        errors.iter().any(|error| is_about_dev(error) && must_block(error, has_saved_types));
    let agrees = if run.code == 0 { !blocks } else { !errors.is_empty() };
    assert!(agrees, "{command} exits {}: {}\ncheck: {errors:?}", run.code, run.all());
}

/// Runs the hook with the config that Pulumi would send for `dev`. An ESC environment sets each key
/// that `check` says it may set.
fn assert_that_the_hook_agrees(dir: &Dir, report: &Json) {
    // Pulumi stops at a file that it cannot read, before it calls the hook.
    if errors_in(report).iter().any(|error| error["rule"] == "invalid-file") {
        return;
    }
    let hidden = report["not_checked"].as_array().unwrap();
    let from_esc = hidden.iter().filter(|value| value["reason"] == "ESC");
    let esc_keys = Vec::from_iter(from_esc.map(|value| value["key"].as_str().unwrap()));
    let sent = sent_config(&dir.read("Pulumi.yaml"), &dir.read("Pulumi.dev.yaml"), &esc_keys);
    // Linux starts no process with a longer variable.
    if sent.len() >= 128 * 1024 {
        return;
    }
    let run = dir.run_with("compile", &[("PULUMI_STACK", "dev"), ("PULUMI_CONFIG", &sent)], "");
    // Only the hook sees that the made-up word is not a number, say, and it is right to refuse it.
    let is_about_the_word = |line: &&str| {
        line.starts_with("error[unconvertible-value]") && line.contains("[secret] cannot be read")
    };
    let errors = Vec::from_iter(run.err.lines().filter(|line| line.starts_with("error")));
    if !sent.contains(MADE_UP_WORD) || errors.is_empty() || !errors.iter().all(is_about_the_word) {
        assert_agrees(dir, &format!("the hook with {sent}"), &run, report);
    }
    run.never_says(MADE_UP_WORD);
}

/// Runs a command that writes files. It answers for the errors that remain afterwards, since it may
/// apply fixes or replace a stale `Pulumi.yaml`.
fn assert_agrees_afterwards(project: &Dir, arguments: &str) {
    let dir = Dir::copy_of(&project.path(""));
    let run = dir.run(arguments);
    let mut report = check_on_dev(&dir);
    if run.code == 0 && dir.path("Pulumi-src.yaml").exists() {
        // The guard fills in an empty section, so a malformed field counts if the output has it.
        std::fs::remove_file(dir.path("Pulumi-src.yaml")).unwrap();
        let is_malformed = |finding: &Json| finding["rule"] == "malformed-field";
        if errors_in(&report).into_iter().any(is_malformed)
            && !errors_in(&check_on_dev(&dir)).into_iter().any(is_malformed)
        {
            report["findings"].as_array_mut().unwrap().retain(|finding| !is_malformed(finding));
        }
    }
    assert_agrees(&dir, &format!("`pyamlfix {arguments}`"), &run, &report);
}

fn assert_that_a_rendered_project_agrees(dir: &Dir) {
    assert_agrees_afterwards(dir, "render -s dev");
    assert_agrees_afterwards(dir, "-s dev");
}

fn assert_that_a_hooked_project_agrees(dir: &Dir) {
    assert_that_the_hook_agrees(dir, &check_on_dev(dir));
    assert_agrees_afterwards(dir, "-s dev");
}

/// Holds `render`, the hook and the default command to `check`. A hooked or rendered project is
/// taken as it is, and a plain one is put into both shapes. Returns false for a project that is left
/// out, since it has no `dev` stack or cannot be put into those shapes by a simple edit.
fn assert_that_commands_agree_with_check(dir: &Dir) -> bool {
    let has = |file: &str| dir.path(file).exists();
    let project_file = std::fs::read_to_string(dir.path("Pulumi.yaml")).unwrap_or_default();
    if !has("Pulumi.dev.yaml") {
        return false;
    } else if has("Pulumi-src.yaml") {
        assert_that_a_rendered_project_agrees(dir);
    } else if project_file.contains("compiler: pyamlfix compile") {
        assert_that_a_hooked_project_agrees(dir);
    } else if project_file.starts_with(HEAD) && !has("Main.yaml") {
        let rendered = Dir::copy_of(&dir.path(""));
        std::fs::rename(rendered.path("Pulumi.yaml"), rendered.path("Pulumi-src.yaml")).unwrap();
        let printed = rendered.run("render -s dev -o -");
        assert_agrees(&rendered, "render to stdout", &printed, &check_on_dev(&rendered));
        assert_that_a_rendered_project_agrees(&rendered);
        dir.edit("Pulumi.yaml", HEAD, HOOKED);
        assert_that_a_hooked_project_agrees(dir);
    } else {
        return false;
    }
    true
}

#[test]
fn every_command_agrees_with_check_on_every_fixture() {
    run_each(&selected(), |fixture| _ = assert_that_commands_agree_with_check(&fixture.dir()));
}

#[test]
fn every_command_agrees_with_check_on_generated_projects() {
    for seed in seeds(40) {
        println!("seed {seed}");
        assert!(assert_that_commands_agree_with_check(&generate(seed, Release::Current).dir()));
    }
}

#[test]
fn no_number_of_warnings_hides_an_error() {
    for (warning, error) in [
        (
            "{type: 'random:RandomPet', properties: {colourScheme: red}}",
            "{type: 'random:RandomPet', properties: {lenght: 2}}",
        ),
        (
            "{type: 'random:RandomPet', options: {ignoreChanges: [colour]}}",
            "{type: 'random:RandomPet', options: {ignoreChanges: [lenght]}}",
        ),
        ("{type: 'random:UnheardOfNUMBER'}", "{type: 'random:RandomPte'}"),
    ] {
        let warnings: String = (0..1100)
            .map(|index| format!("  r{index}: {}\n", warning.replace("NUMBER", &index.to_string())))
            .collect();
        Dir::project(&format!("resources:\n{warnings}"), "").run("check").ok();
        let dir = Dir::project(&format!("resources:\n{warnings}  last: {error}"), "");
        dir.run("check --output-format concise").exits(1).says("did you mean");
    }
}

#[test]
fn no_number_of_unknown_fields_in_a_variable_hides_a_typo() {
    let fields: String = (0..40).map(|index| format!("unheardOf{index}: 1, ")).collect();
    let body = format!(
        "variables:\n  spec: {{selector: {{{fields}matchLables: {{a: b}}}}, template: {{}}}}\nresources:\n  web: {{type: 'kubernetes:apps/v1:Deployment', properties: {{spec: '${{spec}}'}}}}"
    );
    Dir::project(&body, "").run("check --output-format concise").exits(1).says("`matchLabels`");
}
