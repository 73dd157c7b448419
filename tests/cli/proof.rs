//! What `fix` may and may not do, as `values` shows it. `tests/real` holds `values` to Pulumi.

use crate::support::{Dir, stack, thing};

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
fn a_fix_may_not_change_a_providers_setting() {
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
fn a_fix_may_not_harm_a_project_that_shares_the_stack_file() {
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
            .says("could change what the project `joiner` deploys");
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
fn a_path_into_json_text_is_followed() {
    let dir = Dir::project(&thing("text: id-${account.id}"), "account: '{\"id\": 210987654321}'");
    dir.run("check").exits(1).says("2.10987654321e+11");
    assert_eq!(
        dir.run("render").ok().yaml()["resources"]["it"]["properties"]["text"],
        "id-210987654321"
    );
}
