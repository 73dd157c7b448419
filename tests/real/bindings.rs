//! Bindings with no deprecation warning, and bindings of values that arrive later.

use crate::pulumi::{Pulumi, on_each_pair, secret};
use crate::support::{Dir, HEAD, HOOKED, stack, thing};
use serde_json::{Value as Json, json};

#[test]
fn from_3_198_no_shape_prints_the_warning_and_a_later_secret_stays_secret() {
    let settings = "pyamlfix: {pulumi: '3.198'}\n";
    let declarations = "config:\n  short: \"2.10\"\n  typed: {type: string, default: \"3.10\"}\n";
    let body = |key: &str| {
        thing(&format!(
            "text: v${{{key}}}\nlabels: {{a: '${{short}}', b: '${{typed}}'}}\ncount: $<config:n|integer>"
        ))
    };
    let own = format!("{HEAD}{settings}{declarations}{}", body("k"));
    let shapes: [(&str, Vec<(&str, String)>); 4] = [
        ("k", vec![("Pulumi.yaml", own.clone())]),
        ("k", vec![("Pulumi-src.yaml", own)]),
        (
            "run:k",
            vec![("Pulumi.yaml", format!("{HOOKED}{settings}{declarations}{}", body("run:k")))],
        ),
        (
            "run:k",
            vec![
                ("Pulumi.yaml", format!("{HEAD}{settings}{declarations}")),
                ("Main.yaml", format!("name: app\n{}", body("run:k"))),
            ],
        ),
    ];
    for (key, files) in shapes {
        let dir = Dir::new(&[("Pulumi.dev.yaml", &stack(&format!("{key}: \"1.10\"\nn: \"3\"")))]);
        files.iter().for_each(|(name, text)| dir.write(name, text));
        let mut pulumi = Pulumi::new("current", dir);
        pulumi.hooked = true;
        let deploy = |text: Json| {
            pulumi.run("up --yes --skip-preview").ok().never_says("deprecated");
            assert_eq!(
                pulumi.received()["it"],
                json!({"text": text, "labels": {"a": "2.10", "b": "3.10"}, "count": 3}),
                "{files:?}"
            );
        };
        pulumi.dir.run("").ok();
        deploy(json!("v1.10"));
        pulumi.run(&format!("config set --secret {key} 7319.10")).ok();
        if pulumi.dir.path("Pulumi-src.yaml").exists() {
            pulumi.dir.run("").ok();
        }
        deploy(secret("v7319.10"));
        assert!(!pulumi.state("dev").contains("7319.1"));
    }
}

/// The text of each top-level spelling, as someone would type it after `pulumi config set`.
fn spellings() -> Vec<String> {
    let table = std::fs::read_to_string(crate::support::repo("tests/data/scalars.tsv")).unwrap();
    let rows = table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>());
    let top = rows
        .filter(|cells| cells[1] == "top")
        .map(|cells| serde_json::from_str::<String>(cells[0]).unwrap());
    top.filter(|text| !text.contains('\n')).collect()
}

#[test]
fn after_bind_all_every_spelling_arrives_however_it_is_set() {
    let spellings = spellings();
    let keys: Vec<String> =
        (0..spellings.len()).map(|index| format!("{}k{index}", ["", "run:"][index % 2])).collect();
    let labels: String =
        keys.iter().enumerate().map(|(index, key)| format!("\n  l{index}: ${{{key}}}")).collect();
    let config: String = keys.iter().map(|key| format!("{key}: latest\n")).collect();
    let flags = |flag: &str| -> String {
        let pairs = keys.iter().zip(&spellings);
        pairs
            .map(|(key, text)| format!(" {flag} '{key}={}'", text.replace('\'', "'\\''")))
            .collect()
    };
    for settings in ["", "pulumi: '3.198'"] {
        on_each_pair(
            || Dir::project(&thing(&format!("labels:{labels}")), &config),
            |pulumi| {
                if !settings.is_empty() && pulumi.pair != "current" {
                    return;
                }
                pulumi.dir.write(".pyamlfix.yaml", settings);
                pulumi.dir.run("fix --bind-all").ok();
                let initial = pulumi.dir.read("Pulumi.dev.yaml");
                for way in ["--plaintext", "--secret", "--config"] {
                    pulumi.dir.write("Pulumi.dev.yaml", &initial);
                    let with_up = if way == "--config" { flags(way) } else { String::new() };
                    if with_up.is_empty() {
                        pulumi.run(&format!("config set-all{}", flags(way))).ok();
                    }
                    let sent = pulumi.up(&format!("dev{with_up}"));
                    let stored = pulumi.run("config --json --show-secrets").ok().json();
                    for (index, key) in keys.iter().enumerate() {
                        let text = &stored
                            [if key.contains(':') { key.clone() } else { format!("app:{key}") }]["value"];
                        assert_ne!(text, "latest");
                        let expected =
                            if way == "--secret" { secret(text.clone()) } else { text.clone() };
                        assert_eq!(
                            sent["labels"][format!("l{index}")],
                            expected,
                            "{way} {}",
                            spellings[index]
                        );
                    }
                }
            },
        );
    }
}
