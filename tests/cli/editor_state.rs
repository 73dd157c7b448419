//! What the language server keeps between requests, when it proves a fix, and how it crosses files.

use crate::support::editor::{Editor, apply};
use crate::support::{Dir, HEAD, stack};
use serde_json::{Value as Json, json};

const TAGGED: &str = "outputs:\n  tags: {a: '${v}'}\n";

fn resolving(dir: &Dir) -> Editor<'_> {
    let actions = json!({
        "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
        "resolveSupport": {"properties": ["edit"]},
    });
    Editor::with_capabilities(dir, json!({"textDocument": {"codeAction": actions}}))
}

/// A git repository in which `app` uses a local plugin and refers to the project `net`.
fn repository() -> Dir {
    let program = "packages: {web: ../web}
variables:
  text: {fn::readFile: ../notes.txt}
  asset: {fn::fileAsset: '${pulumi.cwd}/index.html'}
  absent: {fn::fileArchive: ./absent.zip}
resources:
  home: {type: 'web:index:Site', properties: {title: Home}}
  net: {type: 'pulumi:pulumi:StackReference', properties: {name: 'acme/net/${pulumi.stack}'}}
outputs:
  address: ${home.url}
  network: ${net.outputs[\"vpcId\"]}
";
    let site = "components:
  Site:
    inputs:
      title: {type: string}
    outputs:
      url: ${title}
";
    Dir::new(&[
        (".git/HEAD", ""),
        ("notes.txt", "notes"),
        ("app/index.html", "page"),
        ("app/Pulumi.yaml", &format!("{HEAD}{program}")),
        ("app/Pulumi.dev.yaml", "config: {}\n"),
        ("net/Pulumi.yaml", "name: net\nruntime: yaml\noutputs:\n  vpcId: vpc-1\n"),
        ("net/Pulumi.dev.yaml", "config: {}\n"),
        ("web/PulumiPlugin.yaml", "name: web\nruntime: yaml\n"),
        ("web/site.yaml", site),
    ])
}

#[test]
fn definitions_reach_components_other_projects_and_files() {
    let dir = repository();
    let mut editor = Editor::start(&dir);
    for (word, expected) in [
        ("Site'", Some(("web/site.yaml", 1))),
        ("title", Some(("web/site.yaml", 3))),
        ("url}", Some(("web/site.yaml", 5))),
        ("home.url", Some(("app/Pulumi.yaml", 8))),
        ("vpcId", Some(("net/Pulumi.yaml", 3))),
        ("acme", Some(("net/Pulumi.dev.yaml", 0))),
        ("notes.txt", Some(("notes.txt", 0))),
        ("index.html", Some(("app/index.html", 0))),
        ("absent.zip", None),
        ("Home}", None),
    ] {
        let found = editor.ask_at("definition", "app/Pulumi.yaml", word, Json::Null);
        let place = |it: &Json| (it["uri"].clone(), it["range"]["start"]["line"].clone());
        let expected = expected.map(|(name, line)| (json!(editor.uri(name)), json!(line)));
        let found = Vec::from_iter(found.as_array().unwrap().iter().map(place));
        assert_eq!(found, Vec::from_iter(expected), "{word}");
    }
}

#[test]
fn a_buffer_of_a_plugin_or_a_referenced_project_refreshes_its_users() {
    let dir = repository();
    let (mut editor, app) = (Editor::start(&dir), "app/Pulumi.yaml");
    editor.open(app, &dir.read(app));
    let clean = editor.codes(app);
    let net = dir.read("net/Pulumi.yaml");
    editor.open("net/Pulumi.yaml", &net.replace("vpcId", "other"));
    assert_eq!(editor.codes(app).len(), clean.len() + 1);
    editor.change("net/Pulumi.yaml", &net.replace("vpcId", "other").replace("net", "moved"));
    assert_eq!(editor.codes(app), clean);

    let plugin = dir.read("web/PulumiPlugin.yaml") + &dir.read("web/site.yaml");
    dir.write("web/site.yaml", "components: {}\n");
    editor.open("web/PulumiPlugin.yaml", &plugin);
    assert_eq!(editor.codes(app), clean);
    editor.change("web/PulumiPlugin.yaml", &plugin.replace("title", "heading"));
    assert!(editor.codes(app).len() > clean.len());
}

#[test]
fn a_change_on_disk_is_seen_with_no_notification() {
    let dir = Dir::project(TAGGED, "v: first");
    let mut editor = Editor::start(&dir);
    editor.open("Pulumi.yaml", &dir.read("Pulumi.yaml"));
    for value in ["first", "the second"] {
        dir.write("Pulumi.dev.yaml", stack(&format!("v: {value}")));
        let hover = editor.ask("hover", "Pulumi.yaml", (3, 15), Json::Null);
        assert!(hover.to_string().contains(value), "{hover}");
    }
}

#[test]
fn a_rename_sees_a_project_that_appeared_or_changed_its_layout_unannounced() {
    let other = "name: app\nruntime: yaml\noutputs: {b: '${v}'}\n";
    for exists in [false, true] {
        let dir = Dir::new(&[
            (".git/HEAD", ""),
            ("app/Pulumi.yaml", &format!("{HEAD}{TAGGED}")),
            ("app/Pulumi.dev.yaml", &stack("v: word")),
            (if exists { "deep/other/Pulumi.yaml" } else { "deep/other/notes.txt" }, other),
        ]);
        let mut editor = Editor::start(&dir);
        editor.open("app/Pulumi.yaml", &dir.read("app/Pulumi.yaml"));
        let params = json!({"textDocument": {"uri": editor.uri("app/Pulumi.yaml")}, "position": {"line": 3, "character": 15}, "newName": "w"});
        assert!(editor.request("textDocument/rename", params.clone())["changes"].is_object());
        dir.write("deep/other/Pulumi.yaml", format!("{other}stackConfigDir: ../../app\n"));
        assert!(editor.request("textDocument/rename", params).is_string(), "{exists}");
    }
}

#[test]
fn an_action_is_listed_without_an_edit_and_proven_when_chosen() {
    let dir = Dir::project(TAGGED, "v: \"1.10\"");
    let (mut editor, text) = (resolving(&dir), dir.read("Pulumi.yaml"));
    editor.open("Pulumi.yaml", &text);
    let actions = editor.ask("codeAction", "Pulumi.yaml", (3, 15), Json::Null);
    let uri = editor.uri("Pulumi.yaml");
    assert!(!editor.diagnostics[&uri].to_string().contains("pyamlfix fix"));
    assert_eq!(actions.as_array().unwrap().len(), 2);
    for action in actions.as_array().unwrap() {
        assert!(action["edit"].is_null());
        let resolved = editor.request("codeAction/resolve", action.clone());
        assert!(apply(&text, &resolved["edit"]["changes"][&uri]).contains("${vText}"));
    }
    dir.write("Pulumi.dev.yaml", stack("v: word"));
    let refusal = editor.request("codeAction/resolve", actions[0].clone());
    assert!(refusal.as_str().unwrap().starts_with("Nothing was changed: the files have changed"));
}

#[test]
fn a_fix_that_fails_the_proof_is_refused_with_the_reason() {
    let dir = Dir::new(&[
        (".git/HEAD", ""),
        ("app/Pulumi.yaml", &format!("{HEAD}{TAGGED}")),
        ("app/Pulumi.dev.yaml", "config:\n  v: 1.10\n"),
        ("other/Pulumi.yaml", "name: app\nruntime: go\nstackConfigDir: ../app\n"),
    ]);
    let mut editor = resolving(&dir);
    editor.open("app/Pulumi.dev.yaml", &dir.read("app/Pulumi.dev.yaml"));
    let actions = editor.ask("codeAction", "app/Pulumi.dev.yaml", (1, 6), json!(["quickfix"]));
    let refusal = editor.request("codeAction/resolve", actions[0].clone());
    let expected = "Nothing was changed: the fix is withheld, since";
    assert!(refusal.as_str().is_some_and(|text| text.starts_with(expected)), "{refusal}");
}

#[test]
fn without_resolve_only_the_fixes_at_the_cursor_are_proven() {
    let dir = Dir::project(TAGGED, "v: \"1.10\"");
    let mut editor = Editor::start(&dir);
    editor.open("Pulumi.yaml", &dir.read("Pulumi.yaml"));
    assert_eq!(editor.ask("codeAction", "Pulumi.yaml", (0, 0), Json::Null), json!([]));
    let actions = editor.ask("codeAction", "Pulumi.yaml", (3, 15), Json::Null);
    assert!(actions[0]["edit"].is_object() && actions[1].is_null());
}

#[test]
fn the_pyamlfix_block_is_completed() {
    let dir = Dir::project(TAGGED, "v: word\nsize: 1\naws:region: eu-west-1");
    let mut editor = Editor::start(&dir);
    for (block, offered, not_offered) in [
        ("strict: true\n  ‸", "types", "strict"),
        ("ig‸", "ignore", "resources"),
        ("types:\n    size: integer\n    ‸", "v", "size"),
        ("types:\n    ‸", "aws:region", "app:v"),
        ("types:\n    v: ‸", "float32", "true"),
        ("ignore: [‸", "guessed-type", "string"),
        ("select:\n    - gu‸", "guessed-type", "string"),
        ("bind-all: ‸", "true", "string"),
    ] {
        let marked = format!("{HEAD}{TAGGED}pyamlfix:\n  {block}\n");
        let items = editor.ask_at_mark("completion", "Pulumi.yaml", &marked, Json::Null);
        let has = |label: &str| items.as_array().unwrap().iter().any(|it| it["label"] == label);
        assert!(has(offered) && !has(not_offered), "{block}: {items}");
    }
}
