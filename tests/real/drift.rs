//! `drift` on real previews of the samples, with simulated providers, and on real OpenTofu plans.

use crate::pulumi::{Pulumi, on_each_pair};
use crate::support::{Dir, Run, thing};
use serde_json::{Value as Json, json};

/// A sample aimed at the test provider, with plain types, as its author would first write it.
fn naive(sample: &str, ty: &str, unknown_from: &str, edits: &[(&str, &str)]) -> Dir {
    let dir = Dir::sample(sample);
    let text = dir.read("Pulumi.yaml");
    dir.write("Pulumi.yaml", text.split(unknown_from).next().unwrap());
    dir.edit("Pulumi.yaml", &format!("type: {ty}:"), "type: probe:");
    edits.iter().for_each(|(from, to)| dir.edit("Pulumi.yaml", from, to));
    dir
}

fn drift(pulumi: &Pulumi, flags: &str) -> Run {
    pulumi.shell(&format!("pulumi preview --json {flags} | pyamlfix drift --output-format json"))
}

fn facts(report: &Json) -> Json {
    report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["path"], it["old"], it["new"], it["kind"]]))
        .collect()
}

/// Deploys, refreshes, checks the diagnosis, and makes each advised edit where it points.
fn diagnose_and_edit(mut pulumi: Pulumi, expected: &Json) -> Pulumi {
    pulumi.hooked = true;
    pulumi.up("dev");
    pulumi.run("refresh --yes").ok();
    assert_ne!(pulumi.run("preview --expect-no-changes").code, 0);
    let report = drift(&pulumi, "").exits(1).json();
    assert_eq!(&facts(&report), expected);
    let mut lines: Vec<String> =
        pulumi.dir.read("Pulumi.yaml").lines().map(str::to_owned).collect();
    for change in report["changes"].as_array().unwrap().iter().filter(|it| it["kind"] != "real") {
        let [line, column] = ["line", "column"].map(|it| change[it].as_u64().unwrap() as usize - 1);
        lines[line].replace_range(column.., change["edit"].as_str().unwrap());
    }
    pulumi.dir.write("Pulumi.yaml", lines.join("\n"));
    pulumi
}

#[test]
fn one_decimal_settles() {
    on_each_pair(
        || naive("docker-service", "docker", "      taskSpec", &[("decimal(1)", "string")]),
        |pulumi| {
            let expected = json!([["rollbackConfig.maxFailureRatio", "0.0", "0", "spelling"]]);
            diagnose_and_edit(pulumi, &expected).run("preview --expect-no-changes").ok();
        },
    );
}

#[test]
fn float32_settles() {
    on_each_pair(
        || naive("batch-policy", "aws-native:batch", "\0", &[("|float32", "|number")]),
        |pulumi| {
            let change = |index: u8, weight: f32, written: f64| {
                json!([
                    format!("fairsharePolicy.shareDistribution[{index}].weightFactor"),
                    f64::from(weight),
                    written,
                    "float32"
                ])
            };
            let pulumi =
                diagnose_and_edit(pulumi, &json!([change(0, 0.1, 0.1), change(1, 0.2, 0.2)]));
            pulumi.run("preview --expect-no-changes").ok();
            assert_eq!(drift(&pulumi, "").ok().json()["changes"], json!([]));
        },
    );
}

#[test]
fn no_decimals_settles_and_a_rounded_value_stays_real() {
    on_each_pair(
        || naive("juju-application", "juju", "      model", &[("decimal(0)", "string")]),
        |pulumi| {
            let rounded = json!(["config.worker-multiplier", "0", "0.25", "real"]);
            let expected = json!([
                ["config.cpu-allocation-ratio", "2", "2.0", "spelling"],
                ["config.ram-allocation-ratio", "1", "1.0", "spelling"],
                rounded
            ]);
            let pulumi = diagnose_and_edit(pulumi, &expected);
            assert_eq!(
                facts(&drift(&pulumi, "").ok().says("ignoreChanges").json()),
                json!([rounded])
            );
            pulumi.dir.edit("Pulumi.dev.yaml", "0.25", "0");
            pulumi.run("preview --expect-no-changes").ok();
        },
    );
}

