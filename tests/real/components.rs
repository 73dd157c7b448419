//! A component written in YAML, run by the real language host from a local path.

use crate::pulumi::Pulumi;
use crate::support::Dir;
use crate::support::editor::Editor;
use serde_json::json;

const PLUGIN: &str = "\
runtime: yaml
name: web
components:
  Site:
    inputs:
      release: {type: string, default: 1.10}
      account: {type: string}
      port: {type: integer}
    resources:
      it:
        type: probe:Thing
        properties:
          labels:
            tier: 2.50
            release: ${release}
            account: ${account}
            port: ${port}
";

const PROGRAM: &str = "\
plugins:
  providers: [{name: web, path: ./web}]
resources:
  site:
    type: web:Site
    properties:
      account: ${account}
      port: 8080
";

#[test]
fn a_component_and_the_program_that_uses_it_are_fixed() {
    let dir = Dir::project(PROGRAM, "account: \"1.30\"");
    dir.write("web/PulumiPlugin.yaml", PLUGIN);
    let pulumi = Pulumi::new("current", dir);
    pulumi.run("up --yes --skip-preview -s dev").exits(1).says("default");

    pulumi.dir.edit("web/PulumiPlugin.yaml", "1.10", "\"1.10\"");
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let labels = json!({"tier": 2.5, "release": "1.10", "account": 1.3, "port": 8080});
    assert_eq!(pulumi.received()["site-it"]["labels"], labels);

    pulumi.dir.write("web/PulumiPlugin.yaml", PLUGIN);
    pulumi.dir.run("fix").ok();
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let labels = json!({"tier": "2.50", "release": "1.10", "account": "1.30", "port": "8080"});
    assert_eq!(pulumi.received()["site-it"]["labels"], labels);
}

#[test]
fn pulumi_sees_no_change_after_a_resource_of_a_component_is_renamed() {
    let dir = Dir::project(PROGRAM, "account: main");
    dir.write("web/PulumiPlugin.yaml", PLUGIN);
    let pulumi = Pulumi::new("current", dir);
    pulumi.dir.run("fix").ok();
    pulumi.run("up --yes --skip-preview -s dev").ok();
    let mut editor = Editor::start(&pulumi.dir);
    let edit = editor.ask_at("rename", "web/PulumiPlugin.yaml", "it:", json!({"newName": "page"}));
    editor.save(&edit);
    assert!(pulumi.dir.read("web/PulumiPlugin.yaml").contains("page:"));
    pulumi.run("preview --expect-no-changes -s dev").ok();
}

#[test]
fn check_fails_on_the_plugins_that_the_host_cannot_load() {
    let input = |input: &str| format!("components: {{Blog: {{inputs: {{a: {input}}}}}}}");
    let dir = Dir::project(PROGRAM, "account: main");
    dir.write("web/PulumiPlugin.yaml", "description: Sites\nnamespace: acme\n".to_owned() + PLUGIN);
    let pulumi = Pulumi::new("current", dir);
    pulumi.dir.run("fix").ok();
    for (text, loads) in [
        (input("{type: string, default: '$${a}'}"), true),
        (input("{type: array, items: {type: string}, default: [a]}"), false),
        (input("{type: string, default: '${pulumi.stack}'}"), false),
        (input("{type: string, default: null}"), false),
        (input("{default: a}"), false),
        (input("{type: array}"), false),
        ("components: {}".to_owned(), true),
        (String::new(), false),
        ("# components: {}".to_owned(), false),
        ("name: web".to_owned(), false),
        ("description: Sites".to_owned(), false),
        ("namespace: acme".to_owned(), false),
        ("components: a: b".to_owned(), false),
    ] {
        pulumi.dir.write("web/blog.yaml", &text);
        let runs = [pulumi.run("preview -s dev"), pulumi.dir.run("check web")];
        assert_eq!(runs.map(|run| run.code == 0), [loads; 2], "{text}");
    }
}
