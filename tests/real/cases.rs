//! The reported cases, deployed after `render` and after the default command.

use crate::pulumi::{on_each_pair, secret};
use crate::support::{Dir, HEAD, probe_schema, stack, thing};
use serde_json::json;

const DECLARATIONS: &str = "\
config:
  enabled: {type: boolean}
  suffix: {type: string}
  flag: {type: string}
pyamlfix:
  types:
    fraction: number
";

const PROPERTIES: &str = "\
envs:
  - name: RATE
    value: ${cloud_run:APP_TRACE_SAMPLING_RATE}
  - name: PPROF
    value: ${cloud_run:APP_USE_PPROF}
  - name: PORT
    value: ${port}
flag: ${enabled}
count: ${port}
text: ${version}
texts: ['${acct}', 'sg${suffix}', '${unquoted}', '${id}']
labels: {x: '${flag}', nested: '${db.port}', json: '${policy}'}
anything: ${fraction}";

const CONFIG: &str = r#"cloud_run:APP_TRACE_SAMPLING_RATE: "0.01"
cloud_run:APP_USE_PPROF: "false"
enabled: "true"
acct: "012345678912"
suffix: "1048576"
version: "14"
flag: "true"
port: "8000"
fraction: 0.25
unquoted: 012345678912
id: 1234567890123456789
db: {port: 5432}
policy: '{"a": 1}'"#;

fn expected() -> serde_json::Value {
    json!({
        "envs": [{"name": "RATE", "value": "0.01"}, {"name": "PPROF", "value": "false"}, {"name": "PORT", "value": "8000"}],
        "flag": true,
        "count": 8000,
        "text": "14",
        "texts": ["012345678912", "sg1048576", "012345678912", "1234567890123456789"],
        "labels": {"x": "true", "nested": "5432", "json": "{\"a\": 1}"},
        "anything": 0.25,
    })
}

fn project(file: &str, body: &str, dev: &str, prod: &str) -> Dir {
    let dir = Dir::new(&[
        (file, &format!("{HEAD}{body}")),
        ("Pulumi.dev.yaml", &stack(dev)),
        ("Pulumi.prod.yaml", &stack(prod)),
    ]);
    dir.run(&format!("schema --from {}", probe_schema())).ok();
    dir
}

#[test]
fn every_typing_case_arrives_right_after_render() {
    let body = format!("{DECLARATIONS}{}", thing(PROPERTIES));
    on_each_pair(
        || project("Pulumi-src.yaml", &body, CONFIG, CONFIG),
        |pulumi| {
            pulumi.dir.run("render -s dev").ok();
            assert_eq!(pulumi.up("dev"), expected());
        },
    );
}

#[test]
fn every_typing_case_arrives_right_after_fix_and_portable_render() {
    let body = format!("{DECLARATIONS}{}", thing(PROPERTIES));
    on_each_pair(
        || project("Pulumi.yaml", &body, CONFIG, CONFIG),
        |pulumi| {
            pulumi.dir.run("").ok();
            assert_eq!(pulumi.up("dev"), expected());
            pulumi.dir.write("Pulumi-src.yaml", format!("{HEAD}{body}"));
            pulumi.dir.run("render --portable --force").ok();
            assert_eq!(pulumi.up("prod"), expected());
        },
    );
}

#[test]
fn the_report_is_fixed_in_place_and_a_later_secret_stays_secret() {
    let body = thing(
        "envs:\n  - name: PPROF\n    value: ${cloud_run:APP_USE_PPROF}\n  - name: RATE\n    value: ${cloud_run:APP_TRACE_SAMPLING_RATE}",
    );
    let config = |pprof, rate| {
        format!(
            "cloud_run:APP_USE_PPROF: \"{pprof}\"\ncloud_run:APP_TRACE_SAMPLING_RATE: \"{rate}\""
        )
    };
    let dir = || {
        let dir = Dir::project(&body, &config("false", "0.01"));
        dir.write("Pulumi.prod.yaml", stack(&config("true", "1.50")));
        dir
    };
    on_each_pair(dir, |pulumi| {
        pulumi.dir.run("").ok();
        assert_ne!(pulumi.shell("command -v pyamlfix").code, 0);
        let values = |stack| {
            pulumi.up(stack)["envs"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["value"].clone())
                .collect::<Vec<_>>()
        };
        assert_eq!(values("dev"), ["false", "0.01"]);
        assert_eq!(values("prod"), ["true", "1.50"]);
        pulumi.run("config set -s prod --secret cloud_run:APP_TRACE_SAMPLING_RATE 0.7310").ok();
        assert_eq!(values("prod"), [json!("true"), secret("0.7310")]);
        assert!(!pulumi.state("prod").contains("0.731"));
    });
}

