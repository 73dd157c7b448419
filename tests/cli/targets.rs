//! Which type a use needs: the nearest statement wins.

use crate::support::{Dir, thing};
use serde_json::{Value as Json, json};

fn outputs(body: &str, config: &str) -> Json {
    Dir::project(body, config).run("render").ok().yaml()["outputs"].clone()
}

#[test]
fn the_placeholder_beats_the_position_which_beats_the_declarations() {
    let body = "config:\n  a: {type: string}\n  b: {type: string}\npyamlfix:\n  types: {a: integer, d: decimal(2), f: float32}\noutputs:\n  tags: {pinned: $<config:a|number>, placed: $<config:a>, d: $<config:d>, f: $<config:f>}\n  own: $<config:a>\n  native: $<config:b>\n";
    let wanted = json!({"tags": {"pinned": 1, "placed": "1", "d": "0.50", "f": "0.1"}, "own": 1, "native": "2"});
    assert_eq!(outputs(body, "a: \"1\"\nb: 2\nd: 0.5\nf: 0.1"), wanted);
}

#[test]
fn only_the_positions_that_are_strings_everywhere_count_as_strings() {
    let strings = [
        "tags: {a: @}",
        "labels: {a: @}",
        "annotations: {a: @}",
        "tags: [@]",
        "tags: [{key: a, value: @}]",
        "env: {a: @}",
        "environment: {A_B: @}",
        "environment: {variables: {a: @}}",
        "env: [{name: A, value: @}]",
        "envs: [{value: @, name: A}]",
        "environment: [{name: A, value: @}]",
        "x: {fn::join: [',', [@]]}",
        "labels: {a: {fn::select: [0, [@]]}}",
        "x: {fn::toJSON: {env: [{name: A, value: @}]}}",
    ];
    let unknown = [
        "replicas: @",
        "value: @",
        "env: [{value: @}]",
        "items: [{name: A, value: @}]",
        "environment: {privilegedMode: @}",
        "tags: [{key: a, propagateAtLaunch: @}]",
        "labels: {a: {fn::toJSON: @}}",
        "environment: @",
    ];
    for (lines, value) in [(&strings[..], "\"3\""), (&unknown[..], "'${k}'")] {
        for line in lines {
            let dir = Dir::project(&thing(&line.replace('@', "'${k}'")), "k: \"3\"");
            dir.run("render").ok().says(&line.replace('@', value));
        }
    }
    let wrapped = Dir::project(&thing("labels: {a: {fn::secret: '${k}'}}"), "k: \"3\"");
    wrapped.run("render").ok().says("{fn::secret: '${kText}'}");
}

#[test]
fn render_binds_a_reference_that_needs_text_and_leaves_the_others_alone() {
    let body = "config:\n  port: {type: string}\noutputs:\n  tags: {a: '${name}', b: '${nowhere}', c: 'x${port}', d: '${nothing}'}\n  json: {fn::toJSON: '${port}'}\n  replicas: ${replicas}\n";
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
fn a_reference_is_followed_through_variables() {
    let body = "variables:\n  a: ${k}\n  b: {inner: ['${a}']}\n  common: {tier: '${k}'}\n  db: ${database}\noutputs:\n  labels: ${common}\n  tags: {x: '${b.inner[0]}', y: '${db.port}'}\n";
    let program =
        Dir::project(body, "k: \"1.10\"\ndatabase: {port: 5432}").run("render").ok().yaml();
    assert_eq!(
        (&program["variables"]["a"], &program["variables"]["common"]["tier"]),
        (&json!("1.10"), &json!("1.10"))
    );
    assert_eq!(program["outputs"]["tags"], json!({"x": "${b.inner[0]}", "y": "5432"}));
}

#[test]
fn readers_of_one_variable_each_get_their_own_type() {
    let rest = "outputs:\n  tags: {a: '${v}'}\n  json: {fn::toJSON: '${v}'}\n";
    assert_eq!(
        outputs(&format!("variables: {{v: '${{k}}'}}\n{rest}"), "k: \"80\""),
        json!({"tags": {"a": "80"}, "json": {"fn::toJSON": "${v}"}})
    );
    let enclosed = "variables: {v: {n: '${k}'}}\noutputs:\n  tags: ${v}\n  replicas: ${v.n}\n";
    assert_eq!(outputs(enclosed, "k: \"80\"")["replicas"], "${k}");
    let dir = Dir::project(enclosed, "k: \"80\"");
    dir.run("fix").ok();
    assert!(dir.read("Pulumi.yaml").contains("replicas: ${k}"));
}

#[test]
fn the_leaves_of_a_structure_take_their_positions_types() {
    let body = "configuration:\n  ids: {type: List<String>}\noutputs:\n  labels: ${labels}\n  ids: ${ids}\n  first: ${ids[0]}\n";
    assert_eq!(
        outputs(body, "labels: {v: 1.10, n: 3}\nids: [007]"),
        json!({"labels": {"v": "1.10", "n": "3"}, "ids": ["007"], "first": "007"})
    );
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