#[test]
fn a_changed_secret_is_real_and_never_shown() {
    on_each_pair(
        || Dir::project(&thing("text: ${pin}"), ""),
        |mut pulumi| {
            pulumi.hooked = true;
            pulumi.run("config set --secret pin first-7319").ok();
            pulumi.up("dev");
            pulumi.run("config set --secret pin second-7319").ok();
            let show = if pulumi.pair == "current" { "--show-secrets" } else { "" };
            for flags in ["", show] {
                assert_eq!(
                    drift(&pulumi, flags).ok().never_says("7319").json()["changes"][0]["kind"],
                    "real"
                );
            }
        },
    );
}

#[test]
fn a_real_opentofu_plan_is_read() {
    let program = |values: &str| {
        format!("resource \"terraform_data\" \"it\" {{\n  input = {{ {values} }}\n}}\n")
    };
    let dir = Dir::new(&[(
        "main.tf",
        &program(
            r#"rules = [{ weight = 0.10000000149011612 }], ratio = "0.0", on = "false", size = 1, pin = sensitive("7319")"#,
        ),
    )]);
    let tofu = |script: &str| {
        dir.shell(&format!("export CHECKPOINT_DISABLE=1 TF_IN_AUTOMATION=1; {script}"))
    };
    tofu("tofu init && tofu apply -auto-approve").ok();
    dir.write("main.tf", program(r#"rules = [{ weight = 0.1 }], ratio = "0", on = false, size = 2, pin = sensitive("7319.0")"#));
    tofu("tofu plan -out plan").ok();
    let report = tofu("tofu show -json plan | pyamlfix drift --output-format json")
        .exits(1)
        .never_says("7319")
        .json();
    let expected = json!([
        ["input.on", "false", false, "type"],
        ["input.pin", "[secret]", "[secret]", "real"],
        ["input.ratio", "0.0", "0", "spelling"],
        ["input.rules[0].weight", 0.100_000_001_490_116_12, 0.1, "float32"],
        ["input.size", 1, 2, "real"],
    ]);
    assert_eq!(facts(&report), expected);
}

#[test]
fn a_refresh_is_read_in_every_form_that_pulumi_prints() {
    let body = "resources:\n  it: {type: 'probe:Service', properties: {rollbackConfig: {maxFailureRatio: '0'}}}\n";
    on_each_pair(
        || Dir::project(body, ""),
        |mut pulumi| {
            pulumi.hooked = true;
            pulumi.up("dev");
            let read = |command: &str| {
                pulumi.shell(&format!("{command} --json | pyamlfix drift")).exits(1)
            };
            if pulumi.pair == "current" {
                read("pulumi refresh --preview-only").says("does not show what is read back");
            }
            for command in [
                "pulumi preview --refresh",
                "PULUMI_ENABLE_STREAMING_JSON_PREVIEW=true pulumi preview --refresh",
                "pulumi up --yes --refresh",
                "pulumi refresh --yes --skip-preview",
            ] {
                read(command)
                    .says(r#"maxFailureRatio: "0.0" -> "0""#)
                    .says("1 likely to come back");
            }
        },
    );
}

#[test]
fn the_change_that_a_fix_makes_happens_once() {
    on_each_pair(
        || Dir::project(&thing("labels: {debug: '${debug}', build: 1.10}"), "debug: \"false\""),
        |mut pulumi| {
            pulumi.hooked = true;
            pulumi.up("dev");
            pulumi.dir.run("").ok();
            let report = drift(&pulumi, "").json();
            let causes: Vec<_> =
                report["changes"].as_array().unwrap().iter().map(|it| &it["cause"]).collect();
            assert_eq!(causes, ["edit"; 2]);
        },
    );
}
