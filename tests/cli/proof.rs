//! What `fix` may and may not do, as `values` shows it. `tests/real` holds `values` to Pulumi.

use crate::support::{Dir, probe_schema, stack, thing};
use serde_json::{Value as Json, json};

fn with_schema(body: &str, config: &str) -> Dir {
    let dir = Dir::project(body, config);
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    dir
}

fn sent(dir: &Dir, stack: &str) -> Json {
    let values = dir.values(stack);
    assert_eq!(values["stops"], json!([]));
    values["resources"]["it"].clone()
}

#[test]
fn a_shared_variable_is_mended_at_the_reader_that_needs_it() {
    for (variable, reader) in [
        ("'${port}'", "${v}"),
        ("{web: {port: '${port}'}}", "${v.web.port}"),
        ("{fn::select: [1, [80, '${port}']]}", "${v}"),
        ("8443", "${v}"),
    ] {
        let properties = format!("labels: {{port: '{reader}'}}\nanything: {reader}");
        let dir = Dir::project(
            &format!("variables: {{v: {variable}}}\n{}", thing(&properties)),
            "port: \"8443\"",
        );
        dir.run("fix").ok();
        assert_eq!(
            sent(&dir, "dev"),
            json!({"labels": {"port": "8443"}, "anything": 8443}),
            "{variable}"
        );
    }
}

#[test]
fn a_reader_of_a_secret_variable_stays_secret() {
    let body =
        "variables: {v: {fn::secret: '${pin}'}}\n".to_owned() + &thing("text: ${v}\ncount: ${v}");
    let dir = with_schema(&body, "pin: \"4711\"");
    dir.run("fix").ok().says("Applied 1 fix");
    assert_eq!(sent(&dir, "dev"), json!({"text": "[secret]", "count": "[secret]"}));
}

#[test]
fn quotes_that_the_cli_would_refuse_are_withheld_and_not_advised() {
    for (ty, value) in [("boolean", "TRUE"), ("integer", "0x10")] {
        let body = format!("config: {{k: {{type: {ty}}}}}\noutputs: {{it: 'is ${{k}}'}}\n");
        let dir = Dir::project(&body, &format!("k: {value}"));
        dir.run("fix --unsafe-fixes")
            .says("withheld, since Pulumi would stop")
            .never_says(&format!("write \"{value}\""));
        assert_eq!(dir.read("Pulumi.dev.yaml"), stack(&format!("k: {value}")));
    }
}

#[test]
fn a_fix_for_one_stack_must_hold_on_the_others_also_under_the_flag() {
    let dir = Dir::project("outputs: {labels: {a: '${k}'}}\n", "k: \"1.30\"");
    dir.write("Pulumi.prod.yaml", stack("k: [a, b]"));
    let before = dir.read("Pulumi.yaml");
    dir.run("-s dev").exits(1).never_says("Applied");
    assert_eq!(dir.read("Pulumi.yaml"), before);
}

#[test]
fn a_withheld_fix_names_the_input_that_would_suffer() {
    let dir = Dir::project(&thing("labels: {a: '${db.v}'}\nsize: ${db.v}"), "db: {v: 010}");
    let report = dir.run("check --output-format json").exits(1).json();
    let why =
        "the fix is withheld, since `size` of resource `it` would change from 8 to \"010\" on dev";
    assert_eq!(report["findings"][0]["withheld"], why);
}

#[test]
fn a_providers_setting_is_a_bystander() {
    let body = "resources:
  web:
    type: aws:ecs:Service
    properties:
      desiredCount: ${aws:defaultTags.tags.replicas}
      name: v${aws:defaultTags.tags.version}
";
    let dir = Dir::project(body, "aws:defaultTags: {tags: {replicas: \"3\", version: 1.10}}");
    let why = "the provider's setting `aws:defaultTags.tags.replicas` would change from \"3\" to 3 on dev";
    dir.run("fix").exits(1).says(why);
    assert_eq!(
        dir.read("Pulumi.dev.yaml"),
        stack("aws:defaultTags: {tags: {replicas: \"3\", version: \"1.10\"}}")
    );
}

