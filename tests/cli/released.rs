//! What an earlier release wrote opens whole, and is not bound a second time.

use crate::support::released::{PROJECTS, open, sent};

#[test]
fn released_projects_deliver_the_same_values_and_need_no_fix() {
    for name in PROJECTS {
        let dir = open(name);
        assert_eq!(dir.values("dev")["resources"]["it"], sent(), "{name}");
        if ["8363cc9/rendered", "8363cc9/portable"].contains(&name) {
            // The first has a weaker guard than today's, and both have an order on which Pulumi can
            // crash.
            assert_eq!(dir.rules(), ["stale-output"], "{name}");
            dir.run(if name.ends_with("portable") { "render --portable" } else { "render" }).ok();
        }
        dir.run("check --strict").ok();
        assert_eq!(dir.run("fix --diff --unsafe-fixes").ok().out, "", "{name}");
    }
}

#[test]
fn a_file_from_a_newer_release_is_kept_and_gets_advice_to_upgrade() {
    let dir = open("f19e183/rendered");
    dir.edit("Pulumi.yaml", "format=1", "format=2");
    let newer = dir.read("Pulumi.yaml");
    for command in ["check", "render", ""] {
        assert_ne!(dir.run(command).says("upgrade pyamlfix").never_says("--force").code, 0);
        assert_eq!(dir.read("Pulumi.yaml"), newer);
    }
}

#[test]
fn released_snapshots_migrate_with_the_same_values() {
    for name in PROJECTS.iter().filter(|name| name.starts_with("f19e183")) {
        let dir = open(name);
        let released = crate::support::yaml(&dir.read("snapshots/dev.yaml"));
        dir.run("test").exits(1).says("test --update");
        dir.run("test --update").ok();
        dir.run("test").ok().says("1 snapshot unchanged");
        let migrated = crate::support::yaml(&dir.read("snapshots/dev.yaml"));
        assert_eq!(
            migrated["resources"]["it"]["properties"], released["resources"]["it"],
            "{name}"
        );
    }
}

#[test]
fn a_released_binding_serves_a_new_reader() {
    let dir = open("8363cc9/mended");
    let bindings = |dir: &crate::support::Dir| dir.read("Pulumi.yaml").matches("name: \"").count();
    let before = bindings(&dir);
    dir.edit("Pulumi.yaml", "      labels:\n", "      labels:\n        again: ${run:rate}\n");
    dir.run("fix").ok();
    assert_eq!(bindings(&dir), before);
    assert_eq!(dir.values("dev")["resources"]["it"]["labels"]["again"], "0.10");
}

#[test]
fn released_empty_text_moves_to_the_front_once_it_follows_a_secret() {
    let dir = open("8363cc9/mended");
    let released = dir.read("Pulumi.yaml");
    dir.edit("Pulumi.dev.yaml", "{port: 5432}", "{port: {secure: x}}");
    dir.run("check").ok().says("`emptyText` follows a secret");
    dir.run("fix").ok().says("Applied 1 fix");
    let expected = released.replace("${db.port}${emptyText}", "${emptyText}${db.port}");
    assert_eq!(dir.read("Pulumi.yaml"), expected);
    assert_eq!(dir.rules(), [""; 0]);
}
