//! `values`, and the stops that `check` reports from the same deliveries.

use crate::support::stops::STOPS;
use crate::support::{Dir, HEAD, HOOKED, stack, thing};
use serde_json::json;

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
    assert_eq!(run.yaml(), dir.run("values --output-format json").ok().json());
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
fn each_stop_is_one_error_with_its_mend() {
    for stop in STOPS {
        let dir = Dir::new(&[("Pulumi.dev.yaml", "")]);
        stop.write(&dir);
        assert_eq!(dir.rules(), [stop.rule], "{}", stop.body);
        dir.run("check --output-format concise").exits(1).says(stop.says);
        assert_ne!(dir.values("dev")["stops"], json!([]), "{}", stop.body);
    }
}

#[test]
fn a_key_that_one_stack_lacks_is_an_error_unless_an_environment_may_supply_it() {
    let dir = Dir::new(&[
        ("Pulumi.yaml", &format!("{HEAD}outputs:\n  it: ${{host}}\n")),
        ("Pulumi.dev.yaml", &stack("host: h")),
        ("Pulumi.prod.yaml", ""),
    ]);
    dir.run("check").exits(1).says("`host` has no value on prod");
    dir.write("Pulumi.prod.yaml", "environment: [base]\n");
    dir.run("check").ok().says("not checked");
    assert_eq!(dir.values("prod")["outputs"]["it"], "[unknown]");
}
