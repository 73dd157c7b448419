//! Rename, in every shape.

use crate::support::editor::Editor;
use crate::support::{Dir, stack, thing};
use serde_json::{Value as Json, json};

fn rename(dir: &Dir, file: &str, word: &str, name: &str) -> Json {
    let mut editor = Editor::start(dir);
    let answer = editor.ask_at("rename", file, word, json!({"newName": name}));
    if answer.is_object() {
        editor.save(&answer);
    }
    answer
}

fn project() -> Dir {
    let body = "config: {port: {type: string, default: \"80\"}}\npyamlfix: {types: {port: string}}\nvariables:\n  url: host:${port}  # kept\n".to_owned()
        + &thing("text: ${url}\nlabels: {port: '${app:port}', pin: '${pin}', host: '${db.host}'}")
        + "outputs:\n  port: ${it.text}\n";
    let dir = Dir::project(&body, "app:port: \"8080\"\npin: {secure: S3CR3T}\ndb: {host: a}");
    dir.write(
        "Pulumi.prod.yaml",
        stack("'port': \"1.10\"\npin: open\ndb: {host: b}").replace('\n', "\r\n"),
    );
    dir
}

#[test]
fn a_rename_and_its_reverse_send_the_same_and_give_the_same_bytes_in_every_shape() {
    for shape in ["plain", "hooked", "rendered"] {
        for (file, old, new) in [
            ("Pulumi.dev.yaml", "port", "listen-on"),
            ("Pulumi.prod.yaml", "pin", "pin2"),
            ("Pulumi.dev.yaml", "db", "d"),
        ] {
            let dir = project();
            dir.run("fix").ok();
            dir.run(&format!("init --shape {shape}")).ok();
            let program = if shape == "rendered" { "Pulumi-src.yaml" } else { "Pulumi.yaml" };
            let texts =
                || [program, "Pulumi.dev.yaml", "Pulumi.prod.yaml"].map(|name| dir.read(name));
            let sent = || ["dev", "prod"].map(|stack| dir.values(stack)["resources"].clone());
            let (texts_before, sent_before) = (texts(), sent());
            assert!(rename(&dir, file, old, new).is_object(), "{shape} {old}");
            assert!(texts().iter().zip(&texts_before).all(|(after, before)| after != before));
            assert_eq!(sent(), sent_before);
            rename(&dir, file, &format!("{new}:"), old);
            assert_eq!(texts(), texts_before, "{shape} {old}");
        }
    }
}

#[test]
fn bindings_follow_their_key_and_a_resource_keeps_its_name() {
    let dir = project();
    dir.run("fix").ok();
    for (word, name) in
        [("portText}", "listen"), ("url}", "address"), ("it.text", "web"), ("web:", "api")]
    {
        assert!(rename(&dir, "Pulumi.yaml", word, name).is_object(), "{word}");
    }
    dir.run("check --strict").ok();
    snapshot!("renamed", dir.read("Pulumi.yaml") + &dir.read("Pulumi.dev.yaml"));
}

#[test]
fn a_declaration_that_repeats_its_name_is_renamed_in_both_places() {
    let body = "configuration: {tier: {name: tier, type: String}}\noutputs: {a: '${tier}'}\n";
    let dir = Dir::project(body, "tier: gold");
    let renamed = dir.read("Pulumi.yaml").replace("tier", "size");
    rename(&dir, "Pulumi.dev.yaml", "tier", "size");
    assert_eq!(dir.read("Pulumi.yaml"), renamed);
}

#[test]
fn a_rename_reaches_each_file_of_a_merged_program() {
    let dir = Dir::new(&[
        (
            "Pulumi.yaml",
            "name: app\nruntime: {name: yaml, options: {merge: true}}\nmain: program\n",
        ),
        ("program/a.yaml", "outputs:\n  id: ${web.id}\n"),
        ("program/b.yaml", "resources:\n  web:\n    type: probe:Thing\n"),
    ]);
    rename(&dir, "program/a.yaml", "web", "api");
    assert_eq!(dir.read("program/a.yaml"), "outputs:\n  id: ${api.id}\n");
    assert_eq!(
        dir.read("program/b.yaml"),
        "resources:\n  api:\n    type: probe:Thing\n    name: \"web\"\n"
    );
}

#[test]
fn a_rename_that_could_change_a_deployment_is_refused_with_its_reason() {
    let reference = "resources:\n  net: {type: 'pulumi:pulumi:StackReference'}";
    for (file, from, to, word, name, reason) in [
        ("Pulumi.yaml", "", "", "port", "url", "already uses the name"),
        ("Pulumi.yaml", "", "", "url", "pin", "already uses the name"),
        ("Pulumi.yaml", "", "", "url", "a.b", "only letters"),
        ("Pulumi.yaml", "", "", "url", "true", "YAML reserves the word"),
        (
            "Pulumi.prod.yaml",
            "config:",
            "environment: {values: {pulumiConfig: {zone: a}, files: {ZONE: '${pulumiConfig.zone}'}}}\nconfig:",
            "zone",
            "area",
            "refers to this key",
        ),
        (
            "Pulumi.yaml",
            "resources:",
            "resources:\n  cost$$: {type: 'probe:Thing'}",
            "cost",
            "price",
            "write that field first",
        ),
        (
            "Pulumi.yaml",
            "resources:",
            "resources:\n  cost$$: {type: 'probe:Thing', name: ''}",
            "cost",
            "price",
            "write that field first",
        ),
        ("Pulumi.yaml", "", "", "labels", "tags", "only a key"),
        ("Pulumi.yaml", "${url}", "${aws:region}", "region", "zone", "`aws` reads this key"),
        ("Pulumi.yaml", "resources:", reference, "net", "base", "which stack is read"),
        (
            "Pulumi.prod.yaml",
            "config:",
            "environment: [base]\nconfig:",
            "db",
            "store",
            "ESC environment may set",
        ),
        ("Pulumi.prod.yaml", "pin:", "own:zone: a\n  pin:", "zone", "area", "a plugin may"),
        ("Pulumi.prod.yaml", "db: {", "db: {{", "pin", "code", "does not parse"),
    ] {
        let dir = project();
        dir.write(file, dir.read(file).replacen(from, to, 1));
        let answer = rename(&dir, file, word, name);
        assert!(answer.as_str().is_some_and(|said| said.contains(reason)), "{word}: {answer}");
    }
}

#[test]
fn a_key_of_a_shared_stack_file_is_renamed_only_if_the_other_project_cannot_notice() {
    for (spelling, other, is_renamed) in [
        ("tier", "outputs: {a: '${tier}'}", false),
        ("tier", "resources: {size: {type: 'probe:Thing'}}", false),
        ("tier", "config: {size: 1}\noutputs: {a: '${size}'}", false),
        ("app:tier", "outputs: {a: '${app:tier}'}", false),
        ("tier", "outputs: {a: b}", true),
        ("app:tier", "config: {tier: 1, size: 1}", true),
    ] {
        let dir = Dir::project("outputs: {a: '${tier}'}\n", &format!("{spelling}: gold"));
        dir.write(
            "web/Pulumi.yaml",
            format!("name: web\nruntime: yaml\nstackConfigDir: ..\n{other}\n"),
        );
        let answer = rename(&dir, "Pulumi.yaml", "tier", "size");
        let is_refused = answer.as_str().is_some_and(|said| said.contains("the project `web`"));
        assert_eq!(
            (answer.is_object(), is_refused),
            (is_renamed, !is_renamed),
            "{other}: {answer}"
        );
    }
}
