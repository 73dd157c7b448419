//! The language server's protocol, diagnostics and fixes.

use crate::support::editor::{Editor, apply};
use crate::support::{Dir, HEAD, HOOKED, stack};
use serde_json::{Value as Json, json};

#[test]
fn positions_are_utf16_after_emoji_and_crlf() {
    let dir = Dir::new(&[(
        "my app/Pulumi.yaml",
        &format!("{HEAD}outputs:\n  tags: {{a: '${{v}}', b: '${{note}}'}}\n"),
    )]);
    let (name, text) = ("my app/Pulumi.dev.yaml", "# 🎉\r\nconfig: {note: \"😀é\", v: 1.10}\r\n");
    let mut editor = Editor::start(&dir);
    editor.open(name, text);
    assert_eq!(editor.codes(name), ["unquoted-scalar"]);
    assert_eq!(
        editor.diagnostics[&editor.uri(name)][0]["range"],
        json!({"start": {"line": 1, "character": 25}, "end": {"line": 1, "character": 29}})
    );
    let (fixed, uri) = (text.replace("1.10", "\"1.10\""), editor.uri(name));
    assert_eq!(apply(text, &editor.ask("formatting", name, (0, 0), Json::Null)), fixed);
    for (kind, place) in [("quickfix", (1, 26)), ("source.fixAll", (0, 0))] {
        let actions = editor.ask("codeAction", name, place, json!([kind]));
        assert_eq!(
            (actions.as_array().unwrap().len(), apply(text, &actions[0]["edit"]["changes"][&uri])),
            (1, fixed.clone())
        );
    }
}

#[test]
fn each_file_of_a_merged_program_has_its_own_diagnostics_and_edits() {
    let dir = crate::merged::project();
    let (name, text) = ("program/a.yaml", "variable:\n  zone: north\n");
    let mut editor = Editor::start(&dir);
    editor.open(name, text);
    assert_eq!(editor.codes(name), ["unknown-field"]);
    assert_eq!(editor.codes("program/b.yaml"), ["retyped-reference"]);
    let actions = editor.ask("codeAction", name, (0, 2), json!(["quickfix"]));
    assert_eq!(
        actions[0]["title"],
        "Write `variables` (unknown-field, unsafe: changes what is deployed)"
    );
    assert_eq!(
        apply(text, &actions[0]["edit"]["changes"][&editor.uri(name)]),
        "variables:\n  zone: north\n"
    );
}

#[test]
fn diagnostics_follow_unsaved_buffers_across_files() {
    let dir = Dir::project("outputs:\n  tags: {a: '${v}'}\n  other: ${n}", "v: word\nn: \"3\"");
    let mut editor = Editor::start(&dir);
    editor.open("Pulumi.dev.yaml", &stack("v: \"1.10\"\nn: 3"));
    assert_eq!(editor.codes("Pulumi.yaml"), ["retyped-reference"]);
    editor.change("Pulumi.dev.yaml", &stack("v: word\nn: 3"));
    assert!(editor.codes("Pulumi.yaml").is_empty());
    editor.change("Pulumi.dev.yaml", &stack("v: \"1.10\"\nn: \"3\""));
    let program = dir.read("Pulumi.yaml");
    editor.open("Pulumi.yaml", &program);
    let saved = apply(&program, &editor.ask("formatting", "Pulumi.yaml", (0, 0), Json::Null));
    assert!(
        saved.contains("'${vText}'}\n  other: ${n}\nconfiguration:") && !saved.contains("1.10"),
        "{saved}"
    );
    editor.notify(
        "textDocument/didClose",
        json!({"textDocument": {"uri": editor.uri("Pulumi.dev.yaml")}}),
    );
    assert_eq!(editor.codes("Pulumi.yaml"), ["guessed-type"]);
}

