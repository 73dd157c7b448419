//! Edits that once broke a project, and what the commands say about the values that they change.

use crate::support::editor::Editor;
use crate::support::{Dir, HEAD, stack, thing};
use serde_json::json;

const LABEL: &str = "outputs: {labels: {a: '${k}'}}\n";

fn is_rename_refused(dir: &Dir, file: &str, word: &str) -> bool {
    Editor::start(dir).ask_at("rename", file, word, json!({"newName": "other"})).is_string()
}

#[test]
fn each_command_lists_a_changed_value_and_warns_of_replacement_only_then() {
    for command in ["", "fix", "init", "init --shape rendered"] {
        Dir::project(LABEL, "k: '2.50'")
            .run(command)
            .ok()
            .says("dev: 2.5 -> \"2.50\"")
            .says("can replace");
        Dir::project(LABEL, "k: word").run(command).ok().never_says("->").never_says("replace");
    }
}

#[test]
fn a_name_that_a_binding_and_a_new_key_could_own_has_no_safe_fix() {
    let dir = Dir::project(LABEL, "k: '2.50'");
    dir.run("fix").ok();
    dir.write("Pulumi.dev.yaml", stack("k: '2.50'\nkText: mine"));
    dir.edit("Pulumi.yaml", "outputs: {", "outputs: {own: '${kText}', ");
    dir.run("").exits(1).says("error[outdated-binding]");
    assert_eq!(dir.values("dev")["outputs"]["own"], "mine");
}

#[test]
fn nothing_is_edited_behind_another_compiler() {
    let head = "name: app\nruntime: {name: yaml, options: {compiler: pyamlfix compile -- cat x}}\n";
    let dir = Dir::new(&[
        ("Pulumi.yaml", &format!("{head}config: {{k: {{type: string}}}}\n")),
        ("Pulumi.dev.yaml", &stack("k: 2.50")),
    ]);
    dir.run("fix --unsafe-fixes").exits(1).says("another compiler").says("write \"2.50\"");
    assert!(is_rename_refused(&dir, "Pulumi.dev.yaml", "k:"));
    assert_eq!(dir.read("Pulumi.dev.yaml"), stack("k: 2.50"));
}

#[test]
fn a_key_is_not_renamed_where_a_provider_or_an_anchor_has_it_too() {
    let namesake = Dir::project(&thing("text: ${zone}"), "zone: north");
    namesake.edit("Pulumi.yaml", "name: app", "name: probe");
    assert!(is_rename_refused(&namesake, "Pulumi.yaml", "${zone"));
    let anchored = Dir::project(
        &thing("text: ${zone}\nanything: ${all}"),
        "all: &all {zone: north}\n<<: *all",
    );
    assert!(is_rename_refused(&anchored, "Pulumi.yaml", "${zone"));
}

/// Two projects with one folder of stack files.
fn neighbours(first: &str, second: &str, config: &str) -> Dir {
    let project =
        |name: &str, body: &str| format!("name: {name}\nruntime: yaml\nstackConfigDir: ..\n{body}");
    Dir::new(&[
        ("one/Pulumi.yaml", &project("one", first)),
        ("two/Pulumi.yaml", &project("two", second)),
        ("Pulumi.dev.yaml", &stack(config)),
    ])
}

#[test]
fn fix_reports_only_what_is_left_once_every_project_has_been_fixed() {
    neighbours(LABEL, LABEL, "one:k: 2.50\ntwo:k: 3.50")
        .run("fix one two")
        .ok()
        .says("No errors in 2 projects");
}

#[test]
fn a_password_of_one_project_is_masked_in_another_that_reads_its_stack_file() {
    let dir = neighbours("outputs: {}\n", &thing("password: ${word}"), "word: 48151623.10");
    for command in ["check one", "explain word one", "fix one --diff --unsafe-fixes"] {
        dir.run(command).says("word").never_says("48151623");
    }
}

#[test]
fn init_does_not_move_a_project_whose_file_another_one_links_to() {
    let dir = Dir::new(&[
        ("one/Pulumi.yaml", &format!("{HEAD}{LABEL}")),
        ("one/Pulumi.dev.yaml", &stack("k: a")),
        ("two/Pulumi.dev.yaml", &stack("k: b")),
    ]);
    dir.shell("ln -s ../one/Pulumi.yaml two/").ok();
    dir.run("init one").says("reads this file too");
    assert_eq!(dir.read("one/Pulumi.yaml"), format!("{HEAD}{LABEL}"));
}
