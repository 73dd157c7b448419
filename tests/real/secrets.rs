//! Where Pulumi puts a secret in the state in clear, and that the safe fix ends it.

use crate::pulumi::{Pulumi, on_each_pair, secret};
use crate::support::{Dir, thing};

#[test]
fn json_text_of_a_structure_shows_its_secret_on_older_releases_until_it_is_fixed() {
    for pair in ["older", "typed"] {
        let pulumi =
            Pulumi::new(pair, Dir::project(&thing("text: {fn::toJSON: '${db}'}"), "other: x"));
        pulumi
            .run("config set-all -s dev --path --plaintext db.host=h --secret db.pin=sorrel88")
            .ok();
        pulumi.up("dev");
        assert!(pulumi.state("dev").contains("sorrel88"), "{pair}");
        pulumi.dir.run("check").exits(1).says("error[stripped-secret]");
        pulumi.dir.run("fix").ok();
        pulumi.up("dev");
        assert!(!pulumi.state("dev").contains("sorrel88"), "{pair}");
    }
}

#[test]
fn a_declaration_alone_makes_no_secret_of_plain_text_until_it_is_fixed() {
    let body = format!("config:\n  pin: {{secret: true}}\n{}", thing("text: ${pin}"));
    on_each_pair(
        || Dir::project(&body, "pin: sorrel88"),
        |pulumi| {
            assert_eq!(pulumi.up("dev")["text"], "sorrel88");
            assert_eq!(pulumi.predicted("dev")["resources"]["it"]["text"], "[unknown]");
            pulumi.dir.run("check").exits(1).says("error[stripped-secret]").never_says("sorrel88");
            pulumi.dir.run("fix").ok().never_says("sorrel88");
            assert_eq!(pulumi.up("dev")["text"], secret("sorrel88"));
            assert_eq!(pulumi.predicted("dev")["resources"]["it"]["text"], "[secret]");
        },
    );
}

#[test]
fn a_secret_at_an_unknown_type_arrives_as_before_or_stops_the_deployment() {
    let body =
        format!("variables: {{v: '${{pin}}'}}\n{}", thing("text: ${v}\nanything: ${db:pin}"));
    for setup in ["-s dev", "init --shape rendered"] {
        on_each_pair(
            || Dir::project(&body, ""),
            |pulumi| {
                pulumi.run("config set-all -s dev --secret pin=a --secret db:pin=48151623").ok();
                let before = pulumi.up("dev");
                pulumi.dir.run(setup).ok();
                pulumi.dir.run("-s dev").ok().never_says("fixed");
                assert_eq!(pulumi.up("dev"), before);
                for key in ["pin", "db:pin"] {
                    for text in ["7300.10", "7300123456789012345"] {
                        pulumi.run(&format!("config set -s dev --secret {key} {text}")).ok();
                        let run = pulumi.run("up --yes --skip-preview -s dev");
                        let run = run.never_says("7300.").never_says("7300123");
                        if before["anything"] == secret("48151623") {
                            // This host leaves every secret a string.
                            run.ok();
                        } else {
                            run.says(&format!("would change the digits of `{key}`"));
                        }
                    }
                    pulumi.run(&format!("config set -s dev --secret {key} True")).ok();
                    pulumi.up("dev");
                }
            },
        );
    }
}

#[test]
fn a_secret_is_checked_although_another_stack_has_a_plain_value_that_would_fail() {
    let body = thing("anything: ${pin}");
    on_each_pair(
        || Dir::project(&body, "pin: '0.50'"),
        |pulumi| {
            let before = pulumi.up("dev");
            pulumi.run("stack init prod").ok();
            pulumi.run("config set -s prod --secret pin 7300.10").ok();
            let is_guessed = pulumi.up("prod")["anything"] != secret("7300.10");
            let assert_checked = |stack: &str| {
                let run = pulumi.run(&format!("up --yes --skip-preview -s {stack}"));
                assert_eq!(run.all().contains("would change the digits of `pin`"), is_guessed);
                assert_eq!(run.never_says("7300.").code != 0, is_guessed);
            };

            pulumi.dir.run("-s prod").ok();
            assert_eq!(pulumi.up("dev"), before);
            assert_checked("prod");

            // The two stacks change places.
            pulumi.run("config set -s dev --secret pin 7300.10").ok();
            pulumi.dir.write(
                "Pulumi.prod.yaml",
                pulumi.dir.read("Pulumi.prod.yaml").split("config:").next().unwrap().to_owned()
                    + "config: {app:pin: '0.50'}",
            );
            pulumi.dir.run("check").exits(1).says("error[outdated-binding]").says("1 error");
            pulumi.dir.run("-s dev").ok();
            assert_eq!(pulumi.up("prod"), before);
            assert_checked("dev");
        },
    );
}

#[test]
fn a_new_binding_gives_a_secrets_text_and_keeps_one_that_arrives_as_text_today() {
    // Each text as it is stored, and as it must arrive from a host that takes inner quotes off.
    const SECRETS: [(&str, &str); 10] = [
        ("\"48151623\"", "48151623"),
        (" \"a[b\"", "a[b"),
        ("\"a\\\"b\"", "a\"b"),
        ("\"half", "\"half"),
        ("in\"side", "in\"side"),
        ("7300.10", "7300.10"),
        ("{\"x\": 1}", "{\"x\": 1}"),
        ("[\"x\"]", "[\"x\"]"),
        ("infinity", "infinity"),
        ("true", "true"),
    ];
    let labels =
        String::from_iter((0..SECRETS.len()).map(|index| format!("\n  s{index}: ${{s{index}}}")));
    for command in ["fix", "init --shape rendered", "init --shape hooked"] {
        on_each_pair(
            || Dir::project(&thing(&format!("labels:{labels}")), ""),
            |mut pulumi| {
                let settings = SECRETS
                    .iter()
                    .enumerate()
                    .map(|(index, (stored, _))| format!(" --secret 's{index}={stored}'"));
                pulumi.run(&format!("config set-all -s dev{}", String::from_iter(settings))).ok();
                pulumi.hooked = true;
                pulumi.dir.write(".pyamlfix.yaml", "pulumi: \"3.125\"\n");
                pulumi.dir.run(command).ok();
                let sent = pulumi.up("dev");
                for (index, (stored, unquoted)) in SECRETS.into_iter().enumerate() {
                    let expected = if pulumi.pair == "current" { unquoted } else { stored };
                    assert_eq!(sent["labels"][format!("s{index}")], secret(expected), "{command}");
                }
            },
        );
    }
}
