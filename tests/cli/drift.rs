//! `drift`, on previews and plans written here. Real ones are in `tests/real`.

use crate::support::drift::{FIXTURES, expected, facts};
use crate::support::{Dir, HOOKED, Run, repo, stack};
use serde_json::{Value as Json, json};

fn drift(dir: &Dir, input: &Json) -> Run {
    dir.run_with("drift --output-format json", &[], input.to_string())
}

fn plan(change: Json) -> Json {
    json!({"format_version": "1.2", "resource_changes": [{"address": "a.b", "change": change}]})
}

fn preview(old: Json, new: Json) -> Json {
    let urn = "urn:pulumi:dev::app::probe:index:Thing::web";
    json!({"steps": [{"op": "update", "urn": urn, "oldState": {"inputs": old, "outputs": old}, "newState": {"inputs": new}}]})
}

#[test]
fn each_pair_gets_its_kind() {
    let pairs = [
        (r#"["0.0", "0"]"#, "spelling"),
        (r#"["True", "true"]"#, "spelling"),
        (r#"["0", "off"]"#, "spelling"),
        (r#"["1.10", "1.1"]"#, "spelling"),
        ("[0.10000000149011612, 0.1]", "float32"),
        ("[0.100000001490116119384765625, 0.1]", "float32"),
        (r#"["0.20000000298023224", "0.2"]"#, "float32"),
        (r#"["false", false]"#, "type"),
        (r#"[8000, "8000"]"#, "type"),
        (r#"["0.0", 0]"#, "type"),
        (r#"["0", "0.25"]"#, "real"),
        (r#"["9007199254740993", "9007199254740992"]"#, "real"),
        ("[9007199254740993, 9007199254740992]", "real"),
        ("[16777216, 16777217]", "real"),
        ("[0.5, 0.50000001]", "real"),
        ("[0.10000000149011612, 0.2]", "real"),
        (r#"["on", "0"]"#, "real"),
        (r#"["Web", "web"]"#, "real"),
        (r#"[null, ""]"#, "real"),
        (r#"["", "0"]"#, "real"),
        ("[[1], 1]", "real"),
    ];
    let dir = Dir::new(&[]);
    for (pair, kind) in pairs {
        let pair: Json = serde_json::from_str(pair).unwrap();
        let side = |index: usize| json!({"rules": [{"a.b": pair[index], "same": 1}]});
        for input in [
            plan(json!({"actions": ["update"], "before": side(0), "after": side(1)})),
            preview(side(0), side(1)),
        ] {
            let changes =
                drift(&dir, &input).exits(i32::from(kind != "real")).json()["changes"].clone();
            assert_eq!(changes.as_array().unwrap().len(), 1, "{pair}");
            assert_eq!(
                ["kind", "path", "old", "new"].map(|it| &changes[0][it]),
                [&json!(kind), &json!("rules[0][\"a.b\"]"), &pair[0], &pair[1]]
            );
        }
    }
}

#[test]
fn secrets_are_never_shown_and_unknowns_are_no_change() {
    let marked = |text: &str| json!({"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "plaintext": text});
    let inputs = [
        plan(
            json!({"actions": ["update"], "before": {"id": "x", "pin": "7319", "gone": {"k": "7319"}}, "after": {"pin": "7319.0"},
            "after_unknown": {"id": true}, "before_sensitive": {"gone": {"k": true}}, "after_sensitive": {"pin": true}}),
        ),
        preview(
            json!({"id": "x", "pin": "7319", "gone": marked("7319")}),
            json!({"id": "04da6b54-80e4-46f7-96ec-b56ff0331ba9", "pin": "[secret]"}),
        ),
    ];
    let dir = Dir::new(&[]);
    for input in inputs {
        let report = drift(&dir, &input).ok().never_says("7319").json();
        let mut paths: Vec<_> = report["changes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["path"].as_str().unwrap())
            .collect();
        paths.sort_unstable();
        assert_eq!(paths, ["gone", "pin"]);
        dir.run_with("drift", &[], input.to_string()).never_says("7319");
    }
}

#[test]
fn a_change_is_traced_through_variables_to_its_key() {
    let body = "variables:\n  limits: {ratio: '${ratio}'}\nresources:\n  it:\n    name: web\n    type: probe:Thing\n    properties:\n      limits: ${limits}\n      literal: 0.1\n      config: ${config}\n";
    let dir = Dir::new(&[
        ("Pulumi.yaml", &format!("{HOOKED}{body}")),
        ("Pulumi.dev.yaml", &stack("ratio: 0\nconfig: {cpu: \"2.0\", workers: \"0.25\"}")),
    ]);
    let side = |ratio, literal, cpu, workers| json!({"limits": {"ratio": ratio}, "literal": literal, "config": {"cpu": cpu, "workers": workers}});
    let input =
        preview(side("0.0", 0.100_000_001_490_116_12, "2", "0"), side("0", 0.1, "2.0", "0.25"));
    snapshot!("drift", dir.run_with("drift", &[], input.to_string()).exits(1).out);
}

#[test]
fn other_input_is_told_which_command_to_run() {
    for input in
        ["", "Previewing update (dev):", "{}", "[]", r#"{"format_version": "1.0", "values": {}}"#]
    {
        Dir::new(&[])
            .run_with("drift", &[], input)
            .exits(2)
            .says("pulumi preview --json")
            .says("terraform show -json");
    }
    drift(&Dir::new(&[]), &json!({"steps": [], "diagnostics": [{"severity": "error"}]}))
        .exits(2)
        .says("preview failed");
}

#[test]
fn the_saved_output_of_real_providers_is_explained() {
    for fixture in FIXTURES {
        let path = repo("tests/data/drift").join(fixture);
        let report =
            Dir::new(&[]).run(&format!("drift {} --output-format json", path.display())).json();
        assert_eq!(facts(&report), expected(fixture), "{fixture}");
    }
}

#[test]
fn each_sort_of_change_gets_its_advice() {
    let policy = |action: &str| {
        json!({"Sid": "x".repeat(200), "Statement": [{"Action": action}]}).to_string()
    };
    let before = json!({"ttl": "6h0m0s", "zones": ["a", "b"], "policy": policy("s3:Get"), "ratio": "0.2", "text": "{\"a\":\"${b}\"}"});
    let after = json!({"ttl": "6h", "zones": ["b", "a"], "policy": policy("s3:Put"), "ratio": "0.25", "text": "{ \"a\": \"${b}\" }"});
    let resources = json!([
        {"address": "a.updated", "change": {"actions": ["update"], "before": before, "after": after}},
        {"address": "a.moved", "previous_address": "a.old", "change": {"actions": ["no-op"]}},
        {"address": "a.imported", "change": {"actions": ["no-op"], "importing": {"id": "7"}}},
        {"address": "a.forgotten", "change": {"actions": ["forget"]}},
        {"address": "a.replaced", "change": {"actions": ["delete", "create"], "replace_paths": [["protocol"]],
            "before": {"size": 1, "protocol": "tcp"}, "after": {"size": 2, "protocol": "TCP"}}},
    ]);
    let refreshed = json!([{"address": "a.refreshed", "change": {"actions": ["update"],
        "before": {"cpu": "0.5", "tags": null}, "after": {"cpu": "500m", "tags": {}}}}]);
    let input = json!({"format_version": "1.2", "resource_changes": resources, "resource_drift": refreshed});
    snapshot!("drift-advice", Dir::new(&[]).run_with("drift", &[], input.to_string()).exits(1).out);
}

#[test]
fn what_a_provider_adds_is_perhaps_equal_and_a_policy_is_never_ignored_whole() {
    let change = |before: Json, after: Json| {
        let input =
            plan(json!({"actions": ["update"], "before": {"a": before}, "after": {"a": after}}));
        drift(&Dir::new(&[]), &input).json()["changes"][0].clone()
    };
    let (written, read_back) =
        (json!({"Effect": "Allow"}), json!({"Effect": "Allow", "Sid": "s1"}));
    let as_text = |value: &Json| json!(value.to_string());
    assert_eq!(change(as_text(&read_back), as_text(&written))["equal_as"], "added");
    assert_eq!(change(as_text(&written), as_text(&read_back))["equal_as"], Json::Null);

    let denied = as_text(&json!({"Effect": "Deny"}));
    let old = json!({"inputs": {"a": as_text(&written)}, "outputs": {"a": denied}});
    let step = json!({"op": "update", "urn": "u", "oldState": old, "newState": {"inputs": {"a": as_text(&written)}}});
    let change = drift(&Dir::new(&[]), &json!({"steps": [step]})).json()["changes"][0].clone();
    assert_eq!([&change["cause"], &change["ignore"]], [&json!("read-back"), &Json::Null]);
}

#[test]
fn a_step_that_is_not_known_is_an_error() {
    for input in
        [json!({"steps": [{"op": "teleport", "urn": "u"}]}), plan(json!({"actions": ["teleport"]}))]
    {
        drift(&Dir::new(&[]), &input).exits(2).says("`teleport`").never_says("No changes");
    }
}

#[test]
fn an_edit_happens_once_and_only_what_is_read_back_comes_back() {
    let step = |old_input, read_back| {
        let old = json!({"inputs": {"a": old_input}, "outputs": {"a": read_back}});
        json!({"steps": [{"op": "update", "urn": "u", "oldState": old, "newState": {"inputs": {"a": "0"}}}]})
    };
    for (input, cause, code) in [
        (step("0.0", "1.0"), "edit", 0),
        (step("0", "0.0"), "read-back", 1),
        (step("0.0", "0.0"), "unknown", 1),
    ] {
        assert_eq!(drift(&Dir::new(&[]), &input).exits(code).json()["changes"][0]["cause"], cause);
    }
    let fixed =
        Dir::project("resources: {web: {type: 'probe:Thing', properties: {labels: {a: '0'}}}}", "");
    let input = preview(json!({"labels": {"a": 0}}), json!({"labels": {"a": "0"}}));
    fixed.run_with("drift", &[], input.to_string()).ok().says("happens once").never_says("write");
}

#[test]
fn a_secret_stays_hidden_whichever_side_of_a_refresh_marks_it() {
    let (old, new) = ("{\"pin\": 7319, \"a\": [1, 2]}", "{\"pin\": 7318, \"a\": [2, 1]}");
    let planned =
        json!({"actions": ["no-op"], "before": {"doc": new}, "before_sensitive": {"doc": true}});
    let refreshed = json!({"actions": ["update"], "before": {"doc": old}, "after": {"doc": new}});
    let mut input = plan(planned);
    input["resource_drift"] = json!([{"address": "a.b", "change": refreshed}]);
    let metadata = json!({"op": "refresh", "urn": "u", "old": {"inputs": {"doc": old}, "outputs": {"doc": "[secret]"}}, "new": {"inputs": {"doc": new}}});
    let events = format!(
        "{}\n{}",
        json!({"resOutputsEvent": {"metadata": metadata}}),
        json!({"summaryEvent": {}})
    );
    for (input, command) in [input.to_string(), events]
        .iter()
        .flat_map(|it| [(it, "drift"), (it, "drift --output-format json")])
    {
        Dir::new(&[]).run_with(command, &[], input).ok().says("[secret]").never_says("731");
    }
}

#[test]
fn a_run_that_failed_or_was_cut_short_is_an_error() {
    let (start, end) = (r#"{"preludeEvent": {}}"#, r#"{"summaryEvent": {}}"#);
    let plan = r#"{"format_version": "1.2", "resource_changes": []}"#;
    for input in [
        r#"{"format_version": "1.2", "errored": true}"#.to_owned(),
        format!("{plan}\n{plan}"),
        start.to_owned(),
        format!(r#"{start} {{"diagnosticEvent": {{"severity": "error"}}}} {end}"#),
        format!(r#"{start} {{"resOpFailedEvent": {{}}}} {end}"#),
        format!(r#"{start} {{"summaryEvent": {{"result": "failed"}}}}"#),
    ] {
        Dir::new(&[]).run_with("drift", &[], input).exits(2).never_says("No changes");
    }
    Dir::new(&[]).run_with("drift", &[], format!("{start}\r\n{end}\r\n")).ok().says("No changes");
}

/// A preview in which the inputs are unchanged, and the provider reports `paths` against `outputs`.
fn unchanged_inputs(inputs: &Json, outputs: Json, paths: &[&str]) -> Json {
    let mut input = preview(inputs.clone(), inputs.clone());
    input["steps"][0]["oldState"]["outputs"] = outputs;
    input["steps"][0]["detailedDiff"] =
        paths.iter().map(|path| (*path, json!({"kind": "update", "inputDiff": false}))).collect();
    input
}

/// A plan that undoes what the refresh found.
fn undone_refresh(written: &Json, read_back: &Json) -> Json {
    let mut input = plan(json!({"actions": ["update"], "before": read_back, "after": written}));
    let refreshed = json!({"actions": ["update"], "before": written, "after": read_back});
    input["resource_drift"] = json!([{"address": "a.b", "change": refreshed}]);
    input
}

/// Returns the path, the old value and `comes_back` of each change.
fn outline(input: &Json) -> Json {
    let report = drift(&Dir::new(&[]), input).json();
    let changes = report["changes"].as_array().unwrap().iter();
    changes.map(|it| json!([it["path"], it["old"], it["comes_back"]])).collect()
}

#[test]
fn a_field_that_only_the_state_has_comes_back() {
    let written = json!({"target": {"labels": {"host": "a"}}});
    let read_back = json!({"target": {"labels": {"host": "a", "zone": "b"}}});
    let outputs = json!({"id": "7", "target": {"labels": {"host": "a", "zone": "b"}, "on": false}});
    for input in [
        unchanged_inputs(&written, outputs.clone(), &["target.labels.zone"]),
        unchanged_inputs(&written, outputs.clone(), &["target"]),
        unchanged_inputs(&written, outputs, &[]),
        undone_refresh(&written, &read_back),
    ] {
        assert_eq!(outline(&input), json!([["target.labels.zone", "b", true]]), "{input}");
        Dir::new(&[])
            .run_with("drift", &[], input.to_string())
            .says("write \"b\"")
            .says("1 likely to come back");
    }
}

#[test]
fn an_item_that_only_the_state_has_is_one_change_wherever_it_is() {
    let (web, extra) = (json!({"port": 443}), json!({"port": 22}));
    let filled_in = json!({"port": 443, "id": "r1", "self": false});
    let written = json!({"ingress": [web]});
    let first = json!({"ingress": [extra, filled_in]});
    for (input, path) in [
        (
            unchanged_inputs(&written, json!({"ingress": [filled_in, extra]}), &["ingress[1]"]),
            "ingress[1]",
        ),
        (unchanged_inputs(&written, first.clone(), &["ingress[0]"]), "ingress[0]"),
        (
            unchanged_inputs(&written, first.clone(), &["ingress[0].port", "ingress[1]"]),
            "ingress[0]",
        ),
        (unchanged_inputs(&written, first, &["ingress"]), "ingress[0]"),
        (undone_refresh(&written, &json!({"ingress": [extra, web]})), "ingress[0]"),
    ] {
        assert_eq!(outline(&input), json!([[path, extra, true]]), "{input}");
        assert!(drift(&Dir::new(&[]), &input).json()["changes"][0]["ignore"].is_string());
    }
}

#[test]
fn a_removed_tag_does_not_come_back_and_its_copy_in_the_outputs_is_no_change() {
    let (old, new) = (json!({"tags": {"a": "1"}}), json!({"tags": {}}));
    let outputs = json!({"tags": {"a": "1"}, "tagsAll": {"a": "1"}});
    let mut input = unchanged_inputs(&old, outputs, &["tags.a", "tagsAll.a"]);
    input["steps"][0]["newState"]["inputs"] = new;
    assert_eq!(outline(&input), json!([["tags.a", "1", false]]));
}

#[test]
fn a_real_change_comes_back_only_if_the_provider_never_kept_the_value() {
    let (written, read_back) = (json!({"project": "4802"}), json!({"project": "shop"}));
    let mut input = unchanged_inputs(&written, read_back.clone(), &["project"]);
    assert_eq!(outline(&input), json!([["project", "shop", true]]));

    let state = json!({"inputs": written, "outputs": written});
    let refresh = json!({"op": "refresh", "urn": input["steps"][0]["urn"], "oldState": state});
    input["steps"].as_array_mut().unwrap().insert(0, refresh);
    for input in [input, undone_refresh(&written, &read_back)] {
        assert_eq!(outline(&input), json!([["project", "shop", false]]));
    }
}

#[test]
fn a_secret_that_only_the_state_has_is_not_shown() {
    let marked = json!({"users": [{"pin": "[secret]"}]});
    let plain = json!({"users": [], "env": {}});
    for input in [
        unchanged_inputs(&marked, json!({"users": [{"pin": "1"}, {"pin": "7319"}]}), &["users[1]"]),
        unchanged_inputs(&plain, json!({"users": [{"password": "7319"}]}), &["users[0]"]),
        unchanged_inputs(&plain, json!({"env": {"password": "7319"}}), &["env.password"]),
    ] {
        let report = drift(&Dir::new(&[]), &input).never_says("7319").json();
        let change = &report["changes"][0];
        assert_eq!([&change["comes_back"], &change["write"]], [&json!(true), &Json::Null]);
    }
}

#[test]
fn the_last_newline_of_a_block_scalar_is_named() {
    let body = "variables:\n  note: |\n    hello\nresources:\n  web:\n    type: probe:Thing\n    properties:\n      text: ${note}\n      banner: ${banner}\n      hidden:\n        inner:\n          fn::secret: |\n            7319\n      stripped:\n        fn::secret: |-\n          7319\n";
    let dir = Dir::project(body, "banner: |\n  hi");
    let side = |text, banner| json!({"text": text, "banner": banner, "hidden": "[secret]", "stripped": "[secret]"});
    let paths = ["text", "banner", "hidden", "stripped"];
    let input = unchanged_inputs(&side("hello\n", "hi\n"), side("hello", "hi"), &paths);
    snapshot!(
        "drift-newline",
        dir.run_with("drift", &[], input.to_string()).never_says("7319").out
    );
}

#[test]
fn a_newline_in_the_data_of_a_kubernetes_secret_comes_back() {
    let body = "resources:\n  web:\n    type: kubernetes:core/v1:Secret\n    properties:\n      data:\n        token: |\n          dGlsbHM=\n";
    let data = json!({"data": "[secret]"});
    let mut input = unchanged_inputs(&data, data.clone(), &["data.token"]);
    input["steps"][0]["urn"] = json!("urn:pulumi:dev::app::kubernetes:core/v1:Secret::web");
    Dir::project(body, "")
        .run_with("drift", &[], input.to_string())
        .says("`|-`")
        .says("1 likely to come back")
        .never_says("dGlsbHM");
}

#[test]
fn a_plan_shows_that_a_secret_differs_only_in_its_last_newline() {
    let input =
        plan(json!({"actions": ["update"], "before": {"a": "7319"}, "after": {"a": "7319\n"},
        "after_sensitive": {"a": true}}));
    drift(&Dir::new(&[]), &input).says("newline").says("chomp()").never_says("7319");
}