#[test]
fn secrets_arrive_exact_in_every_type_and_are_never_shown() {
    let body = thing(
        "text: $<config:pin>\ncount: $<config:run:n>\nratio: $<config:run:r>\nflag: $<config:run:on>\ntexts: ['pin ${run:pin}.', '$<config:db.password>', '$<config:db|json>', '$<config:run:db|json>']\nanything: $<config:db>",
    ) + "outputs:\n  pin: $<config:pin>\n";
    on_each_pair(
        || project("Pulumi-src.yaml", &body, "", ""),
        |pulumi| {
            pulumi.dir.write("Pulumi.yaml", HEAD);
            pulumi.run("config set-all -s dev --secret pin=73190.10 --secret run:pin=7319000 --secret run:n=010 --secret run:r=0.73191 --secret run:on=True").ok();
            pulumi.run("config set-all -s dev --path --secret db.password=7319.20 --secret run:db.password=7319.20 --plaintext db.port=1").ok();
            pulumi.dir.run("render -s dev --force").ok().says("not checked").never_says("7319");
            pulumi.run("up --yes -s dev").ok().never_says("7319");
            let texts = [
                "pin 7319000.",
                "7319.20",
                r#"{"password":"7319.20","port":1}"#,
                r#"{"password":"7319.20"}"#,
            ]
            .map(secret);
            let expected = json!({"text": secret("73190.10"), "count": secret(10), "ratio": secret(0.73191), "flag": secret(true), "texts": texts, "anything": {"password": secret("7319.20"), "port": 1}});
            assert_eq!(pulumi.received()["it"], expected);
            assert_eq!(pulumi.run("stack output -s dev pin --show-secrets").ok().out, "73190.10\n");
            for text in [pulumi.dir.read("Pulumi.yaml"), pulumi.state("dev")] {
                assert!(
                    ["73190.1", "7319000", "0.73191", "7319.2"].iter().all(|it| !text.contains(it)),
                    "{text}"
                );
            }
        },
    );
}

#[test]
fn text_stays_text_and_an_object_never_becomes_a_call() {
    let body = thing(
        "text: $<config:tricky>\nanything: [$<config:call>, $<config:data>, '$$<config:x>', {$<config:name>: 1}]",
    );
    let config = "tricky: \"${x} $$ $<config:y>: a #b\\nc\"\ncall: {fn::readFile: Pulumi.yaml}\ndata: {$$a: '${b}'}\nname: a$$b";
    on_each_pair(
        || project("Pulumi-src.yaml", &body, config, config),
        |pulumi| {
            pulumi.dir.run("render -s dev").ok();
            let anything = json!([{"fn::readFile": "Pulumi.yaml"}, {"$$a": "${b}"}, "$<config:x>", {"a$$b": 1}]);
            assert_eq!(
                pulumi.up("dev"),
                json!({"text": "${x} $$ $<config:y>: a #b\nc", "anything": anything})
            );
        },
    );
}

#[test]
fn defaults_of_every_kind_survive_binding() {
    let body = "config:\n  short: \"1.10\"\n  long: {default: \"2.10\"}\n  db.port: {default: \"5432\"}\n  run:other: {value: \"3.10\"}\nconfiguration:\n  old: {type: String, default: \"4.10\"}\n".to_owned()
        + &thing("texts: ['${short}', '${long}', '${db.port}', '${run:other}', '${old}']");
    on_each_pair(
        || project("Pulumi.yaml", &body, "", "old: \"5.10\""),
        |pulumi| {
            pulumi.dir.run("").ok();
            assert_eq!(pulumi.up("dev")["texts"], json!(["1.10", "2.10", "5432", "3.10", "4.10"]));
            assert_eq!(pulumi.up("prod")["texts"][4], "5.10");
        },
    );
}

#[test]
fn one_variable_reaches_a_number_and_a_string_and_a_json_program_is_fixed() {
    let main = r#"{"name": "app", "variables": {"p": "${port}"},
  "resources": {"it": {"type": "probe:Thing", "properties": {"count": "${p}", "text": "${p}"}}}}"#;
    let dir = || {
        let dir = Dir::project("", "port: \"8000\"");
        dir.write("Main.json", main);
        dir
    };
    on_each_pair(dir, |pulumi| {
        pulumi.shell(&format!("{} schema", crate::support::BINARY)).ok().says("1 resource type");
        pulumi.dir.run("").ok();
        assert_eq!(pulumi.up("dev"), json!({"count": 8000, "text": "8000"}));
    });
}

#[test]
fn projects_that_earlier_releases_wrote_deploy_the_same_values() {
    use crate::support::released::{PROJECTS, open, sent};
    for name in PROJECTS {
        let pairs = if name.ends_with("3.198") { vec!["current"] } else { crate::pulumi::pairs() };
        for pair in pairs {
            let mut pulumi = crate::pulumi::Pulumi::new(pair, open(name));
            pulumi.hooked = name.ends_with("hooked");
            assert_eq!(pulumi.up("dev"), sent(), "{name} as it was written, on {pair}");
            pulumi.dir.run("-s dev").ok();
            assert_eq!(pulumi.up("dev"), sent(), "{name} after the default command, on {pair}");
        }
    }
}

#[test]
fn a_structure_that_holds_a_secret_arrives_whole_in_every_shape() {
    let body = thing("anything: ${db}\ntext: {fn::toJSON: '${db}'}");
    on_each_pair(
        || Dir::project(&body, ""),
        |mut pulumi| {
            pulumi.hooked = true;
            pulumi.run("config set-all --path --plaintext db.host=h --secret db.pin=word7319").ok();
            pulumi.dir.write("../source.yaml", format!("{HEAD}{body}"));
            for shape in [
                "sed 's/^runtime: yaml/runtime: {name: yaml, options: {compiler: pyamlfix compile}}/' ../source.yaml >Pulumi.yaml",
                "cp ../source.yaml Pulumi-src.yaml; pyamlfix render --force",
                "pyamlfix render --portable",
            ] {
                pulumi.dir.shell(shape).ok();
                let sent = pulumi.up("dev");
                assert!(
                    ["anything", "text"].iter().all(|it| sent[it].to_string().contains("word7319")),
                    "{shape}: {sent}"
                );
                assert!(!pulumi.state("dev").contains("word7319"), "{shape}");
            }
        },
    );
}
