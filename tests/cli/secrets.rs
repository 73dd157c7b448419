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
