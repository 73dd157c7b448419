//! Bindings stay in step with the program, in the best form for the project's release.

use crate::support::{Dir, HEAD, probe_schema, released, thing};
use serde_json::json;

const NEWER: &str = "pulumi: \"3.198\"\n";

#[test]
fn a_binding_with_no_reader_goes_with_its_comment_and_its_blocks() {
    for settings in ["", NEWER] {
        for rest in ["", "variables:\n  mine: 1 # kept\nconfig:\n  # mine\n  size: 3\n"] {
            let readers = "  labels: {a: '${k}', b: '${run:k}', c: '${db.port}'}\n";
            let dir = Dir::project(
                &format!("{rest}outputs:\n  it: x\n{readers}"),
                "k: \"1.10\"\nrun:k: \"1\"\ndb: {port: 1}",
            );
            dir.write(".pyamlfix.yaml", settings);
            dir.run("fix").ok();
            assert_eq!(
                dir.read("Pulumi.yaml").matches("# pyamlfix keeps").count(),
                if settings.is_empty() { 2 } else { 3 }
            );
            dir.shell("sed -i /labels:/d Pulumi.yaml; echo > Pulumi.dev.yaml").ok();
            dir.run("").ok().says("outdated-binding");
            assert_eq!(dir.read("Pulumi.yaml"), format!("{HEAD}{rest}outputs:\n  it: x\n"));
        }
    }
}

