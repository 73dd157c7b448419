//! A password that is written in clear shows in no output, by whatever route it reaches a secret
//! input. A public value on such a route does show in the snapshot.

use crate::support::editor::Editor;
use crate::support::routes::{COMPUTATIONS, RELAYS, Route};
use crate::support::{Dir, seeds};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

/// Passwords as they are written. Pulumi retypes or respells most of them, so there is a finding to
/// print.
const PASSWORDS: [&str; 5] =
    ["opensesame", "73005511.10", "'73005511.10'", "073005511", "'73005511'"];

/// Their texts, and those that Pulumi makes of them.
const TEXTS: [&str; 5] = ["opensesame", "73005511", "7.3005511", "15469385", "1.5469385"];

/// Each has a finding on the same line, so that the line is printed.
const SECRET_INPUTS: [&str; 7] = [
    "resources:\n  orders: {type: 'aws:rds:Instance', properties: {instanceClass: small, password: @, tags: {v: 1.10}}}",
    "resources:\n  p: {type: 'aws:ssm:Parameter', properties: {type: SecureString, value: @, tags: {v: 1.10}}}",
    "resources:\n  s: {type: 'kubernetes:core/v1:Secret', properties: {stringData: {a: @, b: 1.10}}}",
    "resources:\n  it: {type: 'probe:Thing', properties: {auth: [{user: app, password: @}], labels: {v: 1.10}}}",
    "resources:\n  it: {type: 'probe:Thing', properties: {envs: [{name: API_TOKEN, value: @}, {name: V, value: 1.10}]}}",
    "resources:\n  p: {type: 'pulumi:providers:linode', properties: {token: @, labels: {v: 1.10}}}",
    "outputs:\n  labels: {a: {fn::secret: @}, b: 1.10}",
];

/// Mistakes that hide where the value goes. Most projects have none.
const MISTAKES: [(&str, &str); 8] = [
    ("properties:", "propertes:"),
    ("\nresources:", "\nresource:"),
    ("1.10}", "[1.10}"),
    ("\nvariables:", "\n---\nvariables:"),
    ("", ""),
    ("", ""),
    ("", ""),
    ("", ""),
];

const COMMANDS: [&str; 20] = [
    "check",
    "check --output-format concise",
    "check --output-format json",
    "check --output-format github",
    "check --output-format sarif",
    "values",
    "values --output-format json",
    "explain",
    "explain --output-format json",
    "diff dev prod",
    "diff dev prod --output-format json",
    "diff dev prod --output-format markdown",
    "test --update",
    "fix --diff --unsafe-fixes",
    "init --diff",
    "-s dev",
    "test",
    "test --output-format markdown",
    "test --output-format json",
    "fix --unsafe-fixes",
];

/// Each text as it is, in upper case, and in base64 at each of the three offsets that it can have.
fn forms() -> Vec<String> {
    let in_base64 = |text: &str, offset: usize| {
        let encoded = BASE64_STANDARD.encode("_".repeat(offset) + text);
        encoded[(offset * 4).div_ceil(3)..(offset + text.len()) * 4 / 3].to_owned()
    };
    let of_text = |text: &str| {
        [
            text.to_owned(),
            text.to_uppercase(),
            in_base64(text, 0),
            in_base64(text, 1),
            in_base64(text, 2),
        ]
    };
    TEXTS.into_iter().flat_map(of_text).collect()
}

/// All that the server says about a file, at the start of each word and after each `${`.
fn server_answers(dir: &Dir, file: &str) -> String {
    let (mut editor, text) = (Editor::start(dir), dir.read(file));
    editor.open(file, &text);
    let mut answers = Vec::from(
        ["documentSymbol", "formatting"]
            .map(|method| editor.ask(method, file, (0, 0), json!(null))),
    );
    for (number, line) in (0..).zip(text.lines()) {
        for (column, _) in line.match_indices([' ', '{']) {
            let is_in_reference = line[..column].ends_with('$');
            let methods: &[&str] =
                if is_in_reference { &["hover", "completion", "codeAction"] } else { &["hover"] };
            let position = (number, column as u32 + 1);
            answers.extend(
                methods.iter().map(|method| editor.ask(method, file, position, json!(null))),
            );
        }
    }
    json!([answers, editor.diagnostics]).to_string()
}

#[test]
fn a_password_shows_in_no_output_of_any_command_or_of_the_server() {
    let (forms, mut leaks) = (forms(), Vec::new());
    for seed in seeds(60) {
        let mut route = Route::plant(seed, PASSWORDS[seed as usize % PASSWORDS.len()]);
        route.lead_through(&[&RELAYS[..], &COMPUTATIONS].concat());
        let (input, (right, wrong)) = (route.choose(&SECRET_INPUTS), route.choose(&MISTAKES));
        let (dir, file) = route.project(input);
        dir.write(file, dir.read(file).replacen(right, wrong, 1));
        let project = dir.read(file) + &dir.read("Pulumi.dev.yaml");

        let mut outputs =
            Vec::from([file, "Pulumi.dev.yaml"].map(|name| ("lsp", server_answers(&dir, name))));
        if !route.is_in_program {
            outputs.push(("render", dir.run("render -s dev -o -").all()));
        }
        outputs.extend(COMMANDS.map(|command| (command, dir.run(command).all())));
        outputs.push((
            "the snapshot",
            std::fs::read_to_string(dir.path("snapshots/dev.yaml")).unwrap_or_default(),
        ));
        let shows_it =
            |(_, output): &&(&str, String)| forms.iter().any(|form| output.contains(form));
        let commands = Vec::from_iter(outputs.iter().filter(shows_it).map(|(command, _)| command));
        leaks.extend(
            (!commands.is_empty()).then(|| format!("seed {seed}, in {commands:?}:\n{project}")),
        );
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}

#[test]
fn a_change_to_a_public_value_on_the_way_to_a_secret_input_changes_the_snapshot() {
    const CARRIER: &str =
        "  p: {type: 'aws:ssm:Parameter', properties: {type: SecureString, value: @}}";
    for seed in seeds(120) {
        let mut route = Route::plant(seed, "orders-a");
        route.lead_through(&RELAYS[..4]);
        let public = route.variable(&route.expression.clone());
        // It is public either for an ordinary input, or for standing in one text with an encrypted
        // key.
        let (expression, other) = if route.choose(&[true, false]) {
            (
                format!("'${{{public}}}'"),
                format!(
                    "  orders: {{type: 'aws:rds:Instance', properties: {{instanceClass: small, identifier: '${{{public}}}'}}}}\n"
                ),
            )
        } else {
            (format!("'db://app:${{pin}}/${{{public}}}'"), String::new())
        };
        route.expression = expression;
        route.lead_through(&[&RELAYS[..], &COMPUTATIONS].concat());
        let (dir, file) = route.project(&format!("resources:\n{other}{CARRIER}"));
        dir.run("test --update").ok();
        dir.edit(
            if route.is_in_program { file } else { "Pulumi.dev.yaml" },
            "orders-a",
            "orders-b",
        );
        let run = dir.run("test");
        assert!(
            run.code == 1 && !run.out.contains("[not shown"),
            "seed {seed}:\n{}{}{}",
            dir.read(file),
            dir.read("snapshots/dev.yaml"),
            run.all()
        );
    }
}
