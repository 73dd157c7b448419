//! Which type a use of a key expects. Most cases are in `tests/fixtures/expected-types.txt`.

use crate::support::Dir;
use serde_json::json;

#[test]
fn render_binds_a_reference_that_needs_text_and_leaves_the_others_alone() {
    let body = "config:\n  port: {type: string}\noutputs:\n  tags: {a: '${name}', b: '${nowhere}', c: 'x${port}', d: '${nothing}'} # pyamlfix: ignore[unknown-key]\n  json: {fn::toJSON: '${port}'}\n  replicas: ${replicas}\n";
    let dir = Dir::project(body, "name: web\nport: \"80\"\nreplicas: \"3\"\nnothing: null");
    let tags = json!({"a": "${nameText}", "b": "${nowhereText}", "c": "x${portText}", "d": "${nothingText}"});
    assert_eq!(
        dir.run("render").ok().says("warning[guessed-type]").yaml()["outputs"],
        json!({"tags": tags, "json": {"fn::toJSON": "${port}"}, "replicas": "${replicas}"})
    );
    let hook = [(
        "PULUMI_CONFIG",
        r#"{"app:name": "web", "app:port": "80", "app:replicas": "3", "app:nothing": ""}"#,
    )];
    assert_eq!(dir.run_with("compile", &hook, "").ok().out, dir.read("Pulumi.yaml"));
}

#[test]
fn a_long_chain_and_a_doubling_chain_of_variables_are_no_trouble() {
    let chain: String = (1..20_000).map(|n| format!("  v{n}: ${{v{}}}\n", n - 1)).collect();
    let doubling: String =
        (1..60).map(|n| format!("  w{n}: ['${{w{0}}}', '${{w{0}}}']\n", n - 1)).collect();
    let body = format!(
        "variables:\n  v0: ${{k}}\n  w0: a\n{chain}{doubling}outputs:\n  tags: {{a: '${{v19999}}'}}\n  w: ${{w59}}\n"
    );
    Dir::project(&body, "k: \"1\"").run("render").ok().says("v0: \"1\"");
}
