//! The editor, in the components of a `PulumiPlugin.yaml`.

use crate::support::Dir;
use crate::support::editor::Editor;
use serde_json::{Value as Json, json};

const FILE: &str = "PulumiPlugin.yaml";
const PLUGIN: &str = "runtime: yaml
name: web
components:
  Site:
    inputs:
      zone: {type: string}
    variables:
      prefix: site-${zone}
    outputs:
      title: ${prefix}
  Store:
    inputs:
      tier: {type: string}
    variables:
      prefix: store-${tier}
    resources:
      logs:
        type: aws:s3:Bucket
        properties:
          bucket: ${prefix}-logs
";

fn plugin() -> Dir {
    Dir::new(&[(FILE, PLUGIN)])
}

#[test]
fn completion_offers_the_names_of_the_component_under_the_cursor() {
    let dir = plugin();
    let mut editor = Editor::start(&dir);
    for (added, offered, not_offered) in [
        ("‸", "version", "resources"),
        ("    ‸", "outputs", "inputs"),
        ("          for‸", "forceDestroy", "bucket"),
        ("          acl: ${‸", "tier", "zone"),
        ("    outputs:\n      id: ${logs.‸", "arn", "tier"),
    ] {
        let answer =
            editor.ask_at_mark("completion", FILE, &format!("{PLUGIN}{added}"), Json::Null);
        let items = answer.get("items").unwrap_or(&answer).as_array().unwrap();
        let has = |label| items.iter().any(|item| item["label"] == label);
        assert!(has(offered) && !has(not_offered), "{added}\n{answer}");
    }
}

#[test]
fn a_name_leads_to_its_own_component_and_hover_gives_a_type() {
    let dir = plugin();
    let mut editor = Editor::start(&dir);
    let found = editor.ask_at("definition", FILE, "prefix}-logs", Json::Null);
    assert_eq!(
        (found.as_array().unwrap().len(), &found[0]["range"]["start"]["line"]),
        (1, &json!(14))
    );
    let hover = editor.ask_at("hover", FILE, "bucket:", Json::Null);
    assert_eq!(hover["contents"]["value"], "`` bucket `` (aws 7 takes a string)\n\n");
    let symbols = editor.ask_at("documentSymbol", FILE, "name", Json::Null);
    let names = Vec::from_iter(symbols.as_array().unwrap().iter().map(|symbol| &symbol["name"]));
    assert_eq!(names, ["zone", "prefix", "title", "tier", "prefix", "logs"]);
}

#[test]
fn a_rename_stays_in_its_component_and_leaves_the_inputs_to_its_callers() {
    let dir = plugin();
    let mut editor = Editor::start(&dir);
    for (word, name) in [("prefix}-logs", "zone"), ("logs:", "files")] {
        let edit = editor.ask_at("rename", FILE, word, json!({"newName": name}));
        editor.save(&edit);
    }
    let renamed =
        PLUGIN.replace("prefix: store", "zone: store").replace("prefix}-logs", "zone}-logs");
    assert_eq!(dir.read(FILE), renamed.replace("logs:", "files:") + "        name: \"logs\"\n");
    let refusal = editor.ask_at("rename", FILE, "tier}", json!({"newName": "size"}));
    assert!(refusal.as_str().unwrap().contains("set the input by its name"));
}

const BLOG: &str = "components:\n  Wiki: {}\n  Blog:\n    outputs:\n      labels: {a: 1.10}\n";

#[test]
fn a_later_file_belongs_to_its_plugin_in_the_editor_and_on_standard_input() {
    let dir = Dir::new(&[(FILE, PLUGIN), ("blog.yaml", BLOG)]);
    let mut editor = Editor::start(&dir);
    editor.open("blog.yaml", BLOG);
    assert_eq!(editor.codes("blog.yaml"), ["unquoted-literal"]);
    dir.shell("pyamlfix fix --stdin-filename blog.yaml < blog.yaml").ok().says("{a: \"1.10\"}");
}

#[test]
fn a_fix_is_withheld_if_it_cannot_be_proven_for_a_project_that_uses_the_plugin() {
    let project = "name: app\nruntime: {name: yaml, options: {compiler: cue export}}\npackages: {web: ./web}\n";
    let dir = Dir::new(&[
        ("Pulumi.yaml", project),
        ("web/PulumiPlugin.yaml", PLUGIN),
        ("web/blog.yaml", BLOG),
    ]);
    dir.run("check web").exits(1).says("the project `app`");
    dir.run("fix web").exits(1);
    assert_eq!(dir.read("web/blog.yaml"), BLOG);
}
