//! `values`, and the failures that `check` reports from the same evaluation.

use crate::support::{Dir, HOOKED, stack, thing, yaml};

#[test]
fn every_kind_of_input_is_shown() {
    let body = "variables:\n  zone: {fn::probe:index:echo: {text: 'v${version}'}}\n".to_owned()
        + &thing("text: ${version}\nlabels: {zone: '${zone.text}', pin: '${pin}'}")
        + "    options: {protect: '${keep}'}\n  old: {type: 'probe:Thing', get: {id: one, state: {count: '${limits.cpu}'}}}\noutputs:\n  id: ${it.id}\n";
    let dir = Dir::project(
        &body,
        "version: \"1.30\"\npin: {secure: S3CR3T}\nkeep: \"true\"\nlimits: '{\"cpu\": 2}'",
    );
    dir.write("Pulumi.prod.yaml", stack("version: v2\npin: a\nkeep: false"));
    let run = dir.run("values").ok();
    snapshot!("values", run.out);
    let mut json = dir.run("values --output-format json").ok().json();
    for (name, stack) in json["stacks"].as_object_mut().unwrap() {
        let mut snapshot = stack.as_object_mut().unwrap().remove("snapshot").unwrap();
        snapshot["stops"] = stack["stops"].clone();
        assert_eq!(snapshot, run.yaml()["stacks"][name]);
    }
    assert_eq!(json, yaml(include_str!("../data/values-version-1.yaml")));
}

#[test]
fn values_are_those_of_the_present_shape_and_the_chosen_release() {
    let body = "outputs:\n  tags: {a: '${k}'}\n";
    let dir = Dir::project(body, "k: \"1.30\"");
    assert_eq!(dir.values("dev")["outputs"]["tags"]["a"], 1.3);
    dir.run("values --pulumi 3.125").ok().says("a: \"1.30\"");
    dir.write("Pulumi.yaml", format!("{HOOKED}{body}"));
    assert_eq!(dir.values("dev")["outputs"]["tags"]["a"], "1.30");
}

#[test]
fn values_and_explain_follow_the_release_that_the_project_states() {
    let dir = Dir::project("pyamlfix: {pulumi: '3.125'}\noutputs: {it: '${k}'}\n", "k: \"1.30\"");
    assert_eq!(dir.values("dev")["outputs"]["it"], "1.30");
    dir.run("explain k").ok().never_says("1.3 ");
    assert_eq!(dir.run("values --pulumi 3.277").ok().yaml()["stacks"]["dev"]["outputs"]["it"], 1.3);
}

/// What `explain` says that Pulumi alone delivers for `k` on `dev`.
fn explained(dir: &Dir) -> serde_json::Value {
    let report = dir.run("explain k --output-format json").ok().json();
    report["keys"][0]["stacks"][0]["pulumi"]["value"].clone()
}

#[test]
fn explain_agrees_with_what_is_delivered() {
    let dir = Dir::project("outputs: {tags: {a: '${k}'}}\n", "k: \"20.10\"");
    assert_eq!(explained(&dir), 20.1);
    dir.run("fix").ok();
    assert_eq!(explained(&dir), "20.10");

    dir.write("Pulumi.yaml", "name: app\nruntime: nodejs\n");
    assert_eq!(explained(&dir), "20.10");

    dir.write("Pulumi.yaml", "name: app\nruntime: yaml\nconfig: {k: 6}\noutputs: {it: '${k}'}\n");
    dir.write("Pulumi.dev.yaml", "environment: [shared/dev]\n");
    assert_eq!(dir.run("explain k").ok().out.matches("[ESC]").count(), 2);
}
