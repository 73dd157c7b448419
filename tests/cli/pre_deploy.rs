//! The pre-deploy check: when `render`, the hook and the default command fail, and when they pass.

use crate::support::fixtures::{run_each, selected};
use crate::support::programs::{Release, generate};
use crate::support::{Dir, HEAD, HOOKED, Run, seeds, stack, thing, yaml};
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
const MAY_ALLOW_DEPLOYMENT: [(&str, &str); 13] = [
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
    ("stripped-secret", "the output keeps it secret"),
    ("unreadable-secret", "this stack may be the one that can decrypt a copied secret"),
    ("outdated-binding", "the stack sets the key, so the old default is unused"),
];

fn errors_on_dev(dir: &Dir) -> Vec<Json> {
    let report = dir.run("check -s dev --output-format json").json();
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["severity"] == "error").cloned().collect()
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

/// The `PULUMI_CONFIG` that Pulumi would send for `dev`, or `None` if a value comes from a secret,
/// ESC or a default.
fn config_sent_on_dev(dir: &Dir) -> Option<String> {
    let (text, program) = (dir.read("Pulumi.dev.yaml"), dir.read("Pulumi.yaml"));
    let has_other_values = ["secure", "environment"].iter().any(|word| text.contains(word))
        || program.contains("\nconfig:");
    if has_other_values || text.starts_with(' ') {
        return None;
    }
    let file = if text.trim().is_empty() { Json::Null } else { yaml(&text) };
    let entries = file["config"].as_object().into_iter().flatten().map(|(key, value)| {
        let key = if key.contains(':') { key.clone() } else { format!("app:{key}") };
        let text = match value {
            Json::Null => String::new(),
            Json::String(text) => text.clone(),
            other => other.to_string(),
        };
        (key, Json::from(text))
    });
    Some(Json::Object(entries.collect()).to_string())
}

/// Holds `render`, the hook and the default command to `check`, each in the project's shape that
/// uses it. A command must fail if `check` has an error that must block, and must pass if `check`
/// has no error. Returns false for a project that is not plain, which is left out.
fn assert_that_commands_agree_with_check(plain: &Dir) -> bool {
    let has = |file: &str| plain.path(file).exists();
    let is_plain = has("Pulumi.yaml") && plain.read("Pulumi.yaml").starts_with(HEAD);
    if !is_plain || has("Pulumi-src.yaml") || has("Main.yaml") || !has("Pulumi.dev.yaml") {
        return false;
    }
    let has_saved_types = has(".pyamlfix/schema.json");
    let assert_agrees = |command: &str, run: Run, errors: &[Json]| {
        let blocks =
            errors.iter().any(|error| is_about_dev(error) && must_block(error, has_saved_types));
        let agrees = if run.code == 0 { !blocks } else { !errors.is_empty() };
        assert!(agrees, "{command} exits {}: {}\ncheck: {errors:?}", run.code, run.all());
    };

    let rendered = Dir::copy_of(&plain.path(""));
    std::fs::rename(rendered.path("Pulumi.yaml"), rendered.path("Pulumi-src.yaml")).unwrap();
    assert_agrees("render", rendered.run("render -s dev -o -"), &errors_on_dev(&rendered));

    let hooked = Dir::copy_of(&plain.path(""));
    hooked.edit("Pulumi.yaml", HEAD, HOOKED);
    let errors = errors_on_dev(&hooked);
    if errors.iter().all(|error| error["rule"] != "invalid-file")
        && let Some(sent) = config_sent_on_dev(&hooked)
    {
        let variables = [("PULUMI_STACK", "dev"), ("PULUMI_CONFIG", &sent)];
        assert_agrees("the hook", hooked.run_with("compile", &variables, ""), &errors);
    }
    // The default command first applies the safe fixes, so it answers for the errors that remain.
    let run = hooked.run("-s dev");
    assert_agrees("the default command", run, &errors_on_dev(&hooked));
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