#[test]
fn hover_definition_and_completion_know_the_keys() {
    let program = format!("{HOOKED}outputs:\n  it: $<config:v|string>\n");
    let dir = Dir::new(&[
        ("Pulumi.yaml", &program),
        ("Pulumi.dev.yaml", &stack("v: \"1.10\"\ndb: {port: 1}")),
        ("Pulumi.prod.yaml", &stack("v: {secure: S3CR3T}")),
    ]);
    let mut editor = Editor::start(&dir);
    editor.open("Pulumi.yaml", &program);
    snapshot!(
        "hover",
        editor.ask("hover", "Pulumi.yaml", (6, 15), Json::Null)["contents"]["value"]
            .as_str()
            .unwrap()
    );
    let places = editor.ask("definition", "Pulumi.yaml", (6, 15), Json::Null);
    assert_eq!(
        [&places[0]["uri"], &places[1]["uri"]],
        [&json!(editor.uri("Pulumi.dev.yaml")), &json!(editor.uri("Pulumi.prod.yaml"))]
    );
    for (typed, offered) in
        [("$<config:", "db"), ("[\"$<config:db.", "db.port"), ("$<config:v|str", "string")]
    {
        editor.change("Pulumi.yaml", &format!("{HOOKED}outputs:\n  it: {typed}"));
        let items = editor.ask("completion", "Pulumi.yaml", (6, 99), Json::Null);
        assert!(items.as_array().unwrap().iter().any(|it| it["label"] == offered), "{items}");
    }
}

#[test]
fn half_typed_text_never_crashes_it_and_other_files_are_left_alone() {
    let dir = Dir::sample("shop");
    let mut editor = Editor::start(&dir);
    editor.open("values.yaml", "tags: {a: 1.10");
    assert_eq!(editor.ask("formatting", "values.yaml", (0, 0), Json::Null), Json::Null);
    assert!(editor.diagnostics.is_empty());
    let program = dir.read("Pulumi-src.yaml");
    editor.open("Pulumi-src.yaml", "");
    for end in (0..program.len()).step_by(7) {
        editor.change("Pulumi-src.yaml", &program[..end]);
        for method in ["hover", "completion", "codeAction", "definition"] {
            assert!(
                !editor
                    .ask(
                        method,
                        "Pulumi-src.yaml",
                        (program[..end].matches('\n').count() as u32, 999),
                        Json::Null
                    )
                    .is_number()
            );
        }
    }
    editor.change("Pulumi-src.yaml", "a: [");
    assert_eq!(editor.codes("Pulumi-src.yaml"), ["invalid-file"]);
}

#[test]
fn a_broken_message_is_answered_and_the_exit_code_follows_the_protocol() {
    let serve = |bodies: &[&str]| {
        let frames = bodies.iter().map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.len()));
        Dir::new(&[]).run_with("lsp", &[], frames.collect::<String>())
    };
    let [start, hover, stop] = ["initialize", "textDocument/hover", "shutdown"]
        .map(|it| format!(r#"{{"id": 7, "method": "{it}"}}"#));
    let exit = r#"{"method": "exit"}"#;
    serve(&[&start, "{\"S3CR3T", &stop, exit]).ok().says("-32700").never_says("S3CR3T");
    serve(&[&start, "[]", &hover, &stop, exit]).ok().says("-32600").says("-32602");
    serve(&[&hover, &start, exit]).exits(1).says("-32002");
}

#[test]
fn a_uri_comes_back_as_the_editor_spelled_it() {
    let dir = Dir::new(&[("c: é+/Pulumi.yaml", HEAD)]);
    for spelling in ["c%3A%20%C3%A9%2B", "c:%20%c3%a9+"] {
        let (name, mut editor) = (format!("{spelling}/Pulumi.dev.yaml"), Editor::start(&dir));
        editor.open(&name, &stack("v: 1.10"));
        assert_eq!(editor.codes(&name), ["unquoted-scalar"]);
    }
}

#[test]
fn the_settings_hold_in_the_server_too() {
    let program = format!("{HEAD}outputs: {{tags: {{a: 1.10}}}}\n");
    let dir = Dir::new(&[("vendor/Pulumi.yaml", &program)]);
    for (settings, found) in [("", 1), ("exclude: [vendor]", 0), ("ignore: [unquoted-literal]", 0)]
    {
        dir.write(".pyamlfix.yaml", settings);
        let mut editor = Editor::start(&dir);
        editor.open("vendor/Pulumi.yaml", &program);
        assert_eq!(editor.codes("vendor/Pulumi.yaml").len(), found, "{settings}");
        let edits = editor.ask("formatting", "vendor/Pulumi.yaml", (0, 0), Json::Null);
        assert_eq!(edits.as_array().is_some_and(|it| !it.is_empty()), found > 0, "{settings}");
    }
}
