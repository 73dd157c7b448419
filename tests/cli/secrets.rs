//! No output of any command shows a secret, wherever the secret is written.

use crate::support::{Dir, HEAD, HOOKED, stack};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Each secret holds these digits. As an octal number, `0731` would show as the second.
const SECRET: [&str; 2] = ["731", "473"];

/// Values for a variable or a label, most of them with a finding in or beside the secret.
const VALUES: [&str; 14] = [
    "{fn::secret: 0731}",
    "{fn::secret: 731.10}",
    "{fn::secret: 'p731-${k}'}",
    "{Fn::Secret: {fn::join: ['-', [p731, '${k}', 7310]]}}",
    "{fn::secret: {fn::fromBase64: 7310}}",
    "{fn::secret: 'pa${s731}word'}",
    "{fn::secret: 'pa${731'}",
    "{fn::secret: '$<config:k|p731>'}",
    "{fn::secret: '$<config:unset>'}",
    "{fn::secret: {731: a}}",
    "${pin}",
    "${hostPin}",
    "'v${pin}-${k}'",
    "$<config:pin|integer>",
];

const DECLARATIONS: [&str; 5] = [
    "config: {pin: {secret: true, default: 731.10}}",
    "config: {pin: {secret: true, type: integer, default: '0731'}}",
    "config: {pin: {secret: true, value: [0731]}}",
    "configuration: {pin: {secret: true, default: '0731'}}",
    "configuration: {hostPin: {name: 'run:pin', type: String, secret: true, default: p731}}",
];

const COMMANDS: [&str; 12] = [
    "check",
    "check --output-format concise",
    "check --output-format json",
    "check --output-format github",
    "values",
    "values --output-format json",
    "explain",
    "explain --output-format json",
    "render -s dev -o out.yaml",
    "fix --diff --unsafe-fixes",
    "fix --unsafe-fixes",
    "",
];

/// Everything that the server says about the program, from its diagnostics to its edits.
fn server_messages(dir: &Dir) -> String {
    let (uri, text) =
        (format!("file://{}", dir.path("Pulumi.yaml").display()), dir.read("Pulumi.yaml"));
    let [start, end] = [0, 99].map(|line| serde_json::json!({"line": line, "character": 0}));
    let params = serde_json::json!({"textDocument": {"uri": uri, "text": text}, "range": {"start": start, "end": end}});
    let methods = [
        "initialize",
        "textDocument/didOpen",
        "textDocument/formatting",
        "textDocument/codeAction",
    ];
    let messages = methods.map(|method| {
        let id = if method.ends_with("didOpen") { "" } else { "\"id\": 1, " };
        let body = format!("{{{id}\"method\": \"{method}\", \"params\": {params}}}");
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    });
    let output =
        dir.run_with("lsp", &[], messages.concat()).out.replace(dir.path("").to_str().unwrap(), "");
    output.lines().filter_map(|line| line.split("Content-Length").next()).collect()
}

proptest! {
    #![proptest_config(Config { cases: 80, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_output_shows_secret_text_of_the_program(
        head in prop::sample::select(&[HEAD, HOOKED][..]),
        declaration in prop::sample::select(&DECLARATIONS[..]),
        values in prop::collection::vec(prop::sample::select(&VALUES[..]), 2),
    ) {
        let quoted = |value: &str| if value.starts_with('$') { format!("'{value}'") } else { value.to_owned() };
        let (variable, label) = (quoted(values[0]), quoted(values[1]));
        let program = format!("{head}{declaration}\nvariables:\n  v: {variable}\noutputs:\n  labels: {{a: '${{v}}', b: {label}, c: '${{k}}'}}\n");
        let dir = Dir::new(&[("Pulumi.yaml", &program), ("Pulumi.dev.yaml", &stack("k: \"1.10\""))]);
        let mut sarif = dir.run("check --output-format sarif").json()["runs"][0]["results"].take();
        sarif.as_array_mut().unwrap().iter_mut().for_each(|it| _ = it["partialFingerprints"].take());
        let outputs = [server_messages(&dir), sarif.to_string()].into_iter().chain(COMMANDS.map(|it| dir.run(it).all()));
        for output in outputs {
            prop_assert!(SECRET.iter().all(|it| !output.contains(it)), "{}\n{}", program, output);
        }
    }
}

const DATABASE: &str = "resources:\n  db:\n    type: aws:rds:Instance\n    properties: {instanceClass: small, password: '${word}', engine: postgres}\n";

#[test]
fn a_rotation_shows_both_digests_and_a_new_secret_hides_the_old_line() {
    let dir = Dir::project(
        &format!("{DATABASE}outputs: {{note: '${{note}}'}}"),
        "word: {secure: first}\nnote: juniper",
    );
    dir.run("test --update").ok();
    dir.edit("Pulumi.dev.yaml", "first", "second");
    dir.run("test").exits(1).says("password (dev)\n- \"[secret word");
    dir.edit("Pulumi.dev.yaml", "juniper", "{secure: third}");
    dir.run("test").exits(1).never_says("juniper");
}

#[test]
fn a_file_that_the_users_own_git_settings_ignore_has_no_digest() {
    let dir = Dir::project("outputs: {a: {fn::readFile: pin.txt}}\n", "");
    dir.shell("mkdir -p .git ../user/git; echo pin.txt > ../user/git/ignore; echo 4815 > pin.txt")
        .ok();
    dir.run("values").ok().says("files:");
    let settings = dir.aside("user").display().to_string();
    dir.run_with("values", &[("XDG_CONFIG_HOME", &settings), ("HOME", &settings)], "")
        .ok()
        .never_says("files:");
}

#[test]
fn drift_masks_what_the_program_sends_as_a_secret_and_the_preview_has_in_clear() {
    let dir = Dir::project(
        &format!("{DATABASE}  it: {{type: 'probe:Thing', properties: {{text: '${{word}}'}}}}\n"),
        "word: juniper",
    );
    let urn = "urn:pulumi:dev::app::probe:index:Thing::it";
    let state = |text: &str| serde_json::json!({"urn": urn, "type": "probe:index:Thing", "inputs": {"text": text}, "outputs": {"text": text}});
    let preview = serde_json::json!({"steps": [{"op": "update", "urn": urn, "oldState": state("tamarind"), "newState": state("juniper"), "diffReasons": ["text"]}]});
    dir.run_with("drift", &[], preview.to_string())
        .says("text")
        .never_says("juniper")
        .never_says("tamarind");
}