#[test]
fn a_project_that_shares_the_stack_file_is_a_bystander() {
    let picker = "name: picker\nruntime: yaml\noutputs:\n  it: {fn::select: ['${all:db.slot}', [a, b]]}\n  tag: v${all:db.tag}\n";
    let joiner =
        "name: joiner\nruntime: yaml\noutputs:\n  it: {fn::join: ['-', [a, '${all:db.slot}']]}\n";
    for (picker_at, joiner_at, stacks_at) in
        [("a", "b", "a"), ("a", "b", "b"), ("a", "b", "config"), ("b/a", "b", "b")]
    {
        let dir = Dir::new(&[(".git/HEAD", "")]);
        for (folder, program) in [(picker_at, picker), (joiner_at, joiner)] {
            let up = "../".repeat(folder.split('/').count());
            dir.write(
                format!("{folder}/Pulumi.yaml"),
                format!("{program}stackConfigDir: {up}{stacks_at}\n"),
            );
        }
        let file = format!("{stacks_at}/Pulumi.dev.yaml");
        dir.write(&file, stack("all:db: {slot: \"1\", tag: 1.10}"));
        dir.shell(&format!("cd {picker_at} && pyamlfix fix"))
            .exits(1)
            .says("would harm the project `joiner`");
        assert_eq!(dir.read(&file), stack("all:db: {slot: \"1\", tag: \"1.10\"}"));
    }
}

#[test]
fn a_number_beside_a_secret_is_quoted_although_an_older_host_loses_the_secret() {
    let dir = Dir::project(
        &thing("envs: ${envs}"),
        "envs: [{name: A, value: 80}, {name: B, value: {secure: x}}]",
    );
    dir.run("fix").ok();
    assert!(dir.read("Pulumi.dev.yaml").contains("value: \"80\""));
}

#[test]
fn a_number_with_two_readings_has_no_safe_fix() {
    let dir = with_schema(&thing("count: ${mode}"), "mode: \"0755\"");
    dir.run("fix").exits(1).says("write 493 if it is octal").never_says("Applied");
}

#[test]
fn a_declared_string_is_no_reason_to_change_a_property_of_unknown_type() {
    let body = "config: {size: {type: string}}\n".to_owned() + &thing("replicas: ${size}");
    Dir::project(&body, "size: \"3\"")
        .run("fix --diff --unsafe-fixes")
        .ok()
        .says("pyamlfix schema");
    let damaged = Dir::project(&body, "size: \"1.30\"");
    damaged.run("fix").ok();
    assert_eq!(sent(&damaged, "dev")["replicas"], "1.30");
}

#[test]
fn a_binding_needs_no_variable_where_the_host_does_not_wait_for_one() {
    let body =
        "resources:\n  it: {type: 'probe:Thing', get: {id: a, state: {text: 'v${run:k}'}}}\n";
    let dir = Dir::project(body, "run:k: \"2.50\"");
    dir.run("fix").ok();
    assert_eq!(sent(&dir, "dev")["text"], "v2.50");
}

#[test]
fn a_path_into_json_text_is_followed() {
    let dir = Dir::project(&thing("text: id-${account.id}"), "account: '{\"id\": 210987654321}'");
    dir.run("check").exits(1).says("2.10987654321e+11");
    assert_eq!(
        dir.run("render").ok().yaml()["resources"]["it"]["properties"]["text"],
        "id-210987654321"
    );
}

#[test]
fn render_leaves_a_variable_alone_when_its_readers_need_different_things() {
    for (variable, labels, anything, unchanged) in [
        (
            "['${n}', {fn::secret: '${n}'}]",
            "{a: {fn::select: [0, '${v}']}}",
            "${v[0]}",
            json!("[secret]"),
        ),
        ("{a: '${n}'}", "${v}", "{fn::select: [0, ['${v.a}', '${n}']]}", json!(3)),
        ("['${list[0]}']", "{a: {fn::select: [0, '${v}']}}", "{fn::select: [0, '${v}']}", json!(3)),
    ] {
        let body = format!(
            "variables: {{v: {variable}}}\n{}",
            thing(&format!("labels: {labels}\nanything: {anything}"))
        );
        let dir = Dir::project("", "n: 3\nlist: [3]");
        dir.write("Pulumi.yaml", format!("{}{body}", crate::support::HOOKED));
        let sent = sent(&dir, "dev");
        assert!(sent["labels"]["a"].is_string(), "{variable}");
        assert_eq!(sent["anything"], unchanged, "{variable}");
    }
}