#[test]
fn a_json_program_gains_and_loses_bindings_too() {
    let (dir, empty) =
        (Dir::project("", "run:k: \"1.10\""), r#"{"outputs": {"labels": {"a": "x"}}}"#);
    dir.write("Main.json", empty.replace("\"x\"", "\"${run:k}\""));
    dir.run("fix").ok();
    dir.edit("Main.json", "\"a\": \"${kText}\"", "\"a\": \"x\"");
    dir.run("fix").ok();
    assert_eq!(dir.read("Main.json"), empty);
}

#[test]
fn a_binding_that_someone_has_edited_is_left_alone() {
    for (from, to) in [
        ("\"String\"}", "\"String\"} # keep"),
        ("\"String\"}", "\"String\", default: \"x\"}"),
        ("kText:", "mine:"),
    ] {
        let dir = Dir::project("outputs:\n  labels: {a: '${k}'}\n", "k: \"1.10\"");
        dir.run("fix").ok();
        dir.edit("Pulumi.yaml", "'${kText}'", "x");
        dir.edit("Pulumi.yaml", from, to);
        assert_eq!(dir.run("fix --diff").ok().out, "", "{to}");
    }
}

#[test]
fn a_binding_follows_the_default_and_the_secrecy_of_its_key() {
    for (declaration, sent) in [
        ("{type: String, default: \"3.30\"}", json!({"a": "3.30"})),
        ("{type: String, default: \"1.10\", secret: true}", json!({"a": "[secret]"})),
        ("{type: String, default: sorrel88, secret: true}", json!({"a": "[secret]"})),
    ] {
        let old = "{type: String, default: \"1.10\"}";
        let dir = Dir::project(
            &format!("configuration:\n  k: {old}\n{}", thing("labels: {a: '${k}'}")),
            "",
        );
        dir.write("Pulumi.prod.yaml", "config: {k: \"2.20\"}\n");
        dir.run("fix").ok();
        dir.edit("Pulumi.yaml", old, declaration);
        assert_eq!(dir.rules(), ["outdated-binding"], "{declaration}");
        dir.run("check").exits(1).never_says("sorrel88");
        dir.run("fix").ok().never_says("sorrel88");
        assert_eq!(dir.values("dev")["resources"]["it"]["labels"], sent);
    }
}

#[test]
fn a_binding_loses_the_default_that_its_key_has_lost() {
    let declarations = "configuration:\n  k: {type: String, default: \"1.10\"}\n";
    let dir =
        Dir::project(&format!("{declarations}{}", thing("labels: {a: '${k}'}")), "k: \"2.20\"");
    dir.run("fix").ok();
    dir.edit("Pulumi.yaml", "{type: String, default: \"1.10\"}", "{type: String}");
    dir.run("fix").ok();
    assert!(!dir.read("Pulumi.yaml").contains("1.10"));
}

#[test]
fn a_binding_is_renamed_when_a_later_key_takes_its_name() {
    for name in ["ownText", "farText", "farTextRaw", "emptyText"] {
        let properties = "labels: {a: '${own}', b: '${run:far}', c: '${db.port}'}";
        let dir =
            Dir::project(&thing(properties), "own: \"1.10\"\nrun:far: \"2.20\"\ndb: {port: 80}");
        dir.run("fix").ok();
        let sent = dir.values("dev");
        dir.write("Pulumi.dev.yaml", format!("{}  {name}: Welcome\n", dir.read("Pulumi.dev.yaml")));
        assert_eq!(dir.rules(), ["outdated-binding"], "{name}");
        dir.run("render").exits(1).says("has the name of a config key");
        dir.run("fix").ok();
        assert_eq!(dir.values("dev"), sent, "{name}");
        assert_eq!(dir.rules(), ["unread-key"], "{name}");
    }
}

#[test]
fn a_binding_follows_a_renamed_project() {
    for declarations in ["", "config:\n  k: {type: string}\n"] {
        let dir = Dir::project(&format!("{declarations}{}", thing("text: v${k}")), "k: \"1.10\"");
        dir.write(".pyamlfix.yaml", NEWER);
        dir.run("fix").ok();
        dir.edit("Pulumi.yaml", "name: app", "name: shop");
        dir.run("check").exits(1).says("still has the project's old name");
        dir.run("fix").ok();
        assert!(!dir.read("Pulumi.yaml").contains("app:"));
        assert_eq!(dir.values("dev")["resources"]["it"]["text"], "v1.10");
    }
}

#[test]
fn a_key_whose_name_says_as_number_is_bound_like_any_other() {
    let dir = Dir::project(&thing("text: ${peerAsNumber}"), "peerAsNumber: \"10\"");
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    dir.run("fix").ok();
    dir.edit("Pulumi.yaml", "text: ", "count: ");
    dir.run("fix").ok();
    assert_eq!(dir.values("dev")["resources"]["it"], json!({"count": 10}));
}

#[test]
fn a_binding_is_rewritten_when_its_expected_type_changes() {
    let dir = Dir::project(&thing("text: ${k}"), "k: \"10\"");
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    dir.run("fix").ok();
    dir.edit("Pulumi.yaml", "text: ", "count: ");
    dir.run("fix").ok();
    assert_eq!(dir.values("dev")["resources"]["it"], json!({"count": 10}));
    assert!(!dir.read("Pulumi.yaml").contains("kText"));

    let pinned =
        Dir::project("pyamlfix: {types: {k: string}}\noutputs: {it: '${k}'}\n", "k: \"10\"");
    pinned.run("fix").ok();
    pinned.edit("Pulumi.yaml", "k: string", "k: integer");
    pinned.run("fix").ok();
    assert_eq!(pinned.values("dev")["outputs"]["it"], 10);
}

#[test]
fn the_setting_moves_bindings_to_the_form_with_no_warning_and_back() {
    let dir = Dir::project("outputs:\n  labels: {a: '${k}'}\n  count: ${k}\n", "k: \"3\"");
    dir.run("fix").ok().says("put `pulumi: \"3.198\"`").never_says("hooked");
    let (deprecated, values) = (dir.read("Pulumi.yaml"), dir.values("dev"));
    dir.write(".pyamlfix.yaml", NEWER);
    dir.run("").ok().never_says("deprecated");
    snapshot!("prefixed-binding", dir.read("Pulumi.yaml"));
    assert_eq!(dir.values("dev"), values);
    dir.write(".pyamlfix.yaml", "");
    dir.run("").ok();
    assert_eq!(dir.read("Pulumi.yaml"), deprecated);
}

#[test]
fn bindings_of_the_first_release_are_left_as_they_are() {
    let dir = released::open("8363cc9/mended");
    dir.write(".pyamlfix.yaml", NEWER);
    assert_eq!(dir.run("fix --diff").ok().out, "");
    assert_eq!(dir.values("dev")["resources"]["it"], released::sent());
}

#[test]
fn a_hidden_value_is_bound_by_default_and_the_rest_when_asked() {
    let dir = Dir::project(
        "outputs: {url: 'db://${pin}/${tag}', labels: {a: '${db.port}'}, free: '${pin}'}\n",
        "pin: {secure: x}\ntag: latest\ndb: {port: http}",
    );
    dir.run("check").exits(1).says("error[unbound-value]: `pin` is a secret");
    dir.run("fix").ok().says("Applied 1 fix.");
    dir.run("check --strict").ok();
    dir.run("check --bind-all").exits(1).says("`pyamlfix fix --bind-all` can fix 3");
    dir.run("fix --bind-all").ok().says("Applied 3 fixes");
    dir.run("check --strict --bind-all").ok();
    assert!(dir.read("Pulumi.yaml").contains(
        "'db://${pinText}/${tagText}', labels: {a: '${emptyText}${db.port}'}, free: '${pinChecked}'"
    ));
    assert_eq!(dir.run("fix --bind-all --diff").ok().out, "");
}
